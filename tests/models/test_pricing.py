import numpy as np
import pytest

from askbot.models.routing.pricing import Demand


def price(chances, used=0, limit=2, weeks=1.0, floor=0.0, turn=1.0):
    chance = np.array(chances, float).reshape(-1, 1)
    demand = Demand(chance, np.full_like(chance, turn), weeks)
    return demand.prices(np.array([used]), np.array([limit]), floor)[0]


@pytest.mark.parametrize(("rate", "limit"), [(1, 2), (6, 2), (9, 5)])
def test_it_is_the_value_that_a_markov_chain_loses_by_one_more_ask(rate, limit):
    moves = np.diag(np.full(limit, float(rate)), 1) + np.diag(np.arange(1.0, limit + 1), -1)
    moves -= np.diag(moves.sum(axis=1))
    earned = np.append(np.full(limit, 0.3 * rate), 0)
    # Poisson's equation, with the value of an unused allowance at 0: the first unknown is the gain.
    solved = np.linalg.solve(np.column_stack((np.ones(limit + 1), -moves[:, 1:])), earned)
    lost = -np.diff(np.append(0, solved[1:]))
    assert [price([0.3] * rate, used, limit) for used in range(limit)] == pytest.approx(lost)


def test_what_makes_an_ask_dear():
    week = [0.5, 0.4, 0.4, 0.3, 0.1, 0.1]
    assert price([]) == price([0.0, 0.0]) == price(week, floor=0.5) == 0
    assert price(week, used=1) > price(week) > price(week, limit=5) > 0
    assert price(week) > price(week, weeks=4)
    assert price(week) > price(week, turn=0.3)


def test_the_question_that_suits_someone_best_always_beats_their_price():
    for seed in range(20):
        chances = np.random.default_rng(seed).beta(0.5, 2, 100)
        assert price(chances, used=1) < chances.max()


def test_a_limit_of_a_thousand_costs_nothing():
    assert price([0.5] * 10, limit=1000) == 0
