"""Every message that the bot has sent or means to send."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from askbot.contracts.messages import Receipt
from askbot.contracts.records import Outcome, Who
from askbot.contracts.views import PENDING, UNDER_WAY, MessageState

from . import sql
from .rows import Outgoing
from .schema import inquiries, outbox, posts


class PastAsk(NamedTuple):
    """As much of an ask as the gate needs."""

    id: int
    who: Who
    inquiry: int
    state: MessageState
    topic: str
    about: str | None
    claimed_at: float | None
    useful: bool | None


_IS_ASK = outbox.c.purpose == "ask"
_ON_ACCOUNT = outbox.c.account == bindparam("account")
_PAST_ASKS = select(*(outbox.c[name] for name in PastAsk._fields)).where(
    sql.among(outbox.c.who, "whos"), _IS_ASK, outbox.c.expires_at > bindparam("since")
)
_CLAIMED = _ON_ACCOUNT, _IS_ASK, outbox.c.claimed_at > bindparam("since")
_COUNT_CLAIMED = select(func.count()).where(*_CLAIMED)
_LISTENING = (
    select(outbox.c.thread, outbox.c.purpose, outbox.c.who, inquiries.c.state)
    .join(inquiries, inquiries.c.id == outbox.c.inquiry)
    .where(
        sql.among(outbox.c.thread, "threads"),
        outbox.c.account + "" == bindparam("account"),  # keeps to the index on threads
        inquiries.c.state.concat("").in_(UNDER_WAY)
        | (
            outbox.c.purpose.concat("").in_(("ask", "progress"))
            & (outbox.c.expires_at + 0 > bindparam("since"))
        ),
        outbox.c.claimed_at.is_not(None),
    )
)


def get(db: Connection, message: int) -> Outgoing | None:
    return next(iter(where(db, "id", message)), None)


def with_key(db: Connection, key: str) -> Outgoing | None:
    return next(iter(where(db, "key", key)), None)


def where(db: Connection, column: str, value: object) -> list[Outgoing]:
    """Oldest first."""
    return sql.find(db, outbox, Outgoing, column, value)


def add(db: Connection, message: Outgoing) -> bool:
    """Queue a message, unless its key has been used."""
    if with_key(db, message.key):
        return False
    sql.insert(db, outbox, message)
    return True


def change(db: Connection, message: int, /, **values: object) -> None:
    sql.change(db, outbox, message, **values)


def remove(db: Connection, message: Outgoing) -> None:
    """Only a message that never passed the gate may give up its key."""
    db.execute(outbox.delete().filter_by(id=message.id, claimed_at=None))


def withdraw(db: Connection, message: Outgoing, state: MessageState, note: str) -> bool:
    """False if it is too late."""
    if in_time := message.state in (*PENDING, "drafted"):
        change(db, message.id, state=state, note=note, due_at=None)
    return in_time


def wake_queued(db: Connection, now: float) -> None:
    waiting = outbox.c.due_at > now, outbox.c.state == "queued"
    db.execute(outbox.update().where(*waiting).values(due_at=now))


def wake_unposted_asks(db: Connection, whos: Sequence[Who], now: float) -> None:
    """Those behind an invitation are looked for now, and those that it held back are tried."""
    theirs = outbox.c.who.in_(whos), _IS_ASK, outbox.c.post.is_(None)
    waiting = outbox.c.state.in_(("queued", "sent", "absent"))
    db.execute(outbox.update().where(*theirs, waiting).values(due_at=now))


def past_asks(db: Connection, whos: Sequence[Who], since: float) -> list[PastAsk]:
    return [PastAsk(*row) for row in db.execute(_PAST_ASKS, {"whos": whos, "since": since})]


def count_asks(db: Connection, account: str, since: float) -> int:
    return db.scalar(_COUNT_CLAIMED, {"account": account, "since": since}) or 0


def count_held(db: Connection) -> dict[int, int]:
    held = select(outbox.c.inquiry, func.count()).where(outbox.c.state.in_(("proposed", "drafted")))
    return dict(db.execute(held.group_by(outbox.c.inquiry)).all())


def listening(
    db: Connection, account: str, threads: Collection[str], since: float
) -> set[tuple[str, Who | None]]:
    """Whose posts in which threads may be replies, though not to the bot. None is anyone's.

    Once an inquiry has closed, only those count whose ask or card ran until after `since`: a
    requester may still type "helpful".
    """
    found = db.execute(_LISTENING, {"account": account, "threads": list(threads), "since": since})
    return {
        (thread, None if purpose != "ask" and state in UNDER_WAY else who)
        for thread, purpose, who, state in found
        if who or state in UNDER_WAY
    }


def orphaned(db: Connection, account: str) -> list[Outgoing]:
    """Asks that point to a post which is no longer stored."""
    stored = select(posts.c.id).filter_by(account=account, id=outbox.c.evidence).exists()
    pointing = outbox.c.account == account, _IS_ASK, outbox.c.evidence.is_not(None)
    return sql.records(Outgoing, db.execute(outbox.select().where(*pointing, ~stored)))


def receipts(db: Connection, account: str, since: float) -> list[Receipt]:
    recent = outbox.c.account == account, outbox.c.claimed_at > since
    query = select(outbox.c.receipt).where(*recent, outbox.c.receipt.is_not(None))
    return list(db.scalars(query.order_by(outbox.c.id.desc())))


def outcomes(db: Connection, account: str, now: float, limit: int) -> list[Outcome]:
    """What came of the latest asks. One without a reply has only been watched until now."""
    query = (
        select(outbox.c.who, outbox.c.claimed_at, outbox.c.replied_at)
        .where(*_CLAIMED, outbox.c.state == "sent", outbox.c.who.is_not(None))
        .where(~outbox.c.anonymous)
        .order_by(outbox.c.claimed_at.desc())
        .limit(limit)
    )
    return [
        Outcome(who.person, at, "", replied and max(replied - at, 1.0), max(now - at, 1.0))
        for who, at, replied in db.execute(query, {"account": account, "since": 0.0})
    ][::-1]
