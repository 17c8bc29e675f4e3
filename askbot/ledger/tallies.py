"""Counts over many rows, for `status` and the console.

Those over asks name only the columns of the index `outbox_tally`, and so never read the table.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, and_, func, select

from askbot.contracts.records import Who
from askbot.contracts.views import LARGEST_ID

from .rows import BALLOT
from .schema import consents, inquiries, matches, outbox, replies

_IS_ASK = outbox.c.purpose == "ask"
_WENT_OUT = outbox.c.state.in_(("claimed", "sent", "unknown"))
_BALLOTS = (
    select(
        inquiries.c.campaign, func.count(replies.c.who.distinct()), func.count(replies.c.reading)
    )
    .join(replies, replies.c.inquiry == inquiries.c.id)
    .where(replies.c.post_id.startswith(BALLOT))
    .group_by(inquiries.c.campaign)
)


class Tally(NamedTuple):
    asks: int = 0
    replies: int = 0


class Funnel(NamedTuple):
    """People, counted once for each inquiry."""

    chosen: int = 0
    asked: int = 0
    replied: int = 0
    useful: int = 0


def by_inquiry(db: Connection, since: int = 0, until: int = LARGEST_ID) -> dict[int, Tally]:
    """For each inquiry between those ids: the asks that went out, and the people who replied."""
    asks = select(outbox.c.inquiry, func.count()).where(
        _IS_ASK, _WENT_OUT, outbox.c.inquiry.between(since, until)
    )
    heard = select(replies.c.inquiry, func.count(replies.c.who.distinct())).where(
        ~replies.c.earlier, replies.c.inquiry.between(since, until)
    )
    asked = dict(db.execute(asks.group_by(outbox.c.inquiry)).all())
    replied = dict(db.execute(heard.group_by(replies.c.inquiry)).all())
    return {i: Tally(asked.get(i, 0), replied.get(i, 0)) for i in asked.keys() | replied.keys()}


def _by_campaign(counts: Sequence[Any], *which_asks: Any) -> Any:
    """The outer join keeps SQLite to the order of `inquiries_series`, with nothing to sort."""
    asks = inquiries.outerjoin(
        outbox, and_(outbox.c.inquiry == inquiries.c.id, _IS_ASK, *which_asks)
    )
    return select(inquiries.c.campaign, *counts).select_from(asks).group_by(inquiries.c.campaign)


def by_arm(db: Connection, now: float) -> dict[tuple[str, bool], Tally]:
    """Asks whose time is up, and timely replies, by campaign and by whether asked at random."""
    in_time, control = outbox.c.replied_at <= outbox.c.expires_at, outbox.c.at_random
    counts = [
        func.count().filter(*of) for arm in (~control, control) for of in ([arm], [arm, in_time])
    ]
    query = _by_campaign(counts, outbox.c.state == "sent", outbox.c.expires_at <= now)
    return {
        (campaign, arm): tally
        for campaign, *found in db.execute(query.where(inquiries.c.campaign.is_not(None)))
        for arm, tally in ((False, Tally(*found[:2])), (True, Tally(*found[2:])))
        if tally.asks
    }


def funnels(db: Connection, since: float) -> dict[str | None, Funnel]:
    """For the inquiries opened since then, by campaign. Requests are under None."""
    stages = (
        func.count(outbox.c.inquiry),
        func.count().filter(_WENT_OUT),
        func.count(outbox.c.replied_at),
        func.count().filter(outbox.c.useful),
    )
    found = db.execute(_by_campaign(stages).where(inquiries.c.opened_at >= since))
    counted = {campaign: Funnel(*counts) for campaign, *counts in found}
    for campaign, voters, useful in db.execute(_BALLOTS.where(inquiries.c.opened_at >= since)):
        was = counted[campaign]  # a sealed inquiry's asks no longer say who replied
        counted[campaign] = was._replace(replied=was.replied + voters, useful=was.useful + useful)
    return counted


def matching_posts(db: Connection, campaign: str, since: float) -> int:
    recent = matches.c.campaign == campaign, matches.c.at >= since
    return db.scalar(select(func.count(matches.c.post.distinct())).where(*recent)) or 0


def inquiries_by_state(db: Connection) -> dict[str, int]:
    states = select(inquiries.c.state, func.count()).group_by(inquiries.c.state)
    return dict(db.execute(states).all())


def opt_outs(db: Connection) -> dict[Who, float]:
    """Who has said to stop, and when."""
    stopped = select(consents.c.who, consents.c.stopped_at)
    return dict(db.execute(stopped.where(consents.c.stopped_at.is_not(None))).all())
