"""What is new: the bot's mentions, then each packed search, one page of each a batch."""

from collections.abc import Awaitable, Callable
from functools import partial
from zlib import crc32

import msgspec
from msgspec import Struct, field

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.time import DAY, MINUTE, iso

from ..connection import MALFORMED, Json
from . import posts, queries
from .api import Api, BadRequest, moment
from .budget import LISTENING, WATCHING, OverBudget

_ID_KEEPS = 6 * DAY  # a search refuses a `since_id` that is a week old
_MENTIONS_KEPT = 800
_OVERLAP = 2 * MINUTE  # a post takes a moment to reach the lists


class Stream(Struct, omit_defaults=True):
    """A place in a list that comes newest first. The bounds stay fixed while it is paged."""

    read_to: float  # everything before this time has been read
    newest: tuple[str, float] | None = None  # the newest post read, and its time
    token: str | None = None  # the next page of a catch-up,
    top: tuple[str, float] | None = None  # and the post that it began from
    count: int = 0


class Cursor(Struct, omit_defaults=True):
    mentions: Stream
    searches: dict[int, Stream] = field(default_factory=dict)  # by checksum of the query
    stalled: bool = False  # searching has stopped, and that has been reported


class Poller:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.host = api.host

    async def poll(self, cursor: str | None) -> Batch:
        start = self.host.now() - _OVERLAP
        at = msgspec.json.decode(cursor, type=Cursor) if cursor else Cursor(Stream(start))
        bot, gaps = await self.api.me(), []
        rows = await self._page(at.mentions, partial(self.api.mentions, LISTENING))
        if at.mentions.count >= _MENTIONS_KEPT and not at.mentions.token:
            gaps.append(f"X keeps only the last {_MENTIONS_KEPT} mentions; older ones are lost")

        packed = {crc32(query.encode()): query for query in queries.pack(self.host.interests)}
        start = min((each.read_to for each in at.searches.values()), default=start)
        at.searches = {key: at.searches.get(key) or Stream(start) for key in packed}
        paging = {key for key, stream in at.searches.items() if stream.token}
        more, trouble = bool(at.mentions.token), ""
        for key in () if more else paging or packed:
            try:
                rows += await self._search(packed[key], at.searches[key], gaps)
                more |= bool(at.searches[key].token)
            except (RetryLater, Refused) as error:  # replies must not wait for it
                trouble = f"searching has stopped: {error}"
        if trouble and not at.stalled:
            gaps.append(trouble)
        at.stalled = bool(trouble)

        latest = {}
        for row in sorted(rows, key=lambda row: int(row["id"])):
            try:
                post = posts.to_post(row, bot)
            except MALFORMED:
                gaps.append(f"post {row['id']} was skipped, since X served it incomplete")
            else:
                latest[post.id] = post
        return Batch(
            posts=[post for post in latest.values() if post.author != bot["id"]],
            cursor=msgspec.json.encode(at).decode(),
            more=more,
            gap="; ".join(dict.fromkeys(gaps)) or None,
        )

    async def _search(self, query: str, stream: Stream, gaps: list[str]) -> list[Json]:
        now = self.host.now()
        if stream.read_to < (oldest := now - posts.KEEP_FOR) and not stream.token:
            gaps.append(f"posts from {iso(stream.read_to)} to {iso(oldest)} were not searched")
            _restart(stream, oldest)
        elif stream.newest and stream.newest[1] < now - _ID_KEEPS and not stream.token:
            stream.newest = None
        try:
            return await self._page(stream, partial(self.api.search, query, WATCHING))
        except OverBudget:
            _restart(stream, now)  # or tomorrow's budget would go on today's posts
            raise

    async def _page(self, stream: Stream, read: Callable[..., Awaitable[Json]]) -> list[Json]:
        now = self.host.now()
        bounds: Json = {"start_time": moment(stream.read_to)}
        if stream.newest:  # X refuses an id and a time together
            bounds = {"since_id": stream.newest[0]}
        if stream.token:
            bounds["pagination_token"] = stream.token
        try:
            page = await read(**bounds)
        except BadRequest:
            if "start_time" in bounds and not stream.token:
                raise
            _restart(stream, stream.read_to)  # the id or the token has gone stale
            return await self._page(stream, read)
        rows: list[Json] = page.get("data", [])
        stream.count = len(rows) + (stream.count if stream.token else 0)
        if rows and not stream.top:
            stream.top = rows[0]["id"], posts.created(rows[0]) if "created_at" in rows[0] else now
        was_paging, stream.token = stream.token, page.get("meta", {}).get("next_token")
        if not stream.token:
            # A catch-up has seen nothing that came after its first page.
            seen_to = (stream.top[1] if stream.top else stream.read_to) if was_paging else now
            stream.read_to = max(stream.read_to, seen_to - _OVERLAP)
            stream.newest, stream.top = stream.top or stream.newest, None
        return rows


def _restart(stream: Stream, since: float) -> None:
    stream.read_to, stream.newest, stream.token, stream.top = since, None, None, None
