"""Advice and explanations: each person's words, whole and in their order."""

from collections.abc import Sequence

from askbot.contracts.answers import Answer, AnswerKind, Reading, Statement, Voice
from askbot.contracts.records import Question

from .evidence import NO_ANSWER


class Text(AnswerKind):
    in_words = reusable = True

    def read(self, text: str, question: Question) -> Reading | None:
        """Emoji alone, or a `+1`, advise nothing."""
        return Reading(text) if any(map(str.isalnum, text.removeprefix("+1"))) else None

    def merge(self, earlier: Reading, later: Reading) -> Reading:
        return Reading(f"{earlier.value}\n{later.value}")

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        """One statement a person. The summary repeats them, for places that show nothing else."""
        if not voices:
            return NO_ANSWER
        statements = tuple(Statement(str(voice.reading.value), voice.cites) for voice in voices)
        said = [statement.text for statement in statements]
        opening = "One person said:" if len(said) > 1 else "From only 1 person:"
        paragraphs = [_after(opening, said[0]), *(_after("Another:", text) for text in said[1:])]
        return Answer(
            value="\n\n".join(said),
            summary="\n\n".join(paragraphs),
            statements=statements,
            voices=len(voices),
        )


def _after(opening: str, text: str) -> str:
    """A list or a block of code must begin on a line of its own."""
    return f"{opening}\n{text}" if "\n" in text else f"{opening} {text}"
