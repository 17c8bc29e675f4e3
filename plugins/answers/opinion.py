"""What people think of something: the balance, and typical replies on each side, whole."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from askbot.contracts.answers import Answer, Reader, Reading, Statement, Voice
from askbot.contracts.records import Question
from askbot.reading.words import MAX_READ, terms

from .category import Category, surest

SURE = 0.73
_SIDES = {"positive": "For: ", "negative": "Against: ", "neutral": "Neutral: "}
_QUOTED_A_SIDE = 3
_QUOTED_IN_SUMMARY = 2
_SUMMARY_QUOTE = 140  # characters; a longer reply is left to the statements
_IDEAL_WORDS = 16

_terms = lru_cache(maxsize=4096)(terms)  # the loop combines again after every reply


class Opinion(Category):
    def options(self, question: Question) -> Sequence[str]:
        return ("Positive", "Neutral", "Negative")

    def labels(self, question: Question) -> Sequence[str]:
        return ("positive", "neutral", "negative")

    def judged(self, reader: Reader, text: str, question: Question) -> Reading | None:
        return surest(reader.judge(text, question.text).stance, SURE)

    def merge(self, earlier: Reading, later: Reading) -> Reading:
        return earlier if later.value == "neutral" else later

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        balance = super().combine(voices, question)
        if not voices:
            return balance
        typical = _most_typical_first(
            [voice for voice in voices if voice.text and not self.exact(voice.text, question)]
        )
        statements = list(balance.statements)
        for side, prefix in _SIDES.items():
            quoted = [voice for voice in typical if voice.reading.value == side][:_QUOTED_A_SIDE]
            statements += [Statement(prefix + voice.text, voice.cites) for voice in quoted]
        short = (v.text for v in typical if len(v.text) <= _SUMMARY_QUOTE and "\n" not in v.text)
        quotes = [f"“{text}”" for text in dict.fromkeys(short)][:_QUOTED_IN_SUMMARY]
        lean = balance.shares["positive"] - balance.shares["negative"]
        return replace(
            balance,
            value=balance.value or ("positive" if lean > 0 else "negative" if lean else "neutral"),
            summary=" ".join([balance.summary, *quotes]),
            statements=tuple(statements),
        )


def _most_typical_first(voices: list[Voice]) -> list[Voice]:
    """A typical reply is short, and made of words that the others use too."""
    users = Counter(term for voice in voices for term in _terms(voice.text[:MAX_READ]))

    def typicality(voice: Voice) -> float:
        shared = sum(users[term] ** 0.5 for term in _terms(voice.text[:MAX_READ]))
        return float(shared / (len(voice.text.split()) + _IDEAL_WORDS))

    return sorted(voices, key=typicality, reverse=True)
