"""Vectors for search, kept by model and content. Each goes with the words that it was made from."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from . import sql
from .schema import posts, vectors

REQUESTS = ""
"""Stands for the account of past requests' vectors."""


class Vector(NamedTuple):
    account: str
    post: str
    model: str
    digest: str  # of the text
    opener: str | None  # another post whose words the text holds, or the request that it is from
    at: float  # when the older of the two was written
    vector: bytes


_KNOWN = select(vectors.c.digest, vectors.c.vector).where(
    vectors.c.model == bindparam("model"), sql.among(vectors.c.digest, "digests")
)
_CHANGED = select(posts.c.id).where(
    posts.c.account == bindparam("name"), posts.c.revision == bindparam("revision")
)
_DROP_CHANGED = [
    vectors.delete().where(vectors.c.account == bindparam("name"), column.in_(_CHANGED))
    for column in (vectors.c.post, vectors.c.opener)
]


def known(db: Connection, model: str, digests: Collection[str]) -> dict[str, bytes]:
    return dict(db.execute(_KNOWN, {"model": model, "digests": list(digests)}).all())


def store(db: Connection, new: Sequence[Vector]) -> None:
    sql.upsert(db, vectors, [vector._asdict() for vector in new])


def drop_changed(db: Connection, account: str, revision: int) -> None:
    """Those of the posts that were edited or deleted in that revision."""
    for statement in _DROP_CHANGED:
        db.execute(statement, {"name": account, "revision": revision})


def expire(db: Connection, account: str, before: float) -> None:
    db.execute(vectors.delete().where(vectors.c.account == account, vectors.c.at < before))


def request_id(inquiry: int) -> str:
    """What a past request goes by, where a thread goes by its first post's id."""
    return f"request/{inquiry}"


def drop_request(db: Connection, inquiry: int) -> None:
    db.execute(vectors.delete().filter_by(account=REQUESTS, opener=request_id(inquiry)))
