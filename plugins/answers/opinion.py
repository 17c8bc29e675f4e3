"""What people think of something: the balance, and the main points for and against."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from askbot.contracts.answers import Answer, Reading, Voice
from askbot.contracts.records import Question
from askbot.reading.sentiment import sentiment
from askbot.reading.words import MAX_READ, NEGATION, plain, sentences, terms

from .category import Category
from .evidence import quoting
from .gist import gist
from .points import Point, gather, joined, split

_POINTS_A_SIDE = 3
_SIDES = {"positive": "For: ", "negative": "Against: "}
_NEXT_CLAIM = re.compile(
    r"(?:[,;] {1,3}(?:and |but )?| and | but |(?<=\S) {2,3})(?=(?:[Tt]he|it|I|we) )"
)
_VERB = re.compile(r"\b(?:is|are|was|were|its|has|have|had|i|we|loved?|liked?|gets?|works?)\b")
_GOVERNS = re.compile(
    rf"\b(?:{NEGATION} (?:think|say|believe)|if|when|unless|wish|said|says|claims?|told|hoped)\b"
)
_LOWER_START = re.compile(r"^[a-z]+(?= )")
_CONNECTIVE = re.compile(r"^[ ,;]*(?:(?:and|but|also|however|plus|overall|anyway)\b[ ,]+)?", re.I)


class Opinion(Category):
    def labels(self, question: Question) -> Sequence[str]:
        return ("positive", "neutral", "negative")

    def read(self, text: str, question: Question) -> Reading | None:
        return Reading(sentiment(text[:MAX_READ])) if text.strip() else None

    def merge(self, earlier: Reading, later: Reading) -> Reading:
        return earlier if later.value == "neutral" else later

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        balance = super().combine(voices, question)
        said = [claim for voice in voices for claim in split(voice, _claims(voice.text))]
        if not said:
            return balance
        subject = terms(f"{question.text[:1000]} {question.subject}")
        pair, typical = gist(said)
        # A reply of one claim keeps its stored reading, which an operator may have corrected.
        sides = [
            sentiment(claim.text)
            if len(_claims(claim.voice.text)) > 1
            else claim.voice.reading.value
            for claim in typical
        ]
        statements = list(balance.statements)
        shown = set()
        for side, prefix in _SIDES.items():
            claims = (claim for claim, its in zip(typical, sides, strict=True) if its == side)
            points = sorted(gather(claims, 20, subject), key=lambda point: -len(point.voices))
            statements += [point.statement(prefix) for point in points[:_POINTS_A_SIDE]]
            shown |= {claim.text for point in points[:_POINTS_A_SIDE] for claim in point.alike}
        quoted = [Point(claim, [claim]) for claim in pair]
        statements += [
            point.statement("Also: ") for point in quoted if point.lead.text not in shown
        ]
        lean = balance.shares["positive"] - balance.shares["negative"]
        return replace(
            balance,
            value=balance.value or ("positive" if lean > 0 else "negative" if lean else "neutral"),
            summary=quoting(joined(quoted), voices),
            statements=tuple(statements),
        )


@lru_cache(maxsize=4096)
def _claims(text: str) -> tuple[str, ...]:
    """Sentences, cut where one complete claim follows another: `X is big and the Y is loud`."""
    claims: list[str] = []
    for sentence in sentences(text[:MAX_READ]):
        pieces = _NEXT_CLAIM.split(sentence)
        whole = all(_VERB.search(plain(piece)) for piece in pieces)
        claims += pieces if whole and not _GOVERNS.search(plain(sentence)) else [sentence]
    trimmed = (_CONNECTIVE.sub("", claim).rstrip(" ,;") for claim in claims)
    return tuple(_LOWER_START.sub(lambda word: word[0].title(), c) for c in trimmed if c.strip())
