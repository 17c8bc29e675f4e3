"""How things stand, from the ledger alone."""

import math

from msgspec import Struct

from askbot.contracts.answers import Value
from askbot.contracts.confidence import Z
from askbot.contracts.time import MINUTE
from askbot.ledger import Connection, accounts, inquiries, outbox, pauses, replies, tallies
from askbot.ledger.rows import AccountRow, Indexing
from askbot.ledger.tallies import Tally

FEWEST_CONTROLS = 5


class InquiryLine(Struct, frozen=True):
    id: int
    campaign: str | None
    subject: str
    question: str
    state: str
    opened_at: float
    asks: int
    replies: int
    value: Value | None
    summary: str
    shortfall: str | None
    held: int  # asks that wait for a person to approve or to send them


class Health(Struct, frozen=True):
    account: str
    caught_up_at: float | None
    problem: str | None
    paused: str | None
    gap: str | None
    spent_today: float
    spent: float
    warnings: tuple[str, ...] = ()  # what its adapter cannot read, though the rest works
    indexing: Indexing | None = None


class Lift(Struct, frozen=True):
    """The reply rate of chosen people over that of people asked at random, with a 90% interval."""

    campaign: str
    chosen: Tally
    random: Tally
    ratio: float | None = None  # None until there are enough of both
    interval: tuple[float, float] | None = None


class Status(Struct, frozen=True):
    inquiries: list[InquiryLine]
    accounts: list[Health]
    lift: list[Lift]
    sending_stopped: bool
    paused_campaigns: list[str]
    withheld: int  # replies that wait for their author to say what they are for


def status(db: Connection, now: float, latest: int | None = None) -> Status:
    rows = [row for row in inquiries.latest(db, latest)[::-1] if row.state != "waiting"]
    counts, paused = tallies.by_inquiry(db, rows[0].id if rows else 0), pauses.names(db)
    held = outbox.count_held(db)
    lines = [
        InquiryLine(
            row.id,
            row.campaign,
            row.subject,
            row.brief.question,
            row.state,
            row.opened_at,
            *counts.get(row.id, Tally()),
            row.answer.value if row.answer else None,
            row.answer.summary if row.answer and row.answer.voices else "",
            row.shortfall,
            held.get(row.id, 0),
        )
        for row in rows
    ]
    return Status(
        lines,
        [health(db, row, now) for row in accounts.everyone(db)],
        lifts(db, now),
        pauses.EVERYTHING in paused,
        sorted(filter(None, paused)),
        len(replies.withheld(db)),
    )


def health(db: Connection, row: AccountRow, now: float) -> Health:
    problem = row.read_problem or row.send_problem
    if not problem and row.due_at is not None and now - row.due_at > 5 * MINUTE:
        problem = "it is not being polled; is the bot running?"
    if not problem and row.restored_from is not None:
        problem = "restored from a backup; nothing is sent until the bot has reconciled it"
    spent = accounts.spent(db, row.name, now), accounts.spent(db, row.name)
    return Health(
        row.name, row.caught_up_at, problem, row.paused, row.gap, *spent, row.warnings, row.indexing
    )


def lifts(db: Connection, now: float) -> list[Lift]:
    arms = tallies.by_arm(db, now)
    return [
        lift(name, arms.get((name, False), Tally()), arms.get((name, True), Tally()))
        for name in sorted({campaign for campaign, _ in arms})
    ]


def lift(campaign: str, chosen: Tally, random: Tally) -> Lift:
    """The ratio of the two rates, and its interval on the log scale."""
    if min(chosen.asks, random.asks) < FEWEST_CONTROLS or not (chosen.replies and random.replies):
        return Lift(campaign, chosen, random)
    ratio = (chosen.replies / chosen.asks) / (random.replies / random.asks)
    # Half an ask more in the variance keeps the interval open when everyone has replied.
    variance = sum(1 / arm.replies - 1 / (arm.asks + 0.5) for arm in (chosen, random))
    spread = math.exp(Z * math.sqrt(variance))
    return Lift(campaign, chosen, random, ratio, (ratio / spread, ratio * spread))
