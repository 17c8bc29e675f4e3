"""Record what came of a send, and decide what happens if it did not arrive.

An ask is repeated only where the platform drops repeats. Elsewhere one that surely never went out
is written off, and someone else is asked, as they are when an invitation is not accepted. Any other
message is owed to someone, so it is sent again, and by direct message if its channel refuses it.
"""

import logging

from msgspec.structs import replace

from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, PlatformError, Refused
from askbot.contracts.messages import Message, Receipt, Text
from askbot.contracts.time import MINUTE
from askbot.ledger import Connection, accounts, inquiries, outbox, replies
from askbot.ledger.rows import Outgoing
from askbot.loop.context import Loop, log
from askbot.loop.retries import backoff, retry_wait

from .gate import note_trouble

NEVER_REPEATED = ("ask", "call")
SEARCH_GAPS = (2.0, 8.0, 20.0, 30.0)  # seconds before each search for a message in doubt
SEARCHES_TO_RESEND = 2  # an ask gets them all before it is written off
LATE_SEARCHES = 12  # for a draft, a post in a moderator's queue, or an ask that was written off
_REDIRECTED = Text("I couldn't post this where you asked, so here it is.\n")


def may_repeat(row: Outgoing) -> bool:
    """An edit or a webhook does no harm twice, so it is not looked for first."""
    return not row.account or row.is_edit


def record_sent(db: Connection, loop: Loop, row: Outgoing, receipt: Receipt) -> None:
    now = loop.clock()
    waits_for = "them to accept an invitation" if receipt.invited else "a moderator"
    outbox.change(
        db,
        row.id,
        state="sent",
        claimed_at=row.claimed_at or now,
        receipt=receipt,
        post=receipt.post,
        thread=receipt.thread or row.thread,
        due_at=None if receipt.post else now + MINUTE,
        note="" if receipt.post else f"it waits for {waits_for}",
    )
    if row.account:
        accounts.clear_send_problem(db, row.account)
    could_be_missed = not row.message.direct or row.state == "absent"
    if receipt.post and row.inquiry and row.account and could_be_missed:
        replies.read_again(db, row.account, receipt.post, now)
    if row.purpose == "ask":
        verb = "invited" if receipt.invited else "asked"
        log.info("inquiry %s: %s %s", row.inquiry, verb, row.who)
        if not row.message.campaign:
            inquiries.wake_if_watched(db, row.inquiry, now)


def record_failure(db: Connection, loop: Loop, row: Outgoing, error: PlatformError) -> None:
    now, note = loop.clock(), loop.describe(error)
    expected = isinstance(error, Refused) and row.purpose in NEVER_REPEATED
    level = logging.INFO if expected or getattr(error, "seconds", None) else logging.WARNING
    log.log(level, "%s: sending %s: %s", row.account or "webhook", row.key, note)
    if isinstance(error, Refused):
        _record_refusal(db, loop, row, note)
    elif isinstance(error, OutcomeUnknown) and not may_repeat(row):
        due_at = now + SEARCH_GAPS[0]
        outbox.change(db, row.id, state="unknown", due_at=due_at, searches=0, note=note)
    else:  # it was certainly not sent, or does no harm twice
        _queue_again(db, row, now + retry_wait(error, row.attempts + 1, row.key), note)
        if isinstance(error, AccountUnusable):
            accounts.change(db, row.account, send_problem=note)


def _record_refusal(db: Connection, loop: Loop, row: Outgoing, note: str) -> None:
    now = loop.clock()
    if message := _another_way(loop, row):
        _queue_again(db, row, now, note, message=message, anew=row.anew or row.is_edit)
        return
    outbox.change(db, row.id, state="refused", due_at=None, note=note)
    if row.purpose == "ask":
        inquiries.wake(db, row.inquiry, now)
        note_trouble(db, loop.settings, row.account, "refusal", now)


def _another_way(loop: Loop, row: Outgoing) -> Message | None:
    """A refused message as a direct one, or a refused correction in a channel as a new post."""
    old = row.message
    if row.purpose in (*NEVER_REPEATED, "thanks"):
        return None
    if old.to is None:
        return replace(old, replaces=None) if old.replaces else None
    if old.direct and not (old.replaces or old.thread):
        return None
    account = loop.accounts[row.account]
    if not account.adapter.rules.converses:
        return None
    new = replace(old, direct=True, channel="", thread=None, reply_to=None, replaces=None)
    explained = replace(new, parts=(_REDIRECTED, *new.parts))
    return explained if not old.direct and account.fits(explained) else new


def record_search(db: Connection, loop: Loop, searched: Outgoing, found: Receipt | None) -> None:
    """The platform answered a search. None means that the message is not there."""
    row, now = outbox.get(db, searched.id), loop.clock()
    if row is None or row.state != searched.state:
        return None  # its sender has recorded it meanwhile
    if row.receipt and row.receipt.invited and not (found and found.post):
        return _record_no_acceptance(db, row, now, declined=found is None)
    if found and (found.post or row.state in ("unknown", "absent")):
        return record_sent(db, loop, row, found)
    searches = row.searches + 1
    outbox.change(db, row.id, searches=searches)
    answered = row.useful is not None  # other words of theirs do not show that it arrived
    if row.state != "unknown" or answered:
        wait = 15 * backoff(searches, row.key)
        outbox.change(db, row.id, due_at=now + wait if searches < LATE_SEARCHES else None)
    elif _is_sent_again(loop, row) and searches >= SEARCHES_TO_RESEND:
        # The waits grow fast, in case it does arrive and the search cannot see it.
        wait = 4.0 ** min(row.resends, 10) - 1
        note = "it did not arrive, and is sent again"
        _queue_again(db, row, now + wait, note, resends=row.resends + 1)
    elif searches < len(SEARCH_GAPS):
        outbox.change(db, row.id, due_at=now + SEARCH_GAPS[searches])
    else:
        note = "it never reached the platform"
        outbox.change(db, row.id, state="absent", claimed_at=None, due_at=now + MINUTE, note=note)
        inquiries.wake(db, row.inquiry, now)
        inquiries.wake_open(db, now)  # others may be waiting for the allowance that it held
        outbox.wake_queued(db, now)
    return None


def _is_sent_again(loop: Loop, row: Outgoing) -> bool:
    rules = loop.accounts[row.account].adapter.rules
    return row.purpose not in NEVER_REPEATED or rules.drops_repeats


def _record_no_acceptance(db: Connection, row: Outgoing, now: float, declined: bool) -> None:
    """After a refusal, or half the inquiry's time, they count as not asked and someone else is.

    The claim stays, so the invitation counts towards their limits and is never repeated.
    """
    inquiry = inquiries.get(db, row.inquiry or 0)
    patience = inquiry.brief.within / 2 if inquiry else 0.0
    give_up_at = min((row.claimed_at or now) + patience, row.expires_at)
    if now < give_up_at and not declined:
        outbox.change(db, row.id, due_at=give_up_at)
    elif row.replied_at:
        outbox.change(db, row.id, due_at=None)
    else:
        note = f"they {'declined' if declined else 'have not accepted'} the invitation"
        outbox.change(db, row.id, state="absent", due_at=None, note=note)
        inquiries.wake(db, row.inquiry, now)


def _queue_again(db: Connection, row: Outgoing, due_at: float, note: str, **more: object) -> None:
    """Give back the claim."""
    again = {"claimed_at": None, "attempts": row.attempts + 1, "searches": 0, "note": note}
    outbox.change(db, row.id, state="queued", due_at=min(due_at, row.last_chance), **again, **more)
