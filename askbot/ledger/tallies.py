"""Counts over many rows, for `status` and the console."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from .schema import inquiries, outbox, replies


class Tally(NamedTuple):
    asks: int = 0
    replies: int = 0


def by_inquiry(db: Connection, since: int = 0) -> dict[int, Tally]:
    """For each inquiry from that id on: the asks that went out, and the people who replied."""
    went_out = outbox.c.purpose == "ask", outbox.c.state.in_(("claimed", "sent", "unknown"))
    asks = select(outbox.c.inquiry, func.count()).where(*went_out, outbox.c.inquiry >= since)
    people = func.count(replies.c.who.distinct())
    heard = select(replies.c.inquiry, people).where(~replies.c.earlier, replies.c.inquiry >= since)
    asked = dict(db.execute(asks.group_by(outbox.c.inquiry)).all())
    replied = dict(db.execute(heard.group_by(replies.c.inquiry)).all())
    return {i: Tally(asked.get(i, 0), replied.get(i, 0)) for i in asked.keys() | replied.keys()}


def by_arm(db: Connection, now: float) -> dict[tuple[str, bool], Tally]:
    """Asks whose time is up, and timely replies, by campaign and by whether asked at random."""
    in_time = func.count().filter(outbox.c.replied_at <= outbox.c.expires_at)
    query = (
        select(inquiries.c.campaign, outbox.c.at_random, func.count(), in_time)
        .join(inquiries, inquiries.c.id == outbox.c.inquiry)
        .where(outbox.c.purpose == "ask", outbox.c.state == "sent", outbox.c.expires_at <= now)
        .where(inquiries.c.campaign.is_not(None))
        .group_by(inquiries.c.campaign, outbox.c.at_random)
    )
    return {(campaign, arm): Tally(*counts) for campaign, arm, *counts in db.execute(query)}
