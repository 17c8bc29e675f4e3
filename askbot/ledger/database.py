"""Open a ledger and run transactions on it."""

import asyncio
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, ProgrammingError

from askbot.contracts.errors import AskbotError, InputError

from . import versions
from .schema import metadata

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Connection, P], T]

WRITE_LOCK = 0x61736B626F74  # "askbot"
_BUSY_SECONDS = 10
MIGRATION_PATIENCE = 5.0  # seconds for other processes to close an older ledger


class LedgerUnavailable(AskbotError):
    """The database is full, locked or unreachable. The transaction did not happen."""


class Ledger:
    """One function, one transaction. Writers take turns, across all processes.

    That one lock is why a limit checked in a transaction still holds when it commits.
    """

    def __init__(
        self, url: str = "sqlite://", *, inline: bool = False, later: bool = False
    ) -> None:
        """`inline` runs transactions on the event loop. `later` leaves `open` to the caller."""
        self._url, self.engine = url, _engine(url)
        self.name = self.engine.url.set(query={}).render_as_string(hide_password=True)
        self._sqlite = self.engine.dialect.name == "sqlite"
        self._in_memory = isinstance(self.engine.pool, StaticPool)
        self._writer = self._readers = None
        self._kept: Connection | None = None
        if not inline:
            self._writer = ThreadPoolExecutor(1, "ledger-writer")
            alone = self._in_memory
            self._readers = self._writer if alone else ThreadPoolExecutor(4, "ledger-reader")
        if not later:
            self.open()

    def open(self) -> None:
        """Create the ledger if it is new, and migrate it if it is old."""
        try:
            if is_missing(self._url):
                _create_private(Path(str(self.engine.url.database)))
            give_up_at = time.monotonic() + MIGRATION_PATIENCE
            while not (self.transact(True, versions.create_or_check, self.name) or self._migrate()):
                if time.monotonic() > give_up_at:
                    raise LedgerUnavailable(
                        f"the ledger {self.name} must be upgraded, and another process has it "
                        "open; stop every askbot and database client that uses it, and try again"
                    )
                time.sleep(random.uniform(0.05, 0.3))  # so that two who wait do not keep colliding
        except BaseException as error:
            self.close()
            if isinstance(error, ProgrammingError):  # the role may not create or read tables
                raise InputError(f"database: {self.unavailable(error)}") from None
            raise

    def _migrate(self) -> bool:
        """False while another process has the ledger open: it may be an older askbot, at work."""
        if not self._sqlite:
            return self.transact(True, versions.migrate_if_alone)
        try:
            with self._connect() as db, db.begin():
                # In this mode, writing needs a lock that even an idle connection denies.
                db.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE")
                db.exec_driver_sql("PRAGMA busy_timeout = 0")
                db.exec_driver_sql("BEGIN IMMEDIATE")
                return versions.migrate_if_alone(db)
        except DBAPIError as error:
            if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_BUSY":
                return False
            raise self.unavailable(error) from None
        finally:
            self._disconnect()

    def transact(self, writes: bool, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            with self._connect() as db, db.begin():
                if writes or not self._in_memory:  # there, nothing can change under a reader
                    db.exec_driver_sql(self._opening(writes))
                return work(db, *args, **kwargs)
        except DBAPIError as error:
            if not is_outage(error):
                raise
            raise self.unavailable(error) from None

    def _connect(self) -> AbstractContextManager[Connection]:
        """A simulation makes thousands of small transactions a second, on one connection."""
        if self._writer is not None or not self._sqlite:
            return self.engine.connect()
        self._kept = self._kept or self.engine.connect()
        return nullcontext(self._kept)

    def unavailable(self, error: DBAPIError) -> LedgerUnavailable:
        cause = str(error.orig).strip().partition("\n")[0]
        return LedgerUnavailable(f"the ledger {self.name} is unavailable: {cause}")

    def _opening(self, writes: bool) -> str:
        if self._sqlite:
            return "BEGIN IMMEDIATE" if writes else "BEGIN"
        if writes:  # a machine that vanishes in mid-transaction must not keep the lock
            return (
                "SET LOCAL idle_in_transaction_session_timeout = '60s'; "
                f"SET LOCAL lock_timeout = '30s'; SELECT pg_advisory_xact_lock({WRITE_LOCK})"
            )
        return "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"

    async def read(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await _on(self._readers, lambda: self.transact(False, work, *args, **kwargs))

    async def write(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await _on(self._writer, lambda: self.transact(True, work, *args, **kwargs))

    def checkpoint(self) -> None:
        """Leave no copy of deleted rows in SQLite's write-ahead log."""
        if self._sqlite:
            with self.engine.connect() as db:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def scrub(self) -> None:
        await _on(self._writer, self.checkpoint)

    def copy_to(self, copy: "Ledger") -> None:
        copy.transact(True, lambda target: self.transact(False, copy_rows, target))

    def close(self) -> None:
        for threads in (self._writer, self._readers):
            if threads:
                threads.shutdown()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._kept:
            self._kept.close()
        self._kept = None
        self.engine.dispose()


def is_outage(error: Exception) -> bool:
    """The database is at fault, and not the statement or one of its values."""
    if not isinstance(error, DBAPIError):
        return False
    too_large = str(getattr(error.orig, "sqlstate", "")).startswith("54")
    return not (too_large or isinstance(error, DataError | IntegrityError | ProgrammingError))


def copy_rows(source: Connection, target: Connection) -> None:
    for table in metadata.sorted_tables:
        everything = table.select().execution_options(yield_per=5000)
        for rows in source.execute(everything).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])


async def _on(threads: ThreadPoolExecutor | None, work: Callable[[], T]) -> T:
    if threads is None:
        return work()
    return await asyncio.get_running_loop().run_in_executor(threads, work)


def is_missing(url: str) -> bool:
    """Is it a SQLite file that has yet to be made?"""
    path = make_url(url).database if url.startswith("sqlite:///") else None
    return path not in (None, "", ":memory:") and not Path(str(path)).exists()


def _create_private(path: Path) -> None:
    try:
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    except OSError as error:
        raise InputError(f"database: cannot create {path}: {error.strerror}") from None


def _engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = make_url("unknown://")
    if url.get_backend_name() in ("postgresql", "postgres"):
        try:
            url = url.set(drivername="postgresql+psycopg")
            session = {"connect_timeout": 10, "application_name": f"askbot {versions.VERSIONS[-1]}"}
            return create_engine(url, hide_parameters=True, connect_args=session)
        except ImportError:
            raise InputError("database: install askbot's `postgres` extra for PostgreSQL") from None
    if url.drivername != "sqlite":
        raise InputError("database: write it like sqlite:///askbot.db or postgresql://host/askbot")

    options: dict[str, Any] = {}
    if url.database in (None, "", ":memory:"):
        options["poolclass"] = StaticPool
    connecting = {"timeout": _BUSY_SECONDS, "isolation_level": None, "check_same_thread": False}
    engine = create_engine(url, hide_parameters=True, connect_args=connecting, **options)

    @event.listens_for(engine, "connect")
    def _configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
