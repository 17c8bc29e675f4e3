"""How every campaign and account is doing, and the list of inquiries."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from askbot.config.settings import Campaign
from askbot.contracts.answers import Answer
from askbot.contracts.desk import spec_name
from askbot.contracts.time import WEEK
from askbot.ledger import Connection, accounts, listings, pauses, tallies, timers
from askbot.ledger.listings import Filter as Filter
from askbot.ledger.rows import Inquiry as Inquiry
from askbot.ledger.tallies import Funnel, Tally
from askbot.loop.ask.gate import asks_left_today
from askbot.loop.context import Loop

from .review import hold_up
from .status import Health, Lift, health, lifts

Mode = Literal["manual", "mixed", "automatic"]

POINTS = 30  # in a subject's chart
PAGE = 50


class SubjectSeries(Struct, frozen=True):
    name: str
    latest: Inquiry | None
    answered: list[Inquiry]  # oldest first; none that is held or withheld


class CampaignReport(Struct, frozen=True, kw_only=True):
    name: str
    settings: Campaign
    kind: str
    mode: Mode
    paused: bool
    held: int
    next_slot: float | None
    subjects: list[SubjectSeries]
    posts: int  # this and the funnel are of the last week
    funnel: Funnel
    lift: Lift | None


class AccountReport(Struct, frozen=True):
    health: Health
    adapter: str
    asks_today: int
    opt_outs: int
    opt_outs_this_week: int


class Alerts(Struct, frozen=True):
    """What every page shows."""

    stopped: bool
    held: int
    campaigns: dict[str, str]  # why each can send no ask now
    accounts: dict[str, str | None]

    def hold_up(self, campaign: str | None, accounts: Sequence[str]) -> str | None:
        """Why an inquiry can send no ask now, if it cannot."""
        causes = [self.accounts.get(account) for account in accounts]
        return self.campaigns.get(campaign or "") or (causes[0] if causes and all(causes) else None)


class Totals(Struct, frozen=True):
    """For all time."""

    funnels: dict[str, Funnel]  # by campaign; requests are under the empty name
    inquiries: dict[str, int]  # by state


def alerts(db: Connection, loop: Loop) -> Alerts:
    paused = pauses.names(db)
    return Alerts(
        pauses.EVERYTHING in paused,
        listings.count_held(db, loop.clock()),
        {name: "the campaign is paused" for name in paused if name},
        {row.name: hold_up(db, loop, row.name, None) for row in accounts.everyone(db)},
    )


def mode_of(campaign: Campaign) -> Mode:
    """Mahmud et al., section 3.1: a person decides every step, some of them, or none."""
    steps = len(set(campaign.review))
    return "automatic" if steps == 0 else "manual" if steps == 3 else "mixed"


def campaign_reports(db: Connection, loop: Loop) -> list[CampaignReport]:
    now, paused, slots = loop.clock(), pauses.names(db), timers.of(db, "campaign")
    funnels = tallies.funnels(db, now - WEEK)
    lift = {one.campaign: one for one in lifts(db, now)}
    return [
        CampaignReport(
            name=name,
            settings=campaign,
            kind=spec_name(campaign.answer),
            mode=mode_of(campaign),
            paused=name in paused,
            held=listings.count_held(db, now, name),
            next_slot=slots.get(name),
            subjects=[_subject(db, name, subject) for subject in campaign.subjects],
            posts=tallies.matching_posts(db, name, now - WEEK),
            funnel=funnels.get(name, Funnel()),
            lift=lift.get(name),
        )
        for name, campaign in loop.settings.campaigns.items()
    ]


def _subject(db: Connection, campaign: str, subject: str) -> SubjectSeries:
    latest = listings.series(db, campaign, subject, 1)
    rows = listings.series(db, campaign, subject, POINTS, answered=True)
    answered = [row for row in rows if _says(row.answer)]
    return SubjectSeries(subject, latest[0] if latest else None, answered[::-1])


def _says(answer: Answer | None) -> bool:
    return bool(answer and answer.voices and answer.summary)


def account_reports(db: Connection, loop: Loop) -> list[AccountReport]:
    now, settings, opt_outs = loop.clock(), loop.settings, tallies.opt_outs(db)
    reports = []
    for row in accounts.everyone(db):
        if row.name in settings.accounts:
            stops = [at for who, at in opt_outs.items() if who.account == row.name]
            asks = settings.limits.asks_per_day - asks_left_today(db, settings, row.name, now)
            adapter = settings.accounts[row.name].adapter
            lately = sum(a > now - WEEK for a in stops)
            reports.append(AccountReport(health(db, row, now), adapter, asks, len(stops), lately))
    return reports


def totals(db: Connection, loop: Loop) -> Totals:
    counted = tallies.funnels(db, 0.0)
    funnels = {name or "": counted.get(name, Funnel()) for name in (*loop.settings.campaigns, None)}
    return Totals(funnels, tallies.inquiries_by_state(db))


def inquiry_page(
    db: Connection, wanted: Filter, before: int | None, size: int = PAGE
) -> tuple[list[tuple[Inquiry, Tally]], int | None]:
    """Newest first, and the `before` of the next page if there is one."""
    rows = listings.find_inquiries(db, wanted, before, size + 1)
    shown = rows[:size]
    counts = tallies.by_inquiry(db, shown[-1].id, shown[0].id) if shown else {}
    more = shown[-1].id if len(rows) > size else None
    return [(row, counts.get(row.id, Tally())) for row in shown], more
