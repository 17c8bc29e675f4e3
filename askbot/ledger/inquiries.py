"""Inquiries, and all that belongs to one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict, Unpack

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Text, bindparam, func, select, type_coerce, union

from askbot.contracts.answers import Answer
from askbot.contracts.messages import NobodyFits
from askbot.contracts.records import Who
from askbot.contracts.views import OUT, PENDING, UNDER_WAY, InquiryState

from . import sql
from .rows import REMOVED, Brief, Incoming, Inquiry, Outgoing
from .schema import inquiries, outbox, replies

_ANSWERED = ("answered", "partial")
MOST_RELAYS = 3  # questions back for one ask; after that the two had better talk to each other

_now = bindparam("now", type_=inquiries.c.due_at.type)
_WAKE = (
    inquiries.update()
    .where(inquiries.c.id == bindparam("row"))
    .values(due_at=_now, version=inquiries.c.version + 1)
)
_SET_STATE = (
    inquiries.update()
    .where(inquiries.c.id == bindparam("row"), inquiries.c.state == bindparam("was"))
    .values(version=inquiries.c.version + 1)
)
_WATCHING = select(
    inquiries.c.id, inquiries.c.campaign, inquiries.c.subject, inquiries.c.watch_from
).where(inquiries.c.watch_from.is_not(None), inquiries.c.due_at + 0 > inquiries.c.watch_from)
_KEYS = select(inquiries.c.key).where(sql.among(inquiries.c.key, "keys"))
_MADE_FROM = union(
    inquiries.select().where(sql.among(inquiries.c.key, "keys")),
    inquiries.select().where(
        inquiries.c.state.in_(UNDER_WAY),
        inquiries.c.account == bindparam("account"),
        inquiries.c.campaign.concat("").is_(None),  # keeps to the index on states
    ),
)


class Changes(TypedDict, total=False):
    """The columns that may change without a move. Only `loop.inquiry.lifecycle` sets the state."""

    key: str
    topic: str
    requester: Who | None
    audience: str
    brief: Brief
    deadline: float
    due_at: float | None
    watch_from: float | None
    hold_until: float | None
    closed_at: float | None
    answer: Answer | None
    shortfall: str | None
    nobody_fits: NobodyFits | None
    helpful: bool | None


@dataclass(frozen=True)
class Case:
    """An inquiry with its messages and replies, oldest first."""

    inquiry: Inquiry
    messages: list[Outgoing]
    replies: list[Incoming]

    @property
    def asks(self) -> list[Outgoing]:
        return [message for message in self.messages if message.purpose == "ask"]

    @property
    def questions_back(self) -> list[Incoming]:
        """Those with no response yet, from people who have said nothing decisive since."""
        latest = {r.ask: r for r in self.replies if r.ask and r.intent not in (None, "chatter")}
        responses = [(m.who, m.about) for m in self.messages if m.purpose == "relay"]
        return [
            reply
            for reply in latest.values()
            if reply.intent == "question" and not (reply.withheld or reply.excluded)
            if (reply.who, reply.post_id) not in responses and self.inquiry.state in UNDER_WAY
            if sum(who == reply.who for who, _ in responses) < MOST_RELAYS
        ]

    @property
    def live_asks(self) -> list[Outgoing]:
        """Those that went out, or still may."""
        return [ask for ask in self.asks if ask.state in (*PENDING, *OUT)]


def get(db: Connection, inquiry: int) -> Inquiry | None:
    return next(iter(sql.find(db, inquiries, Inquiry, "id", inquiry)), None)


def with_key(db: Connection, key: str) -> Inquiry | None:
    return next(iter(sql.find(db, inquiries, Inquiry, "key", key)), None)


def load(db: Connection, inquiry: int) -> Case | None:
    if (row := get(db, inquiry)) is None:
        return None
    heard = sql.find(db, replies, Incoming, "inquiry", inquiry)
    messages = sql.find(db, outbox, Outgoing, "inquiry", inquiry)
    return Case(row, messages, sorted(heard, key=lambda reply: reply.at))


def add(db: Connection, inquiry: Inquiry) -> Inquiry:
    added = replace(inquiry, id=sql.insert(db, inquiries, inquiry))
    adopt_messages(db, added, added.opened_at)
    return added


def fingerprint_in(message_key: str) -> str:
    """Of the inquiry that a message belongs to."""
    return message_key.partition("-")[2][:12]


def adopt_messages(db: Connection, inquiry: Inquiry, now: float) -> None:
    """Take back what was sent for it before the ledger was rolled back, and read the replies."""
    for stray in sql.find(db, outbox, Outgoing, "stray_of", inquiry.fingerprint):
        values: dict[str, object] = {"inquiry": inquiry.id, "state": "sent", "stray_of": None}
        if stray.purpose in ("ask", "call"):
            values |= {"topic": inquiry.topic, "question": inquiry.brief.question}
            values["expires_at"] = inquiry.deadline
            unfiled = replies.c.inquiry.is_(None), replies.c.intent != "stop"
            theirs = replies.c.who == stray.who, replies.c.at >= stray.claimed_at
            db.execute(replies.update().where(*unfiled, *theirs).values(due_at=now))
        sql.change(db, outbox, stray.id, **values)
        wake(db, inquiry.id, now)


def change(db: Connection, inquiry: int, **values: Unpack[Changes]) -> None:
    sql.change(db, inquiries, inquiry, **values)


def commit(db: Connection, inquiry: Inquiry, changes: Changes) -> None:
    """Store a job's result, and void any other job that is working from the same rows."""
    sql.change(db, inquiries, inquiry.id, version=inquiry.version + 1, **changes)


