"""Who has offered to take a question's topic, or is named by the owner to look after it."""

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import PlatformError
from askbot.ledger import people
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import ingest

from .topics import is_about


async def volunteers(loop: Loop, account: str, question: str) -> dict[str, str]:
    """Each such person on the account, with the grounds that a requester may be shown."""
    found = {}
    for consent in await loop.ledger.read(people.with_topics):
        wanted = (topic for topic in consent.topics if is_about(question, topic))
        if consent.who.account == account and (topic := next(wanted, None)):
            found[consent.who.person] = f"volunteered for {topic}"
    for topic, names in loop.settings.requests.stewards.items():
        for name in names if is_about(question, topic) else ():
            if steward := await _steward(loop, account, name):
                found[steward] = f"looks after {topic}"
    return found


async def _steward(loop: Loop, account: str, name: str) -> str | None:
    """The id behind a handle or an id, perhaps after `account:`. They may never have posted."""
    prefix, _, rest = name.partition(":")
    if rest and prefix in loop.settings.accounts:
        if prefix != account:
            return None
        name = rest
    if name.startswith("@") and ":" not in name:  # a Matrix id keeps its @
        name = name[1:]
    if known := await loop.ledger.read(people.with_handle, account, name):
        return known[0].person
    try:
        person = await loop.call(loop.accounts[account].adapter.person_named(name))
    except PlatformError as error:
        log.info("%s: a steward could not be looked up: %s", account, loop.describe(error))
        return None
    if person:
        await loop.ledger.write(ingest, loop, account, Batch(people=[person]))
    return person.id if person else None
