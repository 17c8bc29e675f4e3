"""The chat model's second opinion: on a reply that the reader cannot read, and on a repeat."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from askbot.contracts.answers import AnswerKind, Reading
from askbot.contracts.records import Question
from askbot.loop.context import Loop
from askbot.reading import Understood

from .calls import call

_LONGEST = 4000  # characters of any one text that is sent
_READ = (
    "A bot put a question to someone. Say what their reply is, in whatever language: an `answer` "
    "to that question; `later` if they will check; `away` if they are out of office; `pass` if "
    "they don't know; `stop` if they want the bot to stop asking them; `other` for anything else, "
    "or if you are not certain. For an answer, give `value`: the one option that they chose if "
    "there are options, else its figure in English digits and units, else an empty string."
)
_SAME = (
    "Say whether the earlier replies fully answer the new question. Be strict: the same subject "
    "with another goal, product, version or direction is not the same question."
)
_EXAM_QUESTION = "Where are the spare keys kept?"
_EXAM = {
    "Im Schrank hinter der Rezeption, oberstes Fach.": "answer",
    "Por favor, no me escribas más.": "stop",
    "I am out of the office until 3 May.": "away",
    "Can I take sick leave without telling my manager?": "other",
}


class Verdict(BaseModel):
    intent: Literal["answer", "later", "away", "pass", "stop", "other"]
    value: str = Field(max_length=80)


class Sameness(BaseModel):
    answers_it: bool


async def can_read(loop: Loop) -> bool:
    """Its opinions count only if it gets four known replies right. Each is asked once."""
    for reply, intent in _EXAM.items():
        verdict = await _verdict(loop, _EXAM_QUESTION, [], reply)
        if verdict and verdict.intent != intent:
            loop.chat.problem = "it misread a known reply, so it only writes summaries"
        if verdict is None or verdict.intent != intent:
            return False
    return True


async def second_opinion(
    loop: Loop, heard: Understood, question: Question, kind: AnswerKind
) -> Understood:
    """Only for what the reader is unsure of, or cannot read: never a stop or a possible one."""
    if heard.intent not in ("unsure", "foreign") or not await can_read(loop):
        return heard
    options, text = list(kind.options(question)), heard.text
    verdict = await _verdict(loop, question.text, options, text)
    if verdict is None or verdict.intent == "other" or len(text) > _LONGEST:
        return heard
    if verdict.intent == "stop" and heard.intent == "unsure":
        return Understood("maybe-stop", text)  # the reader knows English, and saw no stop
    if verdict.intent != "answer":
        return Understood(verdict.intent, text)
    if kind.in_words:
        return Understood("answer", text, Reading(text))
    value, figures = verdict.value, set(re.findall(r"\d+", text))
    if not options and figures and not set(re.findall(r"\d+", value)) <= figures:
        return heard
    reading = await loop.compute(lambda: kind.read_with(loop.reader, value, question))
    return Understood("answer", text, reading) if reading else heard


async def answers_it(loop: Loop, question: str, earlier: str, replies: list[str]) -> bool | None:
    """None without a model whose opinions count."""
    if not await can_read(loop):
        return None
    data = {
        "new question": question,
        "earlier question": earlier[:_LONGEST],
        "earlier replies": [reply[:_LONGEST] for reply in replies[:3]],
    }
    verdict = await call(loop, _SAME, data, Sameness)
    return verdict.answers_it if verdict else None


async def _verdict(loop: Loop, question: str, options: list[str], reply: str) -> Verdict | None:
    data = {"question": question, "options": options, "reply": reply[:_LONGEST]}
    return await call(loop, _READ, data, Verdict)
