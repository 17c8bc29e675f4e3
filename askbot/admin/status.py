"""Look at a ledger, which needs no credentials."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from askbot.config.settings import Settings
from askbot.desk.status import Status
from askbot.desk.status import status as status_of
from askbot.ledger import Ledger
from askbot.ledger.database import is_missing
from askbot.loop.privacy import journal


@contextmanager
def open_to_read(settings: Settings) -> Iterator[Ledger]:
    """Looking at a ledger that is not there yet does not create one."""
    url = settings.database.get_secret_value()
    with closing(Ledger("sqlite://" if is_missing(url) else url, inline=True)) as ledger:
        journal.replay(ledger, settings.journal_file, time.time())
        yield ledger


def status(settings: Settings, latest: int | None = None) -> Status:
    with open_to_read(settings) as ledger:
        return ledger.transact(False, status_of, time.time(), latest)
