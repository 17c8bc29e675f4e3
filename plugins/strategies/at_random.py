"""The baseline of Mahmud et al., section 5.1: ask anyone who qualifies."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import PositiveInt

from askbot.contracts.strategy import Pick, Plan, Situation, Strategy

from .picking import picks_of, still_to_ask


def draw(situation: Situation, size: int) -> list[Pick]:
    candidates = situation.candidates
    chosen = situation.rng.choice(len(candidates), min(size, len(candidates)), replace=False)
    return picks_of(candidates, chosen, at_random=True)


class Random(Strategy):
    """Anyone who qualifies, by chance."""

    asks_at_once: ClassVar[bool] = True

    k: PositiveInt | None = None  # asks in all; unset, as many as the inquiry has room for

    def plan(self, situation: Situation) -> Plan:
        return Plan(draw(situation, still_to_ask(situation, self.k)))

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        return draw(situation, top)
