"""The message that asks: a greeting, the reason, the question, the disclosure and the opt-out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from askbot.contracts.errors import InputError
from askbot.contracts.messages import STOP_PHRASE, Link, Mention, Message, Part, Text, Why
from askbot.contracts.records import Person, Post

from .sandbox import compile_question, render

QUESTION_VARIABLES = ("subject", "operator", "choices", "name", "post")

Fits = Callable[[Message], bool]
SeenBy = Literal["operator", "requester", "channel", "everyone", "program"]


@dataclass(frozen=True, kw_only=True)
class Wording:
    question: tuple[Part, ...]
    operator: str
    why: Why
    seen_by: SeenBy
    person: Person | None = None  # None in a public call
    post: Post | None = None  # theirs, which is why they are asked
    subject: str = ""
    requester: str | None = None
    delivered_to: Sequence[str] = ()
    shared: bool = False  # with the others who answer, in their thanks
    audience: str = ""  # the group that is polled
    anonymous: bool = False
    choices: Sequence[str] = ()
    options: Sequence[str] = ()  # the replies that can be given with one tap
    context: str = ""  # the message that it was asked under, or the question that it follows
    follows_up: bool = False
    their_answer: str = ""  # to that earlier question
    recheck: bool = False  # they are asked whether `their_answer` is still right
    program_owner: str = ""  # if the requester is a program
    chat_model: bool = False
    buttons: bool = True
    asked_before: bool = False
    local_hour: int | None = None


def campaign_question(
    source: str,
    operator: str,
    subject: str,
    choices: Sequence[str] = (),
    person: Person | None = None,
    post: Post | None = None,
) -> tuple[Part, ...]:
    values = {
        "subject": subject,
        "operator": operator,
        "choices": list(choices),
        "name": _first_name(person) or "there",
        "post": post.text[:200] if post else "",
    }
    trusted = {operator, subject, subject.upper(), subject.lower(), subject.title()}
    return render(compile_question(source, QUESTION_VARIABLES), values, trusted)


def write_ask(envelope: Message, wording: Wording, fits: Fits) -> Message:
    """The fullest wording that fits. The question, the disclosure and the opt-out always stay."""
    person, post = wording.person, wording.post
    values = {
        **vars(wording),
        "greeting": Text(_greeting(wording)),
        "name": _first_name(person),
        "mention": Mention(person.id, person.handle) if person and not envelope.direct else None,
        "link": Link(post.url, "your post") if post and post.url and envelope.direct else None,
        "options": wording.options or wording.choices,
        "is_scale": bool(wording.options) and all(map(str.isdecimal, wording.options)),
        "in_public": not envelope.direct,
        "stop_phrase": STOP_PHRASE,
    }
    trusted = {STOP_PHRASE, wording.operator, wording.subject, *wording.delivered_to}
    for length in ("full", "short", "bare"):
        message = replace(envelope, parts=render("ask.j2", values | {"length": length}, trusted))
        if fits(message):
            return message
    raise InputError(
        "the question is too long for this platform once the disclosure and the opt-out "
        "are added; shorten it"
    )


def _first_name(person: Person | None) -> str:
    words = (person.name or person.handle).split() if person else []
    return words[0][:30] if words else ""


def _greeting(wording: Wording) -> str:
    if wording.asked_before:
        return "Hello again"
    if wording.local_hour is None or wording.local_hour < 5:
        return "Hi"
    hour = wording.local_hour
    return f"Good {'morning' if hour < 12 else 'afternoon' if hour < 18 else 'evening'}"
