"""Read replies that were gathered elsewhere, and combine them as the loop would."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from askbot.config.plugins import load_answer_kind, load_reader
from askbot.contracts.answers import Answer, AnswerKind, Reader, Reply
from askbot.contracts.records import Question
from askbot.history.archive.files import read_records
from askbot.reading import BUILT_IN, understand, voices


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
    reader: str | Mapping[str, Any] | Reader = BUILT_IN,
) -> Iterator[Synthesis]:
    """An answer for each inquiry in a file, in order."""
    kind, reader = load_answer_kind(kind, "--kind"), load_reader(reader, "--reader")
    for gathered in read_records(Path(path), Gathered, renames):
        yield synthesize_one(gathered, kind, reader)


def synthesize_one(gathered: Gathered, kind: AnswerKind, reader: Reader = BUILT_IN) -> Synthesis:
    question = Question(gathered.id, gathered.question, choices=gathered.choices)
    replies = []
    for number, said in enumerate(gathered.replies, 1):
        read = understand(said.text or "", question, kind, reader=reader)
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
