"""Put a ledger right after a crash, a clock that was set back, or a restore."""

from collections.abc import Iterable

from sqlalchemy import Connection, func, select, text

from askbot.contracts.time import HOUR, MINUTE

from . import inquiries, timers
from .accounts import ensure, everyone
from .schema import accounts, metadata, outbox, paces, replies
from .schema import inquiries as inquiry_rows

_SKEW = 10 * MINUTE  # between the bot's clock and a platform's
_SKIPPED_IDS = 100_000


def bring_forward(db: Connection, now: float) -> None:
    """Limits are left alone: an ask dated in the future counts until that date has passed."""
    db.execute(replies.update().where(replies.c.due_at > now).values(due_at=now))
    backfills = accounts.update().where(accounts.c.backfill_due_at > now)
    db.execute(backfills.values(backfill_due_at=now))
    # Looking for a message does no harm even if another process is still sending it.
    in_doubt = (outbox.c.state == "claimed") | (outbox.c.claimed_at > now)
    db.execute(outbox.update().where(outbox.c.due_at > now, in_doubt).values(due_at=now))

    from_the_future = inquiry_rows.c.due_at > now, inquiry_rows.c.opened_at > now + MINUTE
    for inquiry in inquiries.latest(db, None, *from_the_future):
        if inquiry.state in ("new", "open"):
            deadline = min(inquiry.deadline, now + inquiry.brief.within)
            inquiries.wake(db, inquiry.id, now, deadline=deadline, watch_from=None, hold_until=None)
    for account, due_at in timers.of(db, "retention").items():
        if (
            due_at > now + HOUR + MINUTE
        ):  # where paces matter it is hourly, so the clock has gone back
            db.execute(paces.delete().filter_by(account=account))


def is_empty(db: Connection) -> bool:
    return not any(db.execute(table.select().limit(1)).first() for table in metadata.sorted_tables)


def complete_until(db: Connection, now: float) -> float:
    """A time before this copy of the ledger was made, so it knows of all that was sent earlier."""
    known = [row.caught_up_at or row.started_at for row in everyone(db)]
    known.append(db.scalar(select(func.max(outbox.c.claimed_at))) or 0.0)
    return min(max(known), now) - _SKEW


def mark_restored(db: Connection, configured: Iterable[str], now: float) -> float:
    """Say that the bot may have gone on without this copy. Returns since when."""
    marked = [row.restored_from for row in everyone(db) if row.restored_from is not None]
    since = min(marked, default=complete_until(db, now))
    for name in configured:
        ensure(db, name, since)
    db.execute(accounts.update().values(restored_from=since, caught_up_at=None))
    # An ask that was waiting may have left since, for a place that the platform's list leaves out.
    waiting = outbox.c.state == "queued", outbox.c.purpose.in_(("ask", "call"))
    in_doubt = {"state": "unknown", "claimed_at": since, "due_at": now, "searches": 0}
    note = "it was waiting when the backup was made"
    db.execute(outbox.update().where(*waiting).values(note=note, **in_doubt))
    skip_ids(db)
    return since


def skip_ids(db: Connection) -> None:
    """Buttons and webhooks hold ids from after the backup, which must never name a new row."""
    for table in metadata.sorted_tables:
        if table.autoincrement_column is None:
            continue
        last = db.scalar(select(func.max(table.autoincrement_column))) or 0
        values = {"name": table.name, "last": last + _SKIPPED_IDS}
        if db.dialect.name == "sqlite":
            db.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            db.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
        else:
            db.execute(text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), values)
