"""The built-in reader: a small transformer that sees the question and the reply together.

`training/` builds its weights, and shows it texts through the functions here.
"""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.answers import Intent, Judgement, Reader
from askbot.contracts.errors import AskbotError
from askbot.history.onnx import Transformer

WEIGHTS = Path(__file__).with_name("weights")
MAX_TOKENS = 94
# The labels of the model's three outputs, in order.
INTENTS: tuple[Intent, ...] = (
    *("answer", "later", "away", "pass", "referral"),
    *("question", "request", "chatter", "stop", "maybe-stop"),
)
YES_NO = ("yes", "no", "neither")
STANCES = ("positive", "neutral", "negative")

_QUESTION_CHARACTERS, _REPLY_CHARACTERS = 130, 220
_ROUGH_CUT = 2000  # characters, before any work is done on a text
_LINK = re.compile(r"https?://\S+")
_HANDLE = re.compile(r"(?<!\w)@\w[\w.-]*")
_MARKS = str.maketrans("‘’“”–—_", "''\"\"-- ", "*\ufe0f\u20e3\u00ad\u200b\u200c\u2060\ufeff")
_LOADING = Lock()

Label = TypeVar("Label", bound=str)


class BuiltIn(Reader):
    def judge(self, text: str, question: str) -> Judgement:
        return _judge(*model_input(question, text))


BUILT_IN = BuiltIn()


def model_input(question: str, reply: str) -> tuple[str, str]:
    """The reply comes first, as the premise did when the base model learned inference.

    A long text keeps its two ends, where a stop or a question stands. That bounds the work.
    """
    return (
        _ends(_spelled_out(reply), _REPLY_CHARACTERS),
        _ends(_spelled_out(question), _QUESTION_CHARACTERS),
    )


def about_choice(question: str, choice: str) -> str:
    """What to put as the question, so that the reader's `yes` means a vote for `choice`."""
    return f"{question} My choice is {choice}."


def _spelled_out(text: str) -> str:
    """Lower case on one line, with emoji in words, and all links and handles alike."""
    text = _HANDLE.sub("@name", _LINK.sub("http link", _ends(text, _ROUGH_CUT)))
    if not text.isascii():
        from emoji import replace_emoji

        text = text.replace("\ufe0f", "").replace("\u20e3", "")  # a keycap is its digit
        text = replace_emoji(text, lambda _, about: f" ({about['en'].strip(':')}) ")
    return " ".join(unicodedata.normalize("NFKC", text.translate(_MARKS)).lower().split())


def _ends(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    start, end = text[: most * 5 // 8], text[-most * 3 // 8 :]
    return f"{start.rsplit(' ', 1)[0]} {end.split(' ', 1)[-1]}"


@lru_cache(maxsize=20_000)
def _judge(reply: str, question: str) -> Judgement:
    with _LOADING:
        transformer = _load()
    intents, yes_no, stances = transformer(reply, question)
    return Judgement(
        _chances(INTENTS, intents), _chances(YES_NO, yes_no), _chances(STANCES, stances)
    )


def _chances(labels: tuple[Label, ...], output: NDArray[np.float32]) -> dict[Label, float]:
    return dict(zip(labels, output.tolist(), strict=True))


@cache
def _load() -> Transformer:
    try:
        return Transformer(WEIGHTS / "reader.onnx", WEIGHTS / "tokenizer.json", MAX_TOKENS)
    except ImportError as error:
        raise AskbotError(f"the reader needs {error.name}; reinstall askbot") from error
    except Exception as error:
        raise AskbotError(f"{WEIGHTS}: missing or damaged; reinstall askbot") from error
