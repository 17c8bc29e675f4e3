"""The stretch of a ranking that replies most, or pays best: Mahmud et al., sections 7.5 to 7.7.

Pass out-of-fold scores. An interval chosen on the scores that a model was fitted to is optimistic.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.special import bdtrc

from askbot.contracts.model import Bools, Floats, Ints

MappedBy = Literal["percentile", "score"]
Worth = float | Callable[[int], float]
"""So much apiece, or a function from a count to the total: the paper's B(l) and C(k)."""

_TIE = 1e-9  # rates this close are equal


@dataclass(frozen=True)
class Interval:
    """Ranks from `start` up to but not including `stop`, of `total` in rising order of score."""

    start: int
    stop: int
    total: int
    rate: float  # the share of them who replied
    low: float  # the scores at its two ends
    high: float

    @property
    def size(self) -> int:
        return self.stop - self.start

    def ranks(self, rising: Floats, by: MappedBy = "percentile") -> tuple[int, int]:
        """Section 7.5: the matching start and stop among other people's sorted scores."""
        if by == "score":  # an end that touches the end of the ranking is open
            low = self.low if self.start else -math.inf
            high = self.high if self.stop < self.total else math.inf
            return int(rising.searchsorted(low)), int(rising.searchsorted(high, "right"))
        start, stop = (rank * len(rising) // self.total for rank in (self.start, self.stop))
        return start, min(max(stop, start + 1), len(rising))

    def select(self, scores: Floats, by: MappedBy = "percentile") -> Ints:
        """The positions in `scores` of those who fall in the interval, highest score first."""
        order = np.argsort(scores, kind="stable")
        start, stop = self.ranks(scores[order], by)
        return order[start:stop][::-1]


class _Ranking:
    def __init__(self, scores: Floats, replied: Bools) -> None:
        # No cut can tell equal scores apart, so each of them counts as their average.
        levels, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
        self.scores = np.repeat(levels, sizes)
        rates = np.repeat(np.bincount(level, replied, len(levels)) / sizes, sizes)
        self.replies_below = np.concatenate(([0.0], rates.cumsum()))

    def surplus(self, rate: float, shortest: int, longest: int | None) -> Interval:
        """The interval with the most replies over `rate` apiece; the longest, then the highest."""
        total = len(self.scores)
        longest = total if longest is None else min(longest, total)
        if not 1 <= shortest <= longest:
            raise ValueError(f"no interval of {total} people has a size of {shortest} to {longest}")
        gain = self.replies_below - (rate - _TIE) * np.arange(total + 1)
        width = longest - shortest + 1
        troughs = minimum_filter1d(gain, width, mode="nearest", origin=(width - 1) // 2)
        by_stop = gain[shortest:] - troughs[:-shortest]
        stop = shortest + int(np.flatnonzero(by_stop >= by_stop.max() - _TIE / 2)[-1])
        first = max(stop - longest, 0)
        start = first + int(gain[first : stop - shortest + 1].argmin())
        found = (self.replies_below[stop] - self.replies_below[start]) / (stop - start)
        low, high = self.scores[[start, stop - 1]].tolist()
        return Interval(start, stop, total, min(float(found), 1.0), low, high)

    def densest(self, shortest: int, longest: int | None = None) -> Interval:
        """Dinkelbach's method: raise the rate to beat until nothing beats it. A few passes."""
        rate = 0.0
        while (found := self.surplus(rate, shortest, longest)).rate > rate + _TIE:
            rate = found.rate
        return found


def best_interval(
    scores: Floats, replied: Bools, min_size: int = 1, max_size: int | None = None
) -> Interval:
    """Section 7.5: the highest response rate. For an exact size, give it as both limits."""
    return _Ranking(scores, replied).densest(min_size, max_size)


def profitable_interval(
    scores: Floats, replied: Bools, benefit: float, cost: float, min_size: int = 1
) -> Interval:
    """Section 8.3: the highest S(sB - C). If its rate is under C/B, asking nobody is better."""
    return _Ranking(scores, replied).surplus(cost / benefit, min_size, None)


def totals(worth: Worth, most: int) -> Floats:
    """The total for each count from 0 to `most`."""
    if callable(worth):
        return np.array([worth(count) for count in range(most + 1)], dtype=np.float64)
    return worth * np.arange(most + 1.0)


def _expected_benefit(benefits: Floats, asks: int, rate: float) -> float:
    """The sum of P(k, l) B(l), taken as each step of B times the chance of getting that far."""
    steps = np.diff(benefits[: asks + 1])
    reached = np.flatnonzero(steps)
    return float(benefits[0] + steps[reached] @ bdtrc(reached, asks, rate))


def expected_net_benefit(asks: int, rate: float, benefit: Worth, cost: Worth) -> float:
    """Section 7.6: the sum of P(k, l) B(l), less C(k). With plain numbers, k(rB - C)."""
    return _expected_benefit(totals(benefit, asks), asks, rate) - float(totals(cost, asks)[-1])


@dataclass(frozen=True)
class BestInterval:
    interval: Interval | None  # None when nobody is to be asked
    asks: int
    expected: float  # net benefit


def best_net_benefit(
    scores: Floats,
    replied: Bools,
    pool: int,
    benefit: Worth,
    cost: Worth,
    *,
    at_least: int = 0,
    confidence: float = 0.0,
    min_size: int = 1,
    max_asks: int | None = None,
) -> BestInterval | None:
    """Section 7.7: the best interval, and how many to ask from its share of `pool` people.

    The benefit must not fall as replies rise, so that each number of asks is best served by the
    highest rate. None if no choice brings `at_least` replies with that `confidence` (7.7.2).
    """
    most = pool if max_asks is None else min(pool, max_asks)
    ranking, benefits, costs = _Ranking(scores, replied), totals(benefit, most), totals(cost, most)
    best = None if at_least and confidence else BestInterval(None, 0, float(benefits[0] - costs[0]))
    interval = None
    for asks in range(max(at_least if confidence else 0, 1), most + 1):
        if best and benefits[asks] - costs[asks] <= best.expected:
            continue
        shortest = max(min_size, math.ceil(asks * len(scores) / pool))
        if interval is None or interval.size < shortest:
            interval = ranking.densest(shortest)
        if confidence and bdtrc(at_least - 1, asks, interval.rate) < confidence:
            continue
        expected = _expected_benefit(benefits, asks, interval.rate) - float(costs[asks])
        if best is None or expected > best.expected + _TIE:
            best = BestInterval(interval, asks, expected)
    return best
