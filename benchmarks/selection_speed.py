"""How a plan's time and memory grow with the pool, beside the cost of sorting that pool once."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from timeit import timeit

import numpy as np

from askbot.cli.common import print_table
from askbot.config.plugins import load_strategy
from askbot.testing.situations import situation

SIZES = (300, 10_000, 100_000)
STRATEGIES = (
    {"name": "quota"},
    {"name": "optimal-interval", "max_size": 50},
    {"name": "net-benefit"},
)


def seconds(work: Callable[[], object], repeats: int = 20) -> float:
    work()
    return timeit(work, timer=time.process_time, number=repeats) / repeats


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    rows, rng = [], np.random.default_rng(0)
    for spec in STRATEGIES:
        for size in SIZES:
            # The training set grows with the pool, and no limit on asks shortens the search.
            chances, scores = rng.beta(1.2, 6, (2, size))
            inquiry = situation(chances, want=3, held_out=(scores, rng.random(size) < scores))
            plan = partial(load_strategy(spec).plan, inquiry)
            took, sort = seconds(plan), seconds(partial(np.argsort, chances, kind="stable"))
            figures = took * 1000, took / sort, peak_bytes(plan) / 1e6
            rows.append([spec["name"], f"{size:,}", *(f"{figure:.2f}" for figure in figures)])
    print_table(["strategy", "candidates", "ms a plan", "in sorts", "peak MB"], rows)


if __name__ == "__main__":
    main()
