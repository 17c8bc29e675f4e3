"""Carry a question back to the requester, and their response or their thanks to those asked."""

import re

from msgspec.structs import replace

from askbot.contracts.desk import Place
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Who
from askbot.contracts.time import MINUTE
from askbot.contracts.wording import without_leading_mentions
from askbot.ledger import Connection, inquiries, outbox
from askbot.ledger.inquiries import MOST_RELAYS, Case
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop.ask.compose import requester_name
from askbot.loop.ask.notes import passable, profile, queue_note, requesters_place, under
from askbot.loop.context import Loop, digest

from .matching import is_question

_AFTERTHOUGHT = 3 * MINUTE
_THANKS = re.compile(
    r"\b(?:thanks|thank (?:you|u)|thx|ty|tysm|cheers|lifesaver)\b|🙏", re.IGNORECASE
)
_COMPLAINS = re.compile(r"\b(?:but|no|not|nothing|didn['’]?t|doesn['’]?t|anyway)\b", re.IGNORECASE)


def is_thanks(text: str) -> bool:
    return bool(_THANKS.search(text)) and not (_COMPLAINS.search(text) or is_question(text))


def to_requester(db: Connection, loop: Loop, case: Case, reply: Incoming, ask: Outgoing) -> None:
    requester, place = case.inquiry.requester, requesters_place(case)
    relayed = [m for m in case.messages if m.follows == ask.id and m.who == requester]
    if requester and place and len(relayed) < MOST_RELAYS and case.inquiry.state != "cancelled":
        _relay(db, loop, case, reply, ask.id, "question back", requester, place)


def from_requester(db: Connection, loop: Loop, case: Case, message: Incoming) -> bool:
    """Pass on a response or thanks. False if the message is neither."""
    waiting = [
        relay
        for relay in case.messages
        if relay.purpose == "relay" and relay.who == message.who
        if relay.claimed_at and relay.replied_at is None
        if not any(r.ask == relay.follows and r.reading for r in case.replies)
    ]
    if not waiting and not is_thanks(message.post.text) and not is_question(message.post.text):
        waiting = [  # "sorry, eu-3", just after "eu-2"
            relay
            for relay in case.messages
            if (relay.purpose, relay.who) == ("relay", message.who)
            if relay.replied_at and message.at - relay.replied_at < _AFTERTHOUGHT
        ]
    pointed_at = [relay for relay in waiting if relay.post == message.post.reply_to]
    for relay in pointed_at or waiting:
        outbox.change(db, relay.id, replied_at=relay.replied_at or message.at)
        if theirs := [reply for reply in case.replies if reply.ask == relay.follows]:
            place = under(theirs[-1].post)
            _relay(db, loop, case, message, relay.follows, "response", theirs[-1].who, place)
    thanks = not waiting and is_thanks(message.post.text)
    if thanks and any(reply.reading for reply in case.replies):
        brief = replace(case.inquiry.brief, thanked=True)
        inquiries.wake(db, case.inquiry.id, loop.clock(), brief=brief)
    return bool(waiting or thanks)


def respond(db: Connection, loop: Loop, case: Case, text: str, to: int | None) -> None:
    """A caller's response to one question back, or to all that wait."""
    waiting = [question for question in case.questions_back if to in (None, question.id)]
    if not waiting:
        raise NotAllowed("No such question waits for a response.")
    for question in waiting:
        queue_note(
            db,
            loop,
            f"relay-{digest(question.who, question.post_id)}",
            "relay",
            question.who,
            under(question.post),
            "response",
            inquiry=case.inquiry.id,
            follows=question.ask,
            name=requester_name(db, case.inquiry) or loop.settings.operator,
            text=text,
        )
    inquiries.wake(db, case.inquiry.id, loop.clock())


def _relay(
    db: Connection,
    loop: Loop,
    case: Case,
    said: Incoming,
    ask: int | None,
    note: str,
    to: Who,
    place: Place,
) -> None:
    queue_note(
        db,
        loop,
        f"relay-{digest(to, said.who, said.post_id)}",
        "relay",
        to,
        place,
        note,
        inquiry=case.inquiry.id,
        follows=ask,
        attachments=passable(loop, said.account, to.account, said.post.attachments),
        name=profile(db, said.who).label,
        text=without_leading_mentions(said.post.text),
    )
