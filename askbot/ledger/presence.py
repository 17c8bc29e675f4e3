"""Which workers are alive and which one leads, as PostgreSQL itself sees it."""

from uuid import uuid4

from sqlalchemy import Connection, Executable, text
from sqlalchemy.exc import DBAPIError

from .database import WRITE_LOCK, Ledger

SILENCE = 30  # seconds after which the server ends the session of a frozen or cut-off worker

_LEAD = text(f"SELECT pg_try_advisory_lock({WRITE_LOCK + 1})")
_ALIVE = text("SELECT application_name FROM pg_stat_activity WHERE datname = current_database()")


class Presence:
    """One session that bears the worker's name. The lead is a lock, which ends with the session."""

    def __init__(self, ledger: Ledger) -> None:
        self.name = f"askbot-{uuid4().hex[:12]}"
        self.leads = False
        self._ledger = ledger
        self._session: Connection | None = None

    def check_in(self) -> set[str]:
        """Take the lead if it is free. Returns the names of all who are alive."""
        try:
            if not self.leads:
                self.leads = self._ask(_LEAD) == {True}
            return {str(name) for name in self._ask(_ALIVE)}
        except DBAPIError as error:
            self.close()
            raise self._ledger.unavailable(error) from None

    def _ask(self, query: Executable) -> set[object]:
        if self._session is None:
            self._session = self._ledger.engine.connect()
            self._session.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(
                f"SET application_name = '{self.name}'; SET idle_session_timeout = '{SILENCE}s'"
            )
        return set(self._session.scalars(query))

    def close(self) -> None:
        if self._session:
            self._session.invalidate()  # or the pool would keep it, lock and all
            self._session.close()
        self._session, self.leads = None, False
