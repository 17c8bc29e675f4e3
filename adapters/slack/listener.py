"""askbot as slack-bolt middleware: it stores what arrives, and only then acknowledges it.

Bolt runs just the first listener that matches, and by default acknowledges before running it.
Middleware has neither fault, so the same code serves askbot's own app and a host's.
"""

import asyncio
import logging
import re
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncApp

from askbot.contracts.desk import Desk
from askbot.contracts.records import Post

from ..connection import Json
from .interactions import Interactions
from .reader import Reader

log = logging.getLogger("askbot.slack")

_EVENTS = re.compile("^(message|app_mention|app_home_opened)$")
_PATIENCE = 2.0  # of Slack's three seconds


class Listener:
    def __init__(self, reader: Reader) -> None:
        self.lost = 0  # events that could not be stored; a sweep must find them
        self.hears_dms = False
        self._heard: deque[str] = deque(maxlen=10_000)  # the latest posts' ids
        self._reader = reader
        self._tasks: set[asyncio.Task[None]] = set()

    def serve(self, app: AsyncApp, desk: Desk, command: str, *, hosted: bool) -> None:
        """On a `hosted` app, a failure of ours never keeps an event from the host."""
        interactions = Interactions(self._reader, desk, command)
        has_fallback = False

        async def acknowledge() -> None:
            """Without a listener, Bolt leaves an event for Slack to deliver again."""

        async def askbot(
            body: Json, next_: Callable[[], Awaitable[BoltResponse]]
        ) -> BoltResponse | None:
            nonlocal has_fallback
            if interactions.owns(body):
                return await self._interact(interactions, body)
            if _EVENTS.match(body.get("event", {}).get("type", "")):
                if not has_fallback:  # added this late so that all the host's listeners come first
                    has_fallback = True
                    app.event(_EVENTS)(acknowledge)
                if not await self._hear(interactions, body) and not hosted:
                    return BoltResponse(status=503)
            return await next_()

        app.use(askbot)

    def missed(self, posts: Sequence[Post], since: float) -> bool:
        """Whether any of these was written after `since`, and yet was never pushed."""
        return bool({post.id for post in posts if post.created_at > since}.difference(self._heard))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _hear(self, interactions: Interactions, body: Json) -> bool:
        """Whether the event is safely stored."""
        event = body["event"]
        try:
            if event["type"] == "app_home_opened":
                if event.get("tab") == "home":
                    self._spawn(interactions.show_home(event["user"]))
                return True
            self.hears_dms |= event.get("channel_type") == "im"
            batch = await self._reader.event(event, bool(body.get("is_ext_shared_channel")))
            self._heard.extend(post.id for post in batch.posts)
            if batch.posts or batch.deleted or batch.closed_channels:
                await interactions.desk.ingest(interactions.account, batch)
        except Exception:
            log.exception("could not store an event from Slack; the next poll will look for it")
            self.lost += 1
            return False
        return True

    async def _interact(self, interactions: Interactions, body: Json) -> BoltResponse:
        """Answer within the acknowledgement, unless the work is slow: Slack will not wait."""
        answer: asyncio.Future[Json | None] = asyncio.get_running_loop().create_future()

        async def work() -> None:
            shown = await interactions.handle(body)
            if not answer.done():
                answer.set_result(shown)
            elif shown:
                await interactions.show_late(body, shown)

        self._spawn(work())
        try:
            shown = await asyncio.wait_for(answer, _PATIENCE)
        except TimeoutError:
            shown = None
        return BoltResponse(status=200, body=shown or "")

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def finish(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                log.error("could not answer someone on Slack: %s", error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finish)
