from dataclasses import replace
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from askbot.contracts.time import HOUR, MINUTE
from askbot.plugins.strategies.odds import chance_of_enough
from askbot.plugins.strategies.quota import Quota
from askbot.plugins.strategies.top_k import TopK
from askbot.testing.situations import situation
from benchmarks.quota import POPULATIONS, measure

chance_lists = st.lists(st.floats(0, 1), max_size=4)
QUOTA = Quota(explore=0)


def later(minutes, chance=0.4, pool=50, waiting=(0.01,), **changes):
    """An hour's inquiry whose first wave went so many minutes ago."""
    inquiry = situation([chance] * pool, waiting=waiting, now=minutes * MINUTE, **changes)
    left = inquiry.candidates.forecast.within(HOUR - inquiry.now)
    return replace(inquiry, candidates=replace(inquiry.candidates, chance=left))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 6), chance_lists, chance_lists)
def test_probabilities_agree_with_brute_force(need, waiting, queue):
    def exact(chances):
        return sum(
            prod(p if reply else 1 - p for p, reply in zip(chances, replied, strict=True))
            for replied in product([0, 1], repeat=len(chances))
            if sum(replied) >= need
        )

    expected = [exact(waiting + queue[:size]) for size in range(len(queue) + 1)]
    found = chance_of_enough(need, np.array(waiting), np.array(queue))
    assert found == pytest.approx(expected, abs=1e-10)


def test_probabilities_hold_where_plain_products_would_underflow():
    found = chance_of_enough(900, np.empty(0), np.full(2000, 0.5))
    assert found == pytest.approx(binom.sf(899, np.arange(2001), 0.5), abs=1e-8)


def test_certain_people_are_asked_no_more_than_needed():
    plan = QUOTA.plan(situation([0.2, 1, 0.3, 1, 1], want=3, replies=1))
    assert [pick.person for pick in plan.picks] == ["p1", "p3"]


def test_the_first_wave_is_small_and_another_look_follows():
    plan = QUOTA.plan(situation([0.4] * 50, want=3))
    assert 3 <= len(plan.picks) <= 6  # one wave would take 12
    assert 0 < plan.look_again < 10 * MINUTE
    assert plan.shortfall is None


def test_open_asks_count():
    assert not QUOTA.plan(situation([0.4] * 50, want=2, waiting=[0.6] * 3)).picks
    assert QUOTA.plan(situation([0.4] * 50, want=2, waiting=[0.05] * 3)).picks


def test_waves_grow_towards_the_last_call_and_stop_near_the_deadline():
    early, late, too_late = (QUOTA.plan(later(minutes)) for minutes in (5, 45, 59.5))
    assert 0 < len(early.picks) < len(late.picks)
    assert (too_late.picks, too_late.look_again) == ((), None)


def test_a_pool_with_nobody_to_spare_is_not_kept_waiting():
    confidence = binom.sf(2, 12, 0.4) - 1e-4
    plan = Quota(confidence=confidence, explore=0).plan(situation([0.4] * 12, want=3))
    assert len(plan.picks) == 12


def test_it_holds_back_poor_candidates_while_better_ones_keep_coming():
    inquiry = situation([0.6] + [0.1] * 80, want=2, pool_grows=True)
    qualified_at = np.array([-MINUTE] + [-2 * HOUR] * 80)
    inquiry = replace(inquiry, candidates=replace(inquiry.candidates, qualified_at=qualified_at))
    assert [pick.person for pick in QUOTA.plan(inquiry).picks] == ["p0"]
    assert len(QUOTA.plan(replace(inquiry, pool_grows=False)).picks) > 3


def test_a_small_pool_or_a_tight_limit_is_reported_at_once():
    plan = QUOTA.plan(situation([0.5] * 3, want=3, room=20))
    assert len(plan.picks) == 3
    assert plan.shortfall == (
        "the chance of 3 more replies in time is 12% at best, short of 90%: "
        "there are 3 people left worth asking"
    )
    assert "room for 2 more asks" in QUOTA.plan(situation([0.5] * 50, room=2)).shortfall
    assert "0 people" in QUOTA.plan(situation([0.001] * 50, room=20)).shortfall


def test_a_goal_beyond_the_pool_still_gets_what_replies_it_can():
    assert len(QUOTA.plan(situation([0.5] * 3, want=10)).picks) == 3


def test_no_alarm_while_enough_people_are_turning_up():
    inquiry = situation([0.5] * 3, room=20)
    fresh = replace(inquiry, candidates=replace(inquiry.candidates, qualified_at=np.full(3, -9.0)))
    assert QUOTA.plan(fresh).shortfall
    assert not QUOTA.plan(replace(fresh, pool_grows=True)).shortfall


def test_controls_are_the_stated_share_uniform_and_made_up_for():
    inquiry = situation([0.6] * 20 + [0.001] * 20, want=3)
    plans = [Quota(explore=0.1).plan(inquiry).picks for _ in range(1000)]
    picks = [pick for plan in plans for pick in plan]
    controls = [pick for pick in picks if pick.at_random]
    assert len(controls) / len(picks) == pytest.approx(0.1, abs=0.015)
    assert np.mean([pick.score < 0.5 for pick in controls]) == pytest.approx(0.5, abs=0.07)
    assert all(len({pick.person for pick in plan}) == len(plan) for plan in plans)
    assert np.mean([sum(pick.score > 0.5 for pick in plan) >= 3 for plan in plans]) > 0.99


def test_over_whole_inquiries_it_keeps_its_confidence_with_fewer_asks_than_top_k():
    travellers, seeds = POPULATIONS["travellers"], range(200)
    success, asks = measure(Quota(), travellers, seeds)
    assert success >= 0.9
    assert measure(TopK(k=int(asks / 0.85)), travellers, seeds)[0] < success


def test_waves_make_up_for_a_model_that_promises_too_much():
    flattered, seeds = replace(POPULATIONS["travellers"], truth=0.75), range(200)
    assert measure(Quota(), flattered, seeds)[0] >= 0.88 > measure(TopK(k=7), flattered, seeds)[0]
