"""The one gate: may this person be written to, now?

Planning asks it about a whole pool, and the outbox asks again, in the transaction that claims
a message. No strategy or surface sends by any other way.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from askbot.config.settings import Settings
from askbot.contracts.records import Person, Who
from askbot.contracts.time import DAY, MINUTE, WEEK
from askbot.contracts.views import PENDING
from askbot.ledger import Connection, accounts, inquiries, outbox, people, replies
from askbot.ledger.outbox import PastAsk
from askbot.ledger.rows import Consent, Inquiry
from askbot.loop.recommend.topics import is_about

MEMORY = 90 * DAY  # how far back a person's asks are looked at, or the cooldown if that is longer
UNKNOWN_TOPIC = "?"  # of an ask that a restored ledger knows only from the platform
POST_IS_SPENT_FOR = 6 * DAY  # one post leads to one ask, but a weekly campaign may come back to it
FLAGS_TO_PAUSE = 3
TROUBLES_TO_PAUSE = 5


class Barrier(NamedTuple):
    reason: str
    retry_in: float | None = None  # None: for good


class About(NamedTuple):
    """What an ask would be about."""

    inquiry: int | None
    topic: str
    post: str | None = None
    requester: Who | None = None
    question: str = ""
    program: str = ""

    @classmethod
    def of(cls, inquiry: Inquiry, post: str | None) -> "About":
        brief = inquiry.brief
        return cls(
            inquiry.id, inquiry.topic, post, inquiry.requester, brief.question, brief.program
        )


@dataclass
class Standing:
    """What the ledger knows of one human, across their linked identities."""

    consents: list[Consent] = field(default_factory=list)
    asks: list[PastAsk] = field(default_factory=list)
    aliases: Mapping[Who, Person] = field(default_factory=dict)
    unread: bool = False

    @property
    def stopped_at(self) -> float | None:
        return max((c.stopped_at for c in self.consents if c.stopped_at is not None), default=None)

    @property
    def maybe_stopped(self) -> bool:
        return any(c.maybe_stopped_at is not None for c in self.consents)

    @property
    def declines_programs(self) -> bool:
        return any(c.declines_programs for c in self.consents)

    @property
    def opted_in(self) -> bool:
        return self.stopped_at is None and any(c.opted_in_at for c in self.consents)

    @property
    def snoozed_until(self) -> float:
        return max((c.snoozed_until or 0.0 for c in self.consents), default=0.0)

    @property
    def own_limit(self) -> int | None:
        return min(
            (c.weekly_limit for c in self.consents if c.weekly_limit is not None), default=None
        )

    def load(self, now: float, with_pending: bool = True) -> int:
        """Asks in the last seven days, and those on their way."""
        return sum(
            with_pending and ask.state in PENDING
            if ask.claimed_at is None
            else ask.claimed_at > now - WEEK
            for ask in self.asks
        )


UNKNOWN = Standing()
"""Someone with no record."""


class Gate:
    """The rules, as they stand for some people on one account at one moment."""

    def __init__(
        self, db: Connection, settings: Settings, account: str, ids: Collection[str], now: float
    ) -> None:
        self.account, self.now, self.limits = account, now, settings.limits
        self._zone = settings.accounts[account].timezone or settings.timezone
        self._never = {entry.removeprefix("@").casefold() for entry in self.limits.never_ask}
        self._allow_guests = settings.requests.allow_guests
        self._quiet: dict[str | None, bool] = {}
        self._cooldowns = {
            campaign_topic(name, subject): settings.cooldown_of(campaign)
            for name, campaign in settings.campaigns.items()
            for subject in campaign.subjects
        }
        memory = max(MEMORY, self.limits.cooldown, *self._cooldowns.values())
        self._standings = _standings(db, [Who(account, person) for person in ids], now - memory)

    def standing(self, person: str) -> Standing:
        return self._standings.get(person, UNKNOWN)

    def bars_writing(self, person: Person) -> Barrier | None:
        """For any message at all. Someone who has stopped still gets responses."""
        standing = self.standing(person.id)
        if person.is_bot or person.deactivated:
            return Barrier("they are a bot" if person.is_bot else "their account is deactivated")
        if standing.unread:
            return Barrier("a message from them is still to be read", 1.0)
        return None

    def bars_approach(self, person: Person) -> Barrier | None:
        """For a message that they are not waiting for."""
        standing = self.standing(person.id)
        if standing.consents and standing.stopped_at is not None:
            return Barrier("they asked the bot to stop")
        if barrier := self.bars_writing(person):
            return barrier
        for who, profile in ((Who(self.account, person.id), person), *standing.aliases.items()):
            if self._never and self._is_listed(who, profile):
                return Barrier("they are on the never-ask list")
            if profile.shuns_bots:
                return Barrier("their profile says #nobot")
        if standing.consents and standing.maybe_stopped:
            return Barrier("they may have asked the bot to stop")
        if standing.consents and standing.snoozed_until > self.now:
            return Barrier("they have snoozed the bot", standing.snoozed_until - self.now)
        if (person.busy_until or 0.0) > self.now:
            return Barrier("they are not to be disturbed", (person.busy_until or 0.0) - self.now)
        if person.timezone not in self._quiet:
            self._quiet[person.timezone] = self.limits.is_quiet(self.local_time(person))
        if self._quiet[person.timezone]:
            return Barrier("it is their quiet time", 15 * MINUTE - self.now % (15 * MINUTE))
        return None

    def bars_asking(self, person: Person, about: About, planning: bool) -> Barrier | None:
        """When planning, asks that are on their way count as made."""
        standing = self.standing(person.id)
        if about.program and standing.declines_programs:
            return Barrier("they decline programs' questions")
        if (about.requester or about.program) and person.guest and not self._allow_guests:
            return Barrier("they are guests")  # a member's question stays in the organisation
        if about.requester in standing.aliases:
            return Barrier("they made the request")
        cooldown = self._cooldowns.get(about.topic, self.limits.cooldown)
        for ask in standing.asks:
            if ask.claimed_at is None and not (planning and ask.state in PENDING):
                continue
            age = max(self.now - (ask.claimed_at or self.now), 0.0)
            same_post = about.post and ask.about == about.post and age < POST_IS_SPENT_FOR
            if ask.inquiry == about.inquiry or (same_post and ask.topic == about.topic):
                return Barrier("they have been asked about this already")
            if same_post:
                return Barrier("their post has led to another question already")
            if ask.topic == about.topic and age < cooldown:
                return Barrier("they were asked about this lately")
            if ask.topic == UNKNOWN_TOPIC and age < max(cooldown, WEEK):
                return Barrier("they were asked after the backup, perhaps about this")
        if barrier := self.bars_approach(person):
            return barrier
        unwanted = (topic for consent in standing.consents for topic in consent.unwanted_topics)
        if standing.consents and any(is_about(about.question, topic) for topic in unwanted):
            return Barrier("they do not want questions on this topic")
        limit = self.weekly_limit(person.id)
        if (standing.load(self.now, planning) if standing.asks else 0) >= limit:
            return Barrier("they have been asked enough this week")
        return None

    def weekly_limit(self, person: str) -> int:
        standing = self.standing(person)
        return self.limits.weekly_limit(standing.own_limit if standing.consents else None)

    def next_free(self) -> float | None:
        """When the next of these people's asks stops counting against their weekly limit."""
        ends = (
            ask.claimed_at + WEEK
            for standing in self._standings.values()
            for ask in standing.asks
            if ask.claimed_at
        )
        return min((end for end in ends if end > self.now), default=None)

    def local_time(self, person: Person) -> datetime:
        try:
            zone = ZoneInfo(person.timezone or self._zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            zone = ZoneInfo(self._zone)
        return datetime.fromtimestamp(self.now, zone)

    def _is_listed(self, who: Who, person: Person) -> bool:
        names = {name.removeprefix("@") for name in (who.person, person.handle or who.person)}
        prefixes = "", f"{who.account}:", f"{who.account}:@"
        spellings = {prefix + name for name in names for prefix in prefixes}
        return any(spelling.casefold() in self._never for spelling in spellings)


def campaign_topic(campaign: str, subject: str) -> str:
    """What a campaign's cooldown is counted by."""
    return f"{campaign}/{subject}"


def _standings(db: Connection, whos: Sequence[Who], since: float) -> dict[str, Standing]:
    linked = people.aliases(db, whos)
    others = set().union(*linked.values())
    profiles = people.profiles(db, others)
    standings: dict[str, Standing] = defaultdict(Standing)
    stands_for: dict[Who, list[str]] = {who: [who.person] for who in whos}
    for who, aliases in linked.items():
        standings[who.person].aliases = {a: profiles.get(a) or Person(a.person) for a in aliases}
        for alias in aliases:
            stands_for.setdefault(alias, []).append(who.person)
    everyone = list(stands_for)
    for who, consent in people.consent(db, everyone).items():
        for person in stands_for[who]:
            standings[person].consents.append(consent)
    asks = outbox.past_asks(db, everyone, since)
    # A shortlist may never be sent, so it keeps nobody from being asked something else.
    held = (inquiries.get(db, id) for id in {a.inquiry for a in asks if a.state == "proposed"})
    shortlists = {inquiry.id for inquiry in held if inquiry and inquiry.state == "shortlisted"}
    for ask in asks:
        for person in () if ask.inquiry in shortlists else stands_for[ask.who]:
            standings[person].asks.append(ask)
    for who in replies.unread(db):
        for person in stands_for.get(who, ()):
            standings[person].unread = True
    return dict(standings)


def asks_left_today(db: Connection, settings: Settings, account: str, now: float) -> int:
    return settings.limits.asks_per_day - outbox.count_asks(db, account, now - DAY)


def note_trouble(
    db: Connection, settings: Settings, account: str, kind: str, now: float, times: int = 1
) -> None:
    """Count an opt-out, a refusal or a flag, and pause the account if they are climbing."""
    accounts.note_trouble(db, account, kind, now, times)
    since = max(now - DAY, accounts.get(db, account).resumed_at)
    counts = accounts.troubles_since(db, account, since)
    total, asks = sum(counts.values()), outbox.count_asks(db, account, since)
    share = settings.limits.pause_at
    if (counts.get("flag", 0) >= FLAGS_TO_PAUSE and share < 1) or (
        total >= TROUBLES_TO_PAUSE and total > share * max(asks, 1)
    ):
        tally = ", ".join(f"{kind}s: {count}" for kind, count in sorted(counts.items()))
        accounts.change(
            db, account, paused=f"it paused itself after {asks} asks in a day ({tally})"
        )
