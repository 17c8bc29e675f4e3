"""Simulated: the asks that `quota` needs, beside the smallest fixed `random` and `top-k`."""

import argparse
import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from askbot.cli.common import print_table
from askbot.config.plugins import load_strategy
from askbot.contracts.model import Floats, Ints
from askbot.contracts.strategy import Candidates, OpenAsks, Strategy
from askbot.contracts.time import DAY, HOUR, MINUTE
from askbot.testing.situations import situation


@dataclass(frozen=True)
class Population:
    pool: int
    want: int
    within: float
    willing: tuple[float, float]  # the beta distribution of each one's chance of ever replying
    delay: float  # the median wait for a reply, which is log-normal
    spread: float  # its sigma
    truth: float = 1.0  # real chances over those that the strategy is told
    arriving: float = 0.0  # the share of the pool that turns up only after the inquiry opens


POPULATIONS = {
    "travellers": Population(100, 3, HOUR, (2.0, 4.0), 6 * MINUTE, 1.5),
    "colleagues": Population(150, 2, 4 * HOUR, (1.2, 6.0), 20 * MINUTE, 1.5),
    "forum": Population(300, 5, DAY, (0.8, 7.0), 2 * HOUR, 1.8),
}


@dataclass(frozen=True)
class People:
    """A forecast in which each person has their own willingness and their own pace."""

    willing: Floats
    delay: Floats
    spread: float

    def within(self, seconds: float | Floats) -> Floats:
        return self.willing * ndtr(np.log(np.maximum(seconds, 1e-9) / self.delay) / self.spread)

    def reasons(self, index: int) -> list[str]:
        return []

    def only(self, rows: Ints) -> "People":
        return People(self.willing[rows], self.delay[rows], self.spread)


def inquire(strategy: Strategy, population: Population, seed: int) -> tuple[bool, int]:
    """Plan whenever the loop would. Whether enough replies came in time, and the asks sent."""
    rng, size, deadline = np.random.default_rng(seed), population.pool, population.within
    pace = population.delay * rng.lognormal(0, 0.5, size)
    people = People(rng.beta(*population.willing, size), pace, population.spread)
    delay = pace * np.exp(population.spread * ndtri(rng.random(size)))
    delay[rng.random(size) >= people.willing * population.truth] = math.inf
    qualified_at = (rng.random(size) - 1 + population.arriving) * deadline
    qualified_at /= population.arriving or 1
    asked_at, now = np.full(size, math.inf), 0.0
    opening = situation([], within=deadline, want=population.want, rng=rng)
    while now < deadline and (replies := int(sum(asked_at + delay <= now))) < population.want:
        asked = asked_at <= now
        free = np.flatnonzero(~asked & (qualified_at <= now))
        silent = np.flatnonzero(asked & (asked_at + delay > now))
        forecast, waiting = people.only(free), people.only(silent)
        passed = waiting.within(now - asked_at[silent])
        plan = strategy.plan(
            replace(
                opening,
                now=now,
                replies=replies,
                room=len(free) if not population.arriving else size - int(asked.sum()),
                pool_grows=population.arriving > 0,
                asked=list(map(str, np.flatnonzero(asked).tolist())),
                candidates=Candidates.never_asked(
                    people=list(map(str, free.tolist())),
                    chance=forecast.within(deadline - now),
                    forecast=forecast,
                    qualified_at=qualified_at[free],
                ),
                open_asks=OpenAsks(
                    people=list(map(str, silent.tolist())),
                    asked_at=asked_at[silent],
                    chance=(waiting.within(deadline - asked_at[silent]) - passed) / (1 - passed),
                ),
            )
        )
        asked_at[[int(pick.person) for pick in plan.picks]] = now
        polled = np.ceil(qualified_at / deadline * 30) * deadline / 30
        events = np.concatenate((asked_at + delay, polled, [plan.look_again or deadline, deadline]))
        now = float(events[events > now].min())
    return now < deadline, int(np.isfinite(asked_at).sum())


def measure(strategy: Strategy, population: Population, seeds: range) -> tuple[float, float]:
    """The share of inquiries that succeed, and the asks that each one takes."""
    success, asks = np.mean([inquire(strategy, population, seed) for seed in seeds], axis=0)
    return float(success), float(asks)


def smallest(success_with: Callable[[int], float], confidence: float, most: int) -> int:
    """The smallest fixed size that reaches the confidence, or else `most`."""
    size = 1
    while size < most and success_with(size) < confidence:
        size *= 2
    return bisect_left(range(most), confidence, size // 2 + 1, min(size, most), key=success_with)


def compare(population: Population, confidence: float, seeds: range) -> list[str]:
    quota = load_strategy({"name": "quota", "confidence": confidence})
    success, asks = measure(quota, population, seeds)
    row = [f"{success:.1%}", f"{asks:.2f}"]
    for name in ("random", "top-k"):

        @cache
        def success_with(k: int, name: str = name) -> float:
            return measure(load_strategy({"name": name, "k": k}), population, seeds)[0]

        k = smallest(success_with, confidence, population.pool)
        row += [f"{k} ({success_with(k):.1%})", f"{asks / k:.2f}"]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inquiries", type=int, default=2000)
    parser.add_argument("--confidence", type=float, default=0.9)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--truth", type=float, default=1.0, help="real chances over the model's")
    parser.add_argument("--arriving", type=float, default=0.0, help="share who turn up later")
    options = parser.parse_args()
    seeds = range(options.seed * options.inquiries, (options.seed + 1) * options.inquiries)
    rows = []
    for name, population in POPULATIONS.items():
        varied = replace(population, truth=options.truth, arriving=options.arriving)
        rows.append([name, population.want, *compare(varied, options.confidence, seeds)])
    print_table(["simulated", "want", "success", "asks", "random", "ratio", "top-k", "ratio"], rows)


if __name__ == "__main__":
    main()
