"""Check that each name in `never_ask`, `stewards` and `links` is somebody's."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable

from askbot.contracts.adapter import Finding
from askbot.contracts.errors import PlatformError
from askbot.contracts.records import Who
from askbot.history.archive.files import read_records
from askbot.ledger import Connection, people
from askbot.loop.context import Loop
from askbot.loop.privacy.links import LinkRow


async def check_names(loop: Loop) -> AsyncIterator[Finding]:
    accounts = {name.casefold(): name for name in loop.accounts}
    named = [("limits.never_ask", entry) for entry in loop.settings.limits.never_ask]
    for topic, stewards in loop.settings.requests.stewards.items():
        named += [(f"requests.stewards.{topic}", entry) for entry in stewards]
    for key, entry in named:
        prefix, _, name = entry.partition(":")
        only = accounts.get(prefix.casefold()) if name else None
        places = [only] if only else list(loop.accounts)
        if finding := await _check(loop, key, name if only else entry, places):
            yield finding
    if path := loop.settings.links:
        rows = list(read_records(path, LinkRow))
        for row in rows:
            account = accounts[row.account.strip().casefold()]
            if finding := await _check(loop, "links", row.person.strip(), [account]):
                yield finding
        for human, count in Counter(row.human.strip().casefold() for row in rows).items():
            if count == 1:
                yield Finding(False, f"links: only one row is for '{human}', so it links nothing")


async def _check(loop: Loop, key: str, name: str, accounts: Iterable[str]) -> Finding | None:
    answers = {account: await _exists(loop, account, name) for account in accounts}
    if any(answers.values()):
        return None
    if unsure := [account for account, answer in answers.items() if answer is None]:
        return Finding(True, f"{key}: '{name}' could not be looked up on {', '.join(unsure)}")
    cure = "give an id or a handle, not a display name or an address"
    return Finding(False, f"{key}: '{name}' is nobody on {', '.join(answers)}; {cure}")


async def _exists(loop: Loop, account: str, name: str) -> bool | None:
    if await loop.ledger.read(_is_stored, account, name):
        return True
    try:
        return await loop.call(loop.accounts[account].adapter.exists(name.removeprefix("@")))
    except PlatformError:
        return None


def _is_stored(db: Connection, account: str, name: str) -> bool:
    return bool(people.with_handle(db, account, name) or people.profiles(db, [Who(account, name)]))
