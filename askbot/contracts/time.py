"""Time is a float: seconds since 1970 in UTC for a moment, plain seconds for a span."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

from .errors import InputError
from .wording import count

Clock = Callable[[], float]

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "week", "weeks"), WEEK),
}
_TERM = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) *([a-z]+) *")


def parse_span(text: str) -> float:
    """Seconds in a span as settings spell it: `90s`, `1h30m`, `2 weeks`."""
    spelled = text.strip().lower()
    terms = _TERM.findall(spelled)
    if not terms or _TERM.sub("", spelled) or any(unit not in _UNITS for _, unit in terms):
        raise ValueError(f"{text!r} is not a length of time; write it like 90s, 15m, 4h, 7d or 2w")
    return sum(float(amount) * _UNITS[unit] for amount, unit in terms)


def given_span(span: str | float, name: str) -> float:
    """The seconds in an argument or a field of that name, which must be more than none."""
    try:
        seconds = parse_span(span) if isinstance(span, str) else float(span)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if not seconds > 0:
        raise InputError(f"{name}: give a time longer than zero, such as 1h")
    return seconds


def say_span(seconds: float) -> str:
    """A span in the one unit that a person would use: `40 seconds`, `1.5 hours`."""
    for unit, size, least in (("day", DAY, 2 * DAY), ("hour", HOUR, 100 * MINUTE)):
        if seconds >= least or seconds == size:
            return count(round(seconds / size, 1), unit)
    if seconds >= MINUTE:
        return count(round(seconds / MINUTE), "minute")
    return count(round(seconds), "second")


def say_age(seconds: float) -> str:
    """How long ago, roughly: `just now`, `3 months ago`."""
    units = ("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR)
    for unit, size in (*units, ("minute", MINUTE)):
        if seconds >= size:
            return f"{count(int(seconds / size), unit)} ago"
    return "just now"


def iso(moment: float) -> str:
    """A moment as files and JSON carry it: `2027-01-02T15:04:05.000Z`."""
    stamp = datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
    return stamp.replace("+00:00", "Z")


class SimulatedClock:
    """A clock that moves only when it is told to."""

    def __init__(self, now: float) -> None:
        self.now = now

    def __call__(self) -> float:
        return self.now
