"""Every choice that anyone has made about being asked. `consents` holds their outcome."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from askbot.contracts.records import Who

from . import sql
from .rows import ConsentChange
from .schema import consent_changes

_c = consent_changes.c
_IN_ORDER = select(_c.who, _c.kind, _c.at, _c.value).order_by(_c.at, _c.id)
_LAST_FORGOTTEN = select(_c.who, func.max(_c.at)).where(_c.kind == "forget").group_by(_c.who)


def add(db: Connection, change: ConsentChange) -> None:
    values = {"who": change.who, "kind": change.kind, "at": change.at, "value": change.value}
    db.execute(consent_changes.insert(), values)


def of(db: Connection, whos: Collection[Who]) -> list[ConsentChange]:
    """Oldest first."""
    return sql.records(ConsentChange, db.execute(_IN_ORDER.where(_c.who.in_(whos))))


def everything(db: Connection) -> list[ConsentChange]:
    return sql.records(ConsentChange, db.execute(_IN_ORDER))


def last_forgotten(db: Connection) -> dict[Who, float]:
    """When each person was last forgotten, even if they have opted back in since."""
    return dict(db.execute(_LAST_FORGOTTEN).all())
