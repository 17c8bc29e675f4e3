"""Withhold words whose meaning is in doubt, and ask their author once what they are for."""

import math
import re
from collections.abc import Sequence

from askbot.contracts.messages import Action
from askbot.contracts.records import Who
from askbot.contracts.time import DAY, MINUTE
from askbot.contracts.views import UNCLEAR_REPLY, Withheld
from askbot.contracts.wording import excerpt
from askbot.ledger import Connection, inquiries, outbox, people, replies
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop.ask.compose import vote_actions
from askbot.loop.ask.notes import queue_note, under
from askbot.loop.context import Loop, digest
from askbot.loop.privacy import consent

from .matching import is_question

_IN_CONFIDENCE = re.compile(
    r"\b(?:between (?:us|you and me)|off the record|in confidence|confidential(?:ly)?\b[,:]"
    r"|(?:don['’]?t|do not|never) (?:share|post|publish|quote|forward|pass on) (?:this|that|me\b)"
    r"|(?:don['’]?t|do not) tell (?:any|my|him|her|them)"
    r"|keep (?:this|it) (?:private|quiet|to your))",
    re.IGNORECASE,
)
_TOGETHER = 5 * MINUTE  # one word from their author settles messages this close together
_MOST_ASKS = 3


def in_confidence(text: str) -> bool:
    return bool(_IN_CONFIDENCE.search(text))


def withhold(
    db: Connection, loop: Loop, reply: Incoming, why: Withheld, asks: Sequence[Outgoing]
) -> None:
    """While one question waits they get no other, which also ends an auto-responder's turn."""
    standing = people.consent(db, [reply.who]).get(reply.who)
    may_be_a_stop = why in ("maybe-stop", "foreign") and not (standing and standing.stopped_at)
    first_sign = may_be_a_stop and not (standing and standing.maybe_stopped_at)
    replies.change(db, reply.id, withheld=why)
    if first_sign:
        consent.suspect_stop(db, loop, reply.who, reply.at)
    for ask in asks if why == "two asks" else ():
        outbox.change(db, ask.id, note=UNCLEAR_REPLY)
        inquiries.wake(db, ask.inquiry, loop.clock())
    asked_already = any(
        other.id != reply.id and other.at > reply.at - DAY and _question(db, other)
        for other in waiting(db, reply.who)
    )
    if first_sign or not (asked_already or why == "maybe-stop"):
        _ask(db, loop, reply, why, asks[-_MOST_ASKS:], may_be_a_stop)


def _ask(
    db: Connection,
    loop: Loop,
    reply: Incoming,
    why: Withheld,
    asks: Sequence[Outgoing],
    may_be_a_stop: bool,
) -> None:
    inquiry = inquiries.get(db, asks[0].inquiry or 0) if len(asks) == 1 else None
    wants_value = bool(inquiry and not inquiry.brief.in_words) and why in ("unsure", "unreadable")
    actions: list[Action] = []
    if wants_value and inquiry:
        actions += vote_actions(inquiry, asks[0].key)
    else:
        for ask in asks:
            named = len(asks) > 1 or why == "late"
            label = f"For: {excerpt(ask.question, 65)}" if named else "Pass it on"
            is_yes = len(asks) == 1 and why != "maybe-stop"
            actions.append(Action("attach", f"{reply.id}:{ask.key}", label, primary=is_yes))
    if why == "own question" or (why != "unreadable" and is_question(reply.text)):
        actions.append(Action("own", str(reply.id), "Find me an answer"))
    if may_be_a_stop:
        stop = Action("stop", "", "Stop asking me", primary=why == "maybe-stop")
        actions.insert(0 if why == "maybe-stop" else len(actions), stop)
    label = "Keep asking me" if why == "maybe-stop" else "Keep it private"
    actions.append(Action("private", str(reply.id), label))
    queue_note(
        db,
        loop,
        _key(reply, why),
        "notice",
        reply.who,
        under(reply.post),
        "value" if wants_value else why,
        actions=tuple(actions),
        # A number typed in reply to a question about a quantity is that quantity.
        numbered=not wants_value,
        # The next of several messages often shows what the first one was.
        delay=loop.settings.requests.wait_for_more if why == "unsure" else 0.0,
        said=excerpt(reply.text, 60),
        has_options=wants_value and actions[0].name == "vote",
    )


def _key(reply: Incoming, why: Withheld | None) -> str:
    return f"notice-{digest(reply.who, reply.post_id, why == 'unreadable')}"


def _question(db: Connection, reply: Incoming) -> Outgoing | None:
    return outbox.with_key(db, _key(reply, reply.withheld))


def waiting(db: Connection, who: Who) -> list[Incoming]:
    """Their replies that wait for their word."""
    return [reply for reply in replies.by(db, who) if reply.withheld not in (None, "private")]


def read_again(db: Connection, loop: Loop, who: Who, near: Incoming | None = None) -> None:
    """Read once more the withheld replies whose author has not been sent a question about them.

    With `near`, only the unsure ones that were written along with that reply.
    """
    for reply in waiting(db, who):
        if near and (reply.withheld != "unsure" or abs(reply.at - near.at) > _TOGETHER):
            continue
        question = _question(db, reply)
        if near and question and question.state == "queued":
            outbox.remove(db, question)
        elif question:
            continue
        replies.change(db, reply.id, due_at=loop.clock())


def confirm(db: Connection, loop: Loop, reply: Incoming, ask: Outgoing) -> None:
    """Its author says that it is for this ask. So are its neighbours that were held alike."""
    now = loop.clock()
    for one in _with_neighbours(db, reply):
        inquiries.wake(db, one.inquiry, now)
        replies.change(db, one.id, inquiry=ask.inquiry, withheld=None, confirmed_at=now, due_at=now)
    _settle(db, loop, reply)


def keep_private(db: Connection, loop: Loop, reply: Incoming) -> None:
    for one in _with_neighbours(db, reply):
        replies.change(db, one.id, withheld="private", reading=None)
        inquiries.wake(db, one.inquiry, loop.clock())
    _settle(db, loop, reply)


def _with_neighbours(db: Connection, reply: Incoming) -> list[Incoming]:
    if reply.withheld in ("maybe-stop", "own question"):
        return [reply]
    question = _question(db, reply)
    asked_at = (question.claimed_at if question else None) or math.inf
    return [
        other
        for other in waiting(db, reply.who)
        if (other.withheld, other.post.thread) == (reply.withheld, reply.post.thread)
        if other.id == reply.id or _goes_with(other, reply, asked_at)
    ]


def _goes_with(other: Incoming, reply: Incoming, asked_at: float) -> bool:
    """It continues that reply, and was written before its author was asked about it."""
    stands_apart = is_question(other.text) or in_confidence(other.text)
    return reply.at <= other.at < min(reply.at + _TOGETHER, asked_at) and not stands_apart


def _settle(db: Connection, loop: Loop, reply: Incoming) -> None:
    if reply.withheld in ("maybe-stop", "foreign"):
        consent.clear_suspicion(db, loop, reply.who)
    for ask in outbox.where(db, "who", reply.who):
        if ask.note == UNCLEAR_REPLY:
            outbox.change(db, ask.id, note="")
            inquiries.wake(db, ask.inquiry, loop.clock())
    read_again(db, loop, reply.who)
