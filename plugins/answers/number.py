"""A count, a price or a measurement."""

from collections import Counter
from collections.abc import Sequence

from askbot.contracts.answers import Reading, Voice
from askbot.contracts.records import Question
from askbot.reading.measures import CURRENCIES, convert, read_measure, unit_named

from .quantity import Quantity


class Number(Quantity):
    unit: str = ""  # of the answer; by default, the one that most people used

    def read(self, text: str, question: Question) -> Reading | None:
        found = read_measure(text, question.text)
        return Reading(*found) if found else None

    def say(self, value: float, unit: str) -> str:
        digits = ",.0f" if abs(value) >= 10_000 else ".4g" if abs(value) >= 1 else ".3g"
        if unit in CURRENCIES and len(unit) == 1:
            cents = 2 if value % 1 and abs(value) < 1000 else 0
            return f"{'-' * (value < 0)}{unit}{abs(value):,.{cents}f}"
        return f"{value:{digits}}{unit if unit in ('', '%') else ' ' + unit}"

    def measure(
        self, voices: Sequence[Voice], question: Question
    ) -> tuple[str, list[float | None]]:
        readings = [voice.reading for voice in voices]
        used = Counter(reading.unit for reading in readings if reading.unit)

        def reach(unit: str) -> tuple[int, int]:
            convertible = (n for other, n in used.items() if convert(1, other, unit) is not None)
            return sum(convertible), used[unit]

        unit = unit_named(self.unit) or max(used, key=reach, default="")
        return unit, [convert(float(reading.value), reading.unit, unit) for reading in readings]
