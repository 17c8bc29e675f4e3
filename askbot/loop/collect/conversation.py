"""The bot's side of a conversation: questions back, their responses, and short replies."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

from askbot.contracts.messages import Action
from askbot.contracts.time import DAY
from askbot.ledger import Connection, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop.ask.notes import profile, queue_note, requesters_place, under
from askbot.loop.context import Loop, digest

MOST_RELAYS = 3  # for one ask; after that the two had better talk to each other


def respond(
    db: Connection, loop: Loop, to: Incoming, note: str, once_a_day: bool = False, **values: Any
) -> None:
    """`once_a_day` keeps two bots from answering each other for ever."""
    occasion = int(to.at // DAY) if once_a_day else to.post_id
    key = f"notice-{digest(to.who, note, occasion)}"
    queue_note(db, loop, key, "notice", to.who, under(to.post), note, **values)


def ask_which(db: Connection, loop: Loop, reply: Incoming, asks: Sequence[Outgoing]) -> None:
    actions = tuple(
        Action("attach", f"{reply.id}:{ask.key}", shorten(ask.question, 70, placeholder="…"))
        for ask in asks[-5:]
    )
    key = f"notice-{digest(reply.who, reply.post_id)}"
    queue_note(db, loop, key, "notice", reply.who, under(reply.post), "which", actions=actions)


def relay_question(db: Connection, loop: Loop, case: Case, reply: Incoming, ask: Outgoing) -> None:
    requester, place = case.inquiry.requester, requesters_place(case)
    relayed = [m for m in case.messages if m.follows == ask.id and m.who == requester]
    if requester and place and len(relayed) < MOST_RELAYS and case.inquiry.state != "cancelled":
        queue_note(
            db,
            loop,
            f"relay-{digest(reply.who, reply.post_id)}",
            "relay",
            requester,
            place,
            "question back",
            inquiry=case.inquiry.id,
            follows=ask.id,
            name=profile(db, reply.who).label,
            text=reply.post.text,
        )


def relay_response(db: Connection, loop: Loop, case: Case, response: Incoming) -> bool:
    """The requester's next message goes to whoever has a question waiting for them."""
    waiting = [
        message
        for message in case.messages
        if message.purpose == "relay" and message.who == response.who
        if message.claimed_at and message.replied_at is None
    ]
    pointed_at = [relay for relay in waiting if relay.post == response.post.reply_to]
    for relay in pointed_at or waiting:
        outbox.change(db, relay.id, replied_at=response.at)
        if theirs := [reply for reply in case.replies if reply.ask == relay.follows]:
            queue_note(
                db,
                loop,
                f"relay-{digest(theirs[-1].who, response.post_id)}",
                "relay",
                theirs[-1].who,
                under(theirs[-1].post),
                "response",
                inquiry=case.inquiry.id,
                follows=relay.follows,
                name=profile(db, response.who).label,
                text=response.post.text,
            )
    return bool(waiting)
