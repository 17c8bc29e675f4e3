"""Statements that every table needs. Each is built once: building costs more than running."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, Executable, Row, Table, bindparam, text
from sqlalchemy.dialects import sqlite

S = TypeVar("S", bound=Struct)


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    return column.in_(bindparam(name, expanding=True))


def records(shape: type[S], rows: Iterable[Row[Any]]) -> list[S]:
    fields = shape.__struct_fields__
    return [shape(**dict(zip(fields, row, strict=True))) for row in rows]


@cache
def _select(table: Table, column: str) -> Executable:
    return table.select().where(table.c[column] == bindparam("value")).order_by(*table.primary_key)


def find(db: Connection, table: Table, shape: type[S], column: str, value: object) -> list[S]:
    return records(shape, db.execute(_select(table, column), {"value": value}))


@cache
def _update(table: Table) -> Executable:
    (key,) = table.primary_key
    return table.update().where(key == bindparam("row"))


def change(db: Connection, table: Table, key: object, /, **values: object) -> None:
    db.execute(_update(table), {"row": key, **values})


@cache
def _insert(table: Table) -> Executable:
    return table.insert().returning(table.c.id)


def insert(db: Connection, table: Table, record: Struct) -> int:
    """Add a record and return the id that it was given."""
    values = asdict(record)
    del values["id"]
    return int(db.execute(_insert(table), values).scalar_one())


@cache
def _upsert(dialect: str, table: Table, replace_if: str | None) -> Executable:
    statement: Any
    if dialect == "postgresql":
        from sqlalchemy.dialects import postgresql

        statement = postgresql.insert(table)
    else:
        statement = sqlite.insert(table)
    if replace_if is None:
        statement = statement.on_conflict_do_nothing()
    else:
        statement = statement.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_={c.name: statement.excluded[c.name] for c in table.c if not c.primary_key},
            where=text(replace_if),
        )
    executable: Executable = statement
    return executable


def upsert(
    db: Connection, table: Table, rows: Sequence[Mapping[str, object]], only_if: str = "true"
) -> None:
    """Add rows, or replace those that are there. `only_if` is SQL on the row that is there."""
    if rows:
        db.execute(_upsert(db.dialect.name, table, only_if), rows)


def insert_new(db: Connection, table: Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Add rows, leaving alone those that are there."""
    if rows:
        db.execute(_upsert(db.dialect.name, table, None), rows)
