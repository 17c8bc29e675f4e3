"""Everything that was said to the bot, and the earlier posts that answers draw on."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from askbot.contracts.records import PRESSED, Post, Who
from askbot.contracts.time import DAY, MINUTE

from . import sql
from .rows import REMOVED, Incoming
from .schema import outbox, replies

_OF_POSTS = replies.select().where(
    sql.among(replies.c.post_id, "posts"), replies.c.account == bindparam("account")
)
_CLOCK_SKEW = 5 * MINUTE
_WORDED = replies.c.text != REMOVED
_UNREAD = select(replies.c.who).where(replies.c.due_at.is_not(None))

MAY_BE_ANONYMOUS = (
    select(outbox.c.id)
    .where(outbox.c.who == replies.c.who, outbox.c.anonymous)
    .where(outbox.c.claimed_at <= replies.c.at + _CLOCK_SKEW)
    .where(
        (replies.c.at <= outbox.c.expires_at)
        | (replies.c.inquiry == outbox.c.inquiry)
        | replies.c.due_at.is_not(None)
    )
    .exists()
)
"""It is unread, or came while its author had an anonymous ask. No list may show such a reply."""


def get(db: Connection, reply: int) -> Incoming | None:
    return next(iter(sql.find(db, replies, Incoming, "id", reply)), None)


def by(db: Connection, who: Who) -> list[Incoming]:
    return sql.find(db, replies, Incoming, "who", who)


def unfiled_since(db: Connection, who: Who | None, since: float | None) -> list[Incoming]:
    """What they have told the bot in private since then, and that belongs to no inquiry."""
    if who is None or since is None:
        return []
    unfiled = (reply for reply in by(db, who) if reply.inquiry is None and reply.post.direct)
    return [reply for reply in unfiled if reply.at + _CLOCK_SKEW >= since]


def may_be_anonymous(db: Connection, reply: Incoming) -> bool:
    hidden = select(replies.c.id).where(replies.c.id == reply.id, MAY_BE_ANONYMOUS)
    return db.scalar(hidden) is not None


def of_posts(db: Connection, account: str, posts: Collection[str]) -> list[Incoming]:
    found = db.execute(_OF_POSTS, {"account": account, "posts": list(posts)})
    return sql.records(Incoming, found)


def add(db: Connection, account: str, post: Post, **values: Any) -> int:
    fields = {"who": Who(account, post.author), "at": post.created_at, **values}
    row = Incoming(account=account, post_id=post.id, post=post, **fields)
    return sql.insert(db, replies, row)


def change(db: Connection, reply: int, **values: object) -> None:
    sql.change(db, replies, reply, **values)


def remove(db: Connection, gone: Sequence[Incoming]) -> None:
    for reply in gone:
        db.execute(replies.delete().filter_by(id=reply.id))


def withheld(db: Connection) -> list[Incoming]:
    """Those that wait for their author's word, oldest first."""
    waiting = replies.select().where(replies.c.withheld != "private").order_by(replies.c.id)
    return sql.records(Incoming, db.execute(waiting.where(~MAY_BE_ANONYMOUS)))


def unread(db: Connection) -> set[Who]:
    """Whose words are stored but not yet read. Any of them may have said to stop."""
    return set(db.scalars(_UNREAD))


def latest_posts(db: Connection, account: str, since: float, limit: int) -> list[Post]:
    cited = replies.c.account == account, replies.c.at > since, replies.c.inquiry.is_not(None)
    query = select(replies.c.post).where(*cited, _WORDED).order_by(replies.c.id.desc()).limit(limit)
    return [post for post in db.scalars(query) if not post.id.startswith(PRESSED)]


def older(db: Connection, account: str, before: float) -> list[Incoming]:
    """Those that have been read, and still hold their words."""
    old = replies.c.account == account, replies.c.at < before, replies.c.due_at.is_(None)
    return sql.records(Incoming, db.execute(replies.select().where(*old, _WORDED)))


def any_due(db: Connection, account: str, now: float) -> bool:
    return account in db.scalars(select(replies.c.account).where(replies.c.due_at <= now))


def read_again(db: Connection, account: str, post: str, now: float) -> None:
    """Replies that came before the bot knew where its own post had landed belong to no inquiry."""
    unfiled = replies.c.inquiry.is_(None), replies.c.account == account, replies.c.at > now - DAY
    for reply in sql.records(Incoming, db.execute(replies.select().where(*unfiled))):
        if post in (reply.post.reply_to, reply.post.thread):
            change(db, reply.id, due_at=now)
