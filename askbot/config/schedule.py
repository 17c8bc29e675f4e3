"""When a repeating campaign opens its inquiries."""

from datetime import UTC, datetime
from functools import cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError


class Schedule:
    """A cron line, read as Debian's cron reads it, changes to and from summer time included."""

    def __init__(self, line: str, zone: str) -> None:
        self._line, self._zone = line, ZoneInfo(zone)
        try:
            if len(line.split()) != 5:
                raise CronSimError("It needs five fields")
            self.after(0)
        except (CronSimError, StopIteration) as error:
            raise ValueError(f'{line!r} is not a cron line like "0 8,17 * * *". {error}') from None

    def after(self, moment: float) -> float:
        # In the hour that autumn repeats, cronsim may give a slot from that hour's first pass.
        slots = CronSim(self._line, datetime.fromtimestamp(moment, self._zone))
        return next(slot.timestamp() for slot in slots if slot.timestamp() > moment)

    def latest(self, moment: float) -> float:
        """The last slot up to and including `moment`."""
        start = datetime.fromtimestamp(int(moment) + 1, self._zone)
        earlier = (slot.timestamp() for slot in CronSim(self._line, start, reverse=True))
        slot = next(each for each in earlier if each <= moment)
        while (following := self.after(slot)) <= moment:  # in that same hour, it may skip one
            slot = following
        return slot


@cache
def shortest_gap(line: str) -> float:
    """Between two slots of a cron line, by the clock on the wall."""
    slots = islice(CronSim(line, datetime(2024, 1, 1, tzinfo=UTC)), 60)
    return min((later - earlier).total_seconds() for earlier, later in pairwise(slots))
