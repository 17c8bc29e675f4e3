"""Keep a requester informed: one card, a line when it ends, and what does not fit on the card."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from askbot.contracts.desk import Place
from askbot.contracts.messages import Message, Purpose, Text
from askbot.contracts.records import Who
from askbot.contracts.time import DAY
from askbot.contracts.views import UNDER_WAY
from askbot.ledger import Connection, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Incoming, Inquiry
from askbot.ledger.views import inquiry_view
from askbot.loop.ask.compose import message_key
from askbot.loop.ask.notes import (
    envelope,
    keep_current,
    note_to,
    passable,
    profile,
    queue,
    requesters_place,
)
from askbot.loop.context import Loop
from askbot.writing.cards import Card, write_card
from askbot.writing.long_text import split

from .combine import Progress


def to_requester(
    db: Connection,
    loop: Loop,
    case: Case,
    progress: Progress | None = None,
    before: Inquiry | None = None,
) -> None:
    """Runs after every change; the messages' keys see that each thing is told once."""
    inquiry, place = case.inquiry, case.inquiry.brief.place
    if place is None or inquiry.requester is None or inquiry.account not in loop.accounts:
        return
    account, under_way = loop.accounts[inquiry.account], inquiry.state in UNDER_WAY
    rules = account.adapter.rules
    first = next((message for message in case.messages if message.purpose == "progress"), None)
    if inquiry.audience == REMOVED:
        _withdraw(db, loop, case)
        return
    # Where messages cannot be edited there is one receipt, one answer, and any choice to make.
    may_post = rules.shows_shortlist or before is not None  # see `receipt`
    is_receipt = inquiry.state == "new" and rules.converses and may_post
    found_nobody = inquiry.state == "open" and inquiry.nobody_fits and not case.live_asks
    to_decide = inquiry.state == "shortlisted" or (found_nobody and rules.converses)
    if under_way and not (rules.editable or is_receipt or to_decide):
        return
    key = message_key(inquiry, "progress", 0 if rules.editable else under_way)
    card = Card(
        view=inquiry_view(db, case),
        cited=progress.cited if progress else (),
        in_words=progress.in_words if progress else True,
        may_read=lambda other: loop.may_read(inquiry.account, other),
        files_left_out=_files_left_out(loop, inquiry),
        buttons=rules.buttons,
        terse=not rules.converses,
    )
    blank = envelope(loop, key, "progress", inquiry.requester, place)
    message, overflow = write_card(blank, account.fits, card)
    if rules.editable:
        keep_current(db, inquiry.account, inquiry, case.messages, message, first)
    elif to_decide:
        key = message_key(inquiry, "progress", message.plain)
        queue(db, inquiry.account, replace(message, key=key), inquiry=inquiry.id)
    else:
        queue(db, inquiry.account, message, inquiry=inquiry.id)
    if progress and before and rules.converses:
        ends_now = not under_way and all(earlier.key != key for earlier in case.messages)
        if rules.editable or ends_now:
            _continue(db, loop, case, progress, overflow)
        _notify(db, loop, case, progress)


def _withdraw(db: Connection, loop: Loop, case: Case) -> None:
    """The question was deleted. Nothing new is posted, and each copy that can be edited goes."""
    for row in case.messages:
        account = loop.accounts.get(row.account)
        holds_words = row.purpose != "thanks" and row.post and not row.is_edit
        if row.who and holds_words and account and account.adapter.rules.editable:
            place = Place(
                channel=row.message.channel, thread=row.message.thread, direct=row.message.direct
            )
            purpose: Purpose = "progress" if row.purpose == "progress" else "notice"
            blank = envelope(loop, row.key, purpose, row.who, place)
            message = replace(blank, parts=(Text("This question has been withdrawn."),))
            keep_current(db, row.account, case.inquiry, case.messages, message, row)


def receipt(db: Connection, loop: Loop, inquiry: Inquiry) -> None:
    """Where there is no card to edit, the receipt waits for the search and lists what it found."""
    home = loop.accounts.get(inquiry.account)
    if home and not home.adapter.rules.editable:
        to_requester(db, loop, Case(inquiry, [], []), before=inquiry)


def _files_left_out(loop: Loop, inquiry: Inquiry) -> list[str]:
    files, accounts = inquiry.brief.attachments, inquiry.brief.accounts
    reach = [passable(loop, inquiry.account, account, files) for account in accounts]
    return [file.name for file in files if not all(file in passed for passed in reach)]


