"""Speed, side by side: CRAQ against its literal equations, and routing against SQLite FTS5."""

import sqlite3
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np

from askbot.cli.common import print_table
from askbot.contracts.records import Question
from askbot.history import History
from askbot.history.archive.files import load_history
from askbot.history.retrieval import search, warm
from askbot.history.terms import words
from askbot.offline.routing import Router
from askbot.plugins.strategies.craq_elimination import best_group
from askbot.reading.requests import find_questions

from .harness import cpu_seconds, data_folder
from .routing_literal import literal_group

T = TypeVar("T")


def milliseconds(work: Callable[[T], object], items: Sequence[T]) -> float:
    return cpu_seconds(deque, map(work, items), 0) / len(items) * 1000


def elimination() -> None:
    rng = np.random.default_rng(0)
    cases = [(rng.uniform(0.01, 1, 100), rng.uniform(0.01, 1, (100, 100))) for _ in range(20)]
    lists = [(cosine.tolist(), likelihood.tolist()) for cosine, likelihood in cases]
    slow = milliseconds(lambda case: literal_group(*case, "inverse"), lists)
    fast = milliseconds(lambda case: best_group(*case, "inverse"), cases)
    print(f"Elimination of 100: {fast:.2f} ms; literal {slow:.1f} ms; {slow / fast:.0f} times\n")


def routing(history: History) -> None:
    questions = find_questions(history)[-300:]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE posts USING fts5(text, tokenize=porter)")
        rows = [(post.text,) for post in history]
        built = milliseconds(
            lambda all_: db.executemany("INSERT INTO posts VALUES (?)", all_), [rows]
        )

        def fts5(terms: Sequence[str]) -> None:
            query = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms)) or '""'
            select = "SELECT rowid FROM posts WHERE posts MATCH ? ORDER BY rank LIMIT 100"
            db.execute(select, (query,)).fetchall()

        plain = [question.text.replace('"', " ").lower().split() for question in questions]
        whole = milliseconds(fts5, plain)
        topical = milliseconds(fts5, [words(question.text) for question in questions])

    def retrieve(question: Question) -> None:
        search(history.as_of(question.created_at or 0), question.text)

    indexed = milliseconds(warm, [history])
    times = {"FTS5, all words": whole, "FTS5, less stop words": topical}
    times["askbot's retrieval"] = milliseconds(retrieve, questions)
    print(f"{len(history):,} posts: indexed in {indexed:.0f} ms; FTS5 {built:.0f} ms")
    for name in ("coverage", "craq"):
        router = Router.of(name, 10, None, 0)
        for label, some in (("first question", questions[:1]), ("after that", questions[1:])):
            times[f"route, {name}, {label}"] = milliseconds(
                lambda question, router=router: router.rank(history, question), some
            )
    table = [(k, f"{t:.1f}", f"{t / whole:.2f}", f"{t / topical:.2f}") for k, t in times.items()]
    print_table(("A question", "ms", "Of FTS5, all words", "Less stop words"), table)


def main(data: Path) -> None:
    elimination()
    routing(load_history(data / "communities/chat-gitter"))


if __name__ == "__main__":
    main(data_folder(__doc__))
