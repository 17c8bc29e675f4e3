"""Soulier et al., Algorithm 1: drop the least informative person, until it costs too much."""

import math
from typing import Literal

import numpy as np

from askbot.contracts.model import Floats, Ints

# p(u) in equation 4: the same for all, P(u|q), or in proportion to 1 / P(u|q).
Prior = Literal["uniform", "relevance", "inverse"]
TIE = 1e-9  # values this close are equal


def best_group(relevance: Floats, likelihood: Floats, prior: Prior) -> Ints:
    """The positions of those who are left when the elimination stops.

    `relevance` is each person's cosine with the question and `likelihood[j, k]` is L(j, k), all
    above 0. Of people who tie, the last listed is dropped. The entropy of weights w is
    log(sum w) - sum(w log w) / sum w, so running sums make each step linear in the group's size.
    """
    size = len(relevance)
    pairs = likelihood * (1 - np.eye(size))
    pairs_log = pairs * np.log(likelihood)
    sums, sums_log = pairs.sum(axis=0), pairs_log.sum(axis=0)
    relevance_log = relevance * np.log(relevance)
    weight = {"uniform": np.ones(size), "relevance": relevance, "inverse": 1 / relevance}[prior]
    present, gone = np.ones(size), np.zeros(size)

    dropped, ratios = [], []
    for left in range(size, 1, -1):
        total = float(relevance @ present)
        entropy = math.log(total) - float(relevance_log @ present) / total  # equation 3
        # Equations 4 and 5. With one other person, there is nothing to be uncertain of.
        given = (np.log(sums) - sums_log / sums) * weight * ((left > 2) / (weight @ present))
        given += gone
        least_gain = size - 1 - int((given >= given.max() - TIE)[::-1].argmax())  # equation 8
        ratios.append(1 - given[least_gain] / entropy)  # equation 1, over H(g)
        dropped.append(least_gain)  # equation 9
        present[least_gain], gone[least_gain] = 0, -np.inf
        sums -= pairs[least_gain]
        sums_log -= pairs_log[least_gain]

    bends = np.diff(ratios, 2)  # equation 7; the first is at t = 2
    stop = 2 + int(np.argmax(bends >= bends.max() - TIE)) if len(bends) else 0
    return np.delete(np.arange(size), dropped[:stop])
