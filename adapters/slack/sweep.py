"""Reading what was not pushed: after downtime, without a socket, and on a first start.

Slack has no feed of changes, so a sweep visits each channel, thread and direct message. What is
left to visit is in the cursor, and so a sweep survives restarts and rate limits.
"""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct, json
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater
from askbot.contracts.records import PUBLIC
from askbot.contracts.time import DAY, MINUTE
from askbot.history.slack_format import post_id

from ..connection import Json
from .api import Rejected, next_page
from .reader import Reader, split_id

# History lists only a thread's first message, so new replies are found by looking this far back.
_LOOKBACK = 7 * DAY
_OVERLAP = 2 * MINUTE  # covers a clock that runs ahead, and a socket that died unnoticed
_DOWNTIME = 15 * MINUTE
_VISITS_A_BATCH = 10
# Nothing is sent during a sweep, so a routine one keeps to a minute's allowance of requests.
_ALWAYS_VISITED = 20  # channels, and as many of the bot's latest conversations
_OTHERS_A_SWEEP = 10


class Stretch(Struct, frozen=True, array_like=True, omit_defaults=True):
    channel: str
    since: float
    thread: str = ""
    page: str = ""


class Cursor(Struct):
    """Whatever was said before `since` is stored, or in a place that is still to be visited."""

    since: float
    later_since: float  # the same, for the places that are visited in turn
    todo: list[Stretch] = []
    later: list[Stretch] = []  # those that have not had their turn; each sweep takes a few
    polls: int = 0  # makes each cursor new, so that getting one twice means a batch was lost


