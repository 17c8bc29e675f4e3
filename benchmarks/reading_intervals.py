"""Simulated: how often the 90% interval holds the hidden truth, with one reply in ten a joke."""

import argparse
import math
from collections.abc import Callable
from random import Random

from askbot.adapters.mock import words
from askbot.adapters.mock.options import MockOptions
from askbot.adapters.mock.topics import Topic
from askbot.contracts.adapter import Interest

from .reading import synthesize

JOKE_SHARE = 0.1
SIZES = (3, 4, 5, 8, 20)
QUESTIONS = {"duration": "How long was the wait?", "number": "How many?", "rating": "Out of 5?"}

Crowd = Callable[[Random, int], tuple[float, list[str]]]


def mock_crowd(kind: str) -> Crowd:
    """The mock platform's own truths, wording and jokes."""
    topic, noise = Topic(Interest(campaign="test", answer=kind)), MockOptions().noise

    def crowd(luck: Random, size: int) -> tuple[float, list[str]]:
        truth = float(topic.truth(luck.getrandbits(32), "", 0))
        return truth, [
            luck.choice(words.JOKES)
            if luck.random() < JOKE_SHARE
            else words.answer(topic, truth, noise, luck)
            for _ in range(size)
        ]

    return crowd


def noisy_crowd(noise: float) -> Crowd:
    """Log-normal reports in whole minutes. Every joke is a readable one, 3 to 100 times off."""

    def crowd(luck: Random, size: int) -> tuple[float, list[str]]:
        truth = luck.uniform(5, 60)
        errors = (
            luck.choice((-1, 1, 1)) * luck.uniform(math.log(3), math.log(100))
            if luck.random() < JOKE_SHARE
            else luck.gauss(0, noise)
            for _ in range(size)
        )
        return truth * 60, [f"{truth * math.exp(error):.0f} min" for error in errors]

    return crowd


def coverage(kind: str, crowd: Crowd, runs: int) -> list[float]:
    """For each size, among the inquiries that got an interval."""
    luck = Random(0)
    cases = [crowd(luck, size) for size in SIZES for _ in range(runs)]
    answers = synthesize(kind, ((QUESTIONS[kind], texts) for _, texts in cases))
    held = [
        answer["interval"] and answer["interval"][0] <= truth <= answer["interval"][1]
        for (truth, _), answer in zip(cases, answers, strict=True)
    ]
    by_size = (held[start : start + runs] for start in range(0, len(held), runs))
    return [batch.count(True) / (runs - batch.count(None)) for batch in by_size]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    crowds = {f"mock {kind}": (kind, mock_crowd(kind)) for kind in QUESTIONS}
    crowds |= {f"log-normal {noise}": ("duration", noisy_crowd(noise)) for noise in (0.1, 0.3, 0.6)}
    print(f"{'replies':16}", *(f"{size:6}" for size in SIZES))
    for name, (kind, crowd) in crowds.items():
        print(f"{name:16}", *(f"{share:6.1%}" for share in coverage(kind, crowd, runs)), flush=True)


if __name__ == "__main__":
    main()
