"""The community as its owner needs to see it: who can be asked, and what nobody knows."""

from msgspec import Struct

from askbot.contracts.records import Person, Who
from askbot.contracts.time import DAY, WEEK
from askbot.ledger import Connection, listings, people
from askbot.ledger.rows import Inquiry
from askbot.loop.ask.gate import Gate
from askbot.loop.context import Loop

PAGE = 100
GAPS_PERIOD = 30 * DAY


class Member(Struct, frozen=True, kw_only=True):
    who: Who
    name: str
    topics: list[str]
    unwanted_topics: list[str]
    limit: int  # asks a week
    own_limit: bool  # they chose it
    left: int  # of the limit, over the last seven days
    obstacle: str | None  # why they cannot be asked now, whatever the question


def members(db: Connection, loop: Loop, words: str = "") -> tuple[list[Member], int]:
    """Those asked this week or with choices of their own, by name, and how many more there are."""
    now, found = loop.clock(), []
    whos = listings.known_members(db, now - WEEK)
    profiles = people.profiles(db, whos)
    for account in loop.accounts:
        theirs = [who for who in whos if who.account == account]
        gate = Gate(db, loop.settings, account, [who.person for who in theirs], now)
        found += [_member(gate, who, profiles.get(who) or Person(who.person)) for who in theirs]
    wanted = words.casefold().split()
    found = [
        member
        for member in found
        if all(word in " ".join([member.name, *member.topics]).casefold() for word in wanted)
    ]
    found.sort(key=lambda member: (not member.topics, member.name.casefold(), member.who))
    return found[:PAGE], max(len(found) - PAGE, 0)


def _member(gate: Gate, who: Who, person: Person) -> Member:
    standing, limit = gate.standing(who.person), gate.weekly_limit(who.person)
    barrier = gate.bars_approach(person)
    return Member(
        who=who,
        name=person.label,
        topics=sorted({topic for one in standing.consents for topic in one.topics}),
        unwanted_topics=sorted({t for one in standing.consents for t in one.unwanted_topics}),
        limit=limit,
        own_limit=standing.own_limit is not None,
        left=max(limit - standing.load(gate.now, with_pending=False), 0),
        obstacle=barrier.reason if barrier else None,
    )


def gaps(db: Connection, loop: Loop) -> list[Inquiry]:
    """Recent requests for which nobody fitted, newest first."""
    wanted = listings.Filter(nobody_fitted=True, since=loop.clock() - GAPS_PERIOD)
    return listings.find_inquiries(db, wanted, None, PAGE)
