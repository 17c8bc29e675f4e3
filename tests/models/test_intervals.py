from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askbot.models.mahmud.intervals import (
    Interval,
    best_interval,
    best_net_benefit,
    expected_net_benefit,
    profitable_interval,
)

quick = settings(max_examples=150, derandomize=True, deadline=None)
rankings = st.lists(st.tuples(st.integers(0, 12), st.booleans()), min_size=1, max_size=12)


def arrays(rows):
    return np.array([float(score) for score, _ in rows]), np.array([reply for _, reply in rows])


def every_interval(rows, shortest=1, longest=99):
    """Exact (rate, size, stop) of each, with tied people sharing their replies."""
    tied = {score: [reply for other, reply in rows if other == score] for score, _ in rows}
    rates = [Fraction(sum(tied[score]), len(tied[score])) for score, _ in sorted(rows)]
    return [
        (sum(rates[start:stop]) / (stop - start), stop - start, stop)
        for stop in range(len(rows) + 1)
        for start in range(stop)
        if shortest <= stop - start <= longest
    ]


@quick
@given(rankings, st.integers(1, 12), st.integers(0, 12))
def test_best_interval_is_the_best_then_longest_then_highest(rows, shortest, slack):
    shortest = min(shortest, len(rows))
    rate, size, stop = max(every_interval(rows, shortest, shortest + slack))
    found = best_interval(*arrays(rows), shortest, shortest + slack)
    assert (found.rate, found.size, found.stop) == (pytest.approx(float(rate)), size, stop)


@quick
@given(rankings, st.integers(1, 10))
def test_profitable_interval_agrees_with_brute_force(rows, benefit):
    best = max(size * (rate * benefit - 1) for rate, size, _ in every_interval(rows))
    found = profitable_interval(*arrays(rows), benefit, 1)
    assert expected_net_benefit(found.size, found.rate, benefit, 1) == pytest.approx(float(best))


@quick
@given(
    rankings,
    st.integers(0, 7),
    st.lists(st.integers(0, 9), min_size=7, max_size=7),
    st.lists(st.integers(0, 4), min_size=7, max_size=7),
    st.integers(0, 3),
    st.sampled_from([0.0, 0.31, 0.83]),
)
def test_net_benefit_agrees_with_brute_force(rows, pool, gains, prices, at_least, confidence):
    values = []
    for rate, size, _ in every_interval(rows):
        for asks in range(size * pool // len(rows) + 1):
            odds = [comb(asks, n) * rate**n * (1 - rate) ** (asks - n) for n in range(asks + 1)]
            if sum(odds[at_least:]) >= confidence:
                benefit = sum(chance * sum(gains[:n]) for n, chance in enumerate(odds))
                values.append(benefit - sum(prices[:asks]))
    found = best_net_benefit(
        *arrays(rows),
        pool,
        lambda replies: sum(gains[:replies]),
        lambda asks: sum(prices[:asks]),
        at_least=at_least,
        confidence=confidence,
    )
    assert (found and found.expected) == (pytest.approx(float(max(values))) if values else None)


@pytest.mark.parametrize(
    ("ratio", "airports", "products"),
    [
        (1, -68.44, -212.52),
        (2, -18.88, -117.04),
        (5, 129.8, 169.4),
        (10, 377.6, 646.8),
        (100, 4838, 9240),
        (1000, 49442, 95172),
    ],
)
def test_tables_13_and_14_without_the_algorithm(ratio, airports, products):
    assert expected_net_benefit(118, 0.42, ratio, 1) == pytest.approx(airports)
    assert expected_net_benefit(308, 0.31, ratio, 1) == pytest.approx(products)


def test_an_interval_maps_by_percentile_or_by_score():
    interval = Interval(start=50, stop=90, total=100, rate=0.7, low=0.15, high=0.35)
    scores = np.arange(10)[::-1] / 10
    assert scores[interval.select(scores)].tolist() == [0.8, 0.7, 0.6, 0.5]
    assert scores[interval.select(scores, "score")].tolist() == [0.3, 0.2]
    assert interval.select(scores[:1]).tolist() == [0]
    assert interval.select(scores[:0]).tolist() == []


def test_an_interval_at_the_top_takes_scores_above_any_in_training():
    interval = best_interval(np.array([0.1, 0.2, 0.3]), np.array([False, True, True]))
    assert interval.select(np.array([0.1, 0.9]), "score").tolist() == [1]


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="no interval of 2 people"):
        best_interval(np.array([0.1, 0.2]), np.array([True, False]), min_size=3)
