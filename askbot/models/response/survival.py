"""Time to a reply, in spells: the hazard is the chance of a reply in a spell, given none before."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.model import Bools, Floats
from askbot.contracts.records import Outcome
from askbot.contracts.time import HOUR, MINUTE

ENDS = np.array([1, 4, 15, 60, 4 * 60, 12 * 60, 24 * 60, 48 * 60]) * MINUTE
HORIZON = 48 * HOUR


def sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def elapsed(seconds: float | Floats) -> Floats:
    """How much of each spell's risk has passed by then. Spells are the last axis.

    Risk is spread evenly over the first spell, and over the logarithm of time in the others. After
    the last, each doubling of the wait adds half of what the doubling before it did.
    """
    wait = np.maximum(seconds, 0.0)[..., None]
    share: Floats = np.log(np.maximum(wait, ENDS[0]) / ENDS[:-1]) / np.log(ENDS[1:] / ENDS[:-1])
    share = np.concatenate((wait / ENDS[0], share), axis=-1).clip(0, 1)
    share[..., -1:] += 1 - HORIZON / np.maximum(wait, HORIZON)
    return share


def chance(hazards: Floats, seconds: float | Floats) -> Floats:
    """1 - Π (1 - h)^elapsed, from each spell's hazard in log odds."""
    risk: Floats = (np.logaddexp(0, hazards) * elapsed(seconds)).sum(axis=-1)
    return -np.expm1(-risk)


@dataclass(frozen=True)
class Waits:
    """Outcomes as arrays."""

    replied: Bools
    after: Floats  # until the reply, or for as long as none is known to have come
    timed: Bools  # if not, the reply came at some time up to `after`

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Waits":
        return cls(
            np.array([o.replied_after is not None for o in outcomes], dtype=np.bool_),
            np.array([o.watched if o.replied_after is None else o.replied_after for o in outcomes]),
            np.array([o.timed for o in outcomes], dtype=np.bool_),
        )

    def __len__(self) -> int:
        return len(self.after)

    def rows(self, which: NDArray[Any] | slice) -> "Waits":
        return Waits(self.replied[which], self.after[which], self.timed[which])

    def by(self, deadline: float) -> tuple[Bools, Bools]:
        """Who replied by then, and for whom that is known. The horizon stands for any later time.

        Without times, replying at all has to stand for replying in time.
        """
        in_time = self.replied & ((self.after <= deadline) | ~self.timed)
        return in_time, self.replied | (self.after >= min(deadline, HORIZON))

    def spells(self, expected: Floats) -> tuple[Floats, Floats]:
        """For each ask and spell: whether the reply came in it, and how much of it was at risk.

        An open ask counts for only as long as it was watched. A reply at an unknown time is
        shared among the spells as the `expected` hazards have it.
        """
        after, replied = self.after[:, None], self.replied[:, None]
        events = (replied & (after <= ENDS)).astype(np.float64)  # so far, the running total
        if (untimed := self.replied & ~self.timed).any():
            limits = np.minimum(ENDS, np.maximum(after[untimed], 1))
            so_far = chance(expected[untimed, None, :], limits)
            events[untimed] = so_far / so_far[:, -1:]
        came = np.diff(events, prepend=0)
        return came, np.where(replied, 1 - events + came, elapsed(self.after).clip(0, 1))
