"""Step 1, monitor: store what the platforms say, and notice the posts that campaigns watch for."""

from collections.abc import Sequence

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import AccountUnusable, InputError, PlatformError, RetryLater
from askbot.contracts.records import Post, Who
from askbot.contracts.time import MINUTE
from askbot.ledger import Connection, accounts, inquiries, outbox, people, posts, replies
from askbot.ledger.posts import Match
from askbot.ledger.rows import REMOVED, AccountRow

from . import campaigns, erasure, gate, reconcile, requests
from .context import Loop, backoff, log
from .matching import OVERDUE

_AFTER_BAD_TOKEN = 5 * MINUTE


async def poll(loop: Loop, account: str) -> None:
    """The cursor commits with the rows that it covers, so a crash loses nothing."""
    before, started = await loop.ledger.read(accounts.get, account), loop.clock()
    if before.due_at is None or before.due_at > started:
        return None
    try:
        if before.restored_from is not None:
            return await reconcile.next_page(loop, before, before.restored_from)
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
    ingest(db, loop, before.name, batch)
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


def retry_wait(error: PlatformError, failures: int, *about: object) -> float:
    if isinstance(error, AccountUnusable):
        return _AFTER_BAD_TOKEN
    if isinstance(error, RetryLater) and error.seconds is not None:
        return max(error.seconds, 0.1)
    return backoff(failures, *about)


async def refresh_profiles(loop: Loop, account: str, ids: Sequence[str]) -> None:
    profiles = await loop.call(loop.accounts[account].adapter.people(ids))
    await loop.ledger.write(ingest, loop, account, Batch(people=profiles))


def ingest(db: Connection, loop: Loop, account: str, batch: Batch, news: bool = True) -> None:
    """The one way in, for polled, pushed and imported posts. Only `news` is responded to."""
    now = loop.clock()
    if batch.gap:
        log.warning("%s: %s", account, batch.gap)
        accounts.change(db, account, gap=batch.gap)
    if batch.flags:
        gate.note_trouble(db, loop.settings, account, "flag", now, batch.flags)
    if not (batch.posts or batch.people or batch.deleted):
        return
    revision = accounts.next_revision(db, account)
    forgotten = {who.person for who in people.forgotten(db) if who.account == account}
    latest = {post.id: post for post in batch.posts}.values()
    oldest = now - loop.keep_for(account)
    shared = [
        post
        for post in latest
        if not post.direct and post.created_at >= oldest and post.author not in forgotten
    ]
    posts.store(db, account, revision, shared)
    if profiles := {p.id: p for p in batch.people if p.id not in forgotten}.values():
        people.store(db, account, revision, profiles)
        loop.links.note(db, account, profiles)
    _match(db, loop, account, shared)
    if latest:
        _hear(db, loop, account, list(latest), news)
    if news:
        requests.notice_questions(db, loop, account, shared)
    if batch.deleted:
        erasure.delete_posts(db, account, revision, set(batch.deleted), now)


def _match(db: Connection, loop: Loop, account: str, new: Sequence[Post]) -> None:
    watcher, now = loop.accounts[account].watcher, loop.clock()
    found = [
        Match(campaign, subject, post.created_at, post.id)
        for post in new
        for campaign, subject in watcher.match(post)
    ]
    fresh_since = {name: now - c.fresh_for for name, c in loop.settings.campaigns.items()}
    found = [match for match in found if match.at >= fresh_since[match.campaign]]
    if found:
        posts.store_matches(db, found)
        campaigns.on_matches(db, loop, found)


def _hear(db: Connection, loop: Loop, account: str, new: Sequence[Post], news: bool) -> None:
    """Keep whatever may be a reply, as it came. `collect` reads it."""
    now = loop.clock()
    by_id = {post.id: post for post in new}
    known = replies.of_posts(db, account, by_id)
    for reply in known:
        if reply.text != REMOVED and (post := by_id[reply.post_id]).text != reply.post.text:
            replies.change(db, reply.id, post=post, due_at=now, corrected=False)
    if not news:
        return
    for reply in known:
        by_id.pop(reply.post_id, None)
    threads = {post.thread for post in new if post.thread and not post.to_bot}
    since = min(post.created_at for post in new) - OVERDUE
    listening = outbox.listening(db, account, threads, since) if threads else set()
    heard = [
        post
        for post in by_id.values()
        if post.to_bot
        or (listening and (post.thread, None) in listening)
        or (listening and (post.thread, Who(account, post.author)) in listening)
    ]
    stored = posts.known(db, account, [post.id for post in heard]) if heard else {}
    for post in sorted(heard, key=lambda post: post.created_at):
        if stored.get(post.id, post) is not None:  # else it was deleted, and is being repeated
            replies.add(db, account, post, due_at=now)