def set_state(db: Connection, inquiry: Inquiry, state: InquiryState, changes: Changes) -> bool:
    """False if the stored state is no longer that of `inquiry`."""
    values = {"row": inquiry.id, "was": inquiry.state, "state": state, **changes}
    return db.execute(_SET_STATE, values).rowcount == 1


def remove(db: Connection, inquiry: int) -> None:
    db.execute(inquiries.delete().filter_by(id=inquiry))


def wake(db: Connection, inquiry: int | None, now: float, **values: Unpack[Changes]) -> None:
    """Something changed: look at it now, and void any job that is working from older rows."""
    if inquiry is not None:
        db.execute(_WAKE, {"row": inquiry, "now": now, **values})


def wake_if_watched(db: Connection, inquiry: int | None, now: float) -> None:
    """Wake it only if a requester is following its progress."""
    if (row := get(db, inquiry or 0)) and row.brief.place:
        wake(db, inquiry, now)


def wake_open(db: Connection, now: float) -> None:
    db.execute(inquiries.update().filter_by(state="open").values(due_at=now))


def wake_for_candidates(db: Connection, topics: Collection[tuple[str, str]], now: float) -> None:
    """New candidates turned up on these campaigns' subjects, for the inquiries that want any."""
    for inquiry, campaign, subject, watch_from in db.execute(_WATCHING).all():
        if (campaign, subject) in topics:
            change(db, inquiry, due_at=max(now, watch_from))


def used_keys(db: Connection, keys: Collection[str]) -> set[str]:
    return set(db.scalars(_KEYS, {"keys": list(keys)}))


def latest(db: Connection, limit: int | None, *where: ColumnElement[bool]) -> list[Inquiry]:
    newest_first = inquiries.select().where(*where).order_by(inquiries.c.id.desc()).limit(limit)
    return sql.records(Inquiry, db.execute(newest_first))


def with_plugin_options(db: Connection) -> list[Inquiry]:
    """Those whose brief spells out the options of its answer kind or its strategy."""
    brief = type_coerce(inquiries.c.brief, Text)
    return latest(db, None, brief.contains('"answer":{') | brief.contains('"strategy":{'))


def in_state(db: Connection, state: str) -> list[Inquiry]:
    return sql.find(db, inquiries, Inquiry, "state", state)


def requested_by(db: Connection, whos: Collection[Who], limit: int | None) -> list[Inquiry]:
    return latest(db, limit, inquiries.c.requester.in_(whos))


def requests_on(db: Connection, account: str, before: float) -> list[Inquiry]:
    """Those opened by then that still hold their question."""
    worded = inquiries.c.campaign.is_(None), inquiries.c.audience != REMOVED
    return latest(
        db, None, *worded, inquiries.c.account == account, inquiries.c.opened_at <= before
    )


def made_from(db: Connection, account: str, posts: Collection[str]) -> list[Inquiry]:
    """The requests that those posts opened, and all that are under way on the account."""
    keys = [f"request/{account}/{post}" for post in posts]
    found = db.execute(_MADE_FROM, {"account": account, "keys": keys})
    return [row for row in sql.records(Inquiry, found) if row.audience != REMOVED]


def opened_for(db: Connection, audience: str, since: float) -> list[float]:
    """When each of that audience's requests since then was opened, in order."""
    theirs = inquiries.c.audience == audience, inquiries.c.opened_at > since
    return sorted(db.scalars(select(inquiries.c.opened_at).where(*theirs)))


def versions(db: Connection, ids: Collection[int]) -> dict[int, int]:
    found = db.execute(select(inquiries.c.id, inquiries.c.version).where(inquiries.c.id.in_(ids)))
    return dict(found.all())


def count_requests(db: Connection, whos: Collection[Who], since: float) -> int:
    theirs = inquiries.c.requester.in_(whos), inquiries.c.opened_at > since
    return db.scalar(select(func.count()).where(*theirs, inquiries.c.state != "waiting")) or 0


def is_reusable(inquiry: Inquiry) -> bool:
    """It is an answered request that still holds its question, and was not marked unhelpful."""
    worded = inquiry.campaign is None and inquiry.audience != REMOVED
    return worded and inquiry.state in _ANSWERED and inquiry.helpful is not False


def reusable_versions(db: Connection) -> dict[int, int]:
    """The id and version of each inquiry that `is_reusable`."""
    query = select(inquiries.c.id, inquiries.c.version).where(
        inquiries.c.campaign.is_(None),
        inquiries.c.audience != REMOVED,
        inquiries.c.state.in_(_ANSWERED),
        inquiries.c.helpful.is_not(False),
    )
    return dict(db.execute(query).all())
