"""Run the loop on the real clock, in one process."""

import asyncio
import math
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from askbot.contracts.desk import Desk
from askbot.contracts.errors import PlatformError
from askbot.contracts.time import MINUTE, say_span
from askbot.ledger import LedgerUnavailable
from askbot.loop import jobs
from askbot.loop.context import Account, Loop, log
from askbot.loop.retries import retry_wait
from askbot.loop.search import indexing

TICK = 0.5
ADVANCE_LANES = 4
JUMP = 5.0  # seconds by which the clock may move without being taken as set
GRACE = 15.0  # for the jobs in hand when the bot is told to stop
_LEDGER_RETRY = 2.0


class LiveRunner:
    """Each kind of job has a lane on each account, so that one that stalls holds up no other.

    APScheduler holds a single job, the tick. Every due time is a row in the ledger.
    """

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._wake = asyncio.Event()
        self._lanes: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._background: list[asyncio.Task[None]] = []
        self._scheduler = AsyncIOScheduler(timezone="UTC")
        self._stopping, self._complained_at = False, -math.inf
        self._epoch = loop.clock() - time.monotonic()  # it changes only when the clock jumps

    async def start(self) -> None:
        await jobs.start(self._loop)
        self._begin()

    def _begin(self) -> None:
        self._loop.nudge = self._wake.set
        self._scheduler.add_job(self._tick, "interval", seconds=TICK, misfire_grace_time=None)
        self._scheduler.start()
        self._background.append(asyncio.create_task(self._dispatch()))
        self._background.append(asyncio.create_task(indexing.keep_indexing(self._loop)))

    def listen(self, desk: Desk) -> None:
        for account in self._loop.accounts.values():
            self._background.append(asyncio.create_task(self._listen(account, desk)))

    async def stop(self) -> None:
        """Start nothing new, and let a send that has begun be recorded."""
        self._stopping = True
        if self._scheduler.running:
            self._scheduler.shutdown(wait=False)
        sends = [task for (kind, _), task in self._lanes.items() if kind == "send"]
        others = [*self._background, *(t for t in self._lanes.values() if t not in sends)]
        for task in others:
            task.cancel()
        if sends:
            await asyncio.wait(sends, timeout=GRACE)
        for task in sends:
            task.cancel()
        await asyncio.gather(*sends, *others, return_exceptions=True)

    async def _tick(self) -> None:
        self._wake.set()

    async def _due(self) -> list[jobs.Job]:
        """A clock that was set, or a machine that slept, is treated like a restart."""
        epoch = self._loop.clock() - time.monotonic()
        if abs(jump := epoch - self._epoch) > JUMP:
            way = "forward" if jump > 0 else "back"
            log.warning("the clock jumped %s by %s; catching up", way, say_span(abs(jump)))
            await jobs.start(self._loop)
        self._epoch = epoch
        return await jobs.due_now(self._loop)

    async def _dispatch(self) -> None:
        while True:
            self._wake.clear()
            lanes: dict[tuple[str, str], list[jobs.Job]] = defaultdict(list)
            try:
                for job in await self._due():
                    lanes[_lane(job)].append(job)
            except Exception as error:  # if this task ended, the bot would stay up and do nothing
                await self._wait_out(error)
            for lane, work in lanes.items():
                if lane not in self._lanes:
                    self._lanes[lane] = asyncio.create_task(self._work(lane, work))
            with suppress(TimeoutError):  # the tick goes quiet if the wall clock is set back
                async with asyncio.timeout(4 * TICK):
                    await self._wake.wait()

    async def _work(self, lane: tuple[str, str], work: list[jobs.Job]) -> None:
        moved = False
        try:
            for job in work:
                if not self._stopping and await jobs.do(self._loop, job):
                    moved = True
                    self._wake.set()
        except Exception as error:
            await self._wait_out(error)
        finally:
            del self._lanes[lane]
        if moved:
            self._wake.set()

    async def _wait_out(self, error: Exception) -> None:
        """Said once a minute, since the log may share the disk that is full."""
        if time.monotonic() - self._complained_at > MINUTE:
            self._complained_at = time.monotonic()
            log.error("%s; work waits, and is tried again", self._loop.describe(error))
        await asyncio.sleep(_LEDGER_RETRY)

    async def _listen(self, account: Account, desk: Desk) -> None:
        for failures in count(1):
            try:
                await self._loop.call(account.adapter.listen(desk))
                return
            except PlatformError as error:
                log.warning(
                    "%s: polling only, for now: %s", account.name, self._loop.describe(error)
                )
                await asyncio.sleep(retry_wait(error, failures, account.name))
            except LedgerUnavailable as error:
                await self._wait_out(error)


def _lane(job: jobs.Job) -> tuple[str, str]:
    if job.kind == "advance":
        return job.kind, str(int(job.row) % ADVANCE_LANES)
    return job.kind, job.account
