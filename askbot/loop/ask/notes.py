"""Put one of the bot's short messages in the outbox."""

from typing import Any

from msgspec.structs import replace

from askbot.contracts.desk import Place
from askbot.contracts.messages import Action, Mention, Message, Purpose
from askbot.contracts.records import Person, Post, Who
from askbot.contracts.time import DAY
from askbot.ledger import Connection, outbox, people
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Outgoing
from askbot.loop.context import Loop
from askbot.writing.reports import write_note

KEEPS = 3 * DAY  # a message that could not leave in this time is no longer worth sending


def under(post: Post) -> Place:
    thread = post.thread if post.direct else post.thread or post.id
    return Place(channel=post.channel, thread=thread, reply_to=post.id, direct=post.direct)


def requesters_place(case: Case) -> Place | None:
    """Under the bot's own first message, once there is one."""
    place = case.inquiry.brief.place
    card = next((m.receipt for m in case.messages if m.purpose == "progress" and m.receipt), None)
    if place is None or card is None or place.thread:
        return place
    return Place(channel=card.channel, thread=card.thread or card.post, direct=place.direct)


def envelope(loop: Loop, key: str, purpose: Purpose, to: Who | None, place: Place) -> Message:
    return Message(
        key,
        purpose,
        (),
        loop.clock(),
        to=to.person if to else None,
        direct=place.direct,
        channel=place.channel,
        thread=place.thread,
        reply_to=place.reply_to,
        title=f"A message from {loop.settings.operator}",
    )


def queue(db: Connection, account: str, message: Message, **columns: Any) -> None:
    """Once for each key. Until it leaves, a message keeps up with what it reports."""
    if (earlier := outbox.with_key(db, message.key)) is None:
        row = Outgoing(
            key=message.key,
            account=account,
            purpose=message.purpose,
            who=Who(account, message.to) if message.to else None,
            message=message,
            about=message.reply_to,
            thread=message.thread,
            due_at=message.created_at,
            expires_at=message.created_at + KEEPS,
            **columns,
        )
        outbox.add(db, row)
    elif earlier.state == "queued":
        outbox.change(db, earlier.id, message=message)


def queue_note(
    db: Connection,
    loop: Loop,
    key: str,
    purpose: Purpose,
    to: Who,
    place: Place,
    note: str,
    *,
    inquiry: int | None = None,
    follows: int | None = None,
    actions: tuple[Action, ...] = (),
    **values: Any,
) -> None:
    if to.account not in loop.accounts:
        return
    blank = replace(envelope(loop, key, purpose, to, place), actions=actions)
    mention = None if place.direct else Mention(to.person, profile(db, to).handle)
    values |= {"mention": mention, "operator": loop.settings.operator}
    message = write_note(blank, loop.accounts[to.account].fits, note, **values)
    queue(db, to.account, message, inquiry=inquiry, follows=follows)


def profile(db: Connection, who: Who) -> Person:
    return people.profiles(db, [who]).get(who) or Person(who.person)
