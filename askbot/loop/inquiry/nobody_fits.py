"""A request that nobody fits: its record, and the requester's choice to wait or to post a call."""

from msgspec.structs import replace

from askbot.contracts.errors import NotAllowed
from askbot.contracts.time import MINUTE, WEEK
from askbot.ledger import Connection, inquiries
from askbot.ledger.inquiries import Case, Changes
from askbot.ledger.rows import Inquiry
from askbot.loop.ask import compose
from askbot.loop.context import Loop
from askbot.loop.recommend.planning import Recommendation

from .lifecycle import Move, move

LONGEST_WAIT = WEEK  # by then everyone's allowance has returned


def record(inquiry: Inquiry, found: Recommendation, now: float, due_at: float | None) -> Changes:
    """What a plan changes in a request that has asked nobody yet."""
    brief = inquiry.brief
    changes: Changes = {"nobody_fits": None if found.recipients else found.nobody_fits}
    if found.call_in and not brief.call_in:
        changes["brief"] = replace(brief, call_in=found.call_in)
    if brief.waits and found.recipients:  # the usual time to answer starts now
        changes["brief"] = replace(brief, waits=False)
        changes |= {"deadline": now + brief.within, "due_at": now + 1}
    elif brief.waits and due_at:  # often enough not to sleep through people's working hours
        changes["due_at"] = min(due_at, now + max(brief.within / 10, MINUTE))
    return changes


def wait(db: Connection, case: Case, now: float) -> None:
    inquiry = _unasked(case)
    if not inquiry.brief.waits:
        deadline = now + max(LONGEST_WAIT, inquiry.brief.within)
        _open(db, inquiry, now, {"brief": replace(inquiry.brief, waits=True), "deadline": deadline})


def post_call(db: Connection, loop: Loop, case: Case) -> None:
    """It goes to the channel that the card named."""
    inquiry, now = _unasked(case), loop.clock()
    if inquiry.brief.call_in is None:
        raise NotAllowed("I know of no public channel to post it in.")
    if not any(message.purpose == "call" for message in case.messages):
        deadline = inquiry.deadline if inquiry.brief.waits else now + inquiry.brief.within
        _open(db, inquiry, now, {"deadline": deadline})
        opened = replace(inquiry, state="open", deadline=deadline)
        compose.call(db, loop, opened, inquiry.brief.call_in.id)


def _unasked(case: Case) -> Inquiry:
    if case.inquiry.state not in ("shortlisted", "open"):
        raise NotAllowed("This request has closed. Please ask again.")
    if case.live_asks or not case.inquiry.nobody_fits:
        raise NotAllowed("There is someone to ask now, so that is no longer needed.")
    return case.inquiry


def _open(db: Connection, inquiry: Inquiry, now: float, changes: Changes) -> None:
    changes = changes | {"hold_until": None}
    if inquiry.state == "shortlisted":
        move(db, inquiry, Move.START, now, **changes)
    else:
        inquiries.wake(db, inquiry.id, now, **changes)