class Sweeper:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.workspace = reader.workspace
        self.host = reader.api.host
        self._started = False

    async def poll(self, stored: str | None, *, pushed: bool, reconnected: bool) -> Batch:
        """`pushed` says that every event since the last poll has reached the desk."""
        now = self.host.now()
        cursor = json.decode(stored, type=Cursor) if stored else Cursor(now, now)
        cursor.polls += 1
        if cursor.since > now + MINUTE:  # the clock ran ahead, and nobody knows for how long
            cursor.since = cursor.later_since = now - DAY
            self._started = False
        gaps = []
        if not self._started and (missed := await self.workspace.join()):
            gaps.append(f"the bot cannot read #{', #'.join(missed)}: see `askbot check`")
        after_downtime = not self._started or (not cursor.todo and now - cursor.since > _DOWNTIME)
        if stored and (not self._started or reconnected or not (pushed or cursor.todo)):
            await self._plan(cursor, now, relist=reconnected, whole=after_downtime)
        elif not cursor.todo:
            cursor.since = max(cursor.since, now - _OVERLAP)
            cursor.later_since = max(cursor.later_since, cursor.since)
            _take_turns(cursor, _OTHERS_A_SWEEP)
        batch = await self._work(cursor, _LOOKBACK, gaps)
        self._started = True
        return batch

    async def backfill(self, since: float, stored: str | None) -> Batch:
        if stored:
            cursor = json.decode(stored, type=Cursor)
        else:
            await self.workspace.join()
            channels, _ = await self.workspace.joined()
            cursor = Cursor(since, since, [Stretch(channel.id, since) for channel in channels])
        batch = await self._work(cursor, 0, [], polite=True)
        # What was said to the bot long ago is no longer a request.
        return replace(batch, posts=[post for post in batch.posts if not post.to_bot])

    async def _plan(self, cursor: Cursor, now: float, *, relist: bool, whole: bool) -> None:
        channels, dms = await self.workspace.joined()
        ids = {*dms, *(channel.id for channel in channels)}
        receipts = await self.host.conversations()
        newest_first = sorted(receipts, key=lambda r: split_id(r.post or "")[1], reverse=True)
        ours = _merge(
            Stretch(receipt.channel, cursor.since)
            if receipt.channel.startswith("D")
            else Stretch(receipt.channel, cursor.since, split_id(receipt.thread)[1])
            for receipt in newest_first
            if receipt.thread and (receipt.channel in ids or receipt.audience == PUBLIC)
        )
        rooms = [Stretch(channel.id, cursor.since) for channel in channels]
        cursor.todo = _merge(cursor.todo, ours[:_ALWAYS_VISITED], rooms[:_ALWAYS_VISITED])
        cursor.since = max(cursor.since, now - _OVERLAP)
        if whole or relist or not cursor.later:
            everywhere = (*ours, *(Stretch(id, 0) for id in dms), *rooms)
            lap = (replace(place, since=cursor.later_since) for place in everywhere)
            cursor.later = _merge(cursor.later, lap)
            cursor.later_since = cursor.since
        # A stop may wait in any of them, so after downtime nothing is sent until all are read.
        _take_turns(cursor, len(cursor.later) if whole else _OTHERS_A_SWEEP)

    async def _work(
        self, cursor: Cursor, lookback: float, gaps: list[str], polite: bool = False
    ) -> Batch:
        found: list[Batch] = []
        receipts = await self.host.conversations() if cursor.todo else ()
        ours = {receipt.thread for receipt in receipts if receipt.thread}
        while cursor.todo and len(found) < _VISITS_A_BATCH:
            place, *rest = cursor.todo
            try:
                if polite:  # leaves part of the allowance to the replies that people wait for
                    await self.host.pace("backfill", 1.5, burst=40)
                batch, leads = await self._visit(place, lookback, ours)
            except RetryLater:
                if not found:
                    raise
                break
            except Rejected as refusal:
                name = self.workspace.names.get(place.channel) or place.channel
                gaps.append(f"{name} can no longer be read ({refusal.code})")
                batch, leads = Batch(), []
            found.append(batch)
            cursor.todo = _merge(leads, rest)
        posts = {post.id: post for batch in found for post in batch.posts}
        return Batch(
            posts=sorted(posts.values(), key=lambda post: post.created_at),
            deleted=[id for batch in found for id in batch.deleted],
            people=list({each.id: each for batch in found for each in batch.people}.values()),
            cursor=json.encode(cursor).decode(),
            more=bool(cursor.todo),
            gap="; ".join(gaps) or None,
        )

    async def _visit(
        self, place: Stretch, lookback: float, ours: set[str]
    ) -> tuple[Batch, list[Stretch]]:
        """What is new in one place, and the threads and pages that it leads to."""
        channel = await self.workspace.channel(place.channel)
        if place.thread:
            thread = await self.reader.thread(channel.id, place.thread)
            return await self.reader.batch(channel, _since(place, thread), thread), []
        page = await self.reader.api.call(
            "conversations.history",
            channel=channel.id,
            oldest=None if channel.direct else f"{max(place.since - lookback, 0):.6f}",
            limit=500,
            cursor=place.page or None,
        )
        messages = page["messages"]
        leads = [
            Stretch(channel.id, place.since, raw["ts"])
            for raw in messages
            if raw.get("reply_count")
            if float(raw.get("latest_reply", "inf")) > place.since
            or post_id(channel.id, raw["ts"]) in ours
        ]
        if token := next_page(page):
            leads.append(replace(place, page=token))
        # A reply that was also sent to the channel is read with its thread, which says whom to.
        shared = {raw["ts"]: raw for raw in _since(place, messages) if _is_reply(raw)}
        leads += [Stretch(channel.id, place.since, raw["thread_ts"]) for raw in shared.values()]
        news = [raw for raw in _since(place, messages) if raw["ts"] not in shared]
        return await self.reader.batch(channel, news), leads


def _is_reply(raw: Json) -> bool:
    return bool(raw.get("thread_ts", raw["ts"]) != raw["ts"])


def _since(place: Stretch, messages: Iterable[Json]) -> list[Json]:
    return [raw for raw in messages if float(raw.get("edited", raw)["ts"]) > place.since]


def _take_turns(cursor: Cursor, count: int) -> None:
    cursor.todo = _merge(cursor.todo, cursor.later[:count])
    del cursor.later[:count]


def _merge(*lists: Iterable[Stretch]) -> list[Stretch]:
    """Each place once, in order, from the earliest time that it is wanted."""
    merged: dict[tuple[str, str, str], Stretch] = {}
    for place in chain(*lists):
        key = place.channel, place.thread, place.page
        if key not in merged or place.since < merged[key].since:
            merged[key] = place
    return list(merged.values())
