"""Asking in waves: a few people, and the next few once those have passed or stayed silent."""

import math
from abc import abstractmethod
from dataclasses import replace

import numpy as np
from pydantic import Field, InstanceOf

from askbot.contracts.model import Floats
from askbot.contracts.strategy import OpenAsks, Pick, Plan, Situation, Strategy
from askbot.contracts.time import MINUTE
from askbot.contracts.wording import count

TOO_LATE = 0.15  # no wave starts in this last share of the time
FEWEST_WAVES = 3  # that the asks are spread over, unless more replies than that are missing
RETRY = 0.1  # the share of the time after which a wave that found nobody is tried again


class InWaves(Strategy):
    """Decides when to ask, and how many. A subclass decides whom."""

    patience: float = Field(0.25, gt=0, lt=1)  # the share of the time left that a wave is given

    @abstractmethod
    def choose(self, situation: Situation) -> Plan:
        """Whom it would ask now, best first, up to the situation's `room`."""

    def plan(self, situation: Situation) -> Plan:
        now, deadline = situation.now, situation.deadline
        room = min(situation.room, len(situation.candidates))
        missing = situation.want - situation.replies
        if situation.settled or missing <= 0 or now >= deadline:
            return Plan()
        asked_at = situation.open_asks.asked_at
        whole = deadline - min(asked_at.min(initial=now), situation.question.created_at or now)
        last_call = deadline - TOO_LATE * (deadline - asked_at.min(initial=now))
        turns_end = self._turn_ends(np.append(asked_at, now), deadline)
        awaited = np.count_nonzero(turns_end[:-1] > now)
        look_again = float(turns_end[turns_end > now].min())

        chosen, needed = Plan(), missing - int(awaited)
        if room and needed > 0 and now < last_call:
            most = min(room, max(needed, math.ceil(situation.room / FEWEST_WAVES)))
            chosen = self.choose(replace(situation, room=most))
            chosen = replace(chosen, picks=_wave(situation, chosen, needed)[:most])
            if len(chosen.picks) < needed:
                look_again = now + max(RETRY * whole, MINUTE)

        within_reach = len(situation.open_asks.people) + room
        if within_reach < missing and not situation.pool_grows and not chosen.shortfall:
            wanted = count(missing, "more reply", "more replies")
            shortfall = f"{wanted} wanted, from {count(within_reach, 'person', 'people')} in reach"
            chosen = replace(chosen, shortfall=shortfall)
        return replace(chosen, look_again=look_again if look_again < last_call else None)

    def _turn_ends(self, asked_at: Floats, deadline: float) -> Floats:
        """When silence from someone asked then means that it is the next person's turn."""
        return asked_at + np.maximum(self.patience * (deadline - asked_at), MINUTE)


def _wave(situation: Situation, chosen: Plan, needed: int) -> list[Pick]:
    """A person for each needed reply, and more until half of those missing are expected."""
    chance = dict(zip(situation.candidates.people, situation.candidates.chance, strict=True))
    expected, wave = float(situation.open_asks.chance.sum()), []
    for pick in chosen.picks:
        wave.append(pick)
        expected += chance[pick.person]
        if len(wave) >= needed and expected >= (situation.want - situation.replies) / 2:
            break
    return wave


class Paced(InWaves):
    """A strategy that would ask everyone at once, made to ask in waves."""

    strategy: InstanceOf[Strategy]

    def choose(self, situation: Situation) -> Plan:
        """It plans as if those asked so far had passed, and all who are left were new."""
        fresh = np.full(len(situation.candidates), situation.now)
        return self.strategy.plan(
            replace(
                situation,
                want=situation.want + len(situation.asked),
                open_asks=OpenAsks(),
                candidates=replace(situation.candidates, qualified_at=fresh),
                pool_grows=True,
            )
        )
