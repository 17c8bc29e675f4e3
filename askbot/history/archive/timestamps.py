"""A time as people, programs and spreadsheets write it. One without a zone is in UTC."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from numbers import Real
from typing import Any

from askbot.contracts.time import HOUR

from .cells import ROUNDED

_CURE = "Write it like 2024-03-14T09:30:00Z"
_LATEST = 7_258_118_400  # the year 2200
_SERIAL_DAYS = range(25_569, 73_051)  # 1970 to 2100, as a spreadsheet counts
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d\d[01]\d[0-3]\d)(\d{6})?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b,?")
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$")  # GMT+0100 (Central European Time)
# CST, IST and BST each name several zones.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}


class Moments:
    """Reads one column. Whether 01/02/2024 is day first is settled by the column's other dates."""

    def __init__(self, column: Callable[[], Iterable[Any]] = tuple) -> None:
        self._column = column
        self._day_first: bool | None = None

    def __call__(self, value: Any) -> float:
        if isinstance(value, str):
            # With the year first nothing is ambiguous.
            value = _whole(value.strip()) if value[4:5] == "-" else self._parse(value.strip())
        if isinstance(value, datetime):
            seconds = float((value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp())
        elif isinstance(value, date):
            seconds = datetime(value.year, value.month, value.day, tzinfo=UTC).timestamp()
        elif isinstance(value, Real) and not isinstance(value, bool):
            seconds = float(value) if value < 1e30 and not value < 0 else -1.0
            for _ in ("milli", "micro", "nano"):
                seconds /= 1000 if seconds >= 1e11 else 1
        else:
            raise ValueError(f"is not a time. {_CURE}")
        if not 0 <= seconds < _LATEST:
            raise ValueError(f"is not between 1970 and 2200. {_CURE}")
        return seconds

    def _parse(self, text: str) -> datetime | float:
        if compact := _COMPACT.fullmatch(text):
            text = "T".join(filter(None, compact.groups()))
        elif _NUMBER.fullmatch(text):
            amount = float(text.replace(",", "."))
            if ROUNDED.fullmatch(text) or amount // 1 in _SERIAL_DAYS:
                raise ValueError(f"looks like a time that a spreadsheet made a number of. {_CURE}")
            return amount
        elif numeric := _NUMERIC_DATE.match(text):
            text = self._year_first(numeric) + text[numeric.end() :]
        return _whole(text)

    def _year_first(self, numeric: re.Match[str]) -> str:
        day_first = _day_first(numeric)
        if self._day_first is None:
            others = (_NUMERIC_DATE.match(str(value).strip()) for value in self._column())
            orders = map(_day_first, filter(None, others)) if day_first is None else [day_first]
            if numeric[1] != numeric[3] or day_first is not None:
                self._day_first = next((order for order in orders if order is not None), None)
                if self._day_first is None:
                    raise ValueError(f"could be day/month or month/day. {_CURE}")
        if day_first not in (None, self._day_first):
            raise ValueError(f"has its day and month the other way round from the rest. {_CURE}")
        day, month = (numeric[1], numeric[3]) if self._day_first else (numeric[3], numeric[1])
        year = numeric[4] if len(numeric[4]) == 4 else f"20{numeric[4]}"
        return f"{year}-{month:0>2}-{day:0>2}"


def _day_first(numeric: re.Match[str]) -> bool | None:
    if numeric[2] == "." or int(numeric[1]) > 12:
        return True
    return False if int(numeric[3]) > 12 else None


def _offset(name: str | None, seconds: int | None) -> int:
    """Given to dateutil so that it never consults this machine's own zone."""
    if seconds is None and name and name not in _ZONE_HOURS:
        raise LookupError(name)
    return int(_ZONE_HOURS.get(name or "", 0) * HOUR) if seconds is None else seconds


def _whole(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _spelled_out(text)


def _spelled_out(text: str) -> datetime:
    from dateutil.parser import parse

    text = _ZONE_NOISE.sub("", text[:100])
    try:
        # A part that the text leaves out would come from the default: two defaults show that.
        one, other = (
            parse(text, default=datetime(year, n, n, tzinfo=UTC), tzinfos=_offset)
            for year, n in ((2000, 1), (2004, 3))
        )
        if one.timestamp() == other.timestamp():
            return one
    except LookupError as zone:
        raise ValueError(f"has a zone, {zone}, that is unknown or ambiguous. {_CURE}") from None
    except (ArithmeticError, ValueError):
        pass
    raise ValueError(f"is not a whole date and time. {_CURE}")
