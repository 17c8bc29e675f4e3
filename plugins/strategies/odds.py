"""The number of replies from people who each have their own chance: the Poisson binomial."""

from collections.abc import Iterator

import numpy as np

from askbot.contracts.model import Floats

_NEAR = 1e-13  # keeps logarithms finite at chances of 0 and 1


def tails(chances: Floats, most: int) -> Iterator[Floats]:
    """For 1, 2, ... `most` replies: the chance of at least so many from the first 0, 1, ... people.

    This is P(k, l) = P(k-1, l-1) p + P(k-1, l) (1-p) of Mahmud et al., section 7.6, where the
    second term is misprinted. Dividing by P(k, 0) turns it into a running sum over k, which is
    taken in logarithms. Time is people times replies; memory is people.
    """
    clipped = np.clip(chances, _NEAR, 1 - _NEAR)
    silence = np.log1p(-clipped)
    odds, all_silent = np.log(clipped) - silence, np.concatenate(([0.0], silence.cumsum()))
    ways, tail = np.zeros(len(chances) + 1), np.ones(len(chances) + 1)
    for _ in range(most):
        tail = np.maximum(tail - np.exp(ways + all_silent), 0)
        yield tail
        ways[1:] = np.logaddexp.accumulate(ways[:-1] + odds)
        ways[0] = -np.inf


def chance_of_enough(need: int, waiting: Floats, queue: Floats) -> Floats:
    """The chance of `need` replies from the open asks and the first 0, 1, ... of a queue."""
    chances = np.concatenate((waiting, queue))
    enough = np.full(len(chances) + 1, float(need <= 0))
    if need <= len(chances):
        for tail in tails(chances, need):
            enough = tail
    return enough[len(waiting) :]


def fewest(enough: Floats, level: float) -> int:
    """How far down the queue the level is first reached; its whole length if it never is."""
    reached = enough >= level - 1e-9
    return int(reached.argmax()) if reached.any() else len(enough) - 1
