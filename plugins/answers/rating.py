"""A score on a scale, such as 4 out of 5."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pydantic import Field

from askbot.contracts.answers import Reading, Voice
from askbot.contracts.confidence import narrowing
from askbot.contracts.options import Span
from askbot.contracts.records import Question
from askbot.contracts.time import DAY
from askbot.reading.numbers import NUMBER, TO, Amount, digits, pick
from askbot.reading.words import MAX_READ, pattern

from .estimate import Estimate, mean_and_margin
from .quantity import Quantity

_SCALE = pattern(
    r"\b([01])(?: \([^()]{1,30}\))? ?(?:-|to|and) ?(\d{1,3})\b|(?:out of |/)(\d{1,3})\b"
)
_SCORE = pattern(rf"""(?<![a-z$€£/:-])(?P<low>{NUMBER})
    (?:{TO}(?P<high>{NUMBER}))?(?: ish)?(?P<stars>[ -]?stars?\b| points?\b
    | ?[⭐★])?(?:(?: ?/ ?| out of | outta | of )(?P<top>\d{{1,3}})\b(?!/)|(?P<percent> ?%))?""")
_ITS_OWN_SCALE = pattern(r"\bon a scale (?:of|from) [01] ?(?:-|to) ?(\d{1,3})\b")
_NOTHING_COUNTED = pattern(r"""\W*$| (?:i|for|from|at|because|overall|maybe|tops|max|if|imo|easily
    |honestly|probably|it|its|the|as|on|with|in|or|tbh|now|lol|all|really|great|good|would)\b""")
_BETWEEN = re.compile(r"\bbetween (\d+) and ")
_TOP_MARKS = re.compile(r"\b(?:top|full) marks\b")
_STAR = re.compile("[⭐★🌟]")


class Rating(Quantity):
    half_life: Span = Field(default=30 * DAY, gt=0)
    out_of: int | None = Field(default=None, ge=2)  # by default the question's, or else 5

    def options(self, question: Question) -> Sequence[str]:
        bottom, top = self._scale(question)
        return [str(score) for score in range(bottom, top + 1)] if top <= 10 else ()

    def read(self, text: str, question: Question) -> Reading | None:
        bottom, top = self._scale(question)
        said = _BETWEEN.sub(r"\1 to ", _TOP_MARKS.sub(f"{top}/{top}", digits(text)))
        found = pick(_scores(said, top), question.text)
        if found:
            return Reading(round(found.value, 6), f"/{top}")
        stars = len(_STAR.findall(text[:MAX_READ]))
        return Reading(stars * top / 5, f"/{top}") if max(bottom, 1) <= stars <= 5 else None

    def say(self, value: float, unit: str) -> str:
        return f"{round(value, 1):g} out of {unit[1:]}"

    def measure(
        self, voices: Sequence[Voice], question: Question
    ) -> tuple[str, list[float | None]]:
        return f"/{self._scale(question)[1]}", super().measure(voices, question)[1]

    def estimate(self, values: list[float], weights: list[float], question: Question) -> Estimate:
        """The mean, since a median of whole stars is coarse. Every score on the scale counts."""
        kept = (True,) * len(values)
        if len(values) == 1:
            return Estimate(values[0], None, kept)
        bottom, top = self._scale(question)
        mean, margin = mean_and_margin(values, weights)
        margin = max(margin, (top - bottom) / 3 / len(values))  # even if all agree so far
        margin *= narrowing(len(values), question.population)
        interval = max(mean - margin, min(bottom, *values)), min(mean + margin, max(top, *values))
        return Estimate(round(mean, 6), interval, kept)

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        """A poll never stops early: the first to reply do not speak for the rest."""
        return False

    def yardstick(self, value: float, question: Question) -> float:
        bottom, top = self._scale(question)
        return (top - bottom) / 2

    def _scale(self, question: Question) -> tuple[int, int]:
        bottom, top = _scale_in(question.text)
        return bottom, self.out_of or top


@lru_cache(maxsize=256)
def _scale_in(question: str) -> tuple[int, int]:
    for bottom, top, out_of in _SCALE.findall(digits(question)):
        if int(top or out_of) >= 3:
            return int(bottom or 1), int(top or out_of)
    return 1, 5


def _scores(text: str, top: int) -> Iterator[Amount]:
    """Each score, brought to the question's scale. One off the scale is a joke, and no score."""
    own = _ITS_OWN_SCALE.search(text)
    text = _ITS_OWN_SCALE.sub("", text)
    for match in _SCORE.finditer(text):
        score = (float(match["low"]) + float(match["high"] or match["low"])) / 2
        stars = match["stars"] and "point" not in match["stars"] and score <= 5
        scale = int(
            match["top"] or (100 if match["percent"] else own[1] if own else 5 if stars else top)
        )
        stated = bool(match["top"] or match["stars"])
        amount = Amount.at(text, match.span(), score * top / (scale or 1), "/" * stated)
        bare = not amount.is_label and _NOTHING_COUNTED.match(amount.after)
        known = scale in (top, 3, 4, 5, 10, 20, 100)
        if known and score <= scale and (stated or (bare and not amount.before.endswith(" at "))):
            yield amount
