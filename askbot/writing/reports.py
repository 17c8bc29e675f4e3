"""What the bot says about an inquiry: progress, the answer with its evidence, and short notes."""

import re
from collections.abc import Callable, Collection, Iterator
from textwrap import shorten
from typing import Any

from msgspec.structs import replace

from askbot.contracts.messages import STOP_PHRASE, Action, Link, Message, Part, Quote
from askbot.contracts.records import PUBLIC
from askbot.contracts.views import InquiryView, ReplyView
from askbot.contracts.wording import count

from .asks import Fits
from .sandbox import render

_SIZES = ((8, 600), (4, 300), (2, 160), (1, 100), (0, 60))  # lines of evidence, and their length
_HEAD_COUNT = re.compile(r" \(\d+ (?:person|people)\)$")


def write_note(envelope: Message, fits: Fits, note: str, **values: Any) -> Message:
    """A note addresses its recipient by mention where others can read it."""
    mention = values.pop("mention", None)

    def wordings() -> Iterator[tuple[Part, ...]]:
        for lines, length in _SIZES:
            clipped = {k: _clip(v, 3 * length) for k, v in values.items() if isinstance(v, str)}
            view = values.get("view")
            evidence = _evidence(view, lines, length, None) if view else {}
            fixed = {"note": note, "stop_phrase": STOP_PHRASE, "mention": mention}
            trusted = (STOP_PHRASE, values.get("operator", ""))
            yield render("notes.j2", values | clipped | evidence | fixed, trusted)

    return _first_that_fits(envelope, wordings(), fits)


def write_progress(
    envelope: Message,
    fits: Fits,
    view: InquiryView,
    cited: Collection[str],
    *,
    may_read: Callable[[str], bool],
    terse: bool = False,
) -> Message:
    """`may_read` says whether this audience can see an account's public posts."""
    home = view.requester.account if view.requester else ""
    counted = [reply for reply in view.replies if str(reply.id) in cited]

    def source(reply: ReplyView) -> Part:
        readable = (reply.earlier or reply.audience == PUBLIC) and may_read(reply.who.account)
        return Link(reply.url, reply.name) if reply.url and readable else Quote(reply.name)

    def wordings() -> Iterator[tuple[Part, ...]]:
        for lines, length in _SIZES:
            shortlist = [
                (
                    ask.name,
                    "" if ask.who.account == home else ask.who.account,
                    _clip(ask.reason, length) if may_read(ask.who.account) else "",
                )
                for ask in view.asks
                if ask.state == "proposed"
            ]
            values = {
                "view": view,
                "terse": terse,
                "question": _clip(view.question, length),
                "shortlist": shortlist,
                "voices": len({reply.who for reply in counted if not reply.earlier}),
                "passed": len({reply.who for reply in view.replies if reply.intent == "pass"}),
                "helpers": list(dict.fromkeys(reply.name for reply in counted))[: 3 * lines],
                **_evidence(view, 0 if terse else lines, length, source),
            }
            yield render("progress.j2", values, view.accounts)

    return _first_that_fits(replace(envelope, actions=_buttons(view)), wordings(), fits)


def _evidence(
    view: InquiryView, lines: int, length: int, source: Callable[[ReplyView], Part] | None
) -> dict[str, Any]:
    """The values of `answer.j2`. Without `source` nobody is named."""
    answer = view.answer if view.answer and view.answer.voices else None
    replies = {str(reply.id): reply for reply in view.replies}
    said = [(s.text, s.cites) for s in (answer.statements if answer else ())]
    summary = answer.summary if answer else ""
    caveats = [caveat for caveat in answer.caveats if caveat not in summary] if answer else []
    if answer and said and lines and view.kind == "text":  # the lines say the same, with credit
        thin = [f"This rests on {count(answer.voices, 'person', 'people')}."] * (answer.voices < 3)
        summary, caveats = "", [*thin, *caveats]
    if source:  # the names say how many
        said = [(_HEAD_COUNT.sub("", text), cites) for text, cites in said]
    said += [
        (r.text, (str(r.id),)) for r in view.replies if r.intent == "foreign" and not r.excluded
    ]
    return {
        "summary": _clip(summary, 3 * length),
        "caveats": caveats[:lines],
        "lines": [
            (
                _clip(text, length),
                list(dict.fromkeys(source(replies[c]) for c in cites if c in replies))[:5]
                if source
                else [],
            )
            for text, cites in said[:lines]
        ],
    }


def _buttons(view: InquiryView) -> tuple[Action, ...]:
    match view.state:
        case "offered":
            names = {"proceed": "Ask people anyway", "helpful": "That answers it"}
        case "shortlisted":
            names = {"proceed": "Send", "edit": "Change", "cancel": "Cancel"}
        case "new" | "open":
            names = {"cancel": "Cancel"}
        case "answered" | "partial" if view.helpful is None:
            names = {"helpful": "Helpful", "unhelpful": "Not helpful"}
        case _:
            names = {}
    # A button says which step it belongs to, so that a second click cannot approve the next one.
    steps = {"proceed": f"{view.id}:{view.state}"}
    return tuple(
        Action(name, steps.get(name, str(view.id)), label, primary=name == "proceed")
        for name, label in names.items()
    )


def _clip(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    words = shorten(text[: 2 * length], length, placeholder="…")
    return words if len(words) > length // 2 else text[: length - 1] + "…"


def _first_that_fits(
    envelope: Message, wordings: Iterator[tuple[Part, ...]], fits: Fits
) -> Message:
    message = envelope
    for parts in wordings:
        if fits(message := replace(envelope, parts=parts)):
            break
    return message
