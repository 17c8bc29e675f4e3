"""Which inquiry, and which ask, is a person's message about?"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from askbot.contracts.time import DAY, MINUTE
from askbot.contracts.views import UNDER_WAY
from askbot.history.text import asks_something
from askbot.ledger import Connection, inquiries, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming, Outgoing

LATE = 14 * DAY  # how long after an ask a message outside any thread is taken for its reply
_AFTERTHOUGHT = 15 * MINUTE
_CLOCK_SKEW = 5 * MINUTE
_OPENS_A_QUESTION = re.compile(
    r"\s*(?:(?:how|what|where|when|why|who) (?:do|does|is|are|can|should) \w|who (?:knows|owns) "
    r"|(?:does )?any(?:one|body) know )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Subject:
    """With no case and no rivals, the message is about nothing that the bot said."""

    case: Case | None = None
    ask: Outgoing | None = None  # None for a volunteer or the requester
    rivals: Sequence[Outgoing] = ()  # asks that fit equally well


def is_question(text: str) -> bool:
    """In chat, people often leave out the question mark."""
    return asks_something(text) or bool(_OPENS_A_QUESTION.match(text))


def subject_of(db: Connection, reply: Incoming) -> Subject:
    if reply.inquiry is not None:  # an edit, or the person has said which they meant
        return _within(db, reply, reply.inquiry)
    return _by_place(db, reply) or _by_author(db, reply)


def _within(db: Connection, reply: Incoming, inquiry: int | None) -> Subject:
    case = None if inquiry is None else inquiries.load(db, inquiry)
    theirs = [ask for ask in case.asks if ask.who == reply.who and ask.claimed_at] if case else []
    return Subject(case, theirs[0] if theirs else None)


def _sent_before(messages: Sequence[Outgoing], reply: Incoming) -> list[Outgoing]:
    """A reply can outrun the record of the send, so a claim is enough.

    The bot's clock may have been ahead at the claim: then the reply's place settles the order,
    or the claim's being later than the moment that the reply was stored.
    """
    place, stored_at = {reply.post.reply_to, reply.post.thread} - {None}, reply.due_at or math.inf
    return [
        message
        for message in messages
        if message.account == reply.account
        and message.inquiry is not None
        and message.claimed_at is not None
        and (message.post in place or not reply.at + _CLOCK_SKEW < message.claimed_at <= stored_at)
        and message.state != "refused"
    ]


def _by_place(db: Connection, reply: Incoming) -> Subject | None:
    post = reply.post
    for column, value in (("post", post.reply_to), ("thread", post.thread), ("post", post.thread)):
        near = _sent_before(outbox.where(db, column, value), reply) if value else []
        theirs = [message for message in near if message.who == reply.who]
        if found := theirs or [message for message in near if not message.message.direct]:
            subject = _within(db, reply, found[-1].inquiry)
            if subject.case and subject.ask is None and post.to_bot and is_question(post.text):
                over = subject.case.inquiry.state not in UNDER_WAY
                if over or (column == "thread" and subject.case.inquiry.campaign):
                    return Subject()  # a new question, in an old thread
            return subject
    return None


def _by_author(db: Connection, reply: Incoming) -> Subject:
    asks = [
        ask
        for ask in _sent_before(outbox.where(db, "who", reply.who), reply)
        if ask.purpose == "ask" and (ask.claimed_at or 0.0) > reply.at - LATE
    ]
    asks.sort(key=lambda ask: ask.claimed_at or 0.0)
    waiting = [ask for ask in asks if ask.replied_at is None and ask.expires_at >= reply.at]
    if is_question(reply.post.text):
        waiting = [ask for ask in waiting if ask.message.direct == reply.post.direct]
        if not waiting:
            return Subject()
    just_answered = [ask for ask in asks if (ask.replied_at or 0.0) > reply.at - _AFTERTHOUGHT]
    unanswered = [ask for ask in asks if ask.replied_at is None]
    likely = [*just_answered, *waiting] or unanswered or asks[-1:]
    if not likely:
        return Subject()
    latest = _within(db, reply, likely[-1].inquiry)
    return Subject(latest.case, latest.ask, likely if len(likely) > 1 else ())
