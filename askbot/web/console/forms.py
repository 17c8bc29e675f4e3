"""What a browser sent, as checked values."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo

from askbot.contracts.errors import InputError
from askbot.contracts.views import LARGEST_ID


class Form:
    """The fields of a form or a query string."""

    def __init__(self, fields: Iterable[tuple[str, object]] = ()) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in fields:
            self._values.setdefault(name, []).append(str(value).replace("\r\n", "\n"))

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __getitem__(self, name: str) -> str:
        return self.get(name, "")

    def get(self, name: str, default: str) -> str:
        return self._values.get(name, [default])[0]

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def number(self, name: str, most: int = LARGEST_ID) -> int | None:
        """None if it was left empty."""
        if not (text := self[name].strip()):
            return None
        if not (text.isdecimal() and len(text) <= 10 and 0 < int(text) <= most):
            raise InputError(f"{name}: give a whole number from 1 to {most:,}")
        return int(text)

    def midnight(self, name: str, zone: tzinfo, days_later: int = 0) -> float | None:
        """When the day in a field begins. None if it was left empty."""
        if not (text := self[name].strip()):
            return None
        try:
            day = date.fromisoformat(text) + timedelta(days_later)
            return datetime.combine(day, time(), zone).timestamp()
        except (ValueError, OverflowError):
            raise InputError(f"{name}: write a date like 2026-03-31") from None

    def edited(self, name: str) -> str | None:
        """A field's text, if it differs from what the page showed, which is in `was-NAME`."""
        text = self[name].strip()
        return text if name in self and text != self[f"was-{name}"].strip() else None

    def edits(self) -> dict[str, str]:
        """Every field that was edited."""
        found = {name: self.edited(name) for name in self._values if f"was-{name}" in self}
        return {name: text for name, text in found.items() if text is not None}
