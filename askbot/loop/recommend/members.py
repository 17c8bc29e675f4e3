"""Who is in a campaign's audience now."""

from askbot.contracts.adapter import Batch
from askbot.contracts.records import Person, Who
from askbot.contracts.time import HOUR
from askbot.ledger import Connection, accounts, people
from askbot.loop.context import Loop
from askbot.loop.monitor.store import ingest


async def members(loop: Loop, name: str) -> list[Person]:
    """As of the last hour. Raises `Refused` if the platform will not say."""
    now = loop.clock()
    if name not in loop.audiences or not 0 <= now - loop.audiences[name][0] < HOUR:
        loop.audiences[name] = now, await _fetch(loop, name)
    return loop.audiences[name][1]


async def _fetch(loop: Loop, name: str) -> list[Person]:
    campaign = loop.settings.campaigns[name]
    if (audience := campaign.audience) is None:
        return []
    if audience.people:
        named = [await _person(loop, campaign.account, entry) for entry in audience.people]
        found = [person for person in named if person]
    else:
        adapter, guests = (
            loop.accounts[campaign.account].adapter,
            loop.settings.requests.allow_guests,
        )
        listed = await loop.call(adapter.members(audience.place, group=bool(audience.group)))
        found = [person for person in listed if guests or not person.guest]
    return list({p.id: p for p in found if not (p.is_bot or p.deactivated)}.values())


async def _person(loop: Loop, account: str, name: str) -> Person | None:
    """Each is stored as it is found, so that a long list gets through a rate limit."""
    stored = await loop.ledger.read(_stored, account, name)
    if stored:
        return stored
    person = await loop.call(loop.accounts[account].adapter.person_named(name.removeprefix("@")))
    has_run = await loop.ledger.read(accounts.exists, account)
    if person and has_run:
        await loop.ledger.write(ingest, loop, account, Batch(people=[person]))
    return person


def _stored(db: Connection, account: str, name: str) -> Person | None:
    whos = [Who(account, name), *people.with_handle(db, account, name)]
    profiles = people.profiles(db, whos)
    return next((profiles[w] for w in whos if w in profiles and not profiles[w].deactivated), None)
