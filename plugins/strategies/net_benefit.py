"""Mahmud et al., sections 7.6 and 7.7: the asks whose replies are worth most over their cost."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Annotated, Any, Literal, NamedTuple, cast

import numpy as np
from pydantic import Field, PlainValidator

from askbot.contracts.errors import InputError
from askbot.contracts.model import Floats, Ints
from askbot.contracts.strategy import Plan, Situation
from askbot.contracts.wording import count
from askbot.models.mahmud.intervals import best_net_benefit, totals

from .odds import chance_of_enough, tails
from .optimal_interval import SHORTEST_SHARE, UNTRAINED, describe
from .picking import ByChance, likeliest, percent, picks_of, still_to_ask

_Amounts = tuple[float, ...] | Callable[[int], float]


def _amounts(value: Any) -> _Amounts:
    if callable(value):
        return cast(_Amounts, value)
    try:
        amounts = tuple(map(float, value if isinstance(value, list | tuple) else [value]))
    except (TypeError, ValueError):
        amounts = ()
    if not amounts or not all(0 <= amount < math.inf for amount in amounts):
        raise ValueError("write a number from 0 up, or one for each in turn, such as [10, 5, 1]")
    return amounts


Amounts = Annotated[_Amounts, PlainValidator(_amounts)]
"""For the first, the second and so on, with the last repeating; or a function giving the total."""


def _totals(amounts: Amounts, most: int) -> Floats:
    if callable(amounts):
        return totals(amounts, most)
    return np.append(0.0, np.pad(amounts, (0, most), "edge")[:most].cumsum())


class _Deal(NamedTuple):
    chosen: Ints
    gain: float  # expected, over asking nobody
    basis: str = ""


class NetBenefit(ByChance):
    """Those whose reply is worth the cost of asking."""

    benefit: Amounts = (10.0,)  # of a reply; these defaults are those of the paper's Table 13
    cost: Amounts = (1.0,)  # of an ask, on top of the platform's price
    surplus: bool = False  # replies beyond `want` bring benefit too
    confidence: float = Field(0.0, ge=0, lt=1)  # of `want` replies, or nobody is asked (7.7.2)
    rates: Literal["person", "interval"] = "person"  # each one's chance, or the paper's estimate

    def plan(self, situation: Situation) -> Plan:
        candidates, pool = situation.candidates, likeliest(situation.candidates)
        if situation.asked:  # everyone who was there at the last ask has been weighed already
            last = situation.open_asks.asked_at.max(initial=-math.inf)
            pool = pool[(candidates.qualified_at[pool] > last) & situation.pool_grows]
        if not (most := min(still_to_ask(situation, None), len(pool))):
            return Plan()

        asked = len(situation.asked)
        costs = _totals(self.cost, asked + most)[asked:] + totals(situation.ask_price, most)
        benefits, costs = self._further_benefits(situation, most), costs - costs[0]
        need = situation.want - situation.replies if self.confidence and not asked else 0
        if self.rates == "person":
            deal = self._by_person(situation, pool[:most], benefits, costs, need)
        elif len(situation.model.held_out(situation.deadline - situation.now)[0]):
            deal = self._by_interval(situation, pool, benefits, costs, need)
        else:
            return Plan(shortfall=UNTRAINED)

        if deal is None:
            goal = f"a {percent(self.confidence)} chance of {count(need, 'reply', 'replies')}"
            return Plan(shortfall=f"no choice of people gives {goal}")
        if not len(deal.chosen) and not asked:
            return Plan(shortfall="asking anyone would cost more than their reply is likely worth")
        why = f"expected net benefit {deal.gain:,.2f} from {count(len(deal.chosen), 'ask')}"
        return Plan(picks_of(candidates, deal.chosen, why + deal.basis))

    def _further_benefits(self, situation: Situation, most: int) -> Floats:
        """What 0, 1, ... new replies add, on average over what the open asks may bring."""
        waiting = situation.open_asks.chance
        replies = situation.replies + np.arange(len(waiting) + most + 1)
        counted = replies if self.surplus else np.minimum(replies, situation.want)
        benefits = _totals(self.benefit, int(counted[-1]))[counted]
        if not (np.diff(benefits) >= 0).all():
            raise InputError("net-benefit: benefit gives a total, which must not fall with replies")
        from_open = reduce(np.convolve, np.column_stack((1 - waiting, waiting)), np.ones(1))
        benefits = np.correlate(benefits, from_open)
        return benefits - float(benefits[0])

    def _by_person(
        self, situation: Situation, queue: Ints, benefits: Floats, costs: Floats, need: int
    ) -> _Deal | None:
        """For any number of asks the likeliest people are best, which leaves only the number."""
        chances, steps = situation.candidates.chance[queue], np.diff(benefits)
        net = steps[-1] * np.append(0.0, chances.cumsum()) - costs  # the linear part
        bends = np.trim_zeros(np.where(np.isclose(steps, steps[-1]), 0, steps - steps[-1]), "b")
        for bend, tail in zip(bends, tails(chances, len(bends)), strict=True):
            net += bend * tail
        net[chance_of_enough(need, np.empty(0), chances) < self.confidence - 1e-9] = -math.inf
        size = int(net.round(9).argmax())
        return _Deal(queue[:size], float(net[size])) if net[size] > -math.inf else None

    def _by_interval(
        self, situation: Situation, pool: Ints, benefits: Floats, costs: Floats, need: int
    ) -> _Deal | None:
        scores, replied = situation.model.held_out(situation.deadline - situation.now)
        choice = best_net_benefit(
            scores,
            replied,
            len(pool),
            benefits.item,
            costs.item,
            at_least=need,
            confidence=self.confidence,
            min_size=math.ceil(SHORTEST_SHARE * len(scores)),
            max_asks=len(costs) - 1,
        )
        if choice is None or choice.interval is None:
            return None if choice is None else _Deal(pool[:0], 0.0)
        _, stop = choice.interval.ranks(situation.candidates.chance[pool[::-1]])
        chosen = pool[len(pool) - stop :][: choice.asks]
        return _Deal(chosen, choice.expected, f"; {describe(choice.interval)}")
