"""Run the loop on several machines, which share a PostgreSQL ledger.

One worker leads: it alone polls, listens and reads replies, so each account has one cursor and
one socket. It puts plans and sends on DBOS queues, which every worker serves. A job only names a
row. The ledger says what is left to do, so a job that is lost or repeated does no harm.
"""

import asyncio
import logging
import math
import time
from concurrent.futures import CancelledError
from contextlib import suppress

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy.exc import DBAPIError

from askbot.contracts.desk import Desk
from askbot.contracts.threads import off_loop
from askbot.ledger.presence import Presence
from askbot.ledger.versions import VERSIONS
from askbot.loop import jobs
from askbot.loop.context import Loop, log
from askbot.loop.privacy import journal

from .live import LiveRunner

AT_ONCE = {"advance": 4, "send": 4}  # the queues, and how many jobs of each a worker takes on
_JOURNAL_EVERY = 10.0
_QUEUE_POLL = 0.1
_VERSION = f"ledger-{VERSIONS[-1]}"  # DBOS would hash the source, and strand jobs at each upgrade


class WorkerRunner(LiveRunner):
    def __init__(self, loop: Loop) -> None:
        super().__init__(loop)
        self._presence = Presence(loop.ledger)
        self._desk: Desk | None = None  # until this worker leads, and so listens
        self._was_leading = False
        self._journal_kept_at = -math.inf

    async def start(self) -> None:
        journal.check_writable(self._loop.settings.journal_file)
        events = asyncio.get_running_loop()

        @DBOS.workflow(name="job")
        def run_job(kind: str, row: str, account: str) -> None:
            work = self._serve(jobs.Job(kind, row, account))
            with suppress(CancelledError):
                asyncio.run_coroutine_threadsafe(work, events).result()

        self._run_job = run_job
        await off_loop(self._presence.check_in)
        await self._follow_the_lead()  # before any job left from the last run can send
        await off_loop(self._launch)
        self._begin()

    def _launch(self) -> None:
        logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it prints by itself
        logging.getLogger("dbos").addFilter(_in_one_line)
        url = self._loop.ledger.engine.url.render_as_string(hide_password=False)
        DBOS(
            config={
                "name": "askbot",
                "system_database_url": url,
                "sys_db_pool_size": 5,
                "application_version": _VERSION,
                "executor_id": self._presence.name,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",  # in an outage it warns at each poll of each queue
            }
        )
        try:
            DBOS.launch()
            for queue, at_once in AT_ONCE.items():
                DBOS.register_queue(
                    queue, worker_concurrency=at_once, polling_interval_sec=_QUEUE_POLL
                )
        except DBAPIError as error:
            DBOS.destroy(destroy_registry=True)
            raise self._loop.ledger.unavailable(error) from None

    def listen(self, desk: Desk) -> None:
        self._desk = desk

    async def stop(self) -> None:
        await super().stop()
        await off_loop(lambda: DBOS.destroy(destroy_registry=True))
        self._presence.close()

    async def _serve(self, job: jobs.Job) -> None:
        """As a lane of its own, so that `stop` treats it like any other."""
        lane = job.kind, job.row
        if lane not in self._lanes and not self._stopping:
            log.debug("took the job %s %s", *lane)
            self._lanes[lane] = task = asyncio.create_task(self._work(lane, [job]))
            await task

    async def _due(self) -> list[jobs.Job]:
        self._was_leading &= self._presence.leads  # it ends with a lost connection
        alive = await off_loop(self._presence.check_in)
        await self._keep_journal()
        if not await self._follow_the_lead():
            return []
        if desk := self._desk:
            self._desk = None
            super().listen(desk)
        due = await super()._due()
        await off_loop(lambda: self._hand_out({s for s in due if s.kind in AT_ONCE}, alive))
        return [job for job in due if job.kind not in AT_ONCE]

    async def _keep_journal(self) -> None:
        """Each machine's journal holds every change, so that any one of them can restore all."""
        loop, file = self._loop, self._loop.settings.journal_file
        if time.monotonic() - self._journal_kept_at > _JOURNAL_EVERY:
            await off_loop(lambda: journal.replay(loop.ledger, file, loop.clock()))
            await loop.ledger.read(journal.copy_from_ledger, file)
            self._journal_kept_at = time.monotonic()

    async def _follow_the_lead(self) -> bool:
        """Nobody was listening while the lead was free, so taking it is like a restart."""
        if self._presence.leads and not self._was_leading:
            await jobs.start(self._loop)
            log.info("%s leads: it polls, listens and hands out the work", self._presence.name)
        self._was_leading = self._presence.leads
        return self._was_leading

    def _hand_out(self, due: set[jobs.Job], alive: set[str]) -> None:
        """DBOS keeps a dead worker's jobs for its return, so drop those, with the finished ones."""
        try:
            over = []
            for flow in DBOS.list_workflows(load_output=False):
                held = flow.status == "PENDING" and flow.executor_id in alive
                if (
                    flow.input
                    and flow.app_version == _VERSION
                    and (held or flow.status == "ENQUEUED")
                ):
                    due.discard(jobs.Job(*flow.input["args"]))
                else:
                    over.append(flow.workflow_id)
            if over:
                DBOS.delete_workflows(over)
            for job in sorted(due, key=lambda job: int(job.row)):
                DBOS.enqueue_workflow(job.kind, self._run_job, *job)
        except DBAPIError as error:
            raise self._loop.ledger.unavailable(error) from None


def _in_one_line(record: logging.LogRecord) -> bool:
    """A job that loses its connection is handed out again, so its traceback tells nothing."""
    if record.exc_info and isinstance(error := record.exc_info[1], DBAPIError):
        record.msg, record.args = "a job lost its database connection: %s", (type(error).__name__,)
        record.exc_info = None
    return True
