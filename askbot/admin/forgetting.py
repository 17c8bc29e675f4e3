"""Erase a person whom the operator names."""

import time
from contextlib import closing

from askbot.config.settings import Settings
from askbot.contracts.errors import InputError
from askbot.contracts.records import Who
from askbot.ledger import Connection, Ledger, outbox, people, posts, replies
from askbot.loop.privacy import changes, consent, journal
from askbot.loop.privacy.links import Links


def forget(settings: Settings, person: str) -> list[Who]:
    """`person` is an id or a handle, with `account:` before it if it could be two people."""

    def erase(db: Connection) -> list[Who]:
        Links(settings.links, settings.accounts).restore(db)
        who = _identify(db, settings, person)
        change = consent.dated(db, who, "forget", now := time.time())
        journal.append(settings.journal_file, changes.apply(db, change, now))
        return people.identities(db, who)

    with closing(Ledger(settings.database.get_secret_value(), inline=True)) as ledger:
        forgotten = ledger.transact(True, erase)
        ledger.checkpoint()
    return forgotten


def _identify(db: Connection, settings: Settings, person: str) -> Who:
    account, _, rest = person.partition(":")
    explicit = bool(rest) and account in settings.accounts
    name = rest if explicit else person
    found: set[Who] = set()
    for one in [account] if explicit else settings.accounts:
        who = Who(one, name)
        known = people.profiles(db, [who]) or people.consent(db, [who]) or posts.written_by(db, who)
        if known or replies.by(db, who) or outbox.where(db, "who", who):
            found.add(who)
        else:
            found.update(people.with_handle(db, one, name))
    if not found and explicit:
        return Who(account, name)  # nothing is held yet, and now nothing will be
    if not found:
        raise InputError(f"nothing is held on '{person}'; give their id or handle, or ACCOUNT:ID")
    if not found <= set(people.identities(db, first := min(found))):
        raise InputError(f"'{person}' could be {' or '.join(map(str, sorted(found)))}; say which")
    return first
