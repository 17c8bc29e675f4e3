"""A file beside the ledger that holds every change of consent, so that a restore loses none.

A line holds an id, a kind, a time and a number, and never anyone's words.
"""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, json

from askbot.contracts.errors import InputError
from askbot.ledger import Connection, Ledger, consent_changes
from askbot.ledger.rows import ConsentChange

from . import changes

log = logging.getLogger("askbot")
_decode = json.Decoder(ConsentChange).decode
_CURE = "name a file that the bot may keep in `consent_journal`"


def append(file: Path | None, new: Sequence[ConsentChange]) -> None:
    """A failure never holds up the change itself: `copy_from_ledger` makes up for it later."""
    if file is None or not new:
        return
    # A line begins with its newline, so that one cut short by a crash spoils no other.
    lines = b"".join(b"\n" + json.encode(change) for change in new)
    try:
        with open(file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(lines)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        log.error("%s: %s; %s", file, error.strerror, _CURE)


def read(file: Path | None) -> list[ConsentChange]:
    try:
        lines = file.read_bytes().splitlines() if file else []
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}; {_CURE}") from None
    found = []
    for line in lines:
        with suppress(DecodeError, UnicodeDecodeError):
            found.append(_decode(line.removeprefix(b"\xef\xbb\xbf")))
    return found


def check_writable(file: Path | None) -> None:
    if file and not os.access(file if file.exists() else file.parent, os.W_OK):
        raise InputError(f"{file}: it cannot be written; {_CURE}")


def replay(ledger: Ledger, file: Path | None, now: float) -> None:
    """Apply what the ledger lacks. Whatever opens a ledger does this before it uses it."""
    known = set(ledger.transact(False, consent_changes.everything))
    if missing := [change for change in read(file) if change not in known]:
        ledger.transact(True, lambda db: [changes.apply(db, change, now) for change in missing])
        ledger.checkpoint()
        log.info("recovered %d changes of consent from %s", len(missing), file)


def copy_from_ledger(db: Connection, file: Path | None) -> None:
    """Add what the journal lacks, such as the changes that another machine took."""
    known = set(read(file))
    append(file, [change for change in consent_changes.everything(db) if change not in known])
