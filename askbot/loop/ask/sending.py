"""Claim, send, record: the one way out.

The claim commits before the send begins. If the outcome is then lost, to a timeout or a crash,
the message is looked for on the platform and is never sent again.
"""

import logging
from typing import Literal

from msgspec.structs import replace

from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, PlatformError, Refused
from askbot.contracts.messages import Receipt
from askbot.contracts.time import MINUTE
from askbot.ledger import Connection, accounts, inquiries, marks, outbox, posts, replies
from askbot.ledger.rows import Outgoing
from askbot.loop.context import PATIENCE, Loop, log
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.retries import backoff, retry_wait

from . import webhooks
from .gate import About, Barrier, Gate, asks_left_today, note_trouble
from .notes import profile

Next = Literal["send", "find", "refresh", "nothing"]

IN_FLIGHT = PATIENCE + 10  # after this, whoever claimed a message has died
SEARCHES = 12
_PROFILE_KEEPS = 10 * MINUTE


async def send(loop: Loop, message_id: int) -> None:
    action, row = await loop.ledger.write(_claim, loop, message_id, False)
    if action == "refresh" and row and row.who:
        await refresh_profiles(loop, row.account, [row.who.person])
        action, row = await loop.ledger.write(_claim, loop, message_id, True)
    if row and action == "find":
        await look_for(loop, row)
    elif row and action == "send" and loop.rehearse:
        loop.rehearse(row.account, row.message)
        await loop.ledger.write(_record, loop, row, Receipt(row.key))
    elif row and action == "send":
        try:
            if row.account:
                sending = loop.accounts[row.account].adapter.send(row.message)
            else:
                sending = webhooks.post(loop.settings, row.message)
            receipt = await loop.call(sending, otherwise=OutcomeUnknown)
        except PlatformError as error:
            await loop.ledger.write(_record_failure, loop, row, error)
        else:
            await loop.ledger.write(_record, loop, row, receipt)


def _claim(
    db: Connection, loop: Loop, message_id: int, refreshed: bool
) -> tuple[Next, Outgoing | None]:
    row, now = outbox.get(db, message_id), loop.clock()
    if row is None or row.due_at is None or row.due_at > now:
        return "nothing", None
    if row.state != "queued" and not (row.state == "claimed" and _may_repeat(row)):
        state = "unknown" if row.state == "claimed" else row.state
        again = now + 15 * backoff(row.attempts + 1, row.key) if row.attempts < SEARCHES else None
        outbox.change(db, row.id, state=state, due_at=again, attempts=row.attempts + 1)
        return "find", row
    if now >= row.expires_at:
        outbox.change(db, row.id, state="expired", due_at=None)
        return "nothing", None
    if barrier := _barrier(db, loop, row):
        _turn_back(db, row, barrier, now)
        return "nothing", None
    approaches = row.purpose in ("ask", "thanks")
    if approaches and not refreshed and now - row.message.created_at > _PROFILE_KEEPS:
        return "refresh", row
    if row.purpose == "progress" and row.follows and (first := outbox.get(db, row.follows)):
        row = replace(row, message=replace(row.message, replaces=first.post))
    if _needs_a_person(db, loop, row):
        _draft(db, loop, row)
        return "nothing", None
    outbox.change(db, row.id, state="claimed", claimed_at=now, due_at=now + IN_FLIGHT, note="")
    return "send", row


def _may_repeat(row: Outgoing) -> bool:
    """An edit or a webhook does no harm twice."""
    return not row.account or (row.purpose == "progress" and row.follows is not None)


def _barrier(db: Connection, loop: Loop, row: Outgoing) -> Barrier | None:
    now, paused = loop.clock(), marks.of(db, "paused")
    if marks.EVERYTHING in paused:
        return Barrier("all sending is stopped", MINUTE)
    if not row.account:
        return None
    account = accounts.get(db, row.account)
    # A stop may be waiting on the platform, so nothing leaves until the bot has caught up.
    stale_after = 2 * loop.settings.accounts[row.account].poll_every + MINUTE
    if account.caught_up_at is None or now - account.caught_up_at > stale_after:
        return Barrier("catching up with the platform", max(1.0, (account.due_at or now) - now))
    if row.purpose in ("ask", "call", "thanks") and account.paused:
        return Barrier(f"the account is paused: {account.paused}", MINUTE)
    if row.purpose in ("ask", "call"):
        campaign = row.message.campaign
        if campaign and (campaign in paused or campaign not in loop.settings.campaigns):
            return Barrier("the campaign is paused", MINUTE)
        inquiry = inquiries.get(db, row.inquiry or 0) if row.attempts else None
        if inquiry and inquiry.state != "open":
            return Barrier("the inquiry closed first")
    if row.purpose == "progress" and row.follows and (first := outbox.get(db, row.follows)):
        if first.post is None:
            lost = first.due_at is None or first.attempts > 2
            return None if lost else Barrier("the message that it edits has not landed", 1.0)
        later = [m for m in outbox.where(db, "inquiry", row.inquiry) if m.follows == first.id]
        if later[-1].id != row.id:
            return Barrier("a later edit replaces it")
    return _personal_barrier(db, loop, row) if row.message.to else None


