"""Yes or no."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from askbot.contracts.answers import Answer, Reading, Voice
from askbot.contracts.records import Question
from askbot.contracts.wording import count
from askbot.reading.polar import inferred, said_plainly
from askbot.reading.words import MAX_READ

from .category import Category

_plainly = lru_cache(maxsize=4096)(said_plainly)


class YesNo(Category):
    infer: bool = True  # read roundabout replies too, which is wrong far more often

    def options(self, question: Question) -> Sequence[str]:
        return ("Yes", "No")

    def labels(self, question: Question) -> Sequence[str]:
        return ("yes", "no")

    def read(self, text: str, question: Question) -> Reading | None:
        label = _plainly(text[:MAX_READ], question.text)
        if label is None and self.infer:
            label = inferred(text, question.text)
        return Reading(label) if label in ("yes", "no") else None

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        answer = super().combine(voices, question)
        if unclear := len(voices) - len(_outright(voices, question)):
            caveat = f"{count(unclear, 'reply', 'replies')} did not say yes or no outright."
            return replace(answer, caveats=(*answer.caveats, caveat))
        return answer

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        """Inferences alone never end an inquiry."""
        return all(
            Category.settled(self, v, question) for v in (voices, _outright(voices, question))
        )


def _outright(voices: Sequence[Voice], question: Question) -> list[Voice]:
    return [voice for voice in voices if _plainly(voice.text[:MAX_READ], question.text)]
