"""What the operator has paused: a campaign, or all sending."""

from sqlalchemy import Connection, select

from . import sql
from .schema import pauses

EVERYTHING = ""
"""The name under which all sending is paused. Any other is a campaign's."""

_NAMES = select(pauses.c.name)


def names(db: Connection) -> set[str]:
    return set(db.scalars(_NAMES))


def put(db: Connection, name: str, now: float) -> None:
    sql.insert_new(db, pauses, [{"name": name, "since": now}])


def clear(db: Connection, name: str) -> None:
    db.execute(pauses.delete().filter_by(name=name))
