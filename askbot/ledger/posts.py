"""Stored posts, and which campaigns they matched."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Text, bindparam, select, type_coerce

from askbot.contracts.records import Post, Who

from . import sql, vectors
from .columns import to_json
from .schema import matches, posts, replies


class Match(NamedTuple):
    campaign: str
    subject: str
    at: float
    post: str


_ON_ACCOUNT = posts.c.account == bindparam("account")
_CHANGED = (
    select(posts.c.id, posts.c.body)
    .where(_ON_ACCOUNT, posts.c.revision.between(bindparam("first"), bindparam("last")))
    .order_by(posts.c.revision)
)
_KNOWN = select(posts.c.id, posts.c.body).where(_ON_ACCOUNT, sql.among(posts.c.id, "ids"))
_MATCHED = (
    select(matches.c.post)
    .where(
        matches.c.campaign == bindparam("campaign"),
        matches.c.subject == bindparam("subject"),
        matches.c.at >= bindparam("since"),
    )
    .order_by(matches.c.at, matches.c.post)
)


def store(db: Connection, account: str, revision: int, new: Sequence[Post]) -> None:
    """A post that was deleted stays deleted, however often the platform repeats it."""
    rows = [
        {
            "account": account,
            "id": post.id,
            "revision": revision,
            "author": post.author,
            "created_at": post.created_at,
            "body": post,
        }
        for post in new
    ]
    sql.upsert(db, posts, rows, only_if="posts.body IS NOT NULL AND posts.body <> excluded.body")
    if rows:
        vectors.drop_changed(db, account, revision)


def delete(db: Connection, account: str, revision: int, ids: Collection[str], now: float) -> None:
    gone = {"account": account, "revision": revision, "author": "", "created_at": now, "body": None}
    sql.upsert(db, posts, [{"id": post, **gone} for post in ids])
    vectors.drop_changed(db, account, revision)


def changed(db: Connection, account: str, first: int, last: int) -> dict[str, Post | None]:
    """The posts that those revisions touched. A deleted one is None."""
    found = db.execute(_CHANGED, {"account": account, "first": first, "last": last})
    return dict(iter(found))  # row by row: a first read may hold millions


def known(db: Connection, account: str, ids: Collection[str]) -> dict[str, Post | None]:
    return dict(db.execute(_KNOWN, {"account": account, "ids": list(ids)}).all())


def get(db: Connection, account: str, post: str | None) -> Post | None:
    return known(db, account, [post]).get(post) if post else None


def written_by(db: Connection, who: Who) -> list[str]:
    return list(db.scalars(select(posts.c.id).filter_by(account=who.account, author=who.person)))


def mentioning(db: Connection, who: Who) -> list[Post]:
    holds_id = type_coerce(posts.c.body, Text).contains(to_json(who.person), autoescape=True)
    found = db.scalars(select(posts.c.body).where(posts.c.account == who.account, holds_id))
    return [post for post in found if who.person in post.mentions]


def containing(db: Connection, account: str, name: str) -> list[Post]:
    """Stored posts and replies with a field that may equal `name`. Callers check which field."""
    return [
        post
        for body in (posts.c.body, replies.c.post)
        for post in db.scalars(
            select(body).where(
                body.table.c.account == account,
                type_coerce(body, Text).contains(to_json(name), autoescape=True),
            )
        )
    ]


def expire(db: Connection, account: str, before: float) -> None:
    db.execute(posts.delete().where(posts.c.account == account, posts.c.created_at < before))
    vectors.expire(db, account, before)


def store_matches(db: Connection, found: Sequence[Match]) -> None:
    sql.insert_new(db, matches, [match._asdict() for match in found])


def matched(db: Connection, campaign: str, subject: str, since: float) -> list[str]:
    """Ids of matching posts, oldest first. Some may have been edited or deleted since."""
    return list(db.scalars(_MATCHED, {"campaign": campaign, "subject": subject, "since": since}))


def expire_matches(db: Connection, campaign: str, subjects: Collection[str], before: float) -> None:
    old = matches.c.campaign == campaign, matches.c.subject.in_(subjects), matches.c.at < before
    db.execute(matches.delete().where(*old))
