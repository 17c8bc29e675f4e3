"""The one message that follows a request from its start to its answer."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from askbot.contracts.messages import Action, Link, Message, Part, Quote
from askbot.contracts.records import PRESSED, PUBLIC
from askbot.contracts.views import OUT, PENDING, UNCLEAR_REPLY, AskView, InquiryView, ReplyView

from .asks import Fits
from .evidence import SIZES, evidence
from .long_text import beginning
from .related import related
from .sandbox import render

_LONGEST_ASIDE = 600  # the question's context, a person's grounds or a pointer


@dataclass(frozen=True, kw_only=True)
class Card:
    view: InquiryView
    cited: Collection[str]  # the replies that count
    in_words: bool
    may_read: Callable[[str], bool]  # can this audience see an account's public posts?
    files_left_out: Sequence[str] = ()
    buttons: bool = True
    terse: bool = False


def write_card(envelope: Message, fits: Fits, card: Card) -> tuple[Message, list[tuple[str, str]]]:
    """The fullest wording that fits, and each reply that it could not hold whole, with a name."""
    envelope = replace(envelope, actions=() if card.terse else _actions(card.view), numbered=True)
    for most, length in SIZES:
        values = _values(card, 0 if card.terse else most, length)
        values["message"] = envelope
        message = replace(envelope, parts=render("progress.j2", values, card.view.accounts))
        if fits(message):
            break
    cut = [line for line in (*values["lines"], *values["left_out"]) if line.whole and card.in_words]
    return message, [(_name(line.sources), line.whole) for line in cut]


def _name(sources: Sequence[Part]) -> str:
    return ", ".join(p.label if isinstance(p, Link) else getattr(p, "text", "") for p in sources)


def _values(card: Card, most: int, length: int) -> dict[str, Any]:
    view, aside = card.view, min(length, _LONGEST_ASIDE)
    home = view.requester.account if view.requester else ""
    counted = {r.who for r in view.replies if str(r.id) in card.cited and not r.earlier}

    def source(reply: ReplyView) -> Part:
        readable = (reply.earlier or reply.audience == PUBLIC) and card.may_read(reply.who.account)
        return Link(reply.url, reply.name) if reply.url and readable else Quote(reply.name)

    shortlist = [
        (
            ask.name,
            "" if ask.who.account == home else ask.who.account,
            _grounds(ask, aside) if card.may_read(ask.who.account) else "",
        )
        for ask in view.asks
        if ask.state == "proposed"
    ]
    unclear = {r.who for r in view.replies if r.withheld not in (None, "private")}
    unclear |= {ask.who for ask in view.asks if ask.note == UNCLEAR_REPLY}
    deciding = view.state in ("new", "offered", "shortlisted")
    return {
        **vars(card),
        "question": beginning(view.question, length if deciding else aside),
        "context": beginning(view.context, length if deciding else aside // 3),
        "shortlist": shortlist,
        "related": related(view, most, length),
        "nobody_fits": _nobody_fits(view),
        "voices": len(counted),
        "passed": len({reply.who for reply in view.replies if reply.intent == "pass"} - counted),
        "unclear": len(unclear - counted),
        "pointers": _pointers(view, aside)[:most],
        **evidence(view, card.in_words, most, length, source),
    }


def _grounds(ask: AskView, length: int) -> str | Link:
    grounds = beginning(ask.reason, length)
    return Link(ask.evidence_url, grounds) if ask.evidence_url and grounds else grounds


def _nobody_fits(view: InquiryView) -> bool:
    """True until someone is found or named."""
    someone = any(ask.state in (*PENDING, *OUT) for ask in view.asks)
    return view.state in ("shortlisted", "open") and view.nobody_fits is not None and not someone


def _pointers(view: InquiryView, length: int) -> list[tuple[str, str, list[str], bool]]:
    """Each referral: who made it, their words, whom they named, and if all those were asked."""
    asked = {ask.who for ask in view.asks if ask.state not in ("rejected", "expired", "refused")}
    return [
        (
            reply.name,
            "" if reply.audience.startswith(PRESSED) else beginning(reply.text, length),
            list(reply.referred.values()),
            bool(reply.referred) and all((reply.who.account, p) in asked for p in reply.referred),
        )
        for reply in view.replies
        if reply.intent == "referral" or reply.referred
        if not (reply.withheld or reply.excluded)
        if view.called or not reply.volunteer  # else it is in the requester's own thread
    ]


def _actions(view: InquiryView) -> tuple[Action, ...]:
    match view.state:
        case _ if _nobody_fits(view):
            offers = (
                ("edit", "Name someone", True),
                ("wait", "Wait for someone", not view.waits),
                ("call", "Post an open call", view.call_in is not None and not view.called),
                ("cancel", "Cancel", True),
            )
            names = {name: label for name, label, offered in offers if offered}
        case "offered":
            names = {"proceed": "Ask people anyway", "helpful": "That answers it"}
            names["recheck"] = "Ask if it's still right"
        case "shortlisted":
            names = {"proceed": "Send", "edit": "Change", "cancel": "Cancel"}
        case "new" | "open":
            names = {"cancel": "Cancel"}
        case "answered" | "partial" if view.helpful is None:
            names = {"helpful": "Helpful", "unhelpful": "Not helpful"}
        case _:
            names = {}
    # A button holds the state that it was shown in, so a second click cannot approve the next.
    values = {"proceed": f"{view.id}:{view.state}"}
    return tuple(
        Action(name, values.get(name, str(view.id)), label, primary=name == "proceed")
        for name, label in names.items()
    )
