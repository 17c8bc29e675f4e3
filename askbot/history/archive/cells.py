"""One value as people and spreadsheets write it. A ValueError says what is wrong and the cure."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any
from unicodedata import normalize

_NOTHING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>", "None", "-"}
_NOTHING |= {"null", "NULL", "\\N"}
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso"), False),
}
_SURROGATE = re.compile("[\ud800-\udfff]")  # half of an emoji, left where a text was cut
_WHOLE = re.compile(r"\d+\.0")
ROUNDED = re.compile(r"\d\.\d{1,5}[eE]\+\d\d")  # how a spreadsheet saves a long number
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_FULL_NAME = re.compile(r"[A-Z][^\W\dA-Z]+(?: [A-Z][^\W\d]+)+")


def is_absent(value: object) -> bool:
    """None, or what a DataFrame has in its place."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NaTType", "NAType")


def is_blank(value: object) -> bool:
    """Absent, or one of the ways in which exports spell that."""
    return value.strip() in _NOTHING if isinstance(value, str) else is_absent(value)


def text(value: object) -> str:
    if not isinstance(value, str):
        if isinstance(value, Iterable):
            raise ValueError("should be one piece of text")
        return "" if is_absent(value) else str(value)
    if not value.isascii():
        value = normalize("NFC", _SURROGATE.sub("\ufffd", value)).replace("\xa0", " ")
    return value.replace("\0", "")


def printable(name: str) -> str:
    """A name from a file as a message may show it: short, with control characters spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name[:80])


def identifier(value: Any) -> str:
    """`12`, `12.0` and ` 12` are one id."""
    if type(value) is str and value.isalnum() and value.isascii():
        return value
    spelled = text(value).strip()
    if not spelled:
        raise ValueError("is empty. Fill it in, or remove the record")
    if "." not in spelled:
        return spelled
    if ROUNDED.fullmatch(spelled) or (isinstance(value, float) and abs(value) > 2**53):
        raise ValueError("has lost digits by rounding. Export it again, with ids as text")
    return spelled[:-2] if _WHOLE.fullmatch(spelled) else spelled


def flag(value: Any) -> bool:
    spelled = str(value).strip().lower()
    if spelled not in _FLAGS:
        raise ValueError("should be true or false")
    return _FLAGS[spelled]


def presence(value: Any) -> bool:
    """A flag, or the thing itself: a count of pictures, a list of them, a link."""
    spelled = str(value).strip().lower()
    return _FLAGS.get(spelled, spelled not in ("[]", "{}", "()"))


def number(value: Any, separator: str = ",", *, whole: bool = False) -> float:
    """A count or a span. The file's separator hints at whether a comma is a decimal mark."""
    if isinstance(value, str):
        value = normalize("NFKC", value).strip()
        if grouped := _GROUPED.fullmatch(value):
            mark, decimals = grouped.groups()
            lone = value.count(mark) == 1 and not decimals and not whole
            if lone and ((mark == "." and separator == ";") or mark == "," != separator):
                raise ValueError("could be a decimal or thousands. Write it like 1234 or 1.2340")
            if not (lone and mark == "."):
                value = value.replace(mark, "")
        value = value.replace(",", ".")
    try:
        amount = math.nan if isinstance(value, bool) else float(value)
    except (OverflowError, TypeError, ValueError):
        amount = math.nan
    if not 0 <= amount < math.inf or (whole and not amount.is_integer()):
        raise ValueError(f"should be a plain {'whole ' * whole}number, zero or more")
    return int(amount) if whole else amount


def items(value: Any, *, ids: bool = False) -> list[Any]:
    """A list, or one cell that holds a list: `["a", "b"]`, `a, b`, `a|b`; for ids, `a b` too."""
    if isinstance(value, list):
        return value
    if isinstance(value, Mapping):
        raise ValueError("should be a list")
    if not isinstance(value, str):
        return list(value) if isinstance(value, Iterable) else [value]
    value = value.strip()
    if value.startswith("["):
        try:
            return list(json.loads(value))
        except (RecursionError, ValueError):
            pass  # as Python prints a list
    parts = re.split(r"[,;|\n]", value.strip("[]{}()"))
    if ids and len(parts) == 1 and not _FULL_NAME.fullmatch(parts[0].strip("'\"")):
        parts = parts[0].split()
    return [item for part in parts if (item := part.strip().strip("'\""))]
