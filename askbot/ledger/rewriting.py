"""Rewrite people's words wherever the ledger holds them, whichever column or field that is."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from sqlalchemy import Connection, Table, Text, select, type_coerce

from askbot.contracts.records import Who

from . import sql
from .columns import Record, Words, to_json
from .schema import inquiries, outbox, people, posts, replies

Rewrite = Callable[[str], str]

_WORDED = ("text", "label", "title", "question", "summary", "value", "context")  # keys in records


def rewrite(db: Connection, account: str, revision: int, change: Rewrite) -> set[int]:
    """All that an account holds. Returns the ids of the inquiries that it touched."""
    for key, values in _changed(db, posts, account, change):
        db.execute(
            posts.update().filter_by(account=account, id=key).values(revision=revision, **values)
        )
    touched = set()
    for table in (replies, outbox, inquiries):
        inquiry = table.c.id if table is inquiries else table.c.inquiry
        for key, values in _changed(db, table, account, change):
            update = table.update().filter_by(id=key).values(**values)
            touched.add(db.scalar(update.returning(inquiry)))
    return {inquiry for inquiry in touched if inquiry is not None}


def _changed(
    db: Connection, table: Table, account: str, change: Rewrite
) -> list[tuple[object, dict[str, Any]]]:
    """The operator's own requests belong to no account, and may name anyone."""
    columns = [column for column in table.c if isinstance(column.type, Words | Record)]
    query = select(table.c.id, *(type_coerce(column, Text) for column in columns))
    rows = db.execute(query.where(table.c.account.in_((account, ""))))

    def new_values(row: Any) -> Iterator[tuple[str, Any]]:
        for column, stored in zip(columns, row[1:], strict=True):
            if stored and isinstance(column.type, Record):
                if (new := _in_record(old := json.loads(stored), change)) != old:
                    yield column.name, type_coerce(to_json(new), Text)
            elif stored and (new := change(stored)) != stored:
                yield column.name, new

    return [(row[0], values) for row in rows if (values := dict(new_values(row)))]


def _in_record(value: Any, change: Rewrite, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _in_record(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_in_record(item, change, key) for item in value]
    return change(value) if isinstance(value, str) and key in _WORDED else value


def keep_handle_digest(db: Connection, who: Who, digest: str) -> None:
    """In place of an erased profile's handle, so that later mentions of it can be told."""
    sql.change(db, people, who, handle=digest)


def handle_digests(db: Connection, whos: list[Who]) -> set[str]:
    return set(db.scalars(select(people.c.handle).where(people.c.who.in_(whos))))
