"""Advice and explanations, in people's own words."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from askbot.contracts.answers import Answer, AnswerKind, Reading, Voice
from askbot.contracts.records import Question
from askbot.reading.intent import holds_answer
from askbot.reading.words import MAX_READ, pattern, plain, sentences, terms

from .evidence import ENOUGH, NO_ANSWER, quoting
from .points import Point, Sentence, alike, gather, joined, split

_MOST_POINTS = 8
_SUMMARY_WORDS = 70
_REACTION = pattern(r"""(?:(?:ok|okay|k|cool|nice|great|awesome|wow|neat|sweet|amazing|good
        |interesting|excellent|perfect|work|job|one|stuff|very|really|so|thats|this|is|looks|sounds
        |same|here|me too|agreed?|i|got it|noted|see|thanks|thank you|lol|congrats|congratulations
        |well done|welcome|no problem|no worries|np|will do|sure|and|oh|ah|love it|indeed|exactly|1
        |thumbsup|smile|tada|joy|heart|slight smile|smiley)(?: |$))*""")
_ADVICE = pattern(r"""\b(?:try|tried|use|using|run|set|call|check|go to|look|see|need|should|can
    |must|have to|recommend|suggest|because|instead|fix|fixed|works?|solution|make sure)\b""")
_CONTINUES = pattern(r"```|\d\d?[.)] |[-*•] |(?i:then|after that|finally)\b")
_ASIDE = pattern(
    r"\b(?:lol|haha+|thanks|thank|welcome|sorry|same (?:problem|issue|question)|me too|anyone)\b"
)


class Text(AnswerKind):
    in_words = reusable = True

    def read(self, text: str, question: Question) -> Reading | None:
        return Reading(text) if _says_something(text) else None

    def merge(self, earlier: Reading, later: Reading) -> Reading:
        return Reading(f"{earlier.value}\n{later.value}")

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        points = _points(voices, question)
        if not points:
            return NO_ANSWER
        said = joined(_summary(points))
        caveats = []
        if disputed := _disputed(points, question):
            caveats.append(f"The replies disagree: “{disputed[0]}” but “{disputed[1]}”")
        elif len(voices) > 1 and all(len(point.voices) == 1 for point in points):
            caveats.append("No two people said the same thing.")
        return Answer(
            value=said,
            summary=quoting(said, voices),
            statements=tuple(point.statement() for point in points),
            voices=len(voices),
            caveats=tuple(caveats),
        )

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        """Most people make the same point, and nobody denies it."""
        if len(voices) < ENOUGH:
            return False
        points = _points(voices, question)
        agreed = any(2 * len(point.voices) > len(voices) for point in points)
        return agreed and not _disputed(points, question)


def _says_something(text: str) -> bool:
    return "://" in text or not _REACTION.fullmatch(plain(text[:200]))


@lru_cache(maxsize=4096)
def _passages(text: str) -> list[str]:
    """Sentences, but a list or a block of code stays whole and with the words that lead to it."""
    passages: list[str] = []
    for sentence in sentences(text[:MAX_READ]):
        if passages and (passages[-1].endswith(":") or _CONTINUES.match(sentence)):
            passages[-1] += f"\n{sentence}"
        else:
            passages.append(sentence)
    return passages


@lru_cache(maxsize=8192)
def _worth(sentence: str) -> float | None:
    """What a sentence's own wording promises. None for a greeting, a pass and the like."""
    if not (_says_something(sentence) and holds_answer(sentence)):
        return None
    words = plain(sentence)
    concrete = any(sign in sentence for sign in ("`", "://", "::", "()", "--")) or any(
        map(str.isdigit, words)
    )
    return (
        0.5 * bool(_ADVICE.search(words))
        + 0.5 * concrete
        + 0.5 * min(words.count(" "), 12) / 12
        - bool(_ASIDE.search(words))
        - 0.5 * sentence.endswith("?")
    )


def _points(voices: Sequence[Voice], question: Question) -> list[Point]:
    """The best first: on the subject, concrete, early in its reply, and echoed by others."""
    subject = terms(question.text[:1000])
    by_voice = [split(voice, _passages(str(voice.reading.value))) for voice in voices]
    users = Counter(term for said in by_voice for term in {t for s in said for t in s.terms})

    def merit(sentence: Sentence) -> float:
        size = math.sqrt(len(sentence.terms))
        echoed = sum(users[term] - 1 for term in sentence.terms - subject) / len(voices)
        relevant = min(len(sentence.terms & subject), 3) / 2
        return (
            (_worth(sentence.text) or 0)
            + (2 * echoed + relevant) / size
            + 0.5 / (1 + sentence.place)
        )

    everything = [sentence for said in by_voice for sentence in said]
    useful = [sentence for sentence in everything if _worth(sentence.text) is not None]
    points = gather(sorted(useful or everything, key=merit, reverse=True), _MOST_POINTS, subject)
    return sorted(points, key=lambda point: -len(point.voices))


def _summary(points: Sequence[Point]) -> list[Point]:
    """The best points that fit, with each person's in the order that they wrote them."""
    chosen: list[Point] = []
    room = _SUMMARY_WORDS
    for point in points:
        room -= len(point.lead.text.split())
        if chosen and room < 0:
            break
        chosen.append(point)
    authors = [point.lead.voice.author for point in chosen]
    return sorted(chosen, key=lambda p: (authors.index(p.lead.voice.author), p.lead.place))


def _disputed(points: Sequence[Point], question: Question) -> tuple[str, str] | None:
    subject = terms(question.text[:1000])
    for first, second in combinations((point.lead for point in points), 2):
        opposed = first.negated != second.negated and first.voice.author != second.voice.author
        if opposed and alike(first, second, subject):
            return first.text, second.text
    return None
