"""What durations, numbers and ratings share: an estimate, its interval and its evidence."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence

from pydantic import Field

from askbot.contracts.answers import Answer, AnswerKind, Statement, Voice
from askbot.contracts.options import Span
from askbot.contracts.records import Question
from askbot.contracts.time import DAY, count

from .estimate import Estimate, estimate, recency
from .evidence import ENOUGH, NO_ANSWER, TOO_FEW, cites, marked, source, thin

_MOST_LISTED = 6  # beyond this many different values, statements give ranges


class Quantity(AnswerKind):
    half_life: Span = Field(default=7 * DAY, gt=0)
    tolerance: float = Field(default=0.25, gt=0, allow_inf_nan=False)

    @abstractmethod
    def say(self, value: float, unit: str) -> str:
        """A value in words."""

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
        if not reports:
            return Answer(value=None, summary=f"Nobody gave an answer in {unit}.")
        weights = recency([voice.at for _, voice in reports], self.half_life)
        found = self.estimate([value for value, _ in reports], weights, question)
        kept = [report for report, keep in zip(reports, found.kept, strict=True) if keep]
        aside = [report for report, keep in zip(reports, found.kept, strict=True) if not keep]
        counted = [voice for _, voice in kept]

        summary = f"About {self.say(found.value, unit)}, from {source(counted)}"
        if found.interval and len(kept) >= ENOUGH:
            summary += f" (90% interval: {self._between(*found.interval, unit)})"
        caveats = list(thin(counted))
        values = sorted(value for value, _ in kept)
        low, high = values[len(values) // 4], values[-1 - len(values) // 4]
        if high - low > self.yardstick(found.value, question) or len(aside) * 3 > len(reports):
            summary += ". The replies disagree"
            everything = [value for value, _ in reports]
            caveats.append(
                f"Replies run from {self._between(min(everything), max(everything), unit)}."
            )
        statements = self._statements(kept, unit) + self._statements(aside, unit, "Left out: ")
        if aside:
            caveats.append(f"Left out {count(len(aside), 'reply', 'replies')} far from the rest.")
        if others := [voice for x, voice in zip(measured, voices, strict=True) if x is None]:
            caveats.append(f"Left out {count(len(others), 'reply', 'replies')} not in {unit}.")
            for voice in others:
                said = self.say(float(voice.reading.value), voice.reading.unit)
                statements.append(Statement(f"Left out: {said} ({marked([voice])})", voice.cites))
        return Answer(
            value=found.value,
            summary=f"{summary}.",
            statements=tuple(statements),
            voices=len(voices),
            unit=unit,
            interval=found.interval,
            caveats=tuple(caveats),
        )

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        if len(voices) < ENOUGH:
            return False
        answer = self.combine(voices, question)
        if answer.value is None or answer.interval is None or TOO_FEW in answer.caveats:
            return False
        low, high = answer.interval
        return (high - low) / 2 <= self.tolerance * self.yardstick(float(answer.value), question)

    def _between(self, low: float, high: float, unit: str) -> str:
        start, end = self.say(low, unit), self.say(high, unit)
        number, _, noun = start.partition(" ")
        same_noun = noun and noun.rstrip("s") == end.partition(" ")[2].rstrip("s")
        return start if start == end else f"{number if same_noun else start} to {end}"

    def _statements(
        self, reports: list[tuple[float, Voice]], unit: str, prefix: str = ""
    ) -> list[Statement]:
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
        return statements
