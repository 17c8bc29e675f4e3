"""One voice a person, after their edits, corrections and retractions."""

from collections.abc import Sequence

from askbot.contracts.answers import AnswerKind, Reply, Voice
from askbot.contracts.records import Question

from .words import clauses, pattern, plain

_OOPS = "(?:oh|oops|whoops|sorry|wait|no|actually|please|ah|um|hm+|just|my bad|my mistake)"
_WHAT_I_SAID = """(?:that|this|it|me|what i (?:just )?(?:said|wrote)
    |(?:my|the|that) (?:last |previous |earlier |first )?(?:answer|reply|message|comment|one|above
        |last|number))"""
_RETRACTION = pattern(rf"""(?:{_OOPS} )*(?:(?:ignore|disregard|scratch|strike|forget|delete
        |(?:i )?(?:retract|withdraw)|dont (?:count|use)) {_WHAT_I_SAID}|never ?mind(?: that)?
    |nvm|disregard|i take (?:that|it) back|i was (?:wrong|mistaken|joking|kidding)
    |(?:just |only )?(?:kidding|joking)|jk|that was (?:wrong|a joke|a mistake)|(?:i was thinking of
        |that was) (?:a different|another|the wrong) \w+|i misread(?: the question)?
    |wrong (?:airport|thread|channel|chat|window|terminal|day|place|question))(?: {_OOPS}| lol)*""")
_APOLOGY = pattern(rf"{_OOPS}(?: {_OOPS})*")


def retracts(text: str, *, only: bool = False) -> bool:
    """Does this take back what its author said before? With `only`: and say nothing new?"""
    parts = [words for words in map(plain, clauses(text[:200])) if words]
    taken_back = [bool(_RETRACTION.fullmatch(words)) for words in parts]
    news = (
        words
        for words, back in zip(parts, taken_back, strict=True)
        if not back and not _APOLOGY.fullmatch(words)
    )
    return any(taken_back) and not (only and any(news))


def voices(replies: Sequence[Reply], question: Question, kind: AnswerKind) -> list[Voice]:
    """Stored readings are trusted. Of two replies with one id, the later in the list is an edit."""
    heard: dict[str, Voice] = {}
    current = {(reply.author, reply.id): reply for reply in replies}
    for reply in sorted(current.values(), key=lambda reply: reply.at):
        before = heard.get(reply.author)
        if reply.reading is None:
            if before and retracts(reply.text):
                del heard[reply.author]
            continue
        reading = reply.reading
        text = "" if reply.intent == "stop" else reply.text  # a complaint is never quoted
        cites: tuple[str, ...] = (reply.id,)
        merged = before and kind.merge(before.reading, reading)
        if before and merged and not retracts(text):
            reading, text, cites = (
                merged,
                f"{before.text}\n{text}".strip(),
                (*before.cites, reply.id),
            )
        heard[reply.author] = Voice(
            author=reply.author,
            at=reply.at,
            text=text,
            reading=reading,
            cites=cites,
            volunteer=reply.volunteer and (before is None or before.volunteer or before.earlier),
            earlier=reply.earlier,
        )
    return list(heard.values())
