"""The message that confirms a change of consent, and reading the change back from it.

The platform keeps that message when the ledger is rolled back, so its key spells out the change:
`notice-KIND-TIME-VALUE-PERSON`, with numbers in hexadecimal and a digest for the person.
"""

import re
from typing import cast

from msgspec.structs import replace

from askbot.contracts.desk import Place
from askbot.contracts.messages import START_PHRASE, STOP_PHRASE, Mention, Trace
from askbot.contracts.records import Who
from askbot.contracts.time import MINUTE, WEEK
from askbot.ledger import Connection, consent_changes
from askbot.ledger.rows import CONFIRMED, ConsentChange, ConsentKind
from askbot.loop.ask.notes import envelope, profile, queue
from askbot.loop.context import Loop, digest
from askbot.writing.sandbox import render

from .changes import fields_set_by

_KEY = re.compile(rf"notice-({'|'.join(CONFIRMED)})-([0-9a-f]+)-(x|[0-9a-f]+)-\w+")


def key_of(change: ConsentChange) -> str:
    value = "x" if change.value is None else f"{change.value:x}"
    return f"notice-{change.kind}-{round(change.at * 1000):x}-{value}-{digest(change.who)[:12]}"


def change_in(account: str, trace: Trace) -> ConsentChange | None:
    """The change that one of the bot's messages confirmed, if it is a confirmation."""
    if trace.to is None or (found := _KEY.fullmatch(trace.key)) is None:
        return None
    kind, at = cast(ConsentKind, found[1]), int(found[2], 16) / 1000
    value = None if found[3] == "x" else int(found[3], 16)
    change = ConsentChange(Who(account, trace.to), kind, at, value)
    return change if key_of(change) == trace.key else None


def queue_confirmation(db: Connection, loop: Loop, change: ConsentChange, place: Place) -> None:
    """Not for words that are over a week old, or that a later choice has overtaken."""
    who = change.who
    theirs = [one for one in consent_changes.of(db, [who]) if one.kind in CONFIRMED]
    overtaken = any(
        one.at > change.at and fields_set_by(one).keys() & fields_set_by(change).keys()
        for one in theirs
    )
    if overtaken or change.at < loop.clock() - WEEK or who.account not in loop.accounts:
        return
    for earlier in reversed(theirs[: theirs.index(change)]):
        if not _repeats(change, earlier):
            break
        change = earlier  # the same key, and so no second message
    phrases = {"start_phrase": START_PHRASE, "stop_phrase": STOP_PHRASE}
    values = {
        "change": change,
        "mention": None if place.direct else Mention(who.person, profile(db, who).handle),
        "operator_limit": loop.settings.limits.asks_per_person_per_week,
        "limit": loop.settings.limits.weekly_limit(change.value),
    }
    parts = render("consent.j2", values | phrases, phrases.values())
    blank = envelope(loop, key_of(change), "notice", who, place)
    queue(db, who.account, replace(blank, parts=parts))


def _repeats(change: ConsentChange, earlier: ConsentChange) -> bool:
    """A double click, or the same thing said again. A later snooze runs longer, so it is new."""
    same = (change.kind, change.value) == (earlier.kind, earlier.value)
    return same and (change.kind != "snooze" or change.at - earlier.at < MINUTE)
