"""Features and scores for many people, beside a plain per-person transcription of the formulas.

The history is synthetic: three posts in ten mention someone, and one in five is a question.
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator

import numpy as np

from askbot.contracts.records import Post
from askbot.contracts.time import DAY, HOUR
from askbot.history import History
from askbot.models import built_in
from tests.models.oracle import Oracle

NOW = 1.8e9
BATCH = 100_000


def synthetic(people: list[str], each: int) -> Iterator[list[Post]]:
    random, total = np.random.default_rng(0), len(people) * each
    authors, channels = random.permutation(total) % len(people), [f"c{n}" for n in range(50)]
    mentions = [(person,) for person in people]
    for start in range(0, total, BATCH):
        batch = authors[start : start + BATCH].tolist()
        yield [
            Post(
                str(number),
                people[author],
                NOW - 90 * DAY * (1 - number / total),
                "Does it work?" if number % 5 == 0 else "It works.",
                channels[author % len(channels)],
                mentions=mentions[(author + 1 + number % 7) % len(people)] * (number % 10 < 3),
            )
            for number, author in enumerate(batch, start)
        ]


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--posts", type=int, default=200, help="for each person")
    options = parser.parse_args()
    people, history, model = [f"u{n}" for n in range(options.people)], History(), built_in()
    for batch in synthetic(people, options.posts):
        history.add(batch)

    loaded, ours = peak_megabytes(), []
    for _ in range(2):
        start = time.process_time()
        chances = model.forecast(history.as_of(NOW), people, NOW).within(HOUR)
        ours.append(time.process_time() - start)
    peak = peak_megabytes()

    start = time.process_time()
    oracle = Oracle(history.rows)
    indexing = time.process_time() - start
    expected = [oracle.chance_in_an_hour(model, person, NOW) for person in people]
    plain = time.process_time() - start
    for name, fast, slow in (("first call", ours[0], plain), ("later", ours[1], plain - indexing)):
        print(f"{name}: {fast:.2f} s against {slow:.1f} s, {slow / fast:.0f} times faster")
    print(f"largest difference {np.abs(chances - expected).max():.0e}")
    print(f"peak memory: {loaded:.0f} MB with the history loaded, {peak:.0f} MB after scoring")


if __name__ == "__main__":
    main()
