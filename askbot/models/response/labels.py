"""Asks that members put to each other, so that a model can be trained before the bot has asked."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
from msgspec.structs import replace

from askbot.contracts.model import Bools, Floats
from askbot.contracts.records import Outcome
from askbot.history import HistoryView
from askbot.history.timelines import Runs

from .addressing import Addresses, Trail, next_match, reply_delays
from .survival import HORIZON


class Rule(Enum):
    """Which of a person's later posts count as their reply."""

    TO_ASKER_OR_IN_THREAD = auto()
    TO_ASKER = auto()
    IN_THREAD = auto()
    TO_POST = auto()


def members_asks(
    view: HistoryView, questions: bool = True, rule: Rule = Rule.TO_ASKER_OR_IN_THREAD
) -> list[Outcome]:
    """Each question that addresses one other person, oldest first; or else each such remark.

    An ask too near the end of the view to have had its 48 hours is watched only until then.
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
    delays = _delays(own, heard, rule)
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


def _delays(own: Trail, heard: Trail, rule: Rule) -> Floats:
    history, following = own.history, own.following(heard)
    targets = Addresses.of(history).target[own.runs.rows]
    match rule:
        case Rule.TO_ASKER_OR_IN_THREAD:
            return reply_delays(own, heard, targets, following)
        case Rule.TO_ASKER:
            keys, wanted = targets, heard["author"]
        case Rule.IN_THREAD:
            keys, wanted = own["thread"], heard["thread"]
        case Rule.TO_POST:
            parents = (history.rows[row].reply_to or "" for row in own.runs.rows.tolist())
            keys = np.array([history.row_of.get(parent, -1) for parent in parents], dtype=np.intp)
            wanted = heard.runs.rows
    return own.delay(heard, next_match(keys, wanted, following))


def rule_behind(view: HistoryView, asks: Sequence[Outcome]) -> Rule:
    """The rule that labels most of these asks as they are labelled; on a tie, the usual one."""
    given = {(ask.person, ask.asked_at, ask.replied_after is None) for ask in asks}

    def agreement(rule: Rule) -> int:
        found = members_asks(view, rule=rule)
        return sum((o.person, o.asked_at, o.replied_after is None) in given for o in found)

    return max(Rule, key=agreement)


def between_strangers(view: HistoryView, asks: Sequence[Outcome]) -> Bools:
    """Whether each ask is a post with which two people first addressed each other."""
    history, names = view.source, view.source.authors.names
    heard = view.gather(Addresses.of(history).timelines, np.arange(len(names)))
    times = history.column("time")[heard.rows]
    pairs = np.sort(np.column_stack((heard.owner, history.column("author")[heard.rows])), axis=1)
    order = times.argsort(kind="stable")
    first = order[np.unique(pairs[order], axis=0, return_index=True)[1]]
    openings = {(names[heard.owner[at]], float(times[at])) for at in first}
    return np.array([(ask.person, ask.asked_at) in openings for ask in asks], dtype=np.bool_)


def known_at(asks: Sequence[Outcome], now: float) -> list[Outcome]:
    """The earlier asks as they stood then: one whose reply was yet to come is still open."""
    return [
        ask
        if ask.replied_after is not None and ask.asked_at + ask.replied_after < now
        else replace(ask, replied_after=None, watched=min(ask.watched, now - ask.asked_at))
        for ask in asks
        if ask.asked_at < now and (ask.timed or ask.asked_at + ask.watched < now)
    ]
