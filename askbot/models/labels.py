"""Asks that members put to each other, so that a model can be trained before the bot has asked."""

import numpy as np

from askbot.contracts.records import Outcome
from askbot.history import HistoryView
from askbot.history.timelines import Runs

from .addressing import Addresses, Trail, reply_delays
from .survival import HORIZON


def members_asks(view: HistoryView, questions: bool = True) -> list[Outcome]:
    """Each question that addresses one other person, oldest first; or else each such remark.

    The reply is that person's next post to the asker or in the same thread. An ask too near the
    end of the view to have had its 48 hours is watched only until then.
    """
    history, rows = view.source, view.recent()
    addresses = Addresses.of(history)
    end = history.column("time")[rows].max(initial=0)
    rows = rows[(history.column("question")[rows] == questions) & (addresses.target[rows] >= 0)]
    rows = rows[[addresses.has_one_target(row) for row in rows.tolist()]]
    rows = rows[np.argsort(addresses.target[rows], kind="stable")]
    people, sizes = np.unique(addresses.target[rows], return_counts=True)
    until = np.full(len(people), end)
    heard = Trail(history, Runs(rows, sizes), until)
    own = Trail(history, view.gather(history.by_author, people), until)
    delays = reply_delays(own, heard, addresses.target[own.runs.rows], own.following(heard))
    asked = (history.authors.names[code] for code in heard.spread(people))
    outcomes = [
        Outcome(
            person,
            post.created_at,
            post.channel,
            replied_after=delay if delay <= HORIZON else None,
            watched=min(HORIZON, float(end) - post.created_at),
        )
        for person, post, delay in zip(asked, view.posts(rows), delays.tolist(), strict=True)
        if not (view.person(person).is_bot or view.person(post.author).is_bot)
    ]
    return sorted(outcomes, key=lambda outcome: (outcome.asked_at, outcome.person))
