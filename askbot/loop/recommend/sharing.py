"""A campaign's fair share of an account's people and of its daily asks.

Shares are max-min fair: a campaign that wants less than an equal part gets what it wants, and the
others split the rest. Some of both is left for requests. The gate still keeps the limits.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from askbot.config.schedule import shortest_gap
from askbot.config.settings import Campaign, Settings
from askbot.contracts.errors import Refused
from askbot.contracts.time import DAY, HOUR, WEEK
from askbot.ledger import Connection, competition, pauses, timers
from askbot.ledger.inquiries import Case
from askbot.loop.ask.gate import Gate
from askbot.loop.context import Loop

from .members import members

Pool = Mapping[str, str | None]
"""People, each with the id of the post that makes them a candidate."""

ASKS_PER_REPLY = 3  # what a campaign that watches is expected to use
_THIS_WEEK = WEEK - 2 * HOUR  # last week's slot is outside it, even as the clocks change


class Rival(NamedTuple):
    """Another campaign that is asking now, or will within a week."""

    name: str
    people: frozenset[str]
    posts: frozenset[str]  # that it may use now
    claim: float  # the part of its people whom it wants in a week
    today: float  # the asks that it wants in the next day


class Contest(NamedTuple):
    """People who have the same rivals for the same number of asks."""

    asks: int
    rivals: tuple[tuple[str, float], ...]  # names and claims


@dataclass
class Share:
    room: float = math.inf  # asks left to it today
    spent: set[str] = field(default_factory=set)  # those whose other asks are kept for requests
    contests: dict[str, Contest] = field(default_factory=dict)
    left: dict[Contest, int] = field(default_factory=dict)

    def why_not(self, person: str) -> str | None:
        if self.room <= 0:
            return "the campaign has had its share of the daily limit"
        if (contest := self.contests.get(person)) and self.left[contest] <= 0:
            return f"they are shared with {', '.join(name for name, _ in contest.rivals)}"
        if person in self.spent:
            return "campaigns have asked them this week, and the rest is kept for requests"
        return None

    def take(self, person: str) -> bool:
        if self.why_not(person):
            return False
        self.room -= 1
        if person in self.contests:
            self.left[self.contests[person]] -= 1
        return True


def fair_part(supply: float, others: Iterable[float]) -> float:
    """The most that one claimant may take, beside others who want these amounts."""
    wants = sorted(others)
    while wants and wants[0] < supply / (len(wants) + 1):
        supply -= wants.pop(0)
    return supply / (len(wants) + 1)


def competitors(settings: Settings, account: str) -> list[str]:
    return [name for name, campaign in settings.campaigns.items() if campaign.account == account]


def weekly_allowance(settings: Settings, account: str, limit: int) -> int:
    """Of a person's weekly limit, what all the account's campaigns may use."""
    competing = len(competitors(settings, account)) > 1
    return max(limit - settings.limits.keep_for_requests * competing, min(limit, 1))


def daily_allowance(settings: Settings) -> int:
    """Of an account's daily limit, what polls and competing campaigns may use."""
    limits = settings.limits
    return limits.asks_per_day - (limits.asks_per_day // 5 if limits.keep_for_requests else 0)


def asks_wanted(campaign: Campaign, pool: int) -> int:
    """In one slot, from a pool of that size."""
    wanted = pool if campaign.audience else ASKS_PER_REPLY * campaign.want
    return min(pool, min(wanted, campaign.most_asks or wanted) * len(campaign.subjects))


def slots_in(campaign: Campaign, span: float) -> float:
    """At its busiest, and at least one."""
    return max(span / shortest_gap(campaign.repeat), 1.0) if campaign.repeat else 1.0


async def share_of(loop: Loop, case: Case, gate: Gate, pool: Pool) -> Share:
    """Requests, and a lone campaign that watches, are held to the limits alone."""
    names = competitors(loop.settings, gate.account)
    if case.inquiry.campaign not in names or not (len(names) > 1 or case.inquiry.brief.audience):
        return Share()
    audiences: dict[str, list[str]] = {}
    for name in (name for name in names if loop.settings.campaigns[name].audience):
        with suppress(Refused):  # that is its own inquiry's to report
            audiences[name] = [person.id for person in await members(loop, name)]
    return await loop.ledger.read(_share, loop.settings, case, gate, pool, audiences)


def _share(
    db: Connection,
    settings: Settings,
    case: Case,
    gate: Gate,
    pool: Pool,
    audiences: Mapping[str, Sequence[str]],
) -> Share:
    name, account, now = case.inquiry.campaign or "", gate.account, gate.now
    rivals = _rivals(db, settings, name, now, audiences)
    asks = competition.campaign_asks(db, account, now - WEEK)
    this_week = [
        (a.campaign, a.who.person) for a in asks if a.who and a.opened_at > now - _THIS_WEEK
    ]
    today = Counter(ask.campaign for ask in asks if (ask.claimed_at or now) > now - DAY)
    others = today | Counter({rival.name: math.ceil(rival.today) for rival in rivals})
    daily, taken = daily_allowance(settings), Counter(person for _, person in this_week)
    part = math.ceil(fair_part(daily, (n for other, n in others.items() if other != name)))
    usual = {limit: weekly_allowance(settings, account, limit) for limit in range(100)}

    def allowance(person: str) -> int:
        limit = gate.weekly_limit(person)
        return usual.get(limit, limit)

    def contests(people: Pool) -> dict[str, Contest]:
        found = {}
        for person, post in people.items():
            if theirs := [rival for rival in rivals if person in rival.people]:
                one_post = any(post in rival.posts for rival in theirs)  # it leads to one ask
                claims = tuple((rival.name, rival.claim) for rival in theirs)
                found[person] = Contest(1 if one_post else allowance(person), claims)
        return found

    def left(among: Mapping[str, Contest], asked: Iterable[str], most: float) -> dict[Contest, int]:
        used = Counter(among.get(person) for person in asked)
        return {
            contest: _whole(size * _part(contest, most), name, contest, now) - used[contest]
            for contest, size in Counter(among.values()).items()
        }

    asked = {ask.who.person: ask.about for ask in case.live_asks if ask.who}
    contested = contests({**pool, **asked})
    remaining = left(contested, asked, 1)
    if (slots := slots_in(settings.campaigns[name], WEEK)) > 1:  # its part holds over the week too
        posted = competition.matching_posts(db, account, name, now - WEEK)
        whole = contests({author: post for post, author in posted.items()}) | contested
        weekly = left(whole, (person for by, person in this_week if by == name), slots)
        remaining = {contest: min(n, weekly[contest]) for contest, n in remaining.items()}
    return Share(
        room=min(part - today[name], daily - today.total()),
        spent={person for person in pool if 0 < allowance(person) <= taken[person]},
        contests=contested,
        left=remaining,
    )


def _part(contest: Contest, most: float) -> float:
    return min(fair_part(contest.asks, (claim for _, claim in contest.rivals)), most)


def _whole(part: float, name: str, contest: Contest, now: float) -> int:
    """Rounded so that equal parts add up to the whole, and the odd person goes round by week."""
    names = sorted([name, *(rival for rival, _ in contest.rivals)])
    turn = (names.index(name) + int(now // WEEK)) % len(names)
    return math.floor(part + turn / len(names) + 1e-9)


def _rivals(
    db: Connection,
    settings: Settings,
    own: str,
    now: float,
    audiences: Mapping[str, Sequence[str]],
) -> list[Rival]:
    """One that is not open is expected to want the people who matched it in the last week."""
    opened, slots, paused = competition.open_since(db), timers.of(db, "campaign"), pauses.names(db)
    account, found = settings.campaigns[own].account, []
    for name in competitors(settings, account):
        campaign = settings.campaigns[name]
        wait = 0.0 if name in opened else slots.get(name, math.inf) - now
        if name == own or name in paused or wait > WEEK:
            continue
        since = opened[name] - campaign.fresh_for if name in opened else now - WEEK
        posted = competition.matching_posts(db, account, name, since) if campaign.watch else {}
        if people := frozenset(audiences.get(name) or posted.values()):
            wanted = asks_wanted(campaign, len(people))
            claim = min(wanted * slots_in(campaign, WEEK) / len(people), 1.0)
            posts = frozenset(posted if wait < campaign.fresh_for else ())
            today = min(wanted * slots_in(campaign, DAY), len(people)) if wait < DAY else 0
            found.append(Rival(name, people, posts, claim, today))
    return found
