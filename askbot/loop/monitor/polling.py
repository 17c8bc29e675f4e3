"""Poll an account for news, and read its history at a first start."""

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import InputError, PlatformError
from askbot.ledger import Connection, accounts, inquiries, outbox
from askbot.ledger.rows import AccountRow
from askbot.loop.context import Loop, log
from askbot.loop.retries import retry_wait

from . import reconcile
from .store import ingest


async def poll(loop: Loop, account: str) -> None:
    """The cursor commits with the rows that it covers, so a crash loses nothing."""
    before, started = await loop.ledger.read(accounts.get, account), loop.clock()
    if before.due_at is None or before.due_at > started:
        return None
    try:
        if before.compare_from is not None:
            return await reconcile.next_page(loop, before, before.compare_from)
        batch = await loop.call(loop.accounts[account].adapter.poll(before.cursor))
    except PlatformError as error:
        wait = retry_wait(error, before.failures + 1, account)
        problem = loop.describe(error)
        log.warning("%s: %s; trying again in %.0f s", account, problem, wait)
        failure = {"failures": before.failures + 1, "read_problem": problem, "caught_up_at": None}
        await loop.ledger.write(accounts.change, account, due_at=loop.clock() + wait, **failure)
    else:
        await loop.ledger.write(_store_polled, loop, before, batch, started)


def _store_polled(
    db: Connection, loop: Loop, before: AccountRow, batch: Batch, started: float
) -> None:
    if accounts.get(db, before.name).compare_from is not None:
        return  # a start came in mid-poll, and the ledger must be compared first
    ingest(db, loop, before.name, batch)
    if batch.posts:
        reconcile.adopt_asks_under(db, loop, before.name, batch.posts)
    every = loop.settings.accounts[before.name].poll_every
    started = min(started, loop.clock())  # the clock may have been set back during the poll
    accounts.change(
        db,
        before.name,
        cursor=before.cursor if batch.cursor is None else batch.cursor,
        due_at=started if batch.more else started + every,
        caught_up_at=None if batch.more else started,
        failures=0,
        read_problem=None,
    )
    if before.caught_up_at is None and not batch.more:
        outbox.wake_queued(db, started)


async def backfill(loop: Loop, account: str) -> None:
    """One page of history from before the first start."""
    before = await loop.ledger.read(accounts.get, account)
    if before.backfill_due_at is None or before.backfill_due_at > loop.clock():
        return
    span = min(loop.settings.accounts[account].backfill, loop.keep_for(account))
    adapter, batch = loop.accounts[account].adapter, Batch()
    try:
        if span:
            since = before.started_at - span
            batch = await loop.call(adapter.backfill(since, before.backfill_cursor))
    except InputError:
        pass  # this platform has none
    except PlatformError as error:
        due_at = loop.clock() + retry_wait(error, 5, account)
        await loop.ledger.write(accounts.change, account, backfill_due_at=due_at)
        return

    def store(db: Connection) -> None:
        ingest(db, loop, account, batch, news=False)
        due_at = loop.clock() if batch.more else None
        accounts.change(db, account, backfill_cursor=batch.cursor, backfill_due_at=due_at)
        if not batch.more:
            inquiries.wake_open(db, loop.clock())

    await loop.ledger.write(store)
