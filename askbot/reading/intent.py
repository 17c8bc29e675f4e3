"""What a reply is: an answer, a pass, a referral, a question back, chatter, abuse or a stop."""

import re
from collections.abc import Sequence

from msgspec import Struct

from askbot.contracts.answers import AnswerKind, Intent, Reading
from askbot.contracts.records import Question

from .cleaning import clean, plain
from .consent import wants_to_stop

_PASS = re.compile(r"(?:sorry )?(?:i )?(?:dont know|no idea|not sure|idk|no clue)(?: sorry)?$")
_REFERRAL = re.compile(r"\b(?:ask|try) @([\w.-]*\w)", re.I)


class Understood(Struct, frozen=True):
    intent: Intent
    text: str  # their own words
    reading: Reading | None = None
    referrals: tuple[str, ...] = ()  # handles without the @, or names, as written


def understand(
    text: str,
    question: Question,
    kind: AnswerKind,
    *,
    asked: str = "",
    mentions: Sequence[str] = (),
) -> Understood:
    own = clean(text, asked)
    referrals = tuple(_REFERRAL.findall(own))
    stop, passes = wants_to_stop(text, asked), _PASS.match(plain(own))
    empty = passes or ((referrals or stop) and len(own.split()) < 6)
    reading = None if empty else kind.read(own, question)
    intent: Intent = "referral" if referrals else "pass" if passes else "chatter"
    return Understood("stop" if stop else "answer" if reading else intent, own, reading, referrals)
