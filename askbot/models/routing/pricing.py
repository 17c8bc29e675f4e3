"""The price of an ask: what its person would probably have been worth to later questions.

A person with a limit of n asks a week is n servers, each busy for a week after an ask, and a
question that finds them all busy is lost. That is Erlang's loss system. If questions of mean value
v are taken at a rate of a each week, taking one more while k servers are busy loses
v * B(n, a) / B(k, a) in expectation, where B is Erlang's blocking probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askbot.contracts.model import Floats, Ints
from askbot.contracts.records import Question
from askbot.contracts.time import WEEK
from askbot.history import History, HistoryView

from .answering import POOL, likely_answerers
from .answering_features import recent_people

CONTENDERS = 20  # for each earlier question; nobody further down would have been asked
REMEMBERED = 500  # questions


@dataclass(frozen=True)
class Demand:
    """The requests of the last few weeks, which stand for those to come.

    Each array has a row for each request, and a column for each person.
    """

    chance: Floats  # that they would have taken it up
    turn: Floats  # that it would have come to them, as everyone likelier stayed silent
    weeks: float

    @classmethod
    def of(cls, view: HistoryView, requests: Sequence[Question], people: Ints) -> "Demand":
        chance, turn = np.zeros((2, len(requests), len(people)))
        for row, (codes, chances) in enumerate(contenders(view.source, requests)):
            same = codes[:, None] == people
            chance[row] = chances @ same
            turn[row] = np.cumprod(np.append(1.0, 1 - chances))[:-1] @ same
        began = min((request.created_at or view.now for request in requests), default=view.now)
        return cls(chance, turn, max((view.now - began) / WEEK, 1.0))

    def prices(self, used: Ints, limits: Ints, floor: float) -> Floats:
        """Each person's, with `used` of their weekly limit spent. No ask under `floor` is sent."""
        if not len(self.chance):
            return np.zeros(len(used))
        order = np.argsort(-self.chance, axis=0)
        value = np.maximum(np.take_along_axis(self.chance, order, 0) - floor, 0)
        turn = np.take_along_axis(self.turn, order, 0)

        # Row k is the policy of taking the k requests that suit them best, and no others.
        taken = np.maximum(turn.cumsum(axis=0), 1e-9)
        mean_value, rate = (value * turn).cumsum(axis=0) / taken, taken / self.weeks
        free, full = _log_blocking(rate, used), _log_blocking(rate, limits)
        best = np.argmax(mean_value * rate * (1 - np.exp(full)), axis=0)
        prices: Floats = (mean_value * np.exp(np.minimum(full - free, 0)))[best, range(len(used))]
        return prices


def _log_blocking(rate: Floats, servers: Ints) -> Floats:
    """The log of Erlang's B, by its recursion. Each column has its own number of servers."""
    log_b = np.zeros_like(rate)
    for k in range(1, int(servers.max(initial=0)) + 1):
        next_b = np.log(rate) + log_b - np.log(k + rate * np.exp(log_b))
        log_b = np.where(k <= servers, next_b, log_b)
    return log_b


def contenders(history: History, requests: Sequence[Question]) -> list[tuple[Ints, Floats]]:
    """Who was likeliest to take up each request, and how likely. Each is worked out once."""
    known = history.derived(_known_contenders)
    keys = [(request.id, request.created_at) for request in requests]
    for oldest in list(known)[:-REMEMBERED]:
        del known[oldest]
    for key, request in zip(keys, requests, strict=True):
        if key not in known:
            then = history.as_of(request.created_at or 0.0)
            names = (history.authors.names[code] for code in recent_people(then, POOL))
            found = likely_answerers(then, request, [n for n in names if n != request.author])
            best = np.argsort(-found.chance)[:CONTENDERS]
            known[key] = found.codes[best], found.chance[best]
    return [known[key] for key in keys]


def _known_contenders(history: History) -> dict[tuple[str, float | None], tuple[Ints, Floats]]:
    return {}
