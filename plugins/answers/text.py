"""Advice and explanations in people's own words."""

from collections.abc import Sequence

from askbot.contracts.answers import Answer, AnswerKind, Reading, Statement, Voice
from askbot.contracts.records import Question


class Text(AnswerKind):
    def read(self, text: str, question: Question) -> Reading | None:
        return Reading(text) if len(text.split()) > 1 else None

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        if not voices:
            return Answer(value=None, summary="Nobody gave an answer.")
        said = tuple(Statement(str(voice.reading.value), voice.cites) for voice in voices)
        return Answer(value=said[0].text, summary=said[0].text, statements=said, voices=len(voices))
