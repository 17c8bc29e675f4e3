"""How long something took."""

import re
from collections.abc import Sequence
from statistics import median

from askbot.contracts.answers import Answer, AnswerKind, Reading, Statement, Voice
from askbot.contracts.records import Question
from askbot.contracts.time import count, say_span

_SPAN = re.compile(r"\b(\d{1,4}(?:\.\d{1,3})?) ?(h|m|s)")


class Duration(AnswerKind):
    def read(self, text: str, question: Question) -> Reading | None:
        if match := _SPAN.search(text.lower()):
            return Reading(float(match[1]) * {"h": 3600, "m": 60, "s": 1}[match[2]], "s")
        return None

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        if not voices:
            return Answer(value=None, summary="Nobody gave an answer.")
        values = [float(voice.reading.value) for voice in voices]
        return Answer(
            value=median(values),
            summary=f"About {say_span(median(values))}, from {count(len(voices), 'person', 'people')}.",
            statements=tuple(Statement(voice.text, voice.cites) for voice in voices),
            voices=len(voices),
            unit="s",
            interval=(min(values), max(values)),
        )
