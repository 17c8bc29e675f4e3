"""The strategies that go by the chance of a reply: what they all promise, then each one's own."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from math import prod, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askbot.config.plugins import load_strategy
from askbot.contracts.errors import InputError
from askbot.testing.situations import situation

SCORES = np.arange(100) / 100
MIDDLE_REPLIED = (SCORES, (SCORES >= 0.6) & (SCORES < 0.8))
TENTHS = np.arange(10) / 10
ONE_SHOT = [
    {"name": "random", "k": 3},
    {"name": "top-k", "k": 3},
    {"name": "classifier"},
    {"name": "optimal-interval"},
    {"name": "optimal-interval", "by": "score"},
    {"name": "net-benefit"},
    {"name": "net-benefit", "rates": "interval"},
]
every_strategy = pytest.mark.parametrize("spec", [*ONE_SHOT, {"name": "quota"}], ids=str)


def trained(chances, **changes):
    return situation(chances, held_out=MIDDLE_REPLIED, **changes)


def people(name, inquiry, **options):
    return [pick.person for pick in load_strategy({"name": name, **options}).plan(inquiry).picks]


@every_strategy
def test_no_candidates_one_candidate_and_ties(spec):
    plan = load_strategy(spec).plan
    assert not plan(trained([])).picks
    [only] = plan(trained([0.7])).picks
    assert (only.person, only.score) == ("p0", 0.7)
    assert "70% likely to reply in time" in only.reason
    tied = [pick.person for pick in plan(trained([0.7] * 30, want=2)).picks]
    assert len(set(tied)) == len(tied) >= 2


@every_strategy
def test_room_and_a_finished_inquiry_are_respected(spec):
    plan, chances = load_strategy(spec).plan, [0.7] * 30
    assert len(plan(trained(chances, want=5, room=2)).picks) == 2
    for changes in ({"room": 0}, {"settled": True}, {"replies": 5}):
        assert not plan(trained(chances, want=5, **changes)).picks


@every_strategy
def test_rank_fills_the_list_however_poor_the_chances(spec):
    rank = load_strategy(spec).rank
    assert len({pick.person for pick in rank(trained(TENTHS / 100), 4)}) == 4
    assert len(rank(trained([0.1, 0.2]), 4)) == 2
    assert not rank(trained([]), 4)


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize("spec", ONE_SHOT, ids=str)
def test_planning_again_adds_nobody(spec, grows):
    plan, chances = load_strategy(spec).plan, np.arange(40) / 50
    asked = [int(pick.person[1:]) for pick in plan(trained(chances, want=2)).picks]
    later = trained(np.delete(chances, asked), waiting=chances[asked] / 9, want=2, pool_grows=grows)
    assert asked
    assert not plan(later).picks


@pytest.mark.parametrize("spec", ONE_SHOT, ids=str)
def test_an_inquiry_that_opened_with_one_candidate_takes_newcomers(spec):
    inquiry = trained([0.7] * 9, waiting=[0.1], want=3, pool_grows=True, now=60.0)
    arrived = replace(inquiry.candidates, qualified_at=np.full(9, 30.0))
    assert load_strategy(spec).plan(replace(inquiry, candidates=arrived)).picks


def test_top_k_counts_earlier_asks_and_otherwise_fills_the_room():
    assert people("top-k", situation(TENTHS, waiting=[0.5]), k=3) == ["p9", "p8"]
    assert people("top-k", situation(TENTHS, room=4)) == ["p9", "p8", "p7", "p6"]


def test_ties_go_to_whoever_was_asked_least():
    inquiry = situation([0.5] * 3)
    loaded = replace(inquiry.candidates, load=np.array([1, 0, 1]))
    assert people("top-k", replace(inquiry, candidates=loaded), k=1) == ["p1"]


def test_random_is_uniform():
    inquiry = situation([0.0, 0.5, 1.0])
    picked = Counter(people("random", inquiry, k=1)[0] for _ in range(900))
    assert all(250 < picked[person] < 350 for person in ("p0", "p1", "p2"))


def test_classifier_asks_from_its_threshold_up_or_says_why_not():
    assert people("classifier", situation(TENTHS), threshold=0.8) == ["p9", "p8"]
    assert "best chance of a reply is 20%" in (
        load_strategy("classifier").plan(situation([0.2])).shortfall
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [7, 6]),
        ({"max_size": 1}, [7]),
        ({"size": 3}, [8, 7, 6]),
        ({"min_size": "40%"}, [9, 8, 7, 6]),
        ({"size": 99}, [9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
    ],
)
def test_optimal_interval_passes_over_a_top_that_did_not_reply(options, expected):
    assert people("optimal-interval", trained(TENTHS), **options) == [f"p{n}" for n in expected]


def test_optimal_interval_by_score_takes_the_nearest_when_nobody_is_inside():
    assert people("optimal-interval", trained([0.1, 0.62, 0.9, 0.95]), by="score") == ["p1"]
    assert people("optimal-interval", trained([0.1, 0.3, 0.2]), by="score") == ["p1"]


def test_intervals_need_training_scores():
    for spec in ("optimal-interval", {"name": "net-benefit", "rates": "interval"}):
        assert "askbot train" in load_strategy(spec).plan(situation(TENTHS)).shortfall


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 10).map(lambda tenths: tenths / 10), min_size=1, max_size=5),
    st.lists(st.integers(0, 12), min_size=5, max_size=5),
    st.lists(st.integers(0, 4), min_size=5, max_size=5),
    st.integers(1, 3),
    st.booleans(),
    st.sampled_from([0.0, 0.5137]),
)
def test_net_benefit_matches_the_best_of_all_subsets(
    chances, benefit, cost, want, surplus, confidence
):
    def value(subset):
        net, success = -sum(cost[: len(subset)]) - 0.25 * len(subset), 0.0
        for replied in product([0, 1], repeat=len(subset)):
            odds = prod(p if reply else 1 - p for p, reply in zip(subset, replied, strict=True))
            net += odds * sum(benefit[: sum(replied) if surplus else min(sum(replied), want)])
            success += odds * (sum(replied) >= want)
        return net if success >= confidence else -np.inf

    options = {"benefit": benefit, "cost": cost, "surplus": surplus, "confidence": confidence}
    picked = people("net-benefit", situation(chances, want=want, ask_price=0.25), **options)
    best = max(value(subset) for size in range(6) for subset in combinations(chances, size))
    assert value([chances[int(person[1:])] for person in picked]) == pytest.approx(best)
    assert best > -np.inf or not picked


def test_net_benefit_asks_nobody_once_the_price_is_too_high():
    strategy = load_strategy("net-benefit")
    assert strategy.plan(situation([0.3])).picks
    dear = strategy.plan(situation([0.3], ask_price=2.5))
    assert not dear.picks
    assert "cost more" in dear.shortfall


def test_net_benefit_takes_functions_and_the_papers_estimate():
    inquiry = situation([1.0] * 30)  # 10 sqrt(k) - k peaks at 25
    assert len(people("net-benefit", inquiry, benefit=lambda n: 10 * sqrt(n), surplus=True)) == 25
    assert people("net-benefit", trained(TENTHS), rates="interval", surplus=True) == ["p7", "p6"]
    with pytest.raises(InputError, match="must not fall"):
        people("net-benefit", inquiry, benefit=lambda n: -n)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"name": "top-k", "k": 0}, "top-k.k: it should be greater than 0"),
        ({"name": "quota", "confidence": 90}, "confidence: it should be less than 1"),
        ({"name": "optimal-interval", "size": 0.25}, 'size: write a number .* "25%"'),
        ({"name": "optimal-interval", "size": 2, "max_size": 3}, "either size"),
        ({"name": "optimal-interval", "min_size": 4, "max_size": 3}, "above max_size"),
        ({"name": "net-benefit", "cost": [1, -1]}, "cost: write a number from 0 up"),
        ({"name": "net-benefit", "benefit": "lots"}, "benefit: write a number"),
    ],
)
def test_bad_options_name_the_key_and_the_cure(spec, message):
    with pytest.raises(InputError, match=message):
        load_strategy(spec)
