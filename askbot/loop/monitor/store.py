"""Store a batch of news from a platform, and note the posts that call for work."""

from collections.abc import Callable, Sequence
from functools import partial

from askbot.contracts.adapter import Batch
from askbot.contracts.records import PRESSED, Post, Who
from askbot.ledger import Connection, accounts, outbox, people, posts, replies
from askbot.ledger.database import is_outage
from askbot.ledger.posts import Match
from askbot.ledger.rows import REMOVED
from askbot.loop.ask import gate
from askbot.loop.ask.notes import queue_note, under
from askbot.loop.collect.matching import OVERDUE
from askbot.loop.context import Loop, digest, log
from askbot.loop.inquiry import campaigns, requests
from askbot.loop.inquiry.revision import follow_edits
from askbot.loop.privacy import erasure, unnaming


async def refresh_profiles(loop: Loop, account: str, ids: Sequence[str]) -> None:
    profiles = await loop.call(loop.accounts[account].adapter.people(ids))
    await loop.ledger.write(ingest, loop, account, Batch(people=profiles))


def ingest(db: Connection, loop: Loop, account: str, batch: Batch, news: bool = True) -> None:
    """The one way in, for polled, pushed and imported posts. Only `news` is responded to."""
    now = loop.clock()
    if batch.gap:
        log.warning("%s: %s", account, batch.gap)
        accounts.change(db, account, gap=batch.gap)
    if batch.warnings is not None:
        _store_warnings(db, account, tuple(map(loop.redact, batch.warnings)))
    if batch.flags:
        gate.note_trouble(db, loop.settings, account, "flag", now, batch.flags)
    closed = batch.closed_channels or batch.closed_threads
    has_items = batch.posts or batch.people or batch.deleted or closed
    if has_items and _fails(db, loop, partial(_store, db, loop, account, batch, news)):
        _store_one_by_one(db, loop, account, batch, news)
    if batch.invitees:
        outbox.wake_unposted_asks(db, [Who(account, person) for person in batch.invitees], now)
    for post in batch.unreadable:
        who, key = Who(account, post.author), f"notice-{digest(account, post.id, 'unreadable')}"
        queue_note(db, loop, key, "notice", who, under(post), "unreadable")


def _store_one_by_one(db: Connection, loop: Loop, account: str, batch: Batch, news: bool) -> None:
    """Leave out what cannot be stored, and say so: it must not stall the account."""
    items = [
        *((f"the profile {one.id!r}", Batch(people=[one])) for one in batch.people),
        *((f"the post {one.id!r}", Batch(posts=[one])) for one in batch.posts),
        *((f"the deletion of {one!r}", Batch(deleted=[one])) for one in batch.deleted),
        *(
            (f"the closing of {one!r}", Batch(closed_channels=[one]))
            for one in batch.closed_channels
        ),
        *((f"the closing of {one!r}", Batch(closed_threads=[one])) for one in batch.closed_threads),
    ]
    for name, item in items:
        if error := _fails(db, loop, partial(_store, db, loop, account, item, news)):
            gap = f"{name[:100]} could not be stored: {loop.describe(error).splitlines()[0]}"
            log.error("%s: %s", account, gap)
            accounts.change(db, account, gap=gap)
            if item.posts:  # it may still be heard as a reply or a stop
                _fails(db, loop, partial(_hear, db, loop, account, item.posts, news))


def _fails(db: Connection, loop: Loop, work: Callable[[], None]) -> Exception | None:
    """Do it whole or not at all, and leave the rest of the transaction standing."""
    try:
        with db.begin_nested():
            work()
    except Exception as error:
        if is_outage(error):
            raise
        loop.on_fault(error)
        return error
    return None


def _store(db: Connection, loop: Loop, account: str, batch: Batch, news: bool) -> None:
    now, batch = loop.clock(), unnaming.without_forgotten(db, account, batch)
    closed = (*batch.closed_channels, *batch.closed_threads)
    revision = accounts.next_revision(db, account)
    forgotten = {who.person for who in people.forgotten(db) if who.account == account}
    latest = {post.id: post for post in batch.posts}.values()
    oldest = now - loop.keep_for(account)
    shared = [
        post
        for post in latest
        if not post.direct and post.created_at >= oldest and post.author not in forgotten
        if not post.id.startswith(PRESSED)  # a reaction is no part of a history
    ]
    posts.store(db, account, revision, shared)
    if profiles := {p.id: p for p in batch.people}.values():
        people.store(db, account, revision, profiles)
        loop.links.note(db, account, profiles)
    _match(db, loop, account, shared)
    if latest:
        _hear(db, loop, account, list(latest), news)
        follow_edits(db, loop, account, list(latest))
        erasure.unlist_changed(db, account, revision, now)
    if news:
        requests.notice_questions(db, loop, account, shared)
    suspects = (post for place in closed for post in posts.containing(db, account, place))
    if gone := {*batch.deleted, *(post.id for post in suspects if batch.closes(post))}:
        erasure.delete_posts(db, account, revision, gone, now)


def _store_warnings(db: Connection, account: str, warnings: tuple[str, ...]) -> None:
    """They replace the earlier ones. Each is logged once, when it first appears."""
    if warnings != (before := accounts.get(db, account).warnings):
        accounts.change(db, account, warnings=warnings)
        for warning in warnings:
            if warning not in before:
                log.warning("%s: %s", account, warning)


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
    heard = [post for post in heard if post.to_bot or not _came_before_the_ask(db, account, post)]
    stored = posts.known(db, account, [post.id for post in heard]) if heard else {}
    for post in sorted(heard, key=lambda post: post.created_at):
        if stored.get(post.id, post) is not None:  # else it was deleted, and is being repeated
            replies.add(db, account, post, due_at=now)


def _came_before_the_ask(db: Connection, account: str, post: Post) -> bool:
    """A platform may serve a thread's first post again, or the post that the bot asked under."""
    under_it = outbox.where(db, "about", post.id)
    return post.id == post.thread or any(
        (m.account, m.purpose) == (account, "ask") for m in under_it
    )
