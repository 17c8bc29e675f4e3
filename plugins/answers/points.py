"""The sentences that people wrote, gathered into the points that they make."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from askbot.contracts.answers import Statement, Voice
from askbot.reading.words import NEGATION, plain, terms

from .evidence import cites, marked

_NEGATION = re.compile(rf"\b(?:{NEGATION}|avoid)\b")
_FRAMING = terms("try use need think maybe please not dont never avoid recommend suggest")


class Sentence(Struct, frozen=True):
    text: str
    voice: Voice
    place: int  # in its author's text
    terms: frozenset[str]
    negated: bool


class Point(Struct, frozen=True):
    """One sentence, and all that say the same, itself included."""

    lead: Sentence
    alike: list[Sentence]

    @property
    def voices(self) -> list[Voice]:
        return list({sentence.voice.author: sentence.voice for sentence in self.alike}.values())

    def statement(self, prefix: str = "") -> Statement:
        return Statement(f"{prefix}{self.lead.text} ({marked(self.voices)})", cites(self.voices))


def split(voice: Voice, texts: Iterable[str]) -> list[Sentence]:
    return [Sentence(text, voice, place, *_parse(text)) for place, text in enumerate(texts)]


@lru_cache(maxsize=8192)  # the loop combines again after every reply
def _parse(text: str) -> tuple[frozenset[str], bool]:
    return terms(text) or frozenset([text]), bool(_NEGATION.search(plain(text)))


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The cosine of two sets."""
    return len(first & second) / float((len(first) * len(second)) ** 0.5 or 1)


def gather(best_first: Iterable[Sentence], most: int, subject: frozenset[str]) -> list[Point]:
    """Up to `most` points. Words of the `subject` do not make two sentences alike."""
    points: list[Point] = []
    for sentence in best_first:
        same = (
            p
            for p in points
            if p.lead.negated == sentence.negated and alike(p.lead, sentence, subject)
        )
        if point := next(same, None):
            point.alike.append(sentence)
        elif len(points) < most:
            points.append(Point(sentence, [sentence]))
    return points


def alike(first: Sentence, second: Sentence, subject: frozenset[str]) -> bool:
    """Do they speak of the same thing? `Port 80` and `port 443` do not."""
    ours, theirs = (s.terms - subject - _FRAMING or s.terms for s in (first, second))
    numbers = [{term for term in side if term.isdigit()} for side in (ours - theirs, theirs - ours)]
    contained = ours <= theirs or theirs <= ours
    swapped = len(ours - theirs) == len(theirs - ours) == 1 and len(ours) < 4  # "use X", "use Y"
    return (
        overlap(ours, theirs) >= (0.45 if contained else 0.6) and not all(numbers) and not swapped
    )


def joined(points: Sequence[Point]) -> str:
    """Sentences in a row, each with its full stop; or on lines of their own, beside a list."""
    texts = [point.lead.text for point in points]
    if any("\n" in text for text in texts):
        return "\n".join(texts)
    return " ".join(text + "." * (text[-1].isalnum() and "://" not in text) for text in texts)
