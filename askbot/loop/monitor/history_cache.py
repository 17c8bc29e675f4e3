"""An account's history and model, kept in step with the ledger."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from askbot.contracts.model import ResponseModel
from askbot.contracts.records import Person, Post
from askbot.contracts.threads import off_loop
from askbot.contracts.time import HOUR
from askbot.history import History
from askbot.ledger import Connection, Ledger, accounts, outbox, people, posts

T = TypeVar("T")

LESSONS = 2000  # the latest asks that the model learns from
_CHUNK = 20_000  # posts added at once; more would hold up the event loop's thread


class HistoryCache:
    """The ledger is the only source, so a change by any process reaches every other."""

    def __init__(
        self, account: str, ledger: Ledger, model: ResponseModel, keep_for: float, inline: bool
    ) -> None:
        self.account, self.model = account, model
        self.looked_up: set[str] = set()  # people whose timelines have been fetched
        self._ledger, self._trained, self._keep_for, self._inline = ledger, model, keep_for, inline
        self._history, self._revision = History(), 0
        self._lock = asyncio.Lock()
        self._counted_at, self._learn_at = -math.inf, 10

    def start_from(self, archive: History) -> None:
        """Read an archive in place, sparing a replay two copies of it. Views hide its future."""
        self._history = archive

    def use_model(self, trained: ResponseModel) -> None:
        """Go on with another trained model. It learns from the bot's asks afresh."""
        if trained is not self._trained:
            self.model = self._trained = trained
            self._counted_at, self._learn_at = -math.inf, 10

    @asynccontextmanager
    async def history(self, now: float) -> AsyncIterator[History]:
        """Up to date, and left alone by everyone else until the block ends."""
        async with self._lock:
            revision, changed, profiles = await self._ledger.read(self._news)
            await self._run(lambda: self._apply(changed, profiles, now - self._keep_for))
            self._revision = revision
            yield self._history

    async def learn(self, history: History, now: float) -> None:
        """Adjust the model to the bot's own asks, whenever there are a fifth more of them."""
        if abs(now - self._counted_at) < HOUR:
            return
        self._counted_at = now
        asks = await self._ledger.read(outbox.count_asks, self.account, 0.0)
        if asks >= self._learn_at:
            self._learn_at = asks + min(asks // 5 + 10, LESSONS // 4)
            lessons = await self._ledger.read(outbox.outcomes, self.account, now, LESSONS)
            self.model = await self._run(lambda: self._trained.learn(history.as_of(now), lessons))

    async def _run(self, work: Callable[[], T]) -> T:
        return work() if self._inline else await off_loop(work)

    def _news(self, db: Connection) -> tuple[int, dict[str, Post | None], dict[str, Person | None]]:
        revision = accounts.get(db, self.account).revision
        if revision == self._revision:
            return revision, {}, {}
        span = self.account, self._revision + 1, revision
        return revision, posts.changed(db, *span), people.changed(db, *span)

    def _apply(
        self, changed: dict[str, Post | None], profiles: dict[str, Person | None], oldest: float
    ) -> None:
        history = self._history
        new = sorted(filter(None, changed.values()), key=lambda post: post.created_at)
        for start in range(0, len(new), _CHUNK):
            history.add(new[start : start + _CHUNK])
        expired = history.as_of(oldest, history.audiences.names)
        history.remove([post.id for post in expired.posts(expired.recent())])
        history.remove([post_id for post_id, post in changed.items() if post is None])
        for person, profile in profiles.items():
            if profile is None:
                history.people.pop(person, None)
            else:
                history.people[person] = profile
