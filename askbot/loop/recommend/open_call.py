"""Where a request that nobody fits can be posted for anyone to answer."""

import numpy as np

from askbot.contracts.records import PUBLIC
from askbot.history import HistoryView
from askbot.ledger.rows import Channel, Inquiry
from askbot.models.routing.answering_features import latest_rows

_LATEST_POSTS = 5000


def call_channel(view: HistoryView, inquiry: Inquiry, configured: str) -> Channel | None:
    """The owner's choice, or else the public channel where it was asked, or else the busiest."""
    public, place = view.source.as_of(view.now), inquiry.brief.place
    rows = latest_rows(public, _LATEST_POSTS)
    _, first, sizes = np.unique(view.source.column("channel")[rows], True, return_counts=True)
    posts = public.posts(rows[first[np.argsort(-sizes, kind="stable")]])
    channels = [Channel(post.channel, post.channel_name or post.channel) for post in posts]
    asked_in = place.channel if place and inquiry.audience == PUBLIC else ""
    if wanted := configured or asked_in:
        known = (channel for channel in channels if wanted.removeprefix("#") in channel)
        return next(known, Channel(wanted, wanted.removeprefix("#") if configured else ""))
    return next((channel for channel in channels if channel.id), None)
