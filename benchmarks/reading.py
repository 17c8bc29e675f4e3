"""How well replies are read and combined, on public data, through `askbot synthesize`."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.metrics import accuracy_score, f1_score, recall_score

from askbot.contracts.answers import Reading
from askbot.contracts.records import Question
from askbot.plugins.answers.opinion import Opinion
from askbot.reading import understand
from askbot.reading.sentiment import sentiment
from askbot.reading.words import stem

from .harness import parser_with_data
from .reading_built_in import read_rows, train_sentiment

Row = Mapping[str, Any]
WAIT = "If you went through security, how long was the wait?"
FOLDS = 5


def synthesize(kind: str, inquiries: Iterable[tuple[str, Sequence[str]]]) -> list[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "replies.jsonl")
        with path.open("w") as file:
            for number, (question, texts) in enumerate(inquiries):
                replies = [{"author": f"u{n}", "text": text} for n, text in enumerate(texts)]
                row = {"id": str(number), "question": question, "replies": replies}
                print(json.dumps(row), file=file)
        command = [sys.executable, "-m", "askbot", "synthesize", path, "--kind", kind, "--json"]
        return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def read_each(kind: str, rows: Sequence[Row], question: str = "") -> list[Any]:
    answers = synthesize(kind, ((row.get("question", question), [row["reply"]]) for row in rows))
    return [answer["replies"][0]["value"] for answer in answers]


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


def yes_no(folder: Path) -> str:
    figures = []
    for name in ("twitter-dev", "circa"):
        rows = read_rows(folder / f"yes-no-{name}.jsonl")
        labels = [row["label"] for row in rows]
        values = [value or "unknown" for value in read_each("yes-no", rows)]
        read = [a == b for a, b in zip(values, labels, strict=True) if a != "unknown"]
        figures.append(
            f"{name}: macro-F1 {f1_score(labels, values, average='macro'):.3f}, "
            f"{len(read) / len(rows):.0%} read, {mean(read):.0%} of those right"
        )
    return "; ".join(figures)


class Refitted(Opinion):
    """The shipped weights have seen every row, so each fold is read with weights of its own."""

    weights: Path

    def read(self, text: str, question: Question) -> Reading | None:
        return Reading(sentiment(text, self.weights))


def sentiments(folder: Path) -> str:
    rows = read_rows(folder / "sentiment.jsonl")
    question = Question("q", "What do you think?")
    labels, values = [], []
    with TemporaryDirectory() as scratch:
        for fold in range(FOLDS):
            kind = Refitted(weights=Path(scratch, f"{fold}.npz"))
            start, end = (len(rows) * edge // FOLDS for edge in (fold, fold + 1))
            train_sentiment(rows[:start] + rows[end:], kind.weights)
            for row in rows[start:end]:
                reading = understand(row["reply"], question, kind).reading
                labels.append(row["label"])
                values.append(reading.value if reading else "none")
    recall = recall_score(labels, values, labels=sorted(set(labels)), average="macro")
    return f"macro-recall {recall:.3f} out of fold; {values.count('none')} rows gave no value"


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
    return (
        f"ROUGE-1 {mean(scores):.3f}; {mean(scores[::2]):.3f} on the topics used for tuning, "
        f"{mean(scores[1::2]):.3f} on the others"
    )


def useful(folder: Path) -> str:
    rows = read_rows(folder / "useful-test.jsonl")
    pairs = [
        (r["useful"], v is not None) for r, v in zip(rows, read_each("text", rows), strict=True)
    ]
    labels, kept = zip(*pairs, strict=True)
    recall, accuracy = recall_score(labels, kept), accuracy_score(labels, kept)
    return f"{recall:.1%} of useful replies kept; accuracy {accuracy:.2f}"


def main() -> None:
    tasks = {f.__name__: f for f in (durations, wait_times, yes_no, sentiments, opinions, useful)}
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=tasks, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or tasks:
        print(f"{name}: {tasks[name](arguments.data / 'replies')}", flush=True)


if __name__ == "__main__":
    main()
