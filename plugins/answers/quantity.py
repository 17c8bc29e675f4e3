"""What durations, numbers and ratings share: an estimate, its interval and its evidence."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from statistics import median_high, median_low

from msgspec.structs import replace
from pydantic import Field

from askbot.contracts.answers import Answer, AnswerKind, Reading, Statement, Voice
from askbot.contracts.options import Span
from askbot.contracts.records import Question
from askbot.contracts.time import DAY
from askbot.contracts.wording import count
from askbot.reading.numbers import is_bare_amount

from .estimate import Estimate, estimate, recency
from .evidence import ENOUGH, NO_ANSWER, TOO_FEW, cites, marked, source, thin

_MOST_LISTED = 6  # beyond this many different values, statements give ranges
_GULF = 10
_LEFT_OUT = "Left out: "

Report = tuple[float, Voice]


class Quantity(AnswerKind):
    half_life: Span = Field(default=7 * DAY, gt=0)
    tolerance: float = Field(default=0.25, gt=0, allow_inf_nan=False)

    @abstractmethod
    def say(self, value: float, unit: str) -> str:
        """A value in words."""

    def exact(self, text: str, question: Question) -> Reading | None:
        return self.read(text, question) if is_bare_amount(text) else None

    def measure(
        self, voices: Sequence[Voice], question: Question
    ) -> tuple[str, list[float | None]]:
        """The answer's unit, and each voice's value in it, if it can be compared."""
        return voices[0].reading.unit, [float(voice.reading.value) for voice in voices]

    def estimate(self, values: list[float], weights: list[float], question: Question) -> Estimate:
        return estimate(values, weights)

    def yardstick(self, value: float, question: Question) -> float:
        """What `tolerance` and disagreement are shares of."""
        return abs(value)

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        if not voices:
            return NO_ANSWER
        unit, measured = self.measure(voices, question)
        reports = [(x, voice) for x, voice in zip(measured, voices, strict=True) if x is not None]
        if reports:
            answer = self._from_reports(reports, unit, question)
        else:
            answer = Answer(value=None, summary=f"Nobody gave an answer in {unit}.")
        others = [voice for x, voice in zip(measured, voices, strict=True) if x is None]
        statements, caveats = answer.statements, answer.caveats
        for voice in others:
            report = (float(voice.reading.value), voice)
            statements += self._statements([report], voice.reading.unit, _LEFT_OUT)
        if others:
            caveats += (f"Left out {count(len(others), 'reply', 'replies')} not in {unit}.",)
        return replace(
            answer, statements=statements, caveats=caveats, voices=len(voices), unit=unit
        )

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        if len(voices) < ENOUGH:
            return False
        answer = self.combine(voices, question)
        if answer.value is None or answer.interval is None or TOO_FEW in answer.caveats:
            return False
        low, high = answer.interval
        return (high - low) / 2 <= self.tolerance * self.yardstick(float(answer.value), question)

    def _from_reports(self, reports: list[Report], unit: str, question: Question) -> Answer:
        values = [value for value, _ in reports]
        extent = self._between(min(values), max(values), unit)
        if median_high(values) > _GULF * max(self.yardstick(median_low(values), question), 1):
            return Answer(  # two camps of one size, and nothing to show which is joking
                value=None,
                summary=f"The replies disagree too much for an estimate: {extent}.",
                statements=self._statements(reports, unit),
            )
        weights = recency([voice.at for _, voice in reports], self.half_life)
        if question.population:  # every member counts alike, however early they replied
            weights = [1.0] * len(reports)
        found = self.estimate(values, weights, question)
        kept = list(compress(reports, found.kept))
        aside = [report for report, keep in zip(reports, found.kept, strict=True) if not keep]
        counted = [voice for _, voice in kept]

        summary = f"About {self.say(found.value, unit)}, from {source(counted)}"
        if found.interval and len(kept) >= ENOUGH:
            summary += f" (90% interval: {self._between(*found.interval, unit)})"
        caveats = thin(counted)
        ranked = sorted(value for value, _ in kept)
        middle_half = ranked[-1 - len(ranked) // 4] - ranked[len(ranked) // 4]
        if middle_half > self.yardstick(found.value, question) or 3 * len(aside) > len(reports):
            summary += ". The replies disagree"
            caveats += (f"They run from {extent}.",)
        if aside:
            caveats += (f"Left out {count(len(aside), 'reply', 'replies')} far from the rest.",)
        return Answer(
            value=found.value,
            summary=f"{summary}.",
            statements=self._statements(kept, unit) + self._statements(aside, unit, _LEFT_OUT),
            interval=found.interval,
            caveats=caveats,
        )

    def _between(self, low: float, high: float, unit: str) -> str:
        start, end = self.say(low, unit), self.say(high, unit)
        number, _, noun = start.partition(" ")
        same_noun = noun and noun.rstrip("s") == end.partition(" ")[2].rstrip("s")
        return start if start == end else f"{number if same_noun else start} to {end}"

    def _statements(
        self, reports: list[Report], unit: str, prefix: str = ""
    ) -> tuple[Statement, ...]:
        alike: dict[float, list[Voice]] = defaultdict(list)
        for value, voice in reports:
            alike[value].append(voice)
        values = sorted(alike)
        size = max(1, -(-len(values) // _MOST_LISTED))
        statements = []
        for start in range(0, len(values), size):
            band = values[start : start + size]
            behind = [voice for value in band for voice in alike[value]]
            text = f"{prefix}{self._between(band[0], band[-1], unit)} ({marked(behind)})"
            statements.append(Statement(text, cites(behind)))
        return tuple(statements)
