"""After a restore: learn from the platform what the bot sent since the backup.

This takes the place of an account's polls until it is done, and so nothing is sent there.
"""

from collections.abc import Sequence

from askbot.contracts.adapter import SentPage
from askbot.contracts.messages import Message, Trace
from askbot.contracts.records import Who
from askbot.contracts.time import WEEK, iso
from askbot.ledger import Connection, accounts, inquiries, outbox
from askbot.ledger.rows import AccountRow, Inquiry, Outgoing
from askbot.loop.ask.compose import message_key
from askbot.loop.ask.gate import UNKNOWN_TOPIC
from askbot.loop.context import Loop, log

_NOTE = "sent after the backup was made"


async def next_page(loop: Loop, account: AccountRow, since: float) -> None:
    adapter = loop.accounts[account.name].adapter
    page = await loop.call(adapter.sent_since(since, account.restore_cursor))
    await loop.ledger.write(_store, loop, account, since, page)


def _store(
    db: Connection, loop: Loop, before: AccountRow, since: float, page: SentPage | None
) -> None:
    name, now = before.name, loop.clock()
    if accounts.get(db, name).restored_from is None:
        return  # another process has finished
    under_way = [row for row in inquiries.in_state(db, "open") if name in row.brief.accounts]
    if page is None:
        _pause(db, loop, name, since, under_way)
    for trace in page.messages if page else ():
        _enter(db, name, trace, under_way)
    cursor = page.cursor if page else None
    accounts.change(db, name, restore_cursor=cursor, due_at=now, failures=0, read_problem=None)
    if cursor is None:
        accounts.change(db, name, restored_from=None)
    if page and cursor is None:
        log.info("%s: the restored ledger is reconciled with the platform", name)


def _enter(db: Connection, account: str, trace: Trace, under_way: Sequence[Inquiry]) -> None:
    """A used key is never sent again. An ask that fits no inquiry could be about anything."""
    receipt, who = trace.receipt, Who(account, trace.to) if trace.to else None
    if (row := outbox.with_key(db, trace.key)) is None:
        fits = (i for i in under_way if who and message_key(i, "ask", *who) == trace.key)
        inquiry = next(fits, None)
        message = Message(
            trace.key, trace.purpose, (), trace.at, trace.to, direct=bool(receipt.audience)
        )
        row = Outgoing(
            key=trace.key,
            account=account,
            purpose=trace.purpose,
            inquiry=inquiry.id if inquiry else None,
            who=who,
            message=message,
            due_at=None,
            expires_at=inquiry.deadline if inquiry else trace.at,
            topic=inquiry.topic if inquiry else UNKNOWN_TOPIC,
            question=inquiry.brief.question if inquiry else "",
            reason=_NOTE,
        )
        outbox.add(db, row)
        row = outbox.with_key(db, trace.key) or row
    if row.post is None:
        # With no inquiry no reply is ever filed, and the model must not learn from that silence.
        state = "sent" if row.inquiry else "unknown"
        landed = {"receipt": receipt, "post": receipt.post, "thread": receipt.thread}
        outbox.change(
            db, row.id, state=state, claimed_at=trace.at, due_at=None, note=_NOTE, **landed
        )


def _pause(
    db: Connection, loop: Loop, account: str, since: float, under_way: Sequence[Inquiry]
) -> None:
    """Open inquiries end with what they have, since they would pick the same people again."""
    now = loop.clock()
    for inquiry in under_way:
        inquiries.wake(db, inquiry.id, now, deadline=min(inquiry.deadline, now))
    safe_from = iso(now + max(loop.settings.limits.cooldown, WEEK))[:10]
    reason = (
        f"the ledger was restored, and this platform cannot list who was asked after "
        f"{iso(since)[:16]}Z; before {safe_from} they could be asked again too soon"
    )
    accounts.change(db, account, paused=reason)
    log.warning("%s is paused: %s", account, reason)
