"""The chat model's summary of several replies, less any sentence that they do not support."""

import dataclasses
import re
from collections.abc import Sequence

from msgspec.structs import replace
from pydantic import BaseModel, Field

from askbot.contracts.answers import Statement, Voice
from askbot.contracts.views import UNDER_WAY
from askbot.history.terms import terms
from askbot.ledger.inquiries import Case
from askbot.loop.context import Loop
from askbot.loop.synthesize.combine import Progress

from .calls import call

_MOST_VOICES, _LONGEST = 30, 2000
_INSTRUCTIONS = (
    "Summarize the replies to the question in at most three short English sentences. Say once a "
    "point that several make in different words, and say plainly where they disagree. In `cites`, "
    "give the numbers of the replies behind each sentence. Add nothing of your own."
)
# What a reader might act on: a number, a link, an address, a path, a flag or a command.
_EXACT = re.compile(
    r"`[^`]+`|\S*\d\S*|\S*[\w.~-][/\\_=@$|:.]+[\w/-]\S*|(?<!\S)[-/@#$~]\S+"
    r"|\b(?:sudo|rm|curl|wget|chmod|chown|kill|dd|ssh|git|pip|npm|apt|docker|kubectl|systemctl"
    r"|t(?:hree|en|welve|wenty|hirty|housand)|f(?:our|ive|orty|ifty)|six|seven|eight|nine|hundred)\b",
    re.IGNORECASE,
)
_SHARE_OF_THEIR_WORDS = 0.4  # of a sentence's terms; below that it is not a summary of them


class Sentence(BaseModel):
    text: str = Field(max_length=300)
    cites: list[int] = Field(max_length=10)


class Overview(BaseModel):
    sentences: list[Sentence] = Field(max_length=3)


async def with_overview(loop: Loop, case: Case, progress: Progress) -> Progress:
    """The stored overview stands while the replies do, so the model is asked once for them."""
    inquiry, answer = case.inquiry, progress.answer
    if not inquiry.brief.chat_model or inquiry.brief.summary or inquiry.state == "cancelled":
        return progress
    stored = inquiry.answer if inquiry.state not in UNDER_WAY else None
    if stored and stored.statements == answer.statements:
        written = stored.overview
    else:
        # Only words that the answer shows anyway, and whose authors were told of the model.
        shown = "\n".join(statement.text for statement in answer.statements)
        told = [v for v in progress.voices if v.text in shown and not (v.earlier or v.volunteer)]
        written = await _write(loop, inquiry.brief.question, told)
    return dataclasses.replace(progress, answer=replace(answer, overview=written))


async def _write(loop: Loop, question: str, voices: Sequence[Voice]) -> tuple[Statement, ...]:
    """Empty for fewer than two people's words, or if the model fails."""
    worded = [voice for voice in voices if voice.text]
    if not 2 <= len(worded) <= _MOST_VOICES:
        return ()
    replies = [{"number": n, "text": v.text[:_LONGEST]} for n, v in enumerate(worded, 1)]
    written = await call(loop, _INSTRUCTIONS, {"question": question, "replies": replies}, Overview)
    kept = []
    for sentence in written.sentences if written else ():
        cited = [voice for n, voice in enumerate(worded, 1) if n in sentence.cites]
        text = " ".join(sentence.text.split())
        if cited and is_supported(text, "\n".join(voice.text for voice in cited), question):
            kept.append(Statement(text, tuple(cite for voice in cited for cite in voice.cites)))
    return tuple(dict.fromkeys(kept))


def is_supported(sentence: str, replies: str, question: str) -> bool:
    source = replies.casefold()
    for match in _EXACT.finditer(sentence):
        exact = re.escape(match[0].casefold().strip("`\"'“”()[],;:!?").rstrip("."))
        if not re.search(rf"(?<![\w.]){exact}(?![\w/]|[.,]\w)", source):
            return False
    own, known = set(terms(sentence).tolist()), set(terms(f"{replies} {question}").tolist())
    says_something = bool(own & set(terms(replies).tolist()))
    return says_something and len(own & known) >= _SHARE_OF_THEIR_WORDS * len(own)
