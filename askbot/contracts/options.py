"""The base of every settings model, askbot's and its plugins'."""

from datetime import timedelta
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from .time import parse_span

TYPED = "typed by a person"
"""The validation context of a configuration file."""


def _seconds(value: object, info: ValidationInfo) -> object:
    # In a file, `keep_posts = 90` is more likely days than seconds. A poll is only ever seconds.
    if (
        info.context == TYPED
        and isinstance(value, int | float)
        and value
        and info.field_name != "poll_every"
    ):
        raise ValueError(f'{value} has no unit; write it like "{value}m", "{value}h" or "{value}d"')
    if isinstance(value, timedelta):
        return value.total_seconds()
    return parse_span(value) if isinstance(value, str) else value


Span = Annotated[float, BeforeValidator(_seconds), Field(ge=0, allow_inf_nan=False)]
"""Seconds, written by users as `90s`, `4h` or `2w`."""


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write it like Europe/Paris") from None
    return name


Zone = Annotated[str, AfterValidator(_zone)]


class Options(BaseModel):
    """Rejects unknown keys, and keeps values, which may be secrets, out of its errors."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True
    )
