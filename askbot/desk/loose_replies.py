"""Replies that are in no answer: the lists of them, and what the operator may do with each."""

from msgspec import Struct

from askbot.contracts.records import PUBLIC, Who
from askbot.contracts.views import ReplyView
from askbot.ledger import Connection, inquiries, listings, outbox, people
from askbot.ledger.listings import ReplyList as ReplyList
from askbot.ledger.rows import REMOVED, Incoming, Inquiry
from askbot.ledger.views import reply_view
from askbot.loop.collect.clarify import in_confidence
from askbot.loop.context import Loop

from .review import content_digest

PAGE = 50
_RECENT_INQUIRIES = 40
_MOST_HOMES = 10
_TAKES_REPLIES = ("open", "review", "answered", "partial", "unanswered")


class LooseReply(Struct, frozen=True):
    reply: ReplyView
    seen: str
    inquiry: int | None  # that a withheld reply may be for
    homes: list[Inquiry]  # that it may be attached to; those that asked its author come first
    stopped: bool


def page(
    db: Connection, loop: Loop, which: ReplyList, before: int | None
) -> tuple[list[LooseReply], int | None]:
    """Newest first, and the `before` of the next page if there is one."""
    rows = listings.loose_replies(db, which, before, PAGE + 1)
    profiles = people.profiles(db, {row.who for row in rows})
    recent = inquiries.latest(db, _RECENT_INQUIRIES) if which == "unmatched" else []
    found = [
        LooseReply(
            reply_view(row, profiles),
            reply_digest(row),
            row.inquiry,
            _homes(db, row, recent) if recent else [],
            has_stopped(db, row.who),
        )
        for row in rows[:PAGE]
    ]
    return found, rows[PAGE - 1].id if len(rows) > PAGE else None


def _homes(db: Connection, reply: Incoming, recent: list[Inquiry]) -> list[Inquiry]:
    sent = (row for row in outbox.where(db, "who", reply.who) if row.claimed_at)
    asked = [row.inquiry for row in sent if row.purpose == "ask" and row.inquiry][-_MOST_HOMES:]
    theirs = [row for number in asked[::-1] if (row := inquiries.get(db, number))]
    others = [row for row in recent if row.id not in asked]
    fit = (row for row in (*theirs, *others) if not bars_attaching(reply, row, row.id in asked))
    return [*fit][:_MOST_HOMES]


def reply_digest(reply: Incoming) -> str:
    return content_digest(reply.id, reply.post.text)


def has_stopped(db: Connection, who: Who) -> bool:
    consents = people.consent(db, people.identities(db, who)).values()
    return any(consent.stopped_at is not None for consent in consents)


def bars_correcting(reply: Incoming, inquiry: Inquiry) -> str | None:
    """A reply that the reader could not make out may be given a value, but never be quoted."""
    if inquiry.brief.anonymous:
        return "it is anonymous"
    unread = reply.withheld in ("unsure", "unreadable", "foreign") and _takes_values(inquiry)
    if reply.withheld is None or (unread and not in_confidence(reply.post.text)):
        return None
    return _kept_back(reply)


def bars_attaching(reply: Incoming, inquiry: Inquiry, was_asked: bool) -> str | None:
    if reply.withheld or in_confidence(reply.post.text):
        return _kept_back(reply)
    if reply.due_at is not None or reply.text == REMOVED or reply.intent in ("stop", "request"):
        return "it is not an answer, or has yet to be read"
    if inquiry.brief.anonymous or (inquiry.brief.audience and not was_asked):
        return "that poll counts only its own asks' replies"
    if inquiry.state not in _TAKES_REPLIES or reply.account not in inquiry.brief.accounts:
        return "that inquiry takes no replies from their account"
    in_public = reply.post.audience == PUBLIC and not reply.post.direct
    if not (was_asked or in_public or _takes_values(inquiry)):
        return "it was said in private, and they were never told who would see it"
    return None


def _kept_back(reply: Incoming) -> str:
    if reply.withheld == "private" or in_confidence(reply.post.text):
        return "its author said to keep it private"
    return "its author has yet to say what it is for"


def _takes_values(inquiry: Inquiry) -> bool:
    """Only a value would be counted. A request's card could show the words themselves."""
    return inquiry.campaign is not None and not inquiry.brief.in_words
