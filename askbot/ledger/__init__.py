"""State is rows. Each module here holds the SQL for one kind; the loop holds the policy."""

from sqlalchemy import Connection

from .database import Ledger, LedgerUnavailable

__all__ = ["Connection", "Ledger", "LedgerUnavailable"]
