"""Whole commands: `--help` against importing slack-bolt, and each at ten times the size."""

import csv
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import json
from msgspec.structs import replace

from askbot.contracts.records import Post
from askbot.contracts.time import iso
from askbot.history import History
from askbot.history.archive.files import write_posts
from askbot.reading.requests import find_questions

from .harness import data_folder, report, run_python
from .workload import chat_posts, config_text

QUESTIONS = 20  # for each tenth of the archive
ON_FILES = {
    "train": "train posts.jsonl --out response.model",
    "predict": "predict posts.jsonl --asks asks.csv --within 1h --json",
    "route": "route posts.jsonl --questions questions.jsonl --json",
    "replay": "replay posts.jsonl --questions questions.jsonl --strategy coverage --json",
    "import": "import posts.jsonl --account chat",
}
OTHERS = ("init", "check", "demo", "simulate security-wait", "ask Why?", "status", "export")


def copies(posts: Sequence[Post], times: int, folder: Path) -> None:
    """The same community living on for `times` as long, with asks and questions in proportion."""
    folder.mkdir()
    (folder / "askbot.toml").write_text(config_text({}))
    span, found = posts[-1].created_at - posts[0].created_at + 1, find_questions(History(posts))
    questions = found[:: max(1, len(found) // QUESTIONS)][:QUESTIONS]
    with (folder / "asks.csv").open("w") as asks, (folder / "questions.jsonl").open("wb") as file:
        rows = csv.writer(asks)
        rows.writerow(["person", "asked_at"])
        for n in range(times):
            moved = [
                replace(p, id=f"{n}-{p.id}", created_at=p.created_at + n * span) for p in posts
            ]
            write_posts(folder / "posts.jsonl", moved)
            rows.writerows((post.author, iso(post.created_at)) for post in moved[::40])
            for q in questions:
                moment = (q.created_at or 0) + n * span
                file.write(json.encode(replace(q, id=f"{n}-{q.id}", created_at=moment)) + b"\n")


def main(data: Path) -> None:
    bolt, _ = run_python("-c", "import slack_bolt.async_app", times=7)
    own, _ = run_python("-m", "askbot", "--help", times=7)
    against = f"importing slack-bolt {bolt:.2f} s"
    report([("`askbot --help`", f"{own:.2f} s", against, f"{own / bolt:.2f} times as long")])
    with TemporaryDirectory() as name:
        for command in OTHERS:
            seconds, memory = run_python("-m", "askbot", *command.split(), cwd=Path(name))
            report([(f"`{command}`", f"{seconds:.1f} s, {memory:.0f} MB", "", "")])
        posts = chat_posts(data)  # only now: a child's peak memory starts from its parent's
        usual, large = Path(name, "usual"), Path(name, "large")
        copies(posts, 1, usual)
        copies(posts, 10, large)
        for title, command in ON_FILES.items():
            small, _ = run_python("-m", "askbot", *command.split(), cwd=usual)
            seconds, memory = run_python("-m", "askbot", *command.split(), cwd=large)
            work = f"`{title}`, {10 * len(posts):,} posts", f"{seconds:.0f} s, {memory:,.0f} MB"
            report([(*work, f"a tenth: {small:.1f} s", f"{seconds / small:.1f} times as long")])


if __name__ == "__main__":
    main(data_folder(__doc__))
