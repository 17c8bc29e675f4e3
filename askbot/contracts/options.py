"""The base of every settings model, askbot's and its plugins'."""

from datetime import timedelta
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from .time import parse_span


def _seconds(value: object) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return parse_span(value) if isinstance(value, str) else value


Span = Annotated[float, BeforeValidator(_seconds), Field(ge=0, allow_inf_nan=False)]
"""Seconds, written by users as `90s`, `4h` or `2w`."""


class Options(BaseModel):
    """Rejects unknown keys, and keeps values, which may be secrets, out of its errors."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True
    )
