"""When recurring work is next due: each campaign's slot, and each account's retention."""

from typing import Literal

from sqlalchemy import Connection, bindparam, select

from . import sql
from .schema import timers

Kind = Literal["campaign", "retention"]

_OF_KIND = select(timers.c.name, timers.c.due_at).where(timers.c.kind == bindparam("kind"))


def of(db: Connection, kind: Kind) -> dict[str, float]:
    return dict(db.execute(_OF_KIND, {"kind": kind}).all())


def put(db: Connection, kind: Kind, name: str, due_at: float) -> None:
    sql.upsert(db, timers, [{"kind": kind, "name": name, "due_at": due_at}])


def clear(db: Connection, kind: Kind, name: str) -> None:
    db.execute(timers.delete().filter_by(kind=kind, name=name))