def _personal_barrier(db: Connection, loop: Loop, row: Outgoing) -> Barrier | None:
    if row.who is None:
        return Barrier("they have been forgotten")
    now, person = loop.clock(), profile(db, row.who)
    gate = Gate(db, loop.settings, row.account, [person.id], now)
    for other in {alias.account for alias in gate.standing(person.id).aliases} & set(loop.accounts):
        if accounts.get(db, other).caught_up_at is None:
            return Barrier(f"catching up with {other}, where they may have said to stop", 5.0)
    if row.purpose == "thanks":
        return gate.bars_approach(person)
    if row.purpose != "ask":
        return gate.bars_writing(person)
    if barrier := gate.bars_asking(
        person, About(row.inquiry, row.topic, row.about), planning=False
    ):
        return barrier
    if asks_left_today(db, loop.settings, row.account, now) <= 0:
        return Barrier("the account's daily limit is reached", 15 * MINUTE)
    return None


def _turn_back(db: Connection, row: Outgoing, barrier: Barrier, now: float) -> None:
    if barrier.retry_in is not None:
        due_at = min(now + barrier.retry_in, row.expires_at)
        outbox.change(db, row.id, state="queued", due_at=due_at, note=barrier.reason)
        return
    outbox.change(db, row.id, state="rejected", due_at=None, note=barrier.reason)
    if row.purpose == "ask":
        inquiries.wake(db, row.inquiry, now)


def _needs_a_person(db: Connection, loop: Loop, row: Outgoing) -> bool:
    """Where nobody may be approached, the bot replies once to a post that addressed it."""
    if not row.who or loop.accounts[row.account].adapter.rules.unprompted:
        return False
    prompt = row.message.reply_to
    post = posts.get(db, row.account, prompt)
    if post is None or not post.to_bot or post.author != row.who.person:
        return True
    return any(m.claimed_at and m.account == row.account for m in outbox.where(db, "about", prompt))


def _draft(db: Connection, loop: Loop, row: Outgoing) -> None:
    """A person may send it at any moment, so a draft counts as an ask from now on."""
    now = loop.clock()
    if row.purpose != "ask":
        return _turn_back(db, row, Barrier("the platform allows no further message"), now)
    link = Receipt(None, url=loop.accounts[row.account].adapter.draft_link(row.message))
    note = "the platform wants a person to send it"
    return outbox.change(
        db,
        row.id,
        state="drafted",
        claimed_at=now,
        receipt=link,
        note=note,
        due_at=now + 5 * MINUTE,
    )


async def look_for(loop: Loop, row: Outgoing) -> None:
    try:
        receipt = await loop.call(loop.accounts[row.account].adapter.find(row.message))
    except PlatformError as error:
        log.info("%s: could not look for %s: %s", row.account, row.key, loop.describe(error))
        return
    if receipt and receipt.post:
        await loop.ledger.write(_record, loop, row, receipt)


def _record(db: Connection, loop: Loop, row: Outgoing, receipt: Receipt) -> None:
    now = loop.clock()
    outbox.change(
        db,
        row.id,
        state="sent",
        receipt=receipt,
        post=receipt.post,
        thread=receipt.thread or row.thread,
        due_at=None if receipt.post else now + MINUTE,
        note="" if receipt.post else "it waits for a moderator",
    )
    if row.account:
        accounts.clear_send_problem(db, row.account)
    if receipt.post and row.inquiry and row.account and not row.message.direct:
        replies.read_again(db, row.account, receipt.post, now)
    if row.purpose == "ask":
        log.info("inquiry %s: asked %s", row.inquiry, row.who)
        if not row.message.campaign:
            inquiries.wake_if_watched(db, row.inquiry, now)


def _record_failure(db: Connection, loop: Loop, row: Outgoing, error: PlatformError) -> None:
    now, note = loop.clock(), loop.describe(error)
    routine = isinstance(error, Refused) or getattr(error, "seconds", None)  # a rate limit
    level = logging.INFO if routine else logging.WARNING
    log.log(level, "%s: sending %s: %s", row.account or "webhook", row.key, note)
    if isinstance(error, Refused):
        outbox.change(db, row.id, state="refused", due_at=None, note=note)
        if row.purpose == "ask":
            inquiries.wake(db, row.inquiry, now)
            note_trouble(db, loop.settings, row.account, "refusal", now)
    elif isinstance(error, OutcomeUnknown) and not _may_repeat(row):
        outbox.change(db, row.id, state="unknown", due_at=now + 2, attempts=0, note=note)
    else:  # certainly not sent, so the claim is given back
        due_at = now + retry_wait(error, row.attempts + 1, row.key)
        again = {"claimed_at": None, "attempts": row.attempts + 1, "note": note}
        outbox.change(db, row.id, state="queued", due_at=min(due_at, row.expires_at), **again)
        if isinstance(error, AccountUnusable):
            accounts.change(db, row.account, send_problem=note)
