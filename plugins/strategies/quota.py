"""The fewest asks that bring enough replies by the deadline, at a stated confidence.

One wave would have to cover the worst luck. Several can each be small, because a later one makes
up for an earlier one's bad luck, or for a model that promised too much.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from askbot.contracts.model import Floats, Ints
from askbot.contracts.strategy import Pick, Plan, Situation
from askbot.contracts.wording import count

from .odds import chance_of_enough, fewest
from .picking import ByChance, likeliest, percent, picks_of, still_to_ask
from .waves import LAST_CALL, Pace, newcomers

_LATE_PRICE = 0.4  # scales the gain in confidence that an ask must bring after the last call
_PATIENCE = 0.97  # the share of a goal already out of reach that must survive a wait
_HOPELESS = 1e-6


@dataclass(frozen=True)
class _Outlook:
    """What asking down a queue of candidates would do for an inquiry."""

    situation: Situation
    queue: Ints

    @property
    def need(self) -> int:
        return self.situation.want - self.situation.replies

    @cached_property
    def chances(self) -> Floats:
        return self.situation.candidates.chance[self.queue]

    @cached_property
    def enough(self) -> Floats:
        return self.given(self.chances)

    def given(self, chances: Floats) -> Floats:
        """The chance of success with the open asks and the first 0, 1, ... of these."""
        return chance_of_enough(self.need, self.situation.open_asks.chance, chances)

    def joined_by(self, others: Floats) -> tuple[Floats, Ints]:
        """The same for the best of the queue and others, and how many of the queue each takes."""
        chances = np.append(self.chances, others)
        best = np.argsort(-chances, kind="stable")[: max(self.situation.room, 0)]
        return self.given(chances[best]), np.append(0, np.cumsum(best < len(self.queue)))


class Quota(ByChance):
    """The fewest who will bring enough replies in time."""

    asks_at_once: ClassVar[bool] = False

    confidence: float = Field(0.9, gt=0, lt=1)  # of `want` replies by the deadline
    explore: float = Field(0.05, ge=0, le=1)  # the share of asks that go to anyone, as a control
    min_chance: float = Field(0.01, gt=0, le=1)  # nobody less likely is picked on merit

    def plan(self, situation: Situation) -> Plan:
        done = situation.settled or situation.replies >= situation.want
        if done or situation.now >= situation.deadline:
            return Plan()
        outlook = _Outlook(situation, self._queue(situation))
        shortfall = self._shortfall(outlook)
        if not len(outlook.queue):
            return Plan(shortfall=shortfall)
        at_once = max(fewest(outlook.enough, self.confidence), outlook.need)
        pace = Pace.of(situation, outlook.queue[:at_once])
        if pace.too_late():
            return Plan(shortfall=shortfall)

        # Each of the tries left may fail this often, for all of them to fail as rarely as allowed.
        bar = 1 - (1 - self.confidence) ** (1 / pace.tries_left)
        wave = self._early_wave if pace.until_last_call else self._late_wave
        picks = self._picks(outlook, wave(outlook, pace, bar), bar)
        look_again = None if pace.too_late(pace.pause) else situation.now + pace.pause
        return Plan(picks, look_again, shortfall)

    def _queue(self, situation: Situation) -> Ints:
        """Those worth asking, best first, up to far more than any confidence could call for."""
        queue = likeliest(situation.candidates, still_to_ask(situation, None))
        chances = situation.candidates.chance[queue]
        return queue[(chances >= self.min_chance) & (chances.cumsum() < 4 * situation.want + 60)]

    def _early_wave(self, outlook: _Outlook, pace: Pace, bar: float) -> int:
        """Enough to reach the bar; more if the rest cannot wait, fewer if better ones will come."""
        chances, reachable = outlook.chances, float(outlook.enough[-1])
        floor = self.confidence if reachable >= self.confidence else reachable * _PATIENCE
        later = chances * pace.worth(pace.pause) / pace.worth()

        def rest_can_wait(size: int) -> bool:
            return bool(outlook.given(np.append(chances[:size], later[size:]))[-1] >= floor)

        wait = pace.until_last_call / 2
        coming = newcomers(outlook.situation, wait) * pace.worth(wait) / pace.worth()
        size = fewest(outlook.enough, bar * floor / self.confidence)
        if reachable < _HOPELESS:  # nothing to save by waiting, and some replies beat none
            size = len(chances)
        elif not rest_can_wait(size):
            size = bisect_left(range(len(chances)), True, size, key=rest_can_wait)
        if len(coming):
            enough, present = outlook.joined_by(coming)
            if enough[-1] >= self.confidence:
                size = min(size, int(present[fewest(enough, bar)]))
        return size

    def _late_wave(self, outlook: _Outlook, pace: Pace, bar: float) -> int:
        """Only those who add enough, or every unlucky inquiry would end by asking everybody.

        An inquiry that has been short of people is first allowed the asks it could expect to need.
        """
        situation, sizes = outlook.situation, np.arange(fewest(outlook.enough, bar) + 1)
        price = _LATE_PRICE * (1 - self.confidence) * pace.tries_in_all * pace.full_chance
        worthwhile = int((outlook.enough[sizes] - price * sizes).argmax())
        owed = int(situation.want / pace.full_chance) - len(situation.asked)
        return max(worthwhile, min(owed, int(sizes[-1])))

    def _picks(self, outlook: _Outlook, size: int, bar: float) -> list[Pick]:
        """The head of the queue, with controls slipped in. A weak control makes the wave longer."""
        candidates, rng = outlook.situation.candidates, outlook.situation.rng
        chosen: dict[int, bool] = {}
        best = map(int, outlook.queue)
        anyone = iter(lambda: int(rng.integers(len(candidates))), None)
        for control in (rng.random(min(2 * size, len(outlook.queue))) < self.explore).tolist():
            chosen[next(i for i in (anyone if control else best) if i not in chosen)] = control
        if any(islice(chosen.values(), size)) and outlook.enough[size]:
            level = min(float(outlook.enough[size]), max(bar, float(outlook.enough[size - 1])))
            size = max(size, fewest(outlook.given(candidates.chance[list(chosen)]), level))
        return [
            pick
            for index, control in islice(chosen.items(), size)
            for pick in picks_of(candidates, [index], at_random=control)
        ]

    def _shortfall(self, outlook: _Outlook) -> str | None:
        situation = outlook.situation
        if outlook.enough[-1] >= self.confidence:
            return None
        coming = newcomers(situation, situation.deadline - situation.now) * LAST_CALL
        best = float(outlook.joined_by(coming)[0][-1])
        if best >= self.confidence:
            return None
        best = min(best, max(self.confidence - 0.006, 0))  # never rounded up to the goal
        if len(outlook.queue) >= situation.room:
            cause = f"the limits leave room for {count(max(situation.room, 0), 'more ask')}"
        else:
            cause = f"there {'is' if len(outlook.queue) == 1 else 'are'} "
            cause += f"{count(len(outlook.queue), 'person', 'people')} left worth asking"
        return (
            f"the chance of {count(outlook.need, 'more reply', 'more replies')} in time is "
            f"{percent(best)} at best, short of {self.confidence * 100:g}%: {cause}"
        )
