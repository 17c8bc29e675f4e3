"""How well replies are read and combined, on public data, through `askbot synthesize`."""

import json
import math
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from askbot.reading.words import stem

from .harness import parser_with_data

Row = Mapping[str, Any]
WAIT = "If you went through security, how long was the wait?"
STOPS = ("stop", "maybe-stop")


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def run(kind: str, inquiries: Iterable[Row]) -> list[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "replies.jsonl")
        lines = (json.dumps({**row, "id": str(number)}) for number, row in enumerate(inquiries))
        path.write_text("\n".join(lines))
        command = [sys.executable, "-m", "askbot", "synthesize", path, "--kind", kind, "--json"]
        return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def synthesize(kind: str, inquiries: Iterable[tuple[str, Sequence[str]]]) -> list[Row]:
    rows = (
        {"question": q, "replies": [{"text": text} for text in texts]} for q, texts in inquiries
    )
    return run(kind, rows)


def read_replies(kind: str, rows: Sequence[Row], question: str = "") -> list[Row]:
    """The value and intent of each row's `reply`."""
    inquiries = ({"question": question, **row, "replies": [{"text": row["reply"]}]} for row in rows)
    return [answer["replies"][0] for answer in run(kind, inquiries)]


def read_each(kind: str, rows: Sequence[Row], question: str = "") -> list[Any]:
    return [reply["value"] for reply in read_replies(kind, rows, question)]


def is_right(value: Any, right: Any) -> bool:
    """`right` is true for any text, and a pair for a range."""
    if isinstance(right, list):
        return bool(right[0] <= value <= right[1])
    if isinstance(value, float) and not isinstance(right, str):
        return math.isclose(value, right, rel_tol=0.01)
    return right is True or value == right


def role_counts(folder: Path) -> Counter[str]:
    by_kind = defaultdict(list)
    for row in read_rows(folder / "roles.jsonl"):
        by_kind[row["kind"]].append(row)
    counts: Counter[str] = Counter()
    for kind, rows in by_kind.items():
        for row, read in zip(rows, read_replies(kind, rows), strict=True):
            valued, answer = read["value"] is not None, row["role"] == "answer"
            counts["answers" if answer else "non-answers"] += 1
            if valued and answer:
                counts["right" if is_right(read["value"], row["right"]) else "wrong"] += 1
            counts["non-answers given a value"] += valued and not answer
            counts["stops missed"] += row["role"] == "stop" and read["intent"] not in STOPS
            counts["false stops"] += row["role"] != "stop" and read["intent"] == "stop"
            counts["needless queries"] += row["role"] != "stop" and read["intent"] == "maybe-stop"
    return counts


def roles(folder: Path) -> str:
    return ", ".join(f"{name} {number}" for name, number in sorted(role_counts(folder).items()))


def durations(folder: Path) -> str:
    rows = read_rows(folder / "durations.jsonl")
    values = read_each("duration", rows, "How long?")
    right = sum(value == row["seconds"] for row, value in zip(rows, values, strict=True))
    return f"{right} of {len(rows)} exact"


def wait_times(folder: Path) -> str:
    rows = read_rows(folder / "wait-times.jsonl")
    right = 0
    for row, value in zip(rows, read_each("duration", rows, WAIT), strict=True):
        span = row["minutes"]
        right += span[0] <= value / 60 <= span[1] if span and value is not None else span == value
    return f"{right} of {len(rows)}"


def _given_and_right(kind: str, rows: Sequence[Row], question: str = "") -> str:
    values = read_each(kind, rows, question)
    given = [value == row["label"] for row, value in zip(rows, values, strict=True) if value]
    return (
        f"a value for {len(given) / len(rows):.1%} of {len(rows)}, {mean(given):.1%} of them right"
    )


def yes_no(folder: Path) -> str:
    return _given_and_right("yes-no", read_rows(folder / "yes-no-twitter-dev.jsonl"))


def indirect(folder: Path) -> str:
    return _given_and_right("yes-no", read_rows(folder / "yes-no-circa.jsonl")[::20])


def sentiment(folder: Path) -> str:
    """The last tenth, which the reader was calibrated on but not trained on."""
    rows = read_rows(folder / "sentiment.jsonl")
    return _given_and_right("opinion", rows[len(rows) * 9 // 10 :], "What do you think of it?")


def rouge_1(summary: str, reference: str) -> float:
    """The F-measure of shared stems (Lin 2004)."""
    ours, theirs = (
        Counter(map(stem, re.findall("[a-z0-9]+", text.lower()))) for text in (summary, reference)
    )
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def opinions(folder: Path) -> str:
    rows: Sequence[Row] = read_rows(folder / "opinions.jsonl")
    asked = ((f"What about {row['topic'].replace('_', ' ')}?", row["sentences"]) for row in rows)
    scores = [
        mean(rouge_1(answer["summary"], gold) for gold in row["gold"])
        for row, answer in zip(rows, synthesize("opinion", asked), strict=True)
    ]
    return f"ROUGE-1 {mean(scores):.3f}"


def accepted(folder: Path) -> str:
    rows = read_rows(folder / "accepted.jsonl")
    whole = 0
    for row, answer in zip(rows, run("text", rows), strict=True):
        solution = " ".join(row["replies"][row["accepted"]]["text"].split())
        whole += any(solution in " ".join(s["text"].split()) for s in answer["statements"])
    return f"{whole} of {len(rows)} solutions whole"


def main() -> None:
    measures = (roles, durations, wait_times, yes_no, indirect, sentiment, opinions, accepted)
    tasks = {measure.__name__: measure for measure in measures}
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=tasks, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or tasks:
        print(f"{name}: {tasks[name](arguments.data / 'replies')}", flush=True)


if __name__ == "__main__":
    main()
