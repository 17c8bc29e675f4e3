"""The one reader: rows from a file or from memory become typed records, or a clear error."""

import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, islice, repeat
from pathlib import Path
from types import NoneType, UnionType
from typing import IO, Any, Generic, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct
from msgspec.structs import FieldInfo

from askbot.contracts.errors import InputError, suggest

from . import cells
from .rows import Row, Table, fold, json_rows
from .sources import Source, open_text
from .timestamps import Moments

S = TypeVar("S", bound=Struct)
Renames = Mapping[str, str] | None
Read = Callable[[Any], Any]
Translate = Callable[[Iterator[Row]], Iterator[Row]]

_LABELS = {"author", "person", "channel", "thread", "reply_to", "mentions", "answerers"}
NEVER_READ = {"audience", "to_bot", "direct", "email", "busy_until"}  # only a platform may say
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LEAD = 2**16
_BATCH = 256
_NO_CELL = object()
_REMEMBERED = 2**17
# An id that recurs, such as an author's, is read once, and its repeats share one string.
_label = lru_cache(_REMEMBERED, typed=True)(cells.identifier)


class _BadRow(ValueError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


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
        self._every_field = msgspec.structs.fields(kind)
        self.fields = {f.name: f for f in self._every_field if f.name not in NEVER_READ}
        self.renames = {field.strip(): column.strip() for field, column in (renames or {}).items()}
        for field in self.renames.keys() - self.fields.keys():
            raise InputError(f"--map: there is no field '{field}'. {suggest(field, self.fields)}")
        self.columns = {name: self.renames.get(name, name) for name in self.fields}
        self.needed = [self.columns[name] for name, f in self.fields.items() if f.required]
        self.unseen = set(self.renames)
        self._readers = {name: self._cell_reader(field) for name, field in self.fields.items()}
        self.match = lru_cache(maxsize=256)(self._match)

    def _cell_reader(self, field: FieldInfo) -> Read:
        """Reads a field's cell. A blank one gives the default, where there is one."""
        read = self._reader(field.name, field.type)
        if field.required:
            return read
        optional, words = NoneType in get_args(field.type), field.type is str

        def read_or_default(value: Any) -> Any:
            if value is _NO_CELL:
                return _default(field)
            # In plain text, "None" and "N/A" are words like any other.
            if (words and type(value) is str and value.strip()) or not cells.is_blank(value):
                return read(value)
            return None if optional else _default(field)

        recurs = field.name in ("channel", "thread", "reply_to")
        return lru_cache(_REMEMBERED, typed=True)(read_or_default) if recurs else read_or_default

    def _reader(self, name: str, kind: Any) -> Read:
        if get_origin(kind) in (Union, UnionType):
            kinds = [member for member in get_args(kind) if member is not NoneType]
            kind = kinds[0] if len(kinds) == 1 else kind
        if get_origin(kind) in (tuple, list, Sequence):
            read = self._reader(name, get_args(kind)[0])
            pack = list if get_origin(kind) is list else tuple
            ids = name in _LABELS
            return lambda value: pack(map(read, cells.items(value, ids=ids)))
        if isinstance(kind, type) and issubclass(kind, Struct):
            return Converter(kind).convert_one
        if name.endswith("_at") and kind is float:
            return Moments(lambda: (row.get(self.match(tuple(row))[name]) for row in self.again()))
        if kind is str:
            return _label if name in _LABELS else cells.identifier if name == "id" else cells.text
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
                shown = ", ".join(cells.printable(str(key)[:30]) for key in keys[:20])
                raise ValueError(f"there is no '{column}' among: {shown}. {cure}")
        self.unseen -= found.keys()
        return found

    def convert(self, rows: Sequence[Any]) -> list[S]:
        """Works a column at a time, which is much faster than a row at a time."""
        keys: list[dict[str, Any]] = []
        try:
            keys.extend(map(self.match, map(tuple, rows)))
        except ValueError as error:
            raise _BadRow(len(keys), str(error)) from None
        present = set().union(*keys)
        columns = [
            self._column(field, rows, keys)
            if field.name in present
            else repeat(field.default, len(rows))
            if field.default is not msgspec.NODEFAULT
            else [_default(field) for _ in rows]
            for field in self._every_field
        ]
        return list(map(self.kind, *columns))

    def _column(self, field: FieldInfo, rows: Sequence[Any], keys: list[dict[str, Any]]) -> Any:
        name = field.name
        spellings = map(dict.get, keys, repeat(name))
        column = map(dict.get, rows, spellings, repeat(_NO_CELL))
        values: list[Any] = []
        try:
            values.extend(map(self._readers[name], column))
        except (TypeError, ValueError, msgspec.ValidationError) as error:
            # A list or an object cannot be looked up among the ids.
            cause = "should be one piece of text" if isinstance(error, TypeError) else error
            key = keys[at := len(values)][name]
            shown = cells.printable(str(key))
            raise _BadRow(at, f"{shown} {_show(rows[at][key])} {cause}") from None
        return values

    def convert_one(self, row: Any) -> S:
        if not isinstance(row, Mapping):
            raise ValueError(f"should hold objects with {' and '.join(self.needed) or 'fields'}")
        return self.convert([dict(row)])[0]

    def convert_all(self, place: str, rows: Iterator[Row]) -> Iterator[list[S]]:
        """Batches of records. An error begins with `place` and the row's number."""
        while batch := list(islice(rows, _BATCH)):
            try:
                yield self.convert([row for _, row in batch])
            except _BadRow as error:
                raise InputError(f"{place} {batch[error.index][0]}: {error}.") from None

    def finish(self, name: str) -> None:
        for field in sorted(self.unseen):
            raise InputError(f"{name}: no record has '{self.renames[field]}'. Check --map {field}.")


def _default(field: FieldInfo) -> Any:
    return field.default if field.default is not msgspec.NODEFAULT else field.default_factory()


def _show(value: object) -> str:
    return repr(value[:60]) if isinstance(value, str) else reprlib.repr(value)


def _lead(text: IO[str]) -> str:
    """The file's first line that is not empty, and those before it."""
    start = ""
    while not start.strip() and len(start) < _LEAD and (line := text.readline(_LEAD)):
        start += line
    return start


def _rows(source: Source, converter: Converter[S], others: Collection[str]) -> Iterator[Row]:
    with open_text(source) as text:
        start = _lead(text)
        named_json = source.name.lower().removesuffix(".gz").endswith(_JSON_SUFFIXES)
        if named_json or not start.strip() or start.lstrip().startswith(("{", "[")):
            yield from json_rows(source.name, text, start)
            return
        table = Table(source.name, text, start, converter.needed, others)
        converter.separator = table.separator
        if sum(fold(column) in map(fold, table.header) for column in others) < 2:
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
    translate: Translate = iter,
    other_columns: Collection[str] = (),
) -> Iterator[S]:
    """Stream a JSON Lines, JSON or CSV file. `renames` maps a field to the column that holds it.

    `translate` rewrites the rows first; a CSV header may then hold its `other_columns` instead.
    """
    source = path if isinstance(path, Source) else Source.at(path)

    def again() -> Iterator[Mapping[str, Any]]:
        with suppress(InputError):  # it is reported when the first pass gets there
            yield from (row for _, row in translate(_rows(source, converter, other_columns)))

    def batches() -> Iterator[list[S]]:
        rows = _rows(source, converter, other_columns)
        if first := next(rows, None):
            yield from converter.convert_all(
                f"{source.name}, line", translate(chain([first], rows))
            )
        elif not allow_empty:
            raise InputError(f"{source.name}: holds no records. Export it again.")
        converter.finish(source.name)

    converter = Converter(struct_type, renames, again)
    return chain.from_iterable(batches())


def convert_records(records: Any, struct_type: type[S], renames: Renames = None) -> Iterator[S]:
    """Records already in memory: of the type itself, mappings, or the rows of a DataFrame."""
    if hasattr(records, "to_dicts"):  # polars
        records = records.to_dicts()
    elif hasattr(records, "to_dict"):  # pandas
        records = records.to_dict("records")
    rows = list(records)
    converter = Converter(struct_type, renames, lambda: (r for r in rows if isinstance(r, Mapping)))
    for number, row in enumerate(rows, 1):
        try:
            yield row if isinstance(row, struct_type) else converter.convert_one(row)
        except ValueError as error:
            raise InputError(f"record {number}: {error}.") from None
    converter.finish("the records")
