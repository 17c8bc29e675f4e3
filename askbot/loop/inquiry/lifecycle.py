"""An inquiry's states, and the only moves between them. Every change of state is made here.

To add a state, name it in `contracts.views.InquiryState` and give it moves in `Move`.
"""

from enum import Enum
from typing import Unpack

from msgspec.structs import replace

from askbot.contracts.views import UNDER_WAY, InquiryState
from askbot.ledger import Connection, inquiries
from askbot.ledger.inquiries import Changes
from askbot.ledger.rows import Inquiry

FIRST_STATES: tuple[InquiryState, ...] = ("waiting", "new", "shortlisted", "open")
_CLOSABLE: tuple[InquiryState, ...] = ("offered", "shortlisted", "open")


class Move(Enum):
    """Each move: the states that it starts from, the state that it ends in, and its cause."""

    PICK_UP = ("waiting",), "new", "nobody answered a question in a channel"
    OFFER = ("new",), "offered", "an earlier post answers it"
    SHORTLIST = ("new", "offered"), "shortlisted", "the requester is to approve whom to ask"
    START = ("new", "offered", "shortlisted"), "open", "people may be asked"
    HOLD = (
        (*_CLOSABLE, "answered", "partial", "unanswered"),
        "review",
        "the operator is to release the answer",
    )
    ANSWER = (*_CLOSABLE, "review", "partial", "unanswered"), "answered", "there are enough replies"
    FALL_SHORT = (
        (*_CLOSABLE, "review", "answered", "unanswered"),
        "partial",
        "time is up, with too few replies",
    )
    GIVE_UP = (
        ("offered", "open", "review", "answered", "partial"),
        "unanswered",
        "time is up, and no reply stands",
    )
    CANCEL = (*UNDER_WAY, "review"), "cancelled", "it was withdrawn, withheld or never sent"

    def __init__(self, sources: tuple[InquiryState, ...], target: InquiryState, cause: str) -> None:
        self.sources, self.target, self.cause = sources, target, cause


class WrongMove(RuntimeError):
    """The table has no such move. It is a fault in askbot, never the user's."""


def add(db: Connection, inquiry: Inquiry) -> Inquiry:
    if inquiry.state not in FIRST_STATES:
        raise WrongMove(f"an inquiry cannot begin as {inquiry.state}")
    return inquiries.add(db, inquiry)


def move(
    db: Connection, inquiry: Inquiry, to: Move, now: float, **changes: Unpack[Changes]
) -> Inquiry:
    """Make the move, and have the inquiry looked at now unless `changes` says when."""
    if inquiry.state in UNDER_WAY and to.target not in UNDER_WAY:
        changes |= {"closed_at": now, "watch_from": None, "hold_until": None}
    changes.setdefault("due_at", now)
    if inquiry.state not in to.sources or not inquiries.set_state(db, inquiry, to.target, changes):
        raise WrongMove(f"inquiry {inquiry.id} cannot {to.name} from {inquiry.state}")
    return replace(inquiry, state=to.target, version=inquiry.version + 1, **changes)


def table() -> str:
    """The moves as Markdown, which docs/architecture.md holds."""
    rows = [f"| `{m.name}` | {', '.join(m.sources)} | {m.target} | {m.cause} |" for m in Move]
    return "\n".join(["| Move | From | To | When |", "|---|---|---|---|", *rows])
