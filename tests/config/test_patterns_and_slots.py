"""Where RE2 and cronsim, left alone, give wrong results."""

import random
import re
from datetime import UTC, datetime

import pytest

from askbot.config.schedule import Schedule
from askbot.config.settings import Watch
from askbot.contracts.records import Post
from askbot.loop.monitor.watch import Watcher

PATTERNS = [
    *(
        r"\bcafé\b",
        r"\bcaf\b",
        r"\bcafé\b.*\bÉté\b",
        r"caf\B",
        r"^\w{4}$",
        r"é\W+é",
        r"\b(?P<n>a|é)+\b",
    ),
    *(r"(?m)^été\b", r"\b[\w-]{5,}\b", r"[^\w\s]\b", r"\bмир\b", r"\b\x61\b", r"a\b[^]a]", "f.$"),
]


def matches(patterns, text):
    watcher = Watcher({pattern: Watch(regex=(pattern,)) for pattern in patterns})
    return {name for name, _ in watcher.match(Post("1", "ann", 0.0, text))}


def test_patterns_know_words_as_pythons_own_do():
    dice, pieces = (
        random.Random(0),
        ["café", "Été", "caf", "é", "a", "w", "МИР", *" " * 3, "-", "\n", "🙂"],
    )
    watcher = Watcher({pattern: Watch(regex=(pattern,)) for pattern in PATTERNS})
    seen = set()
    for _ in range(3000):
        text = "".join(dice.choices(pieces, k=dice.randint(1, 6))).rstrip("\n")
        expected = {pattern for pattern in PATTERNS if re.search(pattern, text, re.IGNORECASE)}
        assert {name for name, _ in watcher.match(Post("1", "ann", 0.0, text))} == expected, text
        seen |= expected
    assert seen == set(PATTERNS)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\b\Qc++ é\E\b", "c++ é"),
        (r"\bkafka\b", "我用kafka了"),
        (r"\b\pL[[:alpha:]]\x{e9}\b", "thé"),
    ],
)
def test_re2s_own_syntax_holds_beside_a_word_boundary(pattern, text):
    assert matches([pattern], text) == {pattern}


@pytest.mark.parametrize("line", ["30 2 * * *", "*/20 * * * *", "15 * * * *", "0,45 2,3 * * *"])
def test_slots_keep_their_order_through_the_repeated_autumn_hour(line):
    schedule = Schedule(line, "Europe/Paris")
    start = datetime(2026, 10, 24, 23, tzinfo=UTC).timestamp()
    for moment in range(int(start), int(start) + 4 * 3600, 300):
        latest, following = schedule.latest(moment), schedule.after(moment)
        assert latest <= moment < following == schedule.after(latest)
