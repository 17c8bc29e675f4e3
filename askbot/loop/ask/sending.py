"""Claim, send, record: the one way out.

The claim commits before the send begins. If the outcome is then lost, to a timeout or a crash,
the message is looked for on the platform. `outcomes` says what follows.
"""

from typing import Literal

from msgspec.structs import replace

from askbot.contracts.errors import OutcomeUnknown, PlatformError
from askbot.contracts.messages import Receipt
from askbot.contracts.time import HOUR, MINUTE
from askbot.ledger import Connection, accounts, inquiries, outbox, pauses, posts, replies
from askbot.ledger.rows import Outgoing
from askbot.loop.context import PATIENCE, Loop, log
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.retries import retry_wait

from . import last_look, outcomes, webhooks
from .gate import About, Barrier, Gate, asks_left_today
from .notes import profile

Next = Literal["send", "search", "refresh", "nothing"]

IN_FLIGHT = PATIENCE + 10  # after this, whoever claimed a message has died


async def send(loop: Loop, message_id: int) -> None:
    action, row = await loop.ledger.write(_claim, loop, message_id, False)
    if action == "refresh" and row:
        await last_look.confirm(loop, row)
        if row.purpose == "ask" and row.who:
            await refresh_profiles(loop, row.account, [row.who.person])
        action, row = await loop.ledger.write(_claim, loop, message_id, True)
    if row and action == "search":
        await _search(loop, row)
    elif row and action == "send" and loop.rehearse:
        loop.rehearse(row.account, row.message)
        await loop.ledger.write(outcomes.record_sent, loop, row, Receipt(row.key))
    elif row and action == "send":
        try:
            if row.account:
                sending = loop.accounts[row.account].adapter.send(row.message)
            else:
                sending = webhooks.post(loop.settings, row.message)
            receipt = await loop.call(sending, otherwise=OutcomeUnknown)
        except PlatformError as error:
            await loop.ledger.write(outcomes.record_failure, loop, row, error)
        else:
            await loop.ledger.write(outcomes.record_sent, loop, row, receipt)


async def _search(loop: Loop, row: Outgoing) -> None:
    """A search that fails proves nothing, so it is not counted."""
    try:
        found = await loop.call(loop.accounts[row.account].adapter.find(row.message))
    except PlatformError as error:
        log.info("%s: could not look for %s: %s", row.account, row.key, loop.describe(error))
        now = loop.clock()
        wait = max(retry_wait(error, 3, row.key), (now - (row.claimed_at or row.expires_at)) / 10)
        due_at = now + wait if now < row.last_chance else None
        await loop.ledger.write(outbox.change, row.id, due_at=due_at)
    else:
        await loop.ledger.write(outcomes.record_search, loop, row, found)


async def look_for(loop: Loop, row: Outgoing) -> None:
    """Look for a message in doubt now, ahead of its own searches."""
    try:
        receipt = await loop.call(loop.accounts[row.account].adapter.find(row.message))
    except PlatformError as error:
        log.info("%s: could not look for %s: %s", row.account, row.key, loop.describe(error))
        return
    if receipt and receipt.post:
        await loop.ledger.write(outcomes.record_sent, loop, row, receipt)


def _claim(
    db: Connection, loop: Loop, message_id: int, refreshed: bool
) -> tuple[Next, Outgoing | None]:
    row, now = outbox.get(db, message_id), loop.clock()
    if row is None or row.due_at is None or row.due_at > now:
        return "nothing", None
    if row.state != "queued" and not (row.state == "claimed" and outcomes.may_repeat(row)):
        state = "unknown" if row.state == "claimed" else row.state
        outbox.change(db, row.id, state=state, due_at=now + MINUTE)
        return "search", replace(row, state=state)
    if now >= row.last_chance:
        outbox.change(db, row.id, state="expired", due_at=None)
        return "nothing", None
    if barrier := _barrier(db, loop, row):
        _turn_back(db, row, barrier, now)
        return "nothing", None
    if not refreshed and (row.purpose == "ask" or last_look.earlier_posts(db, loop, row)):
        return "refresh", row  # the gate then decides again, on today's profile
    if row.is_edit:
        row = _aimed_at_post(db, row)
    if _needs_a_person(db, loop, row):
        _draft(db, loop, row)
        return "nothing", None
    outbox.change(db, row.id, state="claimed", claimed_at=now, due_at=now + IN_FLIGHT, note="")
    return "send", replace(row, claimed_at=now)


def _versions(db: Connection, row: Outgoing) -> list[Outgoing]:
    """A message and its edits, oldest first. A request's receipt and answer count as one."""
    first = row.follows or row.id
    return [
        other
        for other in outbox.where(db, "inquiry", row.inquiry)
        if other.id == first
        or (other.follows == first and other.purpose != "relay")
        or other.purpose == row.purpose == "progress"
    ]


