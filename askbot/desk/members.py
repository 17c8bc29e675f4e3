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
    now, wanted = loop.clock(), words.casefold().replace("@", " ").split()
    whos = [who for who in listings.known_members(db, now - WEEK) if who.account in loop.accounts]
    profiles = people.profiles(db, whos)
    topics = {who: " ".join(one.topics) for who, one in people.consent(db, whos).items()}
    names = {who: profiles[who].label if who in profiles else who.person for who in whos}
    texts = {who: f"{name} {topics.get(who, '')}".casefold() for who, name in names.items()}
    found = [who for who, text in texts.items() if all(word in text for word in wanted)]
    shown = sorted(found, key=lambda who: (not topics.get(who), texts[who], who))[:PAGE]
    gates = {
        name: Gate(db, loop.settings, name, [w.person for w in shown if w.account == name], now)
        for name in {who.account for who in shown}
    }
    page = [_member(gates[w.account], w, profiles.get(w) or Person(w.person)) for w in shown]
    return page, len(found) - len(shown)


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
