"""What is new: the latest posts for all that is public, notifications for the rest.

Both lists come newest first, so a catch-up pages back to the cursor, one page a batch.
"""

from collections.abc import Collection
from zlib import crc32

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.records import Post
from askbot.contracts.time import HOUR

from ..connection import Json
from . import posts
from .categories import Venue
from .client import NOTIFICATIONS
from .reader import Reader

POSTS_PAGE = 50
NOTICES_PAGE = 60
_PRIVATE = {6, 7}  # notification types: a message, an invitation to one
_ADDRESSED = {1, 2, 3}  # a mention, a reply, a quote
_TOPICS_A_BATCH = 3
_POSTS_A_TOPIC = 10  # each is a request, and a batch must end soon whatever people write
_LAG = HOUR  # how long after its post a notification may come, and how far a first start looks


class Unread(Struct, array_like=True):
    """A topic with something in it for the bot."""

    private: bool
    since: float  # all that was written before this has been read
    named: dict[int, int | None] = field(default_factory=dict)  # post number -> the forum's id
    below: int | None = None  # where the reading of a long topic has got to


class Cursor(Struct, omit_defaults=True):
    post: int = 0  # everything up to these two ids has been read
    notice: int = 0
    heard_at: float = 0.0  # the time of that notification
    page: dict[int, int] = field(default_factory=dict)  # checksums of the newest posts, for edits
    before: int | None = None  # where a catch-up of posts has got to
    offset: int = 0  # and one of notifications,
    top: tuple[int, float] | None = None  # with the id and time that it began from
    unread: dict[int, Unread] = field(default_factory=dict)


class Poller:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.client = reader.client

    async def poll(self, cursor: str | None) -> Batch:
        first = cursor is None
        at = msgspec.json.decode(cursor or "{}", type=Cursor)
        rows: list[Json] = []
        if at.before or not (at.offset or at.unread):
            rows = await self._next_posts(at, first)
        if not at.before and (at.offset or not at.unread):
            await self._next_notices(at, first)
        own = await self.reader.own_posts() if rows or at.unread else set()
        news = await self.reader.news(rows, own)
        found = {post.id: post for post in news.posts}
        if not (at.before or at.offset):
            for topic in list(at.unread)[:_TOPICS_A_BATCH]:
                read = await self._read(topic, at.unread[topic], found, own)
                found |= {post.id: post for post in read}
                if at.unread[topic].below is None:
                    del at.unread[topic]
        return Batch(
            posts=sorted(found.values(), key=lambda post: posts.linked_id(post.url) or 0),
            deleted=news.deleted,
            cursor=msgspec.json.encode(at).decode(),
            more=bool(at.before or at.offset or at.unread),
        )

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        rows = await self.latest(int(cursor) if cursor else None)
        wanted = [row for row in rows if posts.created(row) >= since]
        news = await self.reader.news(wanted)
        before = str(min(row["id"] for row in rows)) if rows else cursor
        # Not the first old post: an imported or backdated one can have a high id.
        return replace(news, cursor=before, more=bool(wanted))

    async def latest(self, before: int | None = None) -> list[Json]:
        query: Json = {"before": before} if before else {}
        page = await self.client.rows("/posts.json", "latest_posts", **query)
        rows = [row for row in page["latest_posts"] if not before or row["id"] < before]
        self.reader.remember(rows)
        return rows

    async def _next_posts(self, at: Cursor, first: bool) -> list[Json]:
        rows = await self.latest(at.before)
        fresh = [row for row in rows if row["id"] > at.post]
        if at.before is None:
            # The newest page also shows edits, and posts that appeared out of turn.
            page = {row["id"]: crc32(row["raw"].encode(errors="replace")) for row in rows}
            floor = min(at.page, default=at.post + 1)
            changed = {id for id in page if id >= floor and page[id] != at.page.get(id)}
            fresh = [row for row in rows if row["id"] > at.post or row["id"] in changed]
            at.page = page or at.page
        if rows:
            at.before = min(row["id"] for row in rows)
        elif at.before:  # older forums serve a range of ids, which may hold nothing visible
            at.before = at.before - POSTS_PAGE + 1 if at.post else None
        if first or at.before is None or at.before <= at.post + 1:
            at.post, at.before = max([at.post, *at.page]), None
        return fresh

    async def _next_notices(self, at: Cursor, first: bool) -> None:
        query: Json = {"offset": at.offset} if at.offset else {}
        page = await self.client.rows(NOTIFICATIONS, "notifications", **query)
        rows = page["notifications"]
        new = [row for row in rows if row["id"] > at.notice]
        since = (self.client.host.now() if first else at.heard_at) - _LAG
        for row in new:
            at.top = max(at.top or (0, 0.0), (row["id"], posts.created(row)))
            kind, stale = row["notification_type"], first and posts.created(row) < since
            if kind in _PRIVATE | _ADDRESSED and row.get("topic_id") and not stale:
                unread = at.unread.setdefault(row["topic_id"], Unread(kind in _PRIVATE, since))
                post = (row.get("data") or {}).get("original_post_id")
                unread.named[row.get("post_number") or 1] = post
        at.offset += len(rows) or NOTICES_PAGE
        if first or len(new) < len(rows) or at.offset >= page.get("total_rows_notifications", 0):
            if at.top:
                at.notice, at.heard_at = at.top[0], max(at.heard_at, at.top[1])
            at.offset, at.top = 0, None

    async def _read(
        self, number: int, unread: Unread, listed: dict[str, Post], own: Collection[str]
    ) -> list[Post]:
        """What was said to the bot in one topic. One notification can stand for many posts."""
        named = {f"{number}/{post}" for post in unread.named}
        if named <= listed.keys():
            return [replace(listed[post], to_bot=True) for post in named]
        below, unread.below = unread.below, None
        topic = await self.reader.topic(number)
        private = Venue.of_message(number) if unread.private else None
        if not (place := await self.reader.place_of(topic) if topic else private):
            return []
        rows: dict[int, Json] = {}
        if not topic:
            rows = {row["id"]: row for row in await self._replies_to_bot(number)}
        elif place.direct or topic.get("visible") is False:  # not among the latest posts
            async for row in self.reader.newest_first(topic, below):
                if posts.created(row) < unread.since:
                    break
                rows[row["id"]] = row
                if len(rows) == _POSTS_A_TOPIC:
                    unread.below = row["id"]
                    break
        if below is None:
            ids = [id for id in unread.named.values() if id][:_POSTS_A_TOPIC]
            rows = {id: {"id": id} for id in ids} | rows
        found = []
        for row in rows.values():
            if whole := await self.reader.members_post(row):
                title = topic["title"] if topic else ""
                post = posts.to_post(whole, place, title, self.client.options, own)
                if post.to_bot or post.id in named:
                    found.append(replace(post, to_bot=True))
        return found

    async def _replies_to_bot(self, topic: int) -> list[Json]:
        """For a key that may read posts but not topics."""
        rows: list[Json] = []
        for receipt in await self.client.host.conversations():
            if receipt.thread == f"{topic}/1" and (number := posts.linked_id(receipt.url)):
                rows += await self.client.get(f"/posts/{number}/replies.json") or ()
        return rows