def _aimed_at_post(db: Connection, row: Outgoing) -> Outgoing:
    """An edit goes to the post that was made last, which may have moved to a direct message."""
    landed = [version for version in _versions(db, row) if version.post]
    if not landed:
        return row
    last = next((v for v in reversed(landed) if not v.is_edit), landed[-1])
    message = replace(row.message, replaces=last.post)
    if last.message.direct and not message.direct:
        message = replace(message, direct=True, channel="", thread=None, reply_to=None)
    return replace(row, message=message)


def _barrier(db: Connection, loop: Loop, row: Outgoing) -> Barrier | None:
    now, paused = loop.clock(), pauses.names(db)
    if pauses.EVERYTHING in paused:
        return Barrier("all sending is stopped", MINUTE)
    if paused and _campaign_of(db, row) in paused:
        return Barrier("the campaign is paused", HOUR)  # resuming wakes it
    if row.purpose == "answer" and (barrier := _order_barrier(row, _versions(db, row))):
        return barrier
    if not row.account:
        return None
    account = accounts.get(db, row.account)
    # A stop may be waiting on the platform, so nothing leaves until the bot has caught up.
    stale_after = 2 * loop.settings.accounts[row.account].poll_every + MINUTE
    if account.caught_up_at is None or now - account.caught_up_at > stale_after:
        return Barrier("catching up with the platform", max(1.0, (account.due_at or now) - now))
    if row.purpose in ("ask", "call") and account.paused:
        return Barrier(f"the account is paused: {account.paused}", MINUTE)
    if row.purpose in ("ask", "call"):
        campaign = row.message.campaign
        if campaign and campaign not in loop.settings.campaigns:
            return Barrier("the campaign is no longer configured", MINUTE)
        inquiry = inquiries.get(db, row.inquiry or 0) if row.attempts else None
        if inquiry and inquiry.state != "open":
            return Barrier("the inquiry closed first")
    has_versions = row.purpose == "progress" or row.is_edit
    if has_versions and (barrier := _order_barrier(row, _versions(db, row))):
        return barrier
    return _personal_barrier(db, loop, row) if row.message.to else None


def _campaign_of(db: Connection, row: Outgoing) -> str | None:
    """A question about a reply belongs to that reply's campaign, unless it is about stopping."""
    inquiry = row.inquiry
    if inquiry is None and row.about and not row.is_confirmation:
        prompts = replies.of_posts(db, row.account, [row.about])
        inquiry = next((r.inquiry for r in prompts if r.withheld in ("unsure", "unreadable")), None)
    found = inquiries.get(db, inquiry) if inquiry else None
    return found.campaign if found else None


def _order_barrier(row: Outgoing, versions: list[Outgoing]) -> Barrier | None:
    """A message is posted before it is edited, and never goes back to older news."""
    later = [version for version in versions if version.id > row.id]
    if any(version.state == "sent" for version in later) or (row.is_edit and later):
        return Barrier("a later message replaces it")
    posts_on_their_way = (
        version.state in ("queued", "claimed", "unknown") and version.due_at is not None
        for version in versions
        if not version.is_edit
    )
    if row.is_edit and any(posts_on_their_way):
        return Barrier("the message that it edits has not landed", 1.0)
    return None


def _personal_barrier(db: Connection, loop: Loop, row: Outgoing) -> Barrier | None:
    if row.who is None:
        return Barrier("they have been forgotten")
    now, person = loop.clock(), profile(db, row.who)
    gate = Gate(db, loop.settings, row.account, [person.id], now)
    if row.purpose != "ask":
        return gate.bars_writing(person)
    for other in {alias.account for alias in gate.standing(person.id).aliases} & set(loop.accounts):
        if accounts.get(db, other).caught_up_at is None:
            return Barrier(f"catching up with {other}, where they may have said to stop", 5.0)
    inquiry = inquiries.get(db, row.inquiry or 0)
    about = About.of(inquiry, row.about) if inquiry else About(row.inquiry, row.topic, row.about)
    if barrier := gate.bars_asking(person, about, planning=False):
        return barrier
    if asks_left_today(db, loop.settings, row.account, now) <= 0:
        return Barrier("the account's daily limit is reached", 15 * MINUTE)
    return None


def _turn_back(db: Connection, row: Outgoing, barrier: Barrier, now: float) -> None:
    if barrier.retry_in is not None:
        due_at = min(now + barrier.retry_in, row.last_chance)
        outbox.change(db, row.id, state="queued", due_at=due_at, note=barrier.reason)
        return
    outbox.change(db, row.id, state="rejected", due_at=None, note=barrier.reason)
    if row.purpose == "ask":
        inquiries.wake(db, row.inquiry, now)


def _needs_a_person(db: Connection, loop: Loop, row: Outgoing) -> bool:
    """Where the platform's rules forbid the bot to approach someone, or to reply twice."""
    if not row.who:
        return False
    rules, prompt = loop.accounts[row.account].adapter.rules, row.message.reply_to
    if not rules.unprompted:
        post = posts.get(db, row.account, prompt)
        invited = post is not None and post.to_bot and post.author == row.who.person
        if not (invited or (rules.converses and row.purpose != "ask")):
            return True
    if rules.converses or prompt is None:
        return False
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