def _note(db: Connection, loop: Loop, case: Case, about: object, note: str, **more: Any) -> Message:
    inquiry, place = case.inquiry, requesters_place(case)
    assert inquiry.requester and place
    key = message_key(inquiry, "notice", about)
    return note_to(db, loop, key, "notice", inquiry.requester, place, note, **more)


def _pieces(
    db: Connection, loop: Loop, case: Case, note: str, name: str, text: str
) -> list[dict[str, Any]]:
    """The values of as many notes as it takes to hold the whole text."""
    values: dict[str, Any] = {"note": note, "name": name, "mention": None}
    fits = loop.accounts[case.inquiry.account].fits

    def holds(piece: str) -> bool:
        message = _note(db, loop, case, "", **values, text=piece)
        return fits(message) and piece in message.plain

    return [values | {"text": piece} for piece in split(text, holds)]


def _continue(
    db: Connection, loop: Loop, case: Case, progress: Progress, overflow: Sequence[tuple[str, str]]
) -> None:
    """Under the card go replies that are too long for it, and the files that came with any."""
    inquiry = case.inquiry
    if not any(m.purpose == "progress" and m.post for m in case.messages) and not _in_thread(case):
        return
    notes = [piece for said in overflow for piece in _pieces(db, loop, case, "in full", *said)]
    for reply in case.replies:
        files = passable(loop, reply.account, inquiry.account, reply.post.attachments)
        if files and str(reply.id) in progress.cited and not reply.earlier:
            name = profile(db, reply.who).label
            notes.append({"note": "files", "name": name, "mention": None, "attachments": files})
    keys = {message.key for message in case.messages}
    for number in count():
        if number >= len(notes) and message_key(inquiry, "notice", f"more {number}") not in keys:
            return
        values = notes[number] if number < len(notes) else {"note": "removed", "mention": None}
        message = _note(db, loop, case, f"more {number}", **values)
        keep_current(db, inquiry.account, inquiry, case.messages, message)


def _in_thread(case: Case) -> bool:
    return bool(case.inquiry.brief.place and case.inquiry.brief.place.thread)


def _notify(db: Connection, loop: Loop, case: Case, progress: Progress) -> None:
    """An edit notifies nobody, so the end gets a line, and so does each person who replies late."""
    inquiry = case.inquiry
    editable = loop.accounts[inquiry.account].adapter.rules.editable
    if inquiry.state in (*UNDER_WAY, "review", "cancelled"):
        return
    tried = case.live_asks or inquiry.state == "unanswered"
    if editable and tried and not inquiry.helpful and loop.clock() - (inquiry.closed_at or 0) < DAY:
        message = _note(db, loop, case, "finished", "finished", answered=bool(progress.replies))
        queue(db, inquiry.account, message, inquiry=inquiry.id)
    by_person: dict[Who, list[Incoming]] = {}
    for reply in case.replies:
        if str(reply.id) in progress.cited and not reply.earlier:
            by_person.setdefault(reply.who, []).append(reply)
    for who, theirs in by_person.items():
        name = profile(db, who).label
        if editable and all(reply.late for reply in theirs):
            message = _note(db, loop, case, who, "late reply", name=name, text="")
            queue(db, inquiry.account, message, inquiry=inquiry.id)
        elif not editable:
            _post_late(db, loop, case, name, [reply for reply in theirs if reply.late])


def _post_late(db: Connection, loop: Loop, case: Case, name: str, late: list[Incoming]) -> None:
    """Where the card cannot be edited, late words are posted; those not yet sent go together."""
    untold: list[Incoming] = []
    for reply in late:
        untold.append(reply)
        row = outbox.with_key(db, message_key(case.inquiry, "notice", reply.id))
        if row and row.state != "queued":
            untold = []
        elif row and reply is not late[-1]:
            outbox.remove(db, row)
    if not untold:
        return
    text, delay = "\n".join(_words(reply) for reply in untold), loop.settings.requests.wait_for_more
    for number, values in enumerate(_pieces(db, loop, case, "late reply", name, text)):
        about = f"{untold[-1].id} {number}" if number else untold[-1].id
        message = _note(db, loop, case, about, values["note"], name=name, text=values["text"])
        queue(db, case.inquiry.account, message, delay=delay, inquiry=case.inquiry.id)


def _words(reply: Incoming) -> str:
    """Of a stop that also answers, only the answer is shown."""
    return str(reply.reading.value) if reply.intent == "stop" and reply.reading else reply.text
