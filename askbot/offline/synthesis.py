"""Read replies that were gathered elsewhere, and combine them as the loop would."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from askbot.config.plugins import load_answer_kind
from askbot.contracts.answers import Answer, AnswerKind, Reply
from askbot.contracts.records import Question
from askbot.history.archive.files import read_records
from askbot.reading import understand, voices


class Said(Struct, frozen=True):
    text: str | None
    author: str = ""  # without one, a reply is a person of its own


class Gathered(Struct, frozen=True):
    """A question and its replies, the oldest first."""

    id: str
    question: str
    replies: tuple[Said, ...]
    choices: tuple[str, ...] = ()


class Synthesis(Struct, frozen=True):
    question: Question
    replies: tuple[Reply, ...]  # their ids count from "1"
    answer: Answer


def synthesize(
    path: str | Path,
    kind: str | Mapping[str, Any] | AnswerKind,
    renames: Mapping[str, str] | None = None,
) -> Iterator[Synthesis]:
    """An answer for each inquiry in a file, in order."""
    reader = load_answer_kind(kind, "--kind")
    for gathered in read_records(Path(path), Gathered, renames):
        yield synthesize_one(gathered, reader)


def synthesize_one(gathered: Gathered, kind: AnswerKind) -> Synthesis:
    question = Question(gathered.id, gathered.question, choices=gathered.choices)
    replies = []
    for number, said in enumerate(gathered.replies, 1):
        read = understand(said.text or "", question, kind)
        replies.append(
            Reply(
                id=str(number),
                author=said.author or f"(reply {number})",
                at=0.0,
                text=read.text,
                intent=read.intent,
                reading=read.reading,
            )
        )
    answer = kind.combine(voices(replies, question, kind), question)
    return Synthesis(question, tuple(replies), answer)
