"""A small group that is likely to know, likely to reply and not redundant, asked in waves."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from pydantic import Field

from askbot.contracts.strategy import Pick, Plan, Situation, Strategy
from askbot.models.answering import likely_answerers

from .picking import percent, still_to_ask


class Coverage(Strategy):
    spread: float = Field(0.3, ge=0, lt=1)  # how much less someone counts at their weekly limit
    patience: float = Field(0.15, ge=0, le=1)  # the share of the time left that a wave is given
    power: float = 0.5

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        return list(islice(self._best_first(situation), top))

    def plan(self, situation: Situation) -> Plan:
        room, now = still_to_ask(situation, None), situation.now
        if not room:
            return Plan()
        asked_at = situation.open_asks.asked_at
        given_until = asked_at + self.patience * (situation.deadline - asked_at)
        awaited = given_until[given_until > now]
        size = min(room, situation.want - situation.replies - len(awaited))
        picks = self.rank(situation, size) if size > 0 else []
        return Plan(
            picks, float(awaited.min(initial=now + self.patience * (situation.deadline - now)))
        )

    def _best_first(self, situation: Situation) -> Iterator[Pick]:
        people = situation.candidates
        found = likely_answerers(situation.history, situation.question, list(people.people))
        worth = (
            found.chance
            * people.chance**self.power
            * (1 - self.spread * people.load / situation.weekly_limit)
        )
        for index in np.argsort(-worth, kind="stable").tolist():
            yield Pick(
                people.people[index],
                f"{percent(people.chance[index])} likely to reply in time",
                float(worth[index]),
            )
