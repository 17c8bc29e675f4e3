"""One human is one person: identities linked by the operator's file, or by verified e-mail."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from askbot.contracts.errors import InputError, no_such
from askbot.contracts.records import Person, Who
from askbot.history.archive.files import read_records
from askbot.ledger import Connection, people

_FILE = "file:"


class LinkRow(Struct):
    human: str  # any label; rows that share it are one person
    account: str
    person: str  # their id or handle there


class Links:
    def __init__(self, path: Path | None, accounts: Collection[str]) -> None:
        self._rows = list(read_records(path, LinkRow)) if path else []
        self._by_handle: dict[Who, list[str]] = defaultdict(list)
        names = {account.casefold(): account for account in accounts}
        for row in self._rows:
            if row.account.strip().casefold() not in names:
                raise InputError(f"{path}: {no_such('account', row.account, accounts)}")
            row.account, row.person = names[row.account.strip().casefold()], row.person.strip()
            row.human = _FILE + sha256(row.human.strip().casefold().encode()).hexdigest()
            handle = row.person.removeprefix("@").casefold()
            self._by_handle[Who(row.account, handle)].append(row.human)

    def restore(self, db: Connection) -> None:
        """Make the ledger say what the file says now."""
        people.unlink(db, _FILE)
        for row in self._rows:
            whos = [Who(row.account, row.person), *people.with_handle(db, row.account, row.person)]
            people.link(db, [(who, row.human) for who in whos])

    def note(self, db: Connection, account: str, profiles: Iterable[Person]) -> None:
        """Link profiles as they are first seen. Only a digest of an address is kept."""
        pairs = []
        for person in profiles:
            humans = [*self._by_handle.get(Who(account, person.handle.casefold()), ())]
            if person.email:
                humans.append("email:" + sha256(person.email.casefold().encode()).hexdigest())
            if person.lasting_id:  # so that a stop outlives a change of name
                humans.append(f"same:{account}:{person.lasting_id}")
            pairs += [(Who(account, person.id), human) for human in humans]
        people.link(db, pairs)
