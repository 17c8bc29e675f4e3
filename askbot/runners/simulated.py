"""Run the loop on a simulated clock, which jumps to whatever happens next."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from askbot.contracts.time import SimulatedClock
from askbot.ledger import Connection, accounts, agenda
from askbot.loop import steps
from askbot.loop.context import Loop

T = TypeVar("T")


class SimulatedRunner:
    def __init__(self, loop: Loop, clock: SimulatedClock) -> None:
        self.loop, self.clock = loop, clock
        self._started = False

    async def settle(self) -> None:
        """Do all that is due now, the most urgent kind first."""
        if not self._started:
            self._started = True
            await steps.start(self.loop)
        while due := await steps.due(self.loop):
            for kind in dict.fromkeys(step.kind for step in due):
                if any([await steps.do(self.loop, step) for step in due if step.kind == kind]):
                    break
            else:
                return

    async def run_until(self, end: float, done: Callable[[], bool] = lambda: False) -> None:
        await self.settle()
        while self.clock.now < end and not done():
            upcoming = await self.loop.ledger.read(self._next_moment)
            self.clock.now = min(end, upcoming if upcoming > self.clock.now else self.clock.now + 1)
            await self.settle()

    def _next_moment(self, db: Connection) -> float:
        """A poll that would find nothing is skipped, unless there is other work to follow it."""
        moments = [agenda.next_due(db)]
        for name, account in self.loop.accounts.items():
            row, news = accounts.get(db, name), account.adapter.next_event()
            failing = news is None or row.caught_up_at is None
            moments.append(max(row.due_at or 0.0, 0.0 if failing else news or 0.0))
        return min(moments)


def run_now(work: Coroutine[Any, Any, T]) -> T:
    """Finish a coroutine from plain code, even in a notebook, whose event loop is running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
