"""Programs' keys. Only a digest of each token is stored."""

from hashlib import sha256

from msgspec.structs import asdict
from sqlalchemy import Connection

from . import sql
from .rows import Key
from .schema import keys


def digest_of(token: str) -> str:
    """A token is 256 random bits, so a fast digest is enough."""
    return sha256(token.encode(errors="replace")).hexdigest()


def everyone(db: Connection) -> list[Key]:
    return sql.records(Key, db.execute(keys.select().order_by(keys.c.name)))


def named(db: Connection, name: str) -> Key | None:
    return next(iter(sql.find(db, keys, Key, "name", name)), None)


def with_token(db: Connection, token: str) -> Key | None:
    return next(iter(sql.find(db, keys, Key, "digest", digest_of(token))), None)


def add(db: Connection, key: Key) -> None:
    sql.upsert(db, keys, [asdict(key)])


def remove(db: Connection, name: str) -> None:
    db.execute(keys.delete().filter_by(name=name))
