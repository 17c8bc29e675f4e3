"""Put one of the bot's short messages in the outbox."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from askbot.contracts.desk import Place
from askbot.contracts.messages import Action, Mention, Message, Part, Purpose
from askbot.contracts.records import Attachment, Person, Post, Who
from askbot.contracts.time import DAY
from askbot.ledger import Connection, outbox, people
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming, Inquiry, Outgoing
from askbot.loop.context import Loop, digest
from askbot.writing.notes import write_note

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


def queue(
    db: Connection, account: str, message: Message, delay: float = 0.0, **columns: Any
) -> None:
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
            due_at=message.created_at + delay,
            expires_at=message.created_at + KEEPS,
            **columns,
        )
        outbox.add(db, row)
    elif earlier.state == "queued":
        outbox.change(db, earlier.id, message=message)


def keep_current(
    db: Connection,
    account: str,
    inquiry: Inquiry,
    messages: Sequence[Outgoing],
    message: Message,
    first: Outgoing | None = None,
) -> None:
    """Post a message once, and from then on edit it whenever its content changes.

    `messages` are the inquiry's. The one to edit is `first`, or else the one with the same key.
    """
    first = first or next((row for row in messages if row.key == message.key), None)
    if first is None or first.state == "queued":
        message = replace(message, key=first.key) if first else message
        return queue(db, account, message, inquiry=inquiry.id)
    edits = [row for row in messages if row.follows == first.id and row.purpose != "relay"]
    last = edits[-1] if edits else first
    if last.state == "queued":
        key = last.key
    elif _content(last.message) != _content(message):
        key = f"{message.purpose}-{digest(first.key, last.id)}"
    else:
        return None
    return queue(db, account, replace(message, key=key), inquiry=inquiry.id, follows=first.id)


def _content(message: Message) -> object:
    return message.parts, message.actions, message.attachments


def note_to(
    db: Connection,
    loop: Loop,
    key: str,
    purpose: Purpose,
    to: Who,
    place: Place,
    note: str,
    *,
    actions: tuple[Action, ...] = (),
    numbered: bool = False,
    attachments: tuple[Attachment, ...] = (),
    **values: Any,
) -> Message:
    """One of the notes in `notes.j2`. It mentions its recipient where others can read it."""
    account = loop.accounts[to.account]
    blank = envelope(loop, key, purpose, to, place)
    blank = replace(blank, actions=actions, numbered=numbered, attachments=attachments)
    defaults = {
        "mention": None if place.direct else Mention(to.person, profile(db, to).handle),
        "operator": loop.settings.operator,
        "buttons": account.adapter.rules.buttons,
    }
    return write_note(blank, account.fits, note, **defaults | values)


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
    delay: float = 0.0,
    **values: Any,
) -> None:
    if to.account in loop.accounts:
        message = note_to(db, loop, key, purpose, to, place, note, **values)
        queue(db, to.account, message, delay, inquiry=inquiry, follows=follows)


def respond(
    db: Connection,
    loop: Loop,
    to: Incoming,
    text: str | tuple[Part, ...],
    *,
    once_a_day: bool = False,
    privately: bool = False,
) -> None:
    """Respond to a message. `once_a_day` keeps two bots from answering each other for ever."""
    occasion = (text, int(to.at // DAY)) if once_a_day else to.post_id
    place = Place(direct=True) if privately and not to.post.direct else under(to.post)
    key = f"notice-{digest(to.who, 'response', occasion)}"
    queue_note(db, loop, key, "notice", to.who, place, "response to an order", text=text)


def passable(
    loop: Loop, source: str, destination: str, files: Sequence[Attachment]
) -> tuple[Attachment, ...]:
    """Those of one account's files that can go with a message on another, or on the same."""
    same = source == destination and source in loop.accounts
    can = same and loop.accounts[source].adapter.rules.files
    return tuple(file for file in files if can and file.shareable)


def profile(db: Connection, who: Who) -> Person:
    return people.profiles(db, [who]).get(who) or Person(who.person)
