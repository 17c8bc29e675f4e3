"""How long something took, in seconds."""

from collections.abc import Sequence

from pydantic import Field

from askbot.contracts.answers import Reading, Voice
from askbot.contracts.options import Span
from askbot.contracts.records import Question
from askbot.contracts.time import DAY, HOUR, MINUTE, say_span
from askbot.reading.durations import read_duration

from .estimate import Estimate, estimate
from .quantity import Quantity

_LONGEST = 100 * 365 * DAY  # "900 years" is a figure of speech


class Duration(Quantity):
    half_life: Span = Field(default=HOUR, gt=0)
    unit: Span = Field(default=MINUTE, gt=0)  # of a bare number, unless the question names one

    def read(self, text: str, question: Question) -> Reading | None:
        seconds = read_duration(text, question.text, self.unit)
        return None if seconds is None or seconds > _LONGEST else Reading(seconds, "s")

    def say(self, value: float, unit: str) -> str:
        return say_span(value) if value else "0 minutes"

    def measure(
        self, voices: Sequence[Voice], question: Question
    ) -> tuple[str, list[float | None]]:
        return "s", super().measure(voices, question)[1]

    def estimate(self, values: list[float], weights: list[float], question: Question) -> Estimate:
        return estimate(values, weights, grain=MINUTE)

    def yardstick(self, value: float, question: Question) -> float:
        return max(value, 5 * self.unit)  # "no line" and "2 minutes" do not disagree
