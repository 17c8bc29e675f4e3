"""The lists that the operator looks through. Each reads one page of rows, by an index."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, func, select

from askbot.contracts.views import LARGEST_ID

from . import sql
from .inquiries import latest
from .posts import Match
from .rows import Incoming, Inquiry, Outgoing
from .schema import HELD, inquiries, matches, outbox, replies

_IN_REVIEW = inquiries.c.state == "review"


def _for_the_operator(now: float, campaign: str | None) -> list[Any]:
    """A shortlist is its requester's to approve, and what has gone stale is nobody's."""
    owner = [inquiries.c.id == outbox.c.inquiry, inquiries.c.state == "open"]
    owner += [inquiries.c.campaign == campaign] if campaign else []
    return [HELD, outbox.c.expires_at > now, select(inquiries.c.id).where(*owner).exists()]


def held_asks(
    db: Connection, now: float, campaign: str | None, limit: int | None
) -> list[Outgoing]:
    """Proposed asks and calls, and drafts: the first to go stale comes first."""
    query = outbox.select().where(*_for_the_operator(now, campaign))
    in_order = query.order_by(outbox.c.expires_at, outbox.c.id).limit(limit)
    return sql.records(Outgoing, db.execute(in_order))


def held_answers(db: Connection, campaign: str | None, limit: int | None) -> list[Inquiry]:
    its_own = [inquiries.c.campaign.concat("") == campaign] if campaign else []  # index on state
    return latest(db, limit, _IN_REVIEW, *its_own)


def count_held(db: Connection, now: float, campaign: str | None = None) -> int:
    asks = select(func.count()).select_from(outbox).where(*_for_the_operator(now, campaign))
    its_own = [inquiries.c.campaign.concat("") == campaign] if campaign else []
    answers = select(func.count()).where(_IN_REVIEW, *its_own)
    return (db.scalar(asks) or 0) + (db.scalar(answers) or 0)


def series(db: Connection, campaign: str, subject: str, limit: int) -> list[Inquiry]:
    """A subject's latest inquiries, newest first."""
    query = inquiries.select().filter_by(campaign=campaign, subject=subject)
    newest_first = query.order_by(inquiries.c.opened_at.desc(), inquiries.c.id.desc())
    return sql.records(Inquiry, db.execute(newest_first.limit(limit)))


def inquiries_before(
    db: Connection, before: int | None, campaign: str | None, limit: int
) -> list[Inquiry]:
    """Newest first. The empty campaign stands for requests."""
    where = [inquiries.c.state != "waiting"]
    if before:
        where.append(inquiries.c.id < before)
    if campaign is not None:  # as an expression, so that rows are read in order of id
        where.append(func.coalesce(inquiries.c.campaign, "") == campaign)
    return latest(db, limit, *where)


def latest_matches(
    db: Connection, topics: Iterable[tuple[str, str]], since: float, limit: int
) -> list[Match]:
    """Newest first, across those campaigns' subjects."""
    found: list[Match] = []
    for campaign, subject in topics:
        query = matches.select().filter_by(campaign=campaign, subject=subject)
        recent = query.where(matches.c.at >= since).order_by(matches.c.at.desc()).limit(limit)
        found += [Match(*row) for row in db.execute(recent)]
    return sorted(found, key=lambda match: -match.at)[:limit]


def unmatched_replies(db: Connection, before: int | None, limit: int) -> list[Incoming]:
    """What was said to the bot and belongs to no inquiry, newest first."""
    query = replies.select().where(
        replies.c.inquiry.is_(None), replies.c.id < (before or LARGEST_ID)
    )
    return sql.records(Incoming, db.execute(query.order_by(replies.c.id.desc()).limit(limit)))
