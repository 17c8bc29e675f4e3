"""Small named times: when something was paused, and when recurring work is next due."""

from typing import Literal

from sqlalchemy import Connection, bindparam, select

from . import sql
from .schema import marks

Kind = Literal["paused", "campaign", "upkeep"]
EVERYTHING = ""
"""The name under which all sending is paused. Any other is a campaign's."""

_OF_KIND = select(marks.c.name, marks.c.at).where(marks.c.kind == bindparam("kind"))


def of(db: Connection, kind: Kind) -> dict[str, float]:
    return dict(db.execute(_OF_KIND, {"kind": kind}).all())


def put(db: Connection, kind: Kind, name: str, at: float) -> None:
    sql.upsert(db, marks, [{"kind": kind, "name": name, "at": at}])


def clear(db: Connection, kind: Kind, name: str) -> None:
    db.execute(marks.delete().filter_by(kind=kind, name=name))
