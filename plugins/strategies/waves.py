"""How long an inquiry can afford to wait before it asks more people, and who may turn up."""

from dataclasses import dataclass

import numpy as np

from askbot.contracts.model import Floats, Ints
from askbot.contracts.strategy import Situation

# An ask's worth is its chance of a reply in time, over what it would have been in the first wave.
LAST_CALL = 0.75  # the worth at which the full confidence must be in hand
_TOO_LATE = 0.35  # below this worth, most who reply would do so after the deadline
_MOST_TRIES = 8
_SHARES = np.array([1 / 256, 1 / 32, 1 / 8, 1 / 3, 1])


@dataclass(frozen=True)
class Pace:
    """How quickly the best candidates reply, in the time from the first wave to the deadline."""

    spans: Floats
    replied: Floats  # by each span, as a share of those who reply within the longest
    full_chance: float  # their mean chance, given the longest
    left: float  # until the deadline

    @classmethod
    def of(cls, situation: Situation, best: Ints) -> "Pace":
        began = situation.open_asks.asked_at.min(initial=situation.now)
        spans = (situation.deadline - began) * _SHARES
        within = situation.candidates.forecast.within
        curve = np.array([0.0, *(within(span)[best].sum() for span in spans.tolist())])
        left = situation.deadline - situation.now
        return cls(np.append(0.0, spans), curve / curve[-1], curve[-1] / len(best), left)

    @property
    def whole(self) -> float:
        return float(self.spans[-1])

    def worth(self, wait: float = 0.0) -> float:
        """That of an ask sent after this wait."""
        return float(np.interp(self.left - wait, self.spans, self.replied))

    def _time_for(self, share: float) -> float:
        return float(np.interp(share, self.replied, self.spans))

    def too_late(self, wait: float = 0.0) -> bool:
        return self.worth(wait) < _TOO_LATE or self.left - wait < self.whole / 12

    def _spare(self, left: float) -> float:
        """However quick the model takes people to be, the last call leaves a sixth of the time."""
        return max(left - max(self._time_for(LAST_CALL), self.whole / 6), 0.0)

    @property
    def until_last_call(self) -> float:
        return self._spare(self.left)

    def _tries(self, left: float) -> float:
        return min(1 + 2 * self._spare(left) / self._time_for(0.5), _MOST_TRIES)

    @property
    def tries_left(self) -> float:
        """The last call, and two more for each typical reply time that fits before it."""
        return self._tries(self.left)

    @property
    def tries_in_all(self) -> float:
        return self._tries(self.whole)

    @property
    def pause(self) -> float:
        """The wait until the next wave: a typical reply time, but never past the last call."""
        listen = min(self._time_for(0.5), self.whole / 8)
        return max(min(listen, self.until_last_call or listen), self.whole / 100)


def newcomers(situation: Situation, wait: float) -> Floats:
    """The chances of those likely to turn up during a wait: as many, and as good, as just did."""
    if not situation.pool_grows:
        return np.empty(0)
    since, candidates, asks = situation.now - wait, situation.candidates, situation.open_asks
    lately = candidates.chance[candidates.qualified_at > since], asks.chance[asks.asked_at > since]
    return np.concatenate(lately)
