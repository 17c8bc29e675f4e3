"""Reading what was not pushed: every few minutes, after downtime, and on a first start.

Slack has no feed of changes, so a sweep visits each channel, thread and direct message. What is
left to visit is in the cursor, and so a sweep survives restarts and rate limits.
"""

import logging
from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import PlatformError, RetryLater
from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK
from askbot.history.slack_format import post_id

from ..connection import Json
from .api import Failed, MissingScope, Rejected, next_page
from .cursor import Cursor, Stretch, merge, take_turns
from .reader import MALFORMED, Reader, split_id
from .workspace import Channel

log = logging.getLogger("askbot.slack")

# History lists only a thread's first message, so new replies are found by looking this far back.
_LOOKBACK = 7 * DAY
_OVERLAP = 2 * MINUTE  # covers a clock that runs ahead, and a socket that died unnoticed
_DOWNTIME = 15 * MINUTE
_VISITS_A_BATCH = 10
# Nothing is sent during a sweep, so a routine one keeps to a minute's allowance of requests.
_ALWAYS_VISITED = 20  # channels, and as many of the bot's latest conversations
_VISITS_A_SWEEP = 30
_OTHERS_A_SWEEP = 10  # at least


class Sweeper:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.workspace = reader.workspace
        self.host = reader.api.host
        self._started = False
        self._unjoined: list[str] = []
        self._checked_at: dict[str, float] = {}  # public channels that the bot no longer reads

    async def poll(self, stored: str | None, *, pushed: bool, reconnected: bool) -> Batch:
        """`pushed` says that events arrive and the last sweep was recent, so no new one is due."""
        now = self.host.now()
        cursor = json.decode(stored, type=Cursor) if stored else Cursor(now, now)
        cursor.polls += 1
        if cursor.since > now + MINUTE:  # the clock ran ahead, and nobody knows for how long
            cursor.since = cursor.later_since = now - DAY
            self._started = False
        if not self._started:
            self._unjoined = await self.workspace.join()
        after_downtime = not self._started or (not cursor.todo and now - cursor.since > _DOWNTIME)
        closed: list[str] = []
        if not stored:
            cursor.public = sorted(
                c.id for c in (await self.workspace.joined())[0] if not c.private
            )
        elif not self._started or reconnected or not (pushed or cursor.todo):
            channels, dms = await self.workspace.joined()
            closed = await self._closed(cursor, channels, now)
            await self._plan(cursor, channels, dms, now, relist=reconnected, whole=after_downtime)
        elif not cursor.todo:
            take_turns(cursor, _VISITS_A_SWEEP)
        batch = await self._work(cursor, _LOOKBACK)
        self._started = True
        self.reader.last_activity.clear()
        warnings = [problem for _, problem in cursor.problems.values()]
        warnings += [f"the bot cannot read #{name}: see `askbot check`" for name in self._unjoined]
        return replace(batch, closed_channels=closed, warnings=warnings)

    async def backfill(self, since: float, stored: str | None) -> Batch:
        if stored:
            cursor = json.decode(stored, type=Cursor)
        else:
            await self.workspace.join()
            channels, _ = await self.workspace.joined()
            cursor = Cursor(since, since, [Stretch(channel.id, since) for channel in channels])
        batch = await self._work(cursor, 0, polite=True)
        gap = "; ".join(problem for _, problem in cursor.problems.values()) or None
        # What was said to the bot long ago is no longer a request.
        return replace(batch, posts=[post for post in batch.posts if not post.to_bot], gap=gap)

    async def _closed(self, cursor: Cursor, channels: list[Channel], now: float) -> list[str]:
        """The channels that have stopped being public. Those that the bot left are asked about."""
        joined = {channel.id for channel in channels if not channel.private}
        closed = []
        for id in set(cursor.public) - joined:
            if self._checked_at.get(id, -HOUR) <= now - HOUR:
                try:
                    if await self.workspace.is_public(id):
                        self._checked_at[id] = now
                    else:
                        closed.append(id)
                except PlatformError as error:
                    log.info("could not tell if %s is still public: %s", id, error)
        cursor.public = sorted({*cursor.public, *joined} - {*closed})
        cursor.problems = {id: each for id, each in cursor.problems.items() if each[0] > now - WEEK}
        for id in closed:
            problem = f"{self._name(id)} is no longer public, so its posts are no longer used"
            cursor.problems[id] = now, problem
        self._unjoined = [
            name for name in self._unjoined if all(name not in (c.id, c.name) for c in channels)
        ]
        return sorted(closed)

    def _name(self, id: str) -> str:
        return f"#{name}" if (name := self.workspace.names.get(id)) else f"conversation {id}"

    async def _plan(
        self,
        cursor: Cursor,
        channels: list[Channel],
        dms: Iterable[str],
        now: float,
        *,
        relist: bool,
        whole: bool,
    ) -> None:
        ids = {*dms, *(channel.id for channel in channels)}
        receipts = await self.host.conversations()
        newest_first = sorted(receipts, key=lambda r: split_id(r.post or "")[1], reverse=True)
        ours = merge(
            Stretch(receipt.channel, cursor.since)
            if receipt.channel.startswith("D")
            else Stretch(receipt.channel, cursor.since, split_id(receipt.thread)[1])
            for receipt in newest_first
            if receipt.thread and (receipt.channel in ids or receipt.channel in cursor.public)
        )
        rooms = [Stretch(channel.id, cursor.since) for channel in channels]
        cursor.todo = merge(cursor.todo, ours[:_ALWAYS_VISITED], rooms[:_ALWAYS_VISITED])
        cursor.since = max(cursor.since, now - _OVERLAP)
        if whole or relist or not cursor.later:
            everywhere = (*ours, *(Stretch(id, 0) for id in dms), *rooms)
            lap = (replace(place, since=cursor.later_since) for place in everywhere)
            cursor.later = merge(cursor.later, lap)
            cursor.later_since = cursor.since
        if whole:  # a stop may wait in any of them, so nothing is sent until all are read
            idle = [place for place in cursor.later if self._is_idle(place)]
            cursor.todo = merge(cursor.todo, (p for p in cursor.later if not self._is_idle(p)))
            cursor.later = idle
        else:
            take_turns(cursor, max(_VISITS_A_SWEEP - len(cursor.todo), _OTHERS_A_SWEEP))

    def _is_idle(self, place: Stretch) -> bool:
        """This start has read that direct message already, and nobody had written in it."""
        active_at = self.reader.last_activity.get(place.channel)
        return not self._started and active_at is not None and active_at <= place.since

    async def _work(self, cursor: Cursor, lookback: float, polite: bool = False) -> Batch:
        found: list[Batch] = []
        receipts = await self.host.conversations() if cursor.todo else ()
        ours = {receipt.thread for receipt in receipts if receipt.thread}
        while cursor.todo and len(found) < _VISITS_A_BATCH:
            place, *rest = cursor.todo
            try:
                if polite:  # leaves part of the allowance to the replies that people wait for
                    await self.host.pace("backfill", 1.5, burst=40)
                batch, leads = await self._visit_or_set_aside(cursor, place, lookback, ours)
            except RetryLater:
                if not found:
                    raise
                break
            found.append(batch)
            cursor.todo = merge(leads, rest)
        posts = {post.id: post for batch in found for post in batch.posts}
        return Batch(
            posts=sorted(posts.values(), key=lambda post: post.created_at),
            deleted=[id for batch in found for id in batch.deleted],
            people=list({each.id: each for batch in found for each in batch.people}.values()),
            cursor=json.encode(cursor).decode(),
            more=bool(cursor.todo),
        )

    async def _visit_or_set_aside(
        self, cursor: Cursor, place: Stretch, lookback: float, ours: set[str]
    ) -> tuple[Batch, list[Stretch]]:
        """A fault of one conversation's is noted, and the sweep goes on without it."""
        where = place.channel, place.thread
        try:
            visited = await self._visit(place, lookback, ours)
        except (Rejected, MissingScope) as refusal:
            if not self.workspace.concerns_only(
                await self.workspace.channel(place.channel), refusal
            ):
                raise
            why = str(refusal) if isinstance(refusal, Rejected) else "it has become private"
        except (Failed, *MALFORMED) as error:
            if isinstance(error, Failed) and not await self.reader.set_aside(*where):
                raise
            cursor.later = merge(cursor.later, [replace(place, page="")])
            why = str(error) if isinstance(error, Failed) else f"Slack's answer is odd: {error!r}"
        else:
            self.reader.was_read(*where)
            cursor.problems.pop(place.channel, None)
            return visited
        problem = f"{self._name(place.channel)} cannot be read: {why}"
        cursor.problems.setdefault(place.channel, (self.host.now(), problem))
        return Batch(), []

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
        messages = [raw for raw in page["messages"] if "ts" in raw]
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
