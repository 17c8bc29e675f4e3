"""Run the loop on a simulated clock, which jumps to whatever happens next."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from askbot.contracts.time import SimulatedClock
from askbot.ledger import Connection, accounts, due
from askbot.loop import jobs
from askbot.loop.context import Loop

T = TypeVar("T")


class SimulatedRunner:
    def __init__(self, loop: Loop, clock: SimulatedClock) -> None:
        self.loop, self.clock = loop, clock
        self.jobs_done = 0
        self._started = False
        loop.on_fault = _raise

    async def run_until(self, end: float) -> None:
        """Do all that falls due up to and including `end`, the most urgent kind first."""
        if not self._started:
            self._started = True
            await jobs.start(self.loop)
        while True:
            due = await jobs.due_now(self.loop)
            moved = await self._do_most_urgent(due)
            if moved and due[-1].kind != "poll":
                continue
            upcoming = await self.loop.ledger.read(self._next_moment)
            if not moved and upcoming <= self.clock.now:  # something is waiting for time to pass
                upcoming = self.clock.now + 1
            if upcoming > end and self.clock.now >= end:
                return
            self.clock.now = max(self.clock.now, min(upcoming, end))

    async def settle(self) -> None:
        await self.run_until(self.clock.now)

    async def _do_most_urgent(self, due: list[jobs.Job]) -> bool:
        for kind in dict.fromkeys(job.kind for job in due):
            if done := sum([await jobs.do(self.loop, job) for job in due if job.kind == kind]):
                self.jobs_done += done
                return True
        return False

    def _next_moment(self, db: Connection) -> float:
        """Polls are skipped while they would find nothing, or nothing that could be acted on.

        A poll that is due still comes before any other job, so no decision is the worse for it.
        """
        moments, settings = [due.next_due(db)], self.loop.settings
        scheduled = all(campaign.repeat for campaign in settings.campaigns.values())
        posts_open_nothing = scheduled and not settings.requests.pick_up.channels
        posts_matter_from = due.next_watched(db) if posts_open_nothing else 0.0
        for name, account in self.loop.accounts.items():
            row, adapter = accounts.get(db, name), account.adapter
            due_at, news, reply = row.due_at or 0.0, adapter.next_event(), adapter.next_reply()
            if news is not None and reply is not None and row.caught_up_at is not None:
                due_at = max(due_at, min(reply, max(news, posts_matter_from)))
            moments.append(due_at)
        return min(moments)


def _raise(error: Exception) -> None:
    """A figure from a run that survived a fault would mislead, so the run ends."""
    raise error


def run_now(work: Coroutine[Any, Any, T]) -> T:
    """Finish a coroutine from plain code, even in a notebook, whose event loop is running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
