"""At every start, compare the ledger with the platform's record of what the bot sent.

A ledger may have been put back from a copy without anyone saying so. Whatever it lacks is entered,
so that nobody is asked again, and each confirmation gives back the choice that it confirmed. This
takes the place of an account's polls until it is done, and meanwhile nothing is sent or read there.
"""

from collections.abc import Iterable
from typing import Any

from askbot.contracts.adapter import SentPage
from askbot.contracts.messages import Message, Trace
from askbot.contracts.records import Post, Who
from askbot.contracts.time import WEEK, iso
from askbot.contracts.views import UNDER_WAY
from askbot.ledger import Connection, accounts, inquiries, outbox, people, posts, recovery
from askbot.ledger.rows import AccountRow, Outgoing
from askbot.loop.ask.gate import UNKNOWN_TOPIC
from askbot.loop.context import Loop, log
from askbot.loop.privacy import changes, confirmations, journal

_NO_KEY = "-"  # in place of a fingerprint
_NOTE = "sent after this copy of the ledger was made"


def begin(db: Connection, loop: Loop) -> None:
    """A new account looks back over a cooldown, in case an earlier ledger was lost."""
    now, known = loop.clock(), {row.name: row for row in accounts.everyone(db)}
    since = recovery.complete_until(db, now)
    for name in loop.accounts:
        accounts.ensure(db, name, now)
        if name not in known:
            accounts.change(db, name, compare_from=now - _too_soon(loop))
        else:
            unfinished = (known[name].compare_from, known[name].restored_from)
            start = min(at for at in (since, *unfinished) if at is not None)
            accounts.change(db, name, compare_from=start, compare_cursor=None)


async def next_page(loop: Loop, account: AccountRow, since: float) -> None:
    adapter = loop.accounts[account.name].adapter
    page = await loop.call(adapter.sent_since(since, account.compare_cursor))
    if await loop.ledger.write(_store, loop, account, since, page):
        await loop.ledger.scrub()  # a recovered choice may have erased someone


def _store(
    db: Connection, loop: Loop, before: AccountRow, since: float, page: SentPage | None
) -> bool:
    """True if the ledger lacked something."""
    name, now = before.name, loop.clock()
    account = accounts.get(db, name)
    if (account.compare_from, account.compare_cursor) != (since, before.compare_cursor):
        return False  # another process has stored this page, or begun anew
    lacked = [_enter(db, loop, account, trace) for trace in (page.messages if page else ())]
    if any(lacked):
        for inquiry in (
            i for state in ("waiting", *UNDER_WAY) for i in inquiries.in_state(db, state)
        ):
            inquiries.adopt_messages(db, inquiry, now)
        prompts = [trace.reply_to for trace in (page.messages if page else ()) if trace.reply_to]
        adopt_asks_under(db, loop, name, filter(None, posts.known(db, name, prompts).values()))
        if account.restored_from is None:
            log.warning("%s: the bot has sent messages that this ledger lacks; recovering", name)
            accounts.change(db, name, restored_from=since)
            recovery.skip_ids(db)
    if page is None and account.restored_from is not None:
        _pause(db, loop, name, since)
    cursor = page.cursor if page else None
    accounts.change(db, name, compare_cursor=cursor, due_at=now, failures=0, read_problem=None)
    if cursor is None:
        accounts.change(db, name, compare_from=None, restored_from=None)
    return any(lacked)


def adopt_asks_under(db: Connection, loop: Loop, account: str, prompts: Iterable[Post]) -> None:
    """Where posts carry no key, an ask rejoins the inquiry that the post above it matches."""
    strays = {
        row.about: row for row in outbox.where(db, "stray_of", _NO_KEY) if row.account == account
    }
    for post in prompts if strays else ():
        topics = loop.accounts[account].watcher.match(post) if post.id in strays else ()
        for inquiry in inquiries.in_state(db, "open") if topics else ():
            if (inquiry.campaign, inquiry.subject) in topics:
                outbox.change(db, strays[post.id].id, stray_of=inquiry.fingerprint)
                inquiries.adopt_messages(db, inquiry, loop.clock())
                break


def _enter(db: Connection, loop: Loop, account: AccountRow, trace: Trace) -> bool:
    """True if the ledger had no idea that this message was sent."""
    if change := confirmations.change_in(account.name, trace):
        new = changes.apply(db, change, loop.clock())
        journal.append(None if loop.rehearse else loop.settings.journal_file, new)
    receipt = trace.receipt
    landed = {"receipt": receipt, "post": receipt.post, "thread": receipt.thread}
    if (row := _row_of(db, account.name, trace)) is None:
        outbox.add(db, _stray(db, account, trace, **landed))
        return True
    if row.post is None and (receipt.post or row.claimed_at is None):
        due_at = None if receipt.post else loop.clock()
        outbox.change(
            db, row.id, state="sent", claimed_at=trace.at, due_at=due_at, note="", **landed
        )
        inquiries.wake(db, row.inquiry, loop.clock())
    return row.claimed_at is None and not row.attempts and not row.searches


def _row_of(db: Connection, account: str, trace: Trace) -> Outgoing | None:
    """By its key. Where posts cannot carry one: by its post, or the post that it replied to."""
    if row := outbox.with_key(db, trace.key):
        return row
    replying = [row for row in outbox.where(db, "about", trace.reply_to) if row.post is None]
    replying.sort(key=lambda row: row.claimed_at is None)
    found = [*outbox.where(db, "post", trace.receipt.post), *replying]
    return next((row for row in found if row.account == account), None)


def _stray(db: Connection, account: AccountRow, trace: Trace, **landed: Any) -> Outgoing:
    """A row with no inquiry, until one adopts it. Until then an ask could be about anything."""
    who = Who(account.name, trace.to) if trace.to else None
    direct = bool(trace.receipt.audience)
    belongs_to = _NO_KEY if trace.reply_to else inquiries.fingerprint_in(trace.key)
    replies_are_read = trace.at >= account.started_at
    return Outgoing(
        key=trace.key,
        account=account.name,
        purpose=trace.purpose,
        who=None if who in people.forgotten(db) else who,
        state="unknown",  # no reply is filed under it, and a model must not learn from that
        message=Message(trace.key, trace.purpose, (), trace.at, trace.to, direct=direct),
        about=trace.reply_to,
        stray_of=belongs_to if replies_are_read else None,
        due_at=None,
        expires_at=trace.at,
        claimed_at=trace.at,
        note=_NOTE,
        topic=UNKNOWN_TOPIC,
        reason=_NOTE,
        **landed,
    )


def _too_soon(loop: Loop) -> float:
    return max(loop.settings.limits.cooldown, WEEK)


def _pause(db: Connection, loop: Loop, account: str, since: float) -> None:
    """Open inquiries end with what they have, since they would pick the same people again."""
    now = loop.clock()
    for inquiry in inquiries.in_state(db, "open"):
        if account in inquiry.brief.accounts:
            inquiries.wake(db, inquiry.id, now, deadline=min(inquiry.deadline, now))
    reason = (
        f"the ledger was restored, and this platform cannot list who was asked after "
        f"{iso(since)[:16]}Z; before {iso(now + _too_soon(loop))[:10]} they could be asked again "
        "too soon"
    )
    accounts.change(db, account, paused=reason)
    log.warning("%s is paused: %s", account, reason)
