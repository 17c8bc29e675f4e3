"""A backup is a SQLite ledger, whichever database it came from, that knows it may be behind."""

import shutil
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from askbot.config.settings import Settings
from askbot.contracts.errors import InputError
from askbot.ledger import Connection, Ledger, LedgerUnavailable, accounts, recovery
from askbot.ledger.database import copy_rows, is_missing
from askbot.loop.privacy import journal


def backup(settings: Settings, file: Path) -> None:
    """One snapshot, written whole or not at all."""
    if file.exists():
        raise InputError(f"{file}: it exists already; name a new file")

    def fill(db: Connection) -> None:
        ledger.transact(False, copy_rows, db)
        recovery.mark_restored(db, settings.accounts, time.time())

    try:
        with _existing(settings) as ledger, TemporaryDirectory(dir=file.parent) as folder:
            partial = Path(folder, "partial")
            with _open(f"sqlite:///{partial}") as copy:
                copy.transact(True, fill)
            partial.replace(file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None


def restore(settings: Settings, file: Path | None) -> float:
    """Returns the time up to which the ledger is complete. With no file, it is already in place."""
    if file is None:
        with _existing(settings) as ledger:
            journal.replay(ledger, settings.journal_file, time.time())
            return ledger.transact(True, recovery.mark_restored, settings.accounts, time.time())

    def fill(db: Connection) -> float:
        if not recovery.is_empty(db):
            raise InputError(
                f"{ledger.name} is not empty; move it aside, or name a new one in `database`"
            )
        journal.replay(saved, settings.journal_file, time.time())
        saved.transact(False, copy_rows, db)
        return recovery.mark_restored(db, settings.accounts, time.time())

    with (
        TemporaryDirectory() as folder,
        _open_a_copy(file, Path(folder, file.name)) as saved,
        _open(settings.database.get_secret_value()) as ledger,
    ):
        return ledger.transact(True, fill)


def _open(url: str) -> closing[Ledger]:
    return closing(Ledger(url, inline=True))


def _existing(settings: Settings) -> closing[Ledger]:
    if is_missing(url := settings.database.get_secret_value()):
        raise InputError(f"database: there is no ledger at {url}")
    return _open(url)


def _open_a_copy(file: Path, copy: Path) -> closing[Ledger]:
    """Opening a ledger may migrate it, and a backup is never changed."""
    try:
        ledger = Ledger(f"sqlite:///{shutil.copyfile(file, copy)}", inline=True)
        if ledger.transact(False, accounts.everyone):
            return closing(ledger)
        ledger.close()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except InputError as error:
        raise InputError(str(error).replace(f"sqlite:///{copy}", str(file))) from None
    except LedgerUnavailable:
        pass
    raise InputError(f"{file}: damaged, or not a backup; `askbot backup` makes one")
