"""The earlier threads on a request's card. Each goes with any post that it quotes."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, select

from askbot.contracts.views import EarlierThread

from . import sql, vectors
from .schema import posts, related

_OF = (
    select(related.c.thread)
    .where(related.c.inquiry == bindparam("inquiry"))
    .order_by(related.c.position)
)
_CHANGED = select(posts.c.id).where(
    posts.c.account == bindparam("name"), posts.c.revision == bindparam("revision")
)
_DROP_CHANGED = (
    related.delete()
    .where(
        related.c.account == bindparam("name"),
        related.c.opener.in_(_CHANGED) | related.c.answer.in_(_CHANGED),
    )
    .returning(related.c.inquiry)
)


def of(db: Connection, inquiry: int) -> tuple[EarlierThread, ...]:
    return tuple(db.scalars(_OF, {"inquiry": inquiry}))


def store(db: Connection, inquiry: int, threads: Sequence[EarlierThread]) -> None:
    """Each thread holds the one answer that is shown."""
    _drop(db, related.c.inquiry == inquiry)
    rows = [
        {
            "inquiry": inquiry,
            "position": position,
            "account": answer.who.account,
            "opener": thread.thread,
            "answer": answer.post,
            "at": min(thread.asked_at, answer.at),
            "thread": thread,
        }
        for position, thread in enumerate(threads)
        for answer in thread.answers
    ]
    sql.upsert(db, related, rows)


def unlist(db: Connection, inquiry: int, thread: EarlierThread) -> None:
    _drop(db, related.c.inquiry == inquiry, related.c.opener == thread.thread)


def drop_changed(db: Connection, account: str, revision: int) -> set[int]:
    """Those that quote a post which that revision edited or deleted. Returns their inquiries."""
    return set(db.scalars(_DROP_CHANGED, {"name": account, "revision": revision}))


def expire(db: Connection, account: str, before: float) -> set[int]:
    return _drop(db, related.c.account == account, related.c.at < before)


def drop_request(db: Connection, inquiry: int) -> set[int]:
    """Those that quote a past request."""
    return _drop(db, related.c.opener == vectors.request_id(inquiry))


def _drop(db: Connection, *where: ColumnElement[bool]) -> set[int]:
    return set(db.scalars(related.delete().where(*where).returning(related.c.inquiry)))
