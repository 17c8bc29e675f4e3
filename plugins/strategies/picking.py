"""What the strategies that go by the chance of a reply have in common."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from askbot.contracts.model import Ints
from askbot.contracts.strategy import Candidates, Pick, Situation, Strategy


def likeliest(candidates: Candidates, size: int | None = None) -> Ints:
    """Positions, best first. Among equals, whoever was asked least lately, then the freshest."""
    among = np.arange(len(candidates))
    if size is not None and 0 < size < len(among):
        among = np.flatnonzero(candidates.chance >= np.partition(candidates.chance, -size)[-size])
    keys = (-candidates.qualified_at[among], candidates.load[among], -candidates.chance[among])
    return among[np.lexsort(keys)[:size]]


def still_to_ask(situation: Situation, total: int | None) -> int:
    """How many may be picked now, if the whole inquiry is to send `total` asks at most."""
    if situation.settled or situation.replies >= situation.want:
        return 0
    left = situation.room if total is None else total - len(situation.asked)
    return max(0, min(left, situation.room, len(situation.candidates)))


def percent(chance: float) -> str:
    """Never rounded to a certainty that it is not."""
    if 0 < chance < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def picks_of(
    candidates: Candidates, chosen: Iterable[int], why: str = "", *, at_random: bool = False
) -> list[Pick]:
    """Each with the strategy's reason, their chance, and the model's reasons for that."""
    picks = []
    for index in map(int, chosen):
        chance = float(candidates.chance[index])
        evidence = ", ".join(candidates.forecast.reasons(index))
        phrases = (
            "picked at random" if at_random else why,
            f"{percent(chance)} likely to reply in time",
            evidence,
        )
        reason = "; ".join(filter(None, phrases))
        picks.append(Pick(candidates.people[index], reason, chance, at_random=at_random))
    return picks


class ByChance(Strategy):
    """A strategy whose options say how many to ask, so that its ranking is the model's."""

    asks_at_once: ClassVar[bool] = True

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        return picks_of(situation.candidates, likeliest(situation.candidates, top))
