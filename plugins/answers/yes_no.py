"""Yes or no."""

from collections.abc import Sequence

from askbot.contracts.answers import Reader, Reading, Voice
from askbot.contracts.records import Question
from askbot.reading.words import clauses, plain

from .category import Category, is_clear, surest
from .evidence import ENOUGH

SURE = 0.75


class YesNo(Category):
    infer: bool = True  # also read replies that do not open with a plain "yes" or "no"

    def options(self, question: Question) -> Sequence[str]:
        return ("Yes", "No")

    def labels(self, question: Question) -> Sequence[str]:
        return ("yes", "no")

    def judged(self, reader: Reader, text: str, question: Question) -> Reading | None:
        if not self.infer:
            opening = plain(clauses(text[:80])[0])
            return Reading(opening) if opening in self.labels(question) else None
        chances = reader.judge(text, question.text).yes_no
        return surest({label: chances[label] for label in self.labels(question)}, SURE)

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        return len(voices) >= ENOUGH and is_clear(voices, self.confidence)
