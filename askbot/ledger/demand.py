"""What else is being asked, so that one inquiry can be planned with the others in view."""

from collections import Counter

from sqlalchemy import Connection, select

from askbot.contracts.records import Question

from . import inquiries as inquiry_rows
from .rows import REMOVED
from .schema import inquiries, outbox


def recent_requests(
    db: Connection, account: str, since: float, limit: int, other_than: int
) -> list[Question]:
    """The latest that sought people on this account, and were not withdrawn."""
    found = inquiry_rows.latest(
        db,
        limit,
        inquiries.c.campaign.is_(None),
        inquiries.c.opened_at > since,
        inquiries.c.id != other_than,
        inquiries.c.audience != REMOVED,
        inquiries.c.state.not_in(("waiting", "cancelled")),
    )
    return [inquiry.question for inquiry in found if account in inquiry.brief.accounts]


def shortlist_places(db: Connection, account: str, since: float, topic: str) -> Counter[str]:
    """For how many other topics each person is shortlisted, by requests made since then.

    The same question put twice takes one place, as nobody is asked it twice.
    """
    query = (
        select(outbox.c.who, inquiries.c.topic)
        .distinct()
        .join(inquiries, inquiries.c.id == outbox.c.inquiry)
        .where(
            inquiries.c.state == "shortlisted",
            inquiries.c.opened_at > since,
            inquiries.c.topic != topic,
            outbox.c.account == account,
            outbox.c.purpose == "ask",
            outbox.c.state == "proposed",
        )
    )
    return Counter(who.person for who in db.scalars(query) if who)
