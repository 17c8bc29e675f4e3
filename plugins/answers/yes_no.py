"""Yes or no."""

from collections.abc import Sequence

from askbot.contracts.answers import Reading
from askbot.contracts.records import Question
from askbot.reading.polar import read_yes_no
from askbot.reading.words import MAX_READ

from .category import Category


class YesNo(Category):
    def labels(self, question: Question) -> Sequence[str]:
        return ("yes", "no")

    def read(self, text: str, question: Question) -> Reading | None:
        label = read_yes_no(text[:MAX_READ], question.text)
        return Reading(label) if label else None
