"""The earlier threads of an archive that may answer each of some questions."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askbot.config.plugins import installed, load_encoder
from askbot.contracts.encoder import Encoder
from askbot.contracts.errors import AskbotError, InputError
from askbot.contracts.records import Question
from askbot.history import History
from askbot.history import search as threads
from askbot.history.archive.files import HistorySource, load_history, read_questions
from askbot.history.archive.reader import convert_records

from .vector_cache import embed_history

log = logging.getLogger("askbot")

EncoderSource = str | Path | Mapping[str, Any] | Encoder
"""A name such as `minilm` or `none`, a table with a name, an object, or MiniLM's folder."""
Questions = str | Path | Iterable[str | Question | Mapping[str, Any]]


@dataclass(frozen=True)
class Search:
    """What was found for one question, best first."""

    id: str
    found: Sequence[threads.Found]


def search(
    history: HistorySource,
    questions: Questions,
    *,
    top: int = 3,
    encoder: EncoderSource = "minilm",
) -> list[Search]:
    """Search for each question: those in a file, or a list of records or plain texts."""
    if not 1 <= top <= threads.MOST:
        raise InputError(f"top must be from 1 to {threads.MOST}")
    asked, chosen, posts = as_questions(questions), open_encoder(encoder), load_history(history)
    prepare(posts, chosen)
    return [Search(question.id, search_before(posts, question, top)) for question in asked]


def as_questions(questions: Questions) -> list[Question]:
    if isinstance(questions, str | Path):
        return read_questions(questions)
    if isinstance(questions, list | tuple):
        numbered = enumerate(questions, 1)
        questions = [Question(str(n), q) if isinstance(q, str) else q for n, q in numbered]
    return list(convert_records(questions, Question))


def open_encoder(source: EncoderSource) -> Encoder | None:
    """Loaded. A wrong name or folder is an error; a model that cannot be fetched, a warning."""
    named = isinstance(source, str) and source in ("none", *installed("encoders"))
    if isinstance(source, Path) or (
        isinstance(source, str) and not named and Path(source).exists()
    ):
        source = {"name": "minilm", "model": source}
    encoder = load_encoder(source)
    try:
        if encoder:
            encoder.load()
    except InputError:
        raise
    except AskbotError as error:
        log.warning("Searching by words alone: %s.", error)
        return None
    return encoder


def prepare(
    history: History, encoder: Encoder | None, progress: Callable[[float], None] = lambda done: None
) -> None:
    """From now on the history is searched with that encoder, or by words alone."""
    if encoder:
        embed_history(history, encoder, progress)
    else:
        history.use_encoder(None)


def search_before(history: History, question: Question, top: int = 3) -> list[threads.Found]:
    """Among the public posts from before the question; all of them, if it has no date."""
    now, posted = question.created_at, history.get(question.id)
    if now is None:
        now = posted.created_at if posted and posted.text == question.text else math.inf
    return threads.search(history.as_of(now), question.text, top)
