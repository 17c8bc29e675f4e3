"""The lists that the operator looks through. Each reads one page of rows."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, func, select

from askbot.contracts.records import Who
from askbot.contracts.views import LARGEST_ID, InquiryState

from . import sql
from .inquiries import latest
from .posts import Match
from .replies import MAY_BE_ANONYMOUS
from .rows import Incoming, Inquiry, Outgoing
from .schema import HELD, consents, inquiries, matches, outbox, replies

ReplyList = Literal["unmatched", "dismissed", "withheld"]

_IN_REVIEW = inquiries.c.state == "review"
_SEARCHED_AT_ONCE = 500


class Filter(NamedTuple):
    """Which inquiries to list. What is left out does not narrow the list."""

    campaign: str | None = None  # the empty name stands for requests
    words: str = ""  # all must be in the question, the subject or the answer
    subject: str | None = None
    states: tuple[InquiryState, ...] = ()
    nobody_fitted: bool = False
    since: float | None = None  # when it was opened
    until: float | None = None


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


def series(
    db: Connection, campaign: str, subject: str, limit: int, answered: bool = False
) -> list[Inquiry]:
    """A subject's latest inquiries, or its latest with a released answer, newest first."""
    query = inquiries.select().filter_by(campaign=campaign, subject=subject)
    if answered:  # as an expression, to keep to the index on subjects
        query = query.where(inquiries.c.state.concat("").in_(("answered", "partial")))
    newest_first = query.order_by(inquiries.c.opened_at.desc(), inquiries.c.id.desc())
    return sql.records(Inquiry, db.execute(newest_first.limit(limit)))


def find_inquiries(db: Connection, wanted: Filter, before: int | None, limit: int) -> list[Inquiry]:
    """Newest first. Words are compared here, since SQL folds case only in ASCII on SQLite."""
    where, words = _conditions(wanted), wanted.words.casefold().split()
    batch = _SEARCHED_AT_ONCE if words else limit
    found: list[Inquiry] = []
    while len(found) < limit:
        rows = latest(db, batch, *where, inquiries.c.id < (before or LARGEST_ID))
        found += [row for row in rows if _holds(row, words)]
        if len(rows) < batch:
            break
        before = rows[-1].id
    return found[:limit]


def _conditions(wanted: Filter) -> list[Any]:
    """As expressions, so that rows are read in order of id and never sorted."""
    where, state = [inquiries.c.state != "waiting"], inquiries.c.state.concat("")
    if wanted.campaign is not None:
        where.append(func.coalesce(inquiries.c.campaign, "") == wanted.campaign)
    if wanted.subject is not None:
        where.append(inquiries.c.subject == wanted.subject)
    if wanted.states:
        where.append(state.in_(wanted.states))
    if wanted.nobody_fitted:
        where.append(inquiries.c.nobody_fits.is_not(None))
    if wanted.since is not None:
        where.append(inquiries.c.opened_at >= wanted.since)
    if wanted.until is not None:
        where.append(inquiries.c.opened_at < wanted.until)
    return where


def _holds(row: Inquiry, words: list[str]) -> bool:
    said = [row.answer.summary, *(s.text for s in row.answer.statements)] if row.answer else []
    text = " ".join([f"#{row.id}", row.brief.question, row.subject, *said]).casefold()
    return all(word in text for word in words)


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


def loose_replies(
    db: Connection, which: ReplyList, before: int | None, limit: int
) -> list[Incoming]:
    """Newest first. An unmatched reply belongs to no inquiry; excluding one dismisses it."""
    unmatched: list[Any] = [replies.c.inquiry.is_(None), replies.c.withheld.is_(None)]
    where: list[Any] = {
        "unmatched": [*unmatched, ~replies.c.excluded],
        "dismissed": [*unmatched, replies.c.excluded],
        "withheld": [replies.c.withheld.is_not(None)],
    }[which]
    query = replies.select().where(*where, ~MAY_BE_ANONYMOUS, replies.c.id < (before or LARGEST_ID))
    return sql.records(Incoming, db.execute(query.order_by(replies.c.id.desc()).limit(limit)))


def known_members(db: Connection, since: float) -> set[Who]:
    """Those who were asked since then, and those who have made a choice of their own."""
    asked = select(outbox.c.who).where(outbox.c.purpose == "ask", outbox.c.claimed_at > since)
    chose = dict(db.execute(select(consents.c.who, consents.c.forgotten)).all())
    whos = {*db.scalars(asked.distinct()), *chose}
    return {who for who in whos if who and not chose.get(who)}
