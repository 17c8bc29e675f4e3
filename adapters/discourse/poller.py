"""What is new: the latest posts for all that is public, notifications for the rest.

Both lists come newest first, so a catch-up pages back to the cursor, one page a batch.
"""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from zlib import crc32

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.records import PUBLIC, Post
from askbot.contracts.time import DAY, HOUR

from ..connection import MALFORMED, BadAnswer, Json
from . import posts
from .addressed import Unread, read_topic
from .client import NOTIFICATIONS
from .reader import Reader

POSTS_PAGE = 50
NOTICES_PAGE = 60
_PRIVATE = {6, 7}  # notification types: a message, an invitation to one
_ADDRESSED = {1, 2, 3}  # a mention, a reply, a quote
_TOPICS_A_BATCH = 3
_TRIES = 3  # a failing topic may hold a stop, so the bot waits this many polls for it
_DOUBTS_A_POLL = 5  # posts to look up that left the newest page, perhaps only by its end
_LAG = HOUR  # how long after its post a notification may come, and how far a first start looks


class Cursor(Struct, omit_defaults=True):
    post: int = 0  # everything up to these two ids has been read
    notice: int = 0
    heard_at: float = 0.0  # the time of that notification
    page: dict[int, int] = field(default_factory=dict)  # checksums of the newest posts, for edits
    before: int | None = None  # where a catch-up of posts has got to
    offset: int = 0  # and one of notifications,
    top: tuple[int, float] | None = None  # with the id and time that it began from
    unread: dict[int, Unread] = field(default_factory=dict)
    set_aside: dict[int, Unread] = field(default_factory=dict)  # tried again, one at each poll
    skipped: dict[int, float] = field(default_factory=dict)  # incomplete posts, and when seen
    listed: dict[int, str] = field(default_factory=dict)  # members' posts on the newest page
    public: set[int] = field(default_factory=set)  # categories


