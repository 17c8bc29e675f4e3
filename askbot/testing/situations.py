"""Situations built from plain chances, to try a strategy with no platform and no trained model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askbot.contracts.model import Bools, Floats, Forecast
from askbot.contracts.records import Outcome, Question
from askbot.contracts.strategy import Candidates, OpenAsks, Situation
from askbot.contracts.time import HOUR, MINUTE
from askbot.history import History, HistoryView


@dataclass(frozen=True)
class PlainForecast:
    """Each person has their `chance` within `span`. Half of all replies come within `delay`."""

    chance: Floats
    span: float = HOUR
    delay: float = 5 * MINUTE

    def within(self, seconds: float | Floats) -> Floats:
        waited = np.clip(seconds, 0, self.span)
        share = waited / (waited + self.delay) * (self.span + self.delay) / self.span
        chance: Floats = self.chance * np.minimum(share, 1)
        return chance

    def reasons(self, index: int) -> list[str]:
        return []


@dataclass(frozen=True)
class PlainModel:
    """Knows each person's chance, and who replied at which score in training."""

    chances: dict[str, float]
    span: float = HOUR
    scores: Floats = field(default_factory=lambda: np.empty(0))
    replied: Bools = field(default_factory=lambda: np.empty(0, np.bool_))

    def forecast(
        self,
        history: HistoryView,
        people: Sequence[str],
        asked_at: float | Floats,
        channels: Sequence[str] | None = None,
    ) -> Forecast:
        return PlainForecast(np.array([self.chances[person] for person in people]), self.span)

    def held_out(self, within: float) -> tuple[Floats, Bools]:
        return self.scores, self.replied

    def learn(self, history: HistoryView, outcomes: Sequence[Outcome]) -> "PlainModel":
        return self


def situation(
    chances: ArrayLike,
    *,
    waiting: ArrayLike = (),
    held_out: tuple[ArrayLike, ArrayLike] = ((), ()),
    within: float = HOUR,
    seed: int = 0,
    **changes: Any,
) -> Situation:
    """An inquiry at time 0 with candidates `p0`, `p1`..., who have these chances of replying.

    `waiting` holds the chances of asks that are still open, and `held_out` the model's scores in
    training with who replied. Any other keyword sets that field of the `Situation`.
    """
    chance, open_chance = np.asarray(chances, np.float64), np.asarray(waiting, np.float64)
    people = [f"p{index}" for index in range(len(chance))]
    asked = [f"asked{index}" for index in range(len(open_chance))]
    known = dict(zip(people + asked, [*chance.tolist(), *open_chance.tolist()], strict=True))
    scores, replied = np.asarray(held_out[0], np.float64), np.asarray(held_out[1], np.bool_)
    plain = Situation(
        question=Question("question", "How long is the wait?"),
        now=0.0,
        deadline=within,
        want=1,
        room=len(chance),
        candidates=Candidates.never_asked(
            people=people,
            chance=chance,
            forecast=PlainForecast(chance, within),
            qualified_at=np.full(len(chance), -HOUR),
        ),
        model=PlainModel(known, within, scores, replied),
        history=History().as_of(0.0),
        rng=np.random.default_rng(seed),
        asked=asked,
        open_asks=OpenAsks(people=asked, asked_at=np.zeros(len(asked)), chance=open_chance),
    )
    return replace(plain, **changes)
