"""Column types that store the same values on SQLite and on PostgreSQL."""

import json
from typing import Any

import msgspec
from sqlalchemy import Dialect, Text, TypeDecorator

from askbot.contracts.records import Who

_encode = msgspec.json.Encoder().encode


def to_json(value: object) -> str:
    try:
        return _encode(value).decode()
    except UnicodeEncodeError:  # half an emoji, which JSON can carry and UTF-8 cannot
        return _storable(json.dumps(msgspec.to_builtins(value), ensure_ascii=False))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


class Words(TypeDecorator[str]):
    """Text that may hold anything a person can type."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else _storable(value)


class Record(TypeDecorator[Any]):
    """A typed record, as JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._decode = msgspec.json.Decoder(shape).decode

    def process_bind_param(self, value: object, dialect: Dialect) -> str | None:
        if value is None:
            return None
        self._decode(stored := to_json(value))  # a row that cannot be read would fail every query
        return stored

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._decode(value)


class Identity(TypeDecorator[Who]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Who | None, dialect: Dialect) -> str | None:
        return None if value is None else f"{value[0]}:{value[1]}"

    def process_result_value(self, value: str | None, dialect: Dialect) -> Who | None:
        return None if value is None else Who(*value.split(":", 1))