class Poller:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.client = reader.client
        self.failures: Counter[int] = Counter()  # by topic, since it was last read

    async def poll(self, cursor: str | None) -> Batch:
        first, now = cursor is None, self.client.host.now()
        at = msgspec.json.decode(cursor or "{}", type=Cursor)
        rows: list[Json] = []
        gone = Batch()
        if at.before or not (at.offset or at.unread):
            rows, gone = await self._next_posts(at, first)
        if not at.before and (at.offset or not at.unread):
            await self._next_notices(at, first)
        own = await self.reader.own_posts() if rows or at.unread or at.set_aside else set()
        news, skipped = await self.reader.news(rows, own)
        found = {post.id: post for post in news.posts}
        if not (at.before or at.offset):
            await self._next_topics(at, found, own)
        closed = await self._closed_categories(at) if rows or gone.deleted else []
        for row in rows:
            at.skipped.pop(row["id"], None)
        at.skipped |= dict.fromkeys(skipped, now)
        at.skipped = {id: seen for id, seen in list(at.skipped.items())[-5:] if seen > now - DAY}
        return Batch(
            posts=sorted(found.values(), key=lambda post: posts.linked_id(post.url) or 0),
            deleted=[*news.deleted, *gone.deleted],
            closed_channels=closed,
            closed_threads=gone.closed_threads,
            warnings=self._warnings(at),
            cursor=msgspec.json.encode(at).decode(),
            more=bool(at.before or at.offset or at.unread),
        )

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        rows = await self.latest(int(cursor) if cursor else None)
        wanted = [row for row in rows if row.get("created_at") and posts.created(row) >= since]
        news, _ = await self.reader.news(wanted)
        before = str(min(row["id"] for row in rows)) if rows else cursor
        # Not the first old post: an imported or backdated one can have a high id.
        return replace(news, cursor=before, more=bool(wanted))

    async def latest(self, before: int | None = None) -> list[Json]:
        query: Json = {"before": before} if before else {}
        page = await self.client.rows("/posts.json", "latest_posts", **query)
        rows = [row for row in page["latest_posts"] if row.get("id")]
        rows = [row for row in rows if not before or row["id"] < before]
        self.reader.remember(rows)
        return rows

    async def _next_posts(self, at: Cursor, first: bool) -> tuple[list[Json], Batch]:
        """The rows that are new or changed, and what is no longer to be seen."""
        rows, gone = await self.latest(at.before), Batch()
        fresh = [row for row in rows if row["id"] > at.post]
        if at.before is None:
            # The newest page also shows edits, and posts that appeared out of turn.
            page = {row["id"]: _checksum(row) for row in rows}
            floor = min(at.page, default=at.post + 1)
            changed = {id for id in page if id >= floor and page[id] != at.page.get(id)}
            fresh = [row for row in rows if row["id"] > at.post or row["id"] in changed]
            gone = await self._gone(at, rows, changed)
            at.page = page or at.page
        if rows:
            at.before = min(row["id"] for row in rows)
        elif at.before:  # older forums serve a range of ids, which may hold nothing visible
            at.before = at.before - POSTS_PAGE + 1 if at.post else None
        if first or at.before is None or at.before <= at.post + 1:
            at.post, at.before = max([at.post, *at.page]), None
        return fresh, gone

    async def _gone(self, at: Cursor, rows: list[Json], changed: set[int]) -> Batch:
        """A post that a moderator deletes, hides or moves just leaves the list of latest posts."""
        listed, moved = {}, set()
        for row in rows:
            with suppress(*MALFORMED):
                if posts.is_a_members(row, self.client.options):
                    listed[row["id"]] = posts.post_id(row)
        served = {row["id"] for row in rows}
        deleted = [post for id, post in at.listed.items() if listed.get(id, post) != post]
        missing = sorted(at.listed.keys() - served)
        past_the_end = [id for id in missing if not served or id < min(served)]
        deleted += [at.listed[id] for id in missing if id not in past_the_end]
        for id in past_the_end[-_DOUBTS_A_POLL:] if len(rows) < POSTS_PAGE else ():
            with suppress(BadAnswer):
                if not await self.reader.standing(f"/posts/{id}.json"):
                    deleted.append(at.listed[id])
        if deleted:  # perhaps with their whole category
            await self.reader.categories.refresh(force=True)
        for row in rows:
            if row["id"] in changed and row["id"] in at.listed and row.get("category_id"):
                place = await self.reader.categories.place(row["category_id"])
                if not place or place.audience != PUBLIC:
                    moved.add(at.listed[row["id"]].partition("/")[0] + "/1")
        at.listed = listed
        return Batch(deleted=deleted, closed_threads=sorted(moved))

    async def _closed_categories(self, at: Cursor) -> list[str]:
        categories = self.reader.categories
        closed = await categories.closed(at.public)
        at.public = (at.public | categories.public()) - set(map(int, closed))
        return closed

    async def _next_notices(self, at: Cursor, first: bool) -> None:
        query: Json = {"offset": at.offset} if at.offset else {}
        page = await self.client.rows(NOTIFICATIONS, "notifications", **query)
        rows = page["notifications"]
        new = [row for row in rows if row.get("id", at.notice + 1) > at.notice]
        now = self.client.host.now()
        since = (now if first else at.heard_at) - _LAG
        for row in new:
            time = posts.created(row) if row.get("created_at") else since + _LAG
            if "id" in row:
                at.top = max(at.top or (0, 0.0), (row["id"], time))
            kind, stale = row.get("notification_type"), first and time < since
            if kind in _PRIVATE | _ADDRESSED and (topic := row.get("topic_id")) and not stale:
                unread = at.set_aside.pop(topic, None) or Unread(kind in _PRIVATE, since)
                post = (row.get("data") or {}).get("original_post_id")
                at.unread.setdefault(topic, unread).named[row.get("post_number") or 1] = post
        at.offset += len(rows) or NOTICES_PAGE
        if first or len(new) < len(rows) or at.offset >= page.get("total_rows_notifications", 0):
            if at.top:
                at.notice, at.heard_at = at.top[0], max(at.heard_at, at.top[1])
            at.offset, at.top = 0, None

    async def _next_topics(self, at: Cursor, found: dict[str, Post], own: Collection[str]) -> None:
        """Add what was said to the bot. A topic that cannot be read is set aside, not dropped."""
        if at.set_aside and not at.unread:
            topic = next(iter(at.set_aside))
            at.unread[topic], self.failures[topic] = at.set_aside.pop(topic), _TRIES
        for topic, unread in list(at.unread.items())[:_TOPICS_A_BATCH]:
            named = {f"{topic}/{post}" for post in unread.named}
            unread.incomplete &= unread.below is not None  # each reading is judged afresh
            try:
                if named <= found.keys():
                    read, unread.below = [replace(found[id], to_bot=True) for id in named], None
                else:
                    read = await read_topic(self.reader, topic, unread, own)
            except (BadAnswer, *MALFORMED) as error:
                self.failures[topic] += 1
                if isinstance(error, BadAnswer) and self.failures[topic] < _TRIES:
                    raise
                await self.client.rows(NOTIFICATIONS, "notifications")  # raises in an outage
                read, unread.below, unread.incomplete = [], None, True
            found |= {post.id: post for post in read}
            if unread.below is None:
                del at.unread[topic]
                if unread.incomplete:
                    at.set_aside[topic] = unread
                else:
                    del self.failures[topic]

    def _warnings(self, at: Cursor) -> list[str]:
        options = self.client.options
        return [
            *(
                f"topic {options.url}/t/{topic} cannot be read in full; the bot keeps trying"
                for topic in sorted(at.set_aside)
            ),
            *(
                f"post {posts.short_link(options, id)} was skipped: the forum served it incomplete"
                for id in at.skipped
            ),
        ]


def _checksum(row: Json) -> int:
    """Changes when a post is edited, hidden or moved."""
    fields = ("raw", "created_at", "topic_id", "post_number", "category_id")
    state = *map(row.get, fields), posts.is_gone(row)
    return crc32(ascii(state).encode())
