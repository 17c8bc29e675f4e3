"""What the campaigns on one account have asked, and whom they may want next."""

from typing import NamedTuple

from sqlalchemy import Connection, and_, func, select, union_all

from askbot.contracts.records import Who
from askbot.contracts.views import PENDING

from .schema import inquiries, matches, outbox, posts

_LATEST_MATCHES = 1000
_ASKS = outbox.join(inquiries, and_(inquiries.c.id == outbox.c.inquiry, outbox.c.purpose == "ask"))


class CampaignAsk(NamedTuple):
    who: Who | None
    campaign: str
    opened_at: float  # its inquiry
    claimed_at: float | None


def campaign_asks(db: Connection, account: str, since: float) -> list[CampaignAsk]:
    """Those made since then, and those on their way."""
    asks = (
        select(outbox.c.who, inquiries.c.campaign, inquiries.c.opened_at, outbox.c.claimed_at)
        .select_from(_ASKS)
        .where(inquiries.c.campaign.concat("").is_not(None))
    )
    made = asks.where(outbox.c.account == account, outbox.c.claimed_at > since)
    coming = asks.where(
        inquiries.c.state == "open", inquiries.c.account == account, outbox.c.state.in_(PENDING)
    )
    return [CampaignAsk(*row) for row in db.execute(union_all(made, coming))]


def open_since(db: Connection) -> dict[str, float]:
    """For each campaign that has an open inquiry, when the oldest began."""
    query = select(inquiries.c.campaign, func.min(inquiries.c.opened_at)).filter_by(state="open")
    return {name: at for name, at in db.execute(query.group_by(inquiries.c.campaign)) if name}


def matching_posts(db: Connection, account: str, campaign: str, since: float) -> dict[str, str]:
    """The author of each of the latest posts that it matched."""
    stored = and_(posts.c.account == account, posts.c.id == matches.c.post, posts.c.author != "")
    query = (
        select(posts.c.id, posts.c.author)
        .select_from(matches.join(posts, stored))
        .where(matches.c.campaign == campaign, matches.c.at >= since)
    )
    return dict(db.execute(query.order_by(matches.c.at.desc()).limit(_LATEST_MATCHES)).all())


def last_asked(db: Connection, campaign: str) -> dict[str, float]:
    """For each person whom it has asked, when the latest such inquiry opened."""
    query = (
        select(outbox.c.who, func.max(inquiries.c.opened_at))
        .select_from(_ASKS)
        .where(inquiries.c.campaign == campaign, outbox.c.claimed_at.is_not(None))
    )
    return {who.person: at for who, at in db.execute(query.group_by(outbox.c.who)) if who}
