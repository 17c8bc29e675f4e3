"""The bot's short messages, and a campaign's answer as its channels get it."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from askbot.contracts.messages import STOP_PHRASE, Message, Part

from .asks import Fits
from .evidence import SIZES, evidence
from .long_text import beginning
from .sandbox import render


def write_note(envelope: Message, fits: Fits, note: str, **values: Any) -> Message:
    """The fullest wording that fits. Shorter ones end people's words with an ellipsis."""

    def wording(lines: int, length: int) -> tuple[Part, ...]:
        clipped = {
            name: beginning(value, length)
            for name, value in values.items()
            if name in ("text", "summary", "question") and isinstance(value, str)
        }
        view = values.get("view")
        answer = evidence(view, values["in_words"], lines, length, None) if view else {}
        fixed = {"note": note, "stop_phrase": STOP_PHRASE, "message": envelope}
        known = {"mention": None, "buttons": True} | values | clipped | answer | fixed
        return render("notes.j2", known, (STOP_PHRASE, values.get("operator", "")))

    return first_that_fits(envelope, (wording(*size) for size in SIZES), fits)


def first_that_fits(envelope: Message, wordings: Iterable[tuple[Part, ...]], fits: Fits) -> Message:
    message = envelope
    for parts in wordings:
        if fits(message := replace(envelope, parts=parts)):
            break
    return message
