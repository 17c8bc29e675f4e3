"""Profiles, and whether a person can be reached."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from askbot.contracts.records import Person
from askbot.contracts.time import DAY, HOUR

from ..connection import BadAnswer, Json
from .api import Rejected, path, server_of
from .direct import DirectRooms
from .rooms import Room
from .sent import own_messages
from .words import handle

AFTER_DECLINING = 30 * DAY


class People:
    def __init__(self, direct: DirectRooms) -> None:
        self.direct, self.rooms, self.api = direct, direct.rooms, direct.api
        self._known: dict[str, tuple[float, Person]] = {}

    async def known(self, ids: Iterable[str]) -> list[Person]:
        """Profiles up to an hour old."""
        wanted, recent = sorted(set(ids)), self.api.host.now() - HOUR
        await self.fresh(
            [id for id in wanted if id not in self._known or self._known[id][0] < recent]
        )
        return [self._known[id][1] for id in wanted]

    async def fresh(self, ids: Sequence[str]) -> list[Person]:
        index = await self.direct.index() if ids else {}
        for id in ids:
            person = await self._person(id, await self.direct.of(id, index))
            self._known[id] = self.api.host.now(), person
        return [self._known[id][1] for id in ids]

    async def _person(self, id: str, direct: Sequence[Room]) -> Person:
        bot = (await self.api.me()).user
        profile: Json = {}
        exists = True
        try:
            profile = await self.api.call("GET", path("v3/profile", id))
        except Rejected as refusal:
            exists = refusal.status == 403
        except BadAnswer:
            if server_of(id) == server_of(bot):  # another server may be down for good
                raise
        name, zone = (
            profile.get("displayname"),
            profile.get("m.tz", profile.get("us.cloke.msc4175.tz")),
        )
        return Person(
            id,
            name=name if isinstance(name, str) else "",
            handle=handle(id, bot),
            timezone=zone if isinstance(zone, str) else None,
            is_bot=id == bot,
            deactivated=not await self._is_around(id, exists),
            guest=server_of(id) != server_of(bot),
            busy_until=await self._unreachable_until(id, direct),
        )

    async def _is_around(self, id: str, exists: bool) -> bool:
        """A deactivated account may keep its profile, but it leaves every room."""
        return exists

    async def _unreachable_until(self, id: str, direct: Sequence[Room]) -> float | None:
        """No second ask goes behind an open invitation, or soon after a declined one."""
        if any(room.membership(id) == "join" and room.is_private_with(id) for room in direct):
            return None
        for room in direct:
            if room.membership(id) == "leave" and not room.has_joined(id):
                return float(room.members[id]["origin_server_ts"] / 1000 + AFTER_DECLINING)
            if room.membership(id) == "invite":
                own, _ = await own_messages(self.api, room.id)
                if any(stamp["key"].startswith("ask-") for stamp, _ in own):
                    return self.api.host.now() + DAY
        return None
