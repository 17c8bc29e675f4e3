"""Which inquiry, and which ask, is a person's message about?"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from askbot.contracts.records import PUBLIC
from askbot.contracts.time import DAY, HOUR, MINUTE
from askbot.contracts.views import UNDER_WAY
from askbot.history.terms import terms
from askbot.history.text import asks_something
from askbot.ledger import Connection, inquiries, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming, Outgoing

LATE = 14 * DAY  # how long after an ask a message outside any thread may be its reply
OVERDUE = DAY  # how long past its deadline an ask is still on a person's mind
_AFTERTHOUGHT = 15 * MINUTE
_CLOCK_SKEW = 5 * MINUTE
_OPENS_A_QUESTION = re.compile(
    r"\s*(?:(?:how|what|where|when|why|who) (?:do|does|is|are|can|should) \w|who (?:knows|owns) "
    r"|(?:does )?any(?:one|body) know )",
    re.IGNORECASE,
)
_SUGGESTS = re.compile(
    r"(?:\s*@[\w.-]+[,:]?)*\s*(?:(?:have|did) you (?:already )?(?:try|tried|check|look|seen?)"
    r"|(?:how|what) about|why not|or|maybe|perhaps|try)(?:ed)?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Target:
    """With no case and no rivals, the message is about nothing that the bot said."""

    case: Case | None = None
    ask: Outgoing | None = None  # None for a volunteer or the requester
    rivals: Sequence[Outgoing] = ()  # asks that fit equally well
    in_thread: bool = False  # its place shows what it is about; otherwise only its author does


def is_question(text: str) -> bool:
    """In chat, people often leave out the question mark."""
    return asks_something(text) or bool(_OPENS_A_QUESTION.match(text))


def suggests(text: str) -> bool:
    """Advice is often put as a question."""
    return bool(_SUGGESTS.match(text))


def _may_be_a_request(text: str) -> bool:
    return is_question(text) and not suggests(text)


def is_about(text: str, ask: Outgoing) -> bool:
    return bool(_terms(text) & _terms(ask.question))


def _terms(text: str) -> set[int]:
    return set(terms(text).tolist())


def find_target(db: Connection, reply: Incoming) -> Target:
    by_place = _by_place(db, reply)
    if reply.inquiry is not None:  # an edit, or the person has said which they meant
        return _within(db, reply, reply.inquiry, in_thread=by_place is not None)
    return by_place or _by_author(db, reply)


def _within(db: Connection, reply: Incoming, inquiry: int | None, in_thread: bool) -> Target:
    case = None if inquiry is None else inquiries.load(db, inquiry)
    theirs = [ask for ask in case.asks if ask.who == reply.who and ask.claimed_at] if case else []
    return Target(case, theirs[0] if theirs else None, in_thread=in_thread)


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


def _by_place(db: Connection, reply: Incoming) -> Target | None:
    post = reply.post
    for column, value in (("post", post.reply_to), ("thread", post.thread), ("post", post.thread)):
        near = _sent_before(outbox.where(db, column, value), reply) if value else []
        theirs = [message for message in near if message.who == reply.who]
        if found := theirs or [message for message in near if not message.message.direct]:
            target = _within(db, reply, found[-1].inquiry, in_thread=True)
            if target.case and not target.ask and post.to_bot and _may_be_a_request(post.text):
                inquiry = target.case.inquiry
                moved_on = column == "thread" or inquiry.state not in UNDER_WAY
                if moved_on and reply.who != inquiry.requester:
                    return Target()  # a bystander's new question, in an old thread
            return target
    return None


def _by_author(db: Connection, reply: Incoming) -> Target:
    """A wrong guess would show their words to a stranger, so old and private talk stays out."""
    post, at = reply.post, reply.at
    asks = [
        ask
        for ask in _sent_before(outbox.where(db, "who", reply.who), reply)
        if ask.purpose == "ask" and (ask.claimed_at or 0.0) > at - LATE
        if ask.replied_at is None or at < max(ask.expires_at, ask.replied_at + HOUR)
        if post.direct or post.audience == PUBLIC or post.channel == ask.message.channel
    ]
    asks.sort(key=lambda ask: ask.claimed_at or 0.0)
    unanswered = [ask for ask in asks if ask.useful is None]  # "let me check" answers nothing
    unanswered = [ask for ask in unanswered if ask.expires_at >= at or not ask.anonymous]
    waiting = [ask for ask in unanswered if ask.expires_at >= at]
    if _may_be_a_request(post.text):
        waiting = [ask for ask in waiting if ask.message.direct == post.direct]
        if not waiting:
            return Target()
    overdue = [ask for ask in unanswered if at - OVERDUE < ask.expires_at < at]
    just_answered = [
        ask for ask in asks if ask not in unanswered and (ask.replied_at or 0) > at - _AFTERTHOUGHT
    ]
    likely = [*overdue, *just_answered, *waiting] or unanswered or asks[-1:]
    if not likely:
        return Target()
    likely = _singled_out(post.text, likely)
    latest = _within(db, reply, likely[-1].inquiry, in_thread=False)
    return Target(latest.case, latest.ask, likely if len(likely) > 1 else ())


def _singled_out(text: str, asks: list[Outgoing]) -> list[Outgoing]:
    """The one ask whose own words the text repeats, if there is just one; otherwise all."""
    said, asked = _terms(text), [_terms(ask.question) for ask in asks]
    shared = [said & (one - set().union(*(o for o in asked if o is not one))) for one in asked]
    echoed = [(ask, len(words)) for ask, words in zip(asks, shared, strict=True) if words]
    return [echoed[0][0]] if len(echoed) == 1 and echoed[0][1] >= 2 else asks
