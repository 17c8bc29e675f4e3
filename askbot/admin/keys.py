"""Make, list and revoke programs' keys. None of this needs a platform's credentials."""

import re
import secrets
import time
from contextlib import closing

from askbot.config.settings import Settings
from askbot.contracts.errors import InputError, no_such
from askbot.ledger import Connection, Ledger, inquiries, keys
from askbot.ledger.rows import Key
from askbot.loop.inquiry import requester

from .status import open_to_read


def create(
    settings: Settings, name: str, owner: str | None, per_day: int, needs_approval: bool
) -> str:
    """The token, which cannot be shown again."""
    if not re.fullmatch(r"\w[\w .-]{0,59}", name := name.strip()):
        raise InputError("a key's name has up to 60 letters, digits, spaces, dots, - and _")
    if not 0 < len(owner := (settings.operator if owner is None else owner).strip()) <= 100:
        raise InputError("--for: name a person or a team, in up to 100 characters")
    token = f"askbot_{secrets.token_urlsafe(32)}"

    def add(db: Connection) -> None:
        if keys.named(db, name):
            raise InputError(f"there is a key called '{name}'; revoke it first to replace it")
        keys.add(db, Key(name, keys.digest_of(token), owner, per_day, needs_approval, time.time()))

    with closing(Ledger(settings.database.get_secret_value(), inline=True)) as ledger:
        ledger.transact(True, add)
    return token


def listed(settings: Settings) -> list[Key]:
    with open_to_read(settings) as ledger:
        return ledger.transact(False, keys.everyone)


def revoke(settings: Settings, name: str) -> int:
    """Also cancels its open inquiries, since nobody could collect their answers. Gives how many."""

    def remove(db: Connection) -> int:
        if keys.named(db, name) is None:
            raise InputError(no_such("key", name, [key.name for key in keys.everyone(db)]))
        keys.remove(db, name)
        theirs = [row for row in inquiries.in_state(db, "open") if row.brief.program == name]
        cases = filter(None, (inquiries.load(db, row.id) for row in theirs))
        return sum(requester.cancel(db, case, time.time()) for case in cases)

    with open_to_read(settings) as ledger:
        return ledger.transact(True, remove)
