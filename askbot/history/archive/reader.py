"""The one reader: rows from a file or from memory become typed records, or a clear error."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import IO, Any, Generic, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from askbot.contracts.errors import InputError, suggest

from . import cells
from .rows import Row, Table, fold, json_rows
from .sources import Source, open_text
from .timestamps import Moments

S = TypeVar("S", bound=Struct)
Renames = Mapping[str, str] | None
Read = Callable[[Any], Any]

_LABELS = {"author", "person", "channel", "thread", "reply_to", "mentions", "answerers"}
NEVER_READ = {"audience", "to_bot", "direct", "email", "busy_until"}  # only a platform may say
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LEAD = 2**16


class Converter(Generic[S]):
    """Makes one type of record. A field's name and type say how its values are read."""

    def __init__(
        self,
        kind: type[S],
        renames: Renames = None,
        again: Callable[[], Iterable[Mapping[str, Any]]] = tuple,
    ) -> None:
        self.kind = kind
        self.again = again  # the same rows from the start, to settle ambiguous dates
        self.separator = ","
        self.fields = {f.name: f for f in msgspec.structs.fields(kind) if f.name not in NEVER_READ}
        self.renames = {field.strip(): column.strip() for field, column in (renames or {}).items()}
        for field in self.renames.keys() - self.fields.keys():
            raise InputError(f"--map: there is no field '{field}'. {suggest(field, self.fields)}")
        self.columns = {name: self.renames.get(name, name) for name in self.fields}
        self.needed = [self.columns[name] for name, f in self.fields.items() if f.required]
        self.unseen = set(self.renames)
        self._readers = {name: self._reader(name, f.type) for name, f in self.fields.items()}
        self.match = lru_cache(maxsize=256)(self._match)

    def _reader(self, name: str, kind: Any) -> Read:
        if get_origin(kind) in (Union, UnionType):
            kinds = [member for member in get_args(kind) if member is not NoneType]
            kind = kinds[0] if len(kinds) == 1 else kind
        if get_origin(kind) in (tuple, list, Sequence):
            read = self._reader(name, get_args(kind)[0])
            pack = list if get_origin(kind) is list else tuple
            return lambda value: pack(map(read, cells.items(value, ids=name in _LABELS)))
        if isinstance(kind, type) and issubclass(kind, Struct):
            return Converter(kind).convert
        if name.endswith("_at") and kind is float:
            return Moments(lambda: (row.get(self.match(tuple(row))[name]) for row in self.again()))
        if kind is str:
            return (
                cells.label if name in _LABELS else cells.identifier if name == "id" else cells.text
            )
        if kind is bool:
            return cells.presence if name == "media" else cells.flag
        if kind in (int, float):
            return lambda value: cells.number(value, self.separator, whole=kind is int)
        return partial(msgspec.convert, type=kind, strict=False)

    def _match(self, keys: tuple[Any, ...]) -> dict[str, Any]:
        """The key that holds each field. One spelled exactly beats one in another style."""
        found = {}
        folded = [fold(str(key)) for key in keys]
        for name, column in self.columns.items():
            alike = [key for key, f in zip(keys, folded, strict=True) if f == fold(column)]
            alike = [key for key in alike if key == column] or alike
            if len(alike) > 1:
                raise ValueError(
                    f"there are {len(alike)} columns called '{column}'. Remove all but one"
                )
            if alike:
                found[name] = alike[0]
            elif self.fields[name].required:
                cure = "Add it"
                if self.kind.__name__ == "Post":
                    cure += f", or name the one to use: --map {name}=COLUMN"
                shown = ", ".join(str(key)[:30] for key in keys[:20])
                raise ValueError(f"there is no '{column}' among: {shown}. {cure}")
        self.unseen -= found.keys()
        return found

    def convert(self, row: Any) -> S:
        if not isinstance(row, Mapping):
            raise ValueError(f"should hold objects with {' and '.join(self.needed) or 'fields'}")
        values: dict[str, Any] = {}
        for name, key in self.match(tuple(row)).items():
            value, field = row[key], self.fields[name]
            # In plain text, "None" and "N/A" are words like any other.
            is_words = field.type is str and isinstance(value, str) and value.strip()
            if not field.required and not is_words and cells.is_blank(value):
                if field.default is not None and NoneType in get_args(field.type):
                    values[name] = None
                continue
            try:
                values[name] = self._readers[name](value)
            except (ValueError, msgspec.ValidationError) as error:
                raise ValueError(f"{key} {_show(value)} {error}") from None
        return self.kind(**values)

    def convert_at(self, where: str, row: Any) -> S:
        try:
            return self.convert(row)
        except ValueError as error:
            raise InputError(f"{where}: {error}.") from None

    def finish(self, name: str) -> None:
        for field in sorted(self.unseen):
            raise InputError(f"{name}: no record has '{self.renames[field]}'. Check --map {field}.")


def _show(value: object) -> str:
    return repr(value[:60]) if isinstance(value, str) else reprlib.repr(value)


def _lead(text: IO[str]) -> str:
    """The file's first line that is not empty, and those before it."""
    start = ""
    while not start.strip() and len(start) < _LEAD and (line := text.readline(_LEAD)):
        start += line
    return start


def _rows(
    source: Source, converter: Converter[S], bulk: Callable[[str], list[S] | None] | None = None
) -> Iterator[Row | list[S]]:
    with open_text(source) as text:
        start = _lead(text)
        named_json = source.name.lower().removesuffix(".gz").endswith(_JSON_SUFFIXES)
        if named_json or not start.strip() or start.lstrip().startswith(("{", "[")):
            yield from json_rows(source.name, text, start, bulk)
            return
        table = Table(source.name, text, start, converter.needed)
        converter.separator = table.separator
        try:
            converter.match(tuple(table.header))
        except ValueError as error:
            raise InputError(f"{source.name}, line {table.header_line}: {error}.") from None
        yield from table


def read_records(
    path: str | Path | Source,
    struct_type: type[S],
    renames: Renames = None,
    *,
    allow_empty: bool = False,
    bulk: Callable[[str], list[S] | None] | None = None,
) -> Iterator[S]:
    """Stream a JSON Lines, JSON or CSV file. `renames` maps a field to the column that holds it.

    `bulk` is a faster way with a block of clean JSON Lines, which gives None for any other.
    """
    source = path if isinstance(path, Source) else Source.at(path)

    def again() -> Iterator[Mapping[str, Any]]:
        with suppress(InputError):  # it is reported when the first pass gets there
            yield from (row[1] for row in _rows(source, converter) if isinstance(row, tuple))

    converter = Converter(struct_type, renames, again)
    empty = True
    for row in _rows(source, converter, bulk):
        if isinstance(row, list):
            empty = empty and not row
            yield from row
        else:
            empty = False
            yield converter.convert_at(f"{source.name}, line {row[0]}", row[1])
    if empty and not allow_empty:
        raise InputError(f"{source.name}: holds no records. Export it again.")
    converter.finish(source.name)


def convert_records(records: Any, struct_type: type[S], renames: Renames = None) -> Iterator[S]:
    """Records already in memory: of the type itself, mappings, or the rows of a DataFrame."""
    if hasattr(records, "to_dicts"):  # polars
        records = records.to_dicts()
    elif hasattr(records, "to_dict"):  # pandas
        records = records.to_dict("records")
    rows = list(records)
    converter = Converter(struct_type, renames, lambda: (r for r in rows if isinstance(r, Mapping)))
    for number, row in enumerate(rows, 1):
        yield row if isinstance(row, struct_type) else converter.convert_at(f"record {number}", row)
    converter.finish("the records")
