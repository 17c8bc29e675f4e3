"""How every kind speaks of its evidence."""

from collections.abc import Iterable, Sequence

from askbot.contracts.answers import Answer, Voice
from askbot.contracts.wording import count

ENOUGH = 3
"""Fewer voices than this are thin evidence, and never settle an answer."""

TOO_FEW = "That is too few replies to be sure."
NO_ANSWER = Answer(value=None, summary="Nobody gave an answer.")


def people(number: int) -> str:
    return count(number, "person", "people")


def source(voices: Sequence[Voice]) -> str:
    """`4 people`, or `only 1 person`."""
    return f"{'only ' * (len(voices) < ENOUGH)}{people(len(voices))}"


def cites(voices: Iterable[Voice]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reply for voice in voices for reply in voice.cites))


def marked(voices: Sequence[Voice]) -> str:
    """`3 people, 1 unasked`: those behind a statement."""
    earlier = sum(voice.earlier for voice in voices)
    unasked = sum(voice.volunteer and not voice.earlier for voice in voices)
    notes = {f", {unasked} unasked": unasked, f", {earlier} in an earlier post": earlier}
    return people(len(voices)) + "".join(note for note, some in notes.items() if some)


def thin(voices: Sequence[Voice]) -> tuple[str, ...]:
    return (TOO_FEW,) if len(voices) < ENOUGH else ()
