"""What a requester may do with their inquiry, by button, typed command or call."""

from msgspec.structs import replace

from askbot.contracts.desk import Principal, Program
from askbot.contracts.errors import NotAllowed, NotFound
from askbot.contracts.records import Who
from askbot.contracts.views import LARGEST_ID, UNDER_WAY
from askbot.ledger import Connection, inquiries, outbox, replies
from askbot.ledger.inquiries import Case
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import profile
from askbot.loop.context import Loop
from askbot.loop.recommend.eligibility import barred

from .lifecycle import Move, move
from .requests import TIME_TO_DECIDE, offer_others


def own_case(db: Connection, inquiry: int, by: Principal) -> Case:
    """An inquiry, for its requester and the operator alone."""
    case = inquiries.load(db, inquiry) if 0 < inquiry <= LARGEST_ID else None
    if case is None or (isinstance(by, Program) and by.name != case.inquiry.brief.program):
        raise NotFound("There is no such inquiry.")
    if isinstance(by, Who) and by != case.inquiry.requester:
        raise NotAllowed("Only the person who asked this question can do that.")
    return case


def proceed(db: Connection, case: Case, now: float, seen: str | None = None) -> None:
    """Go on from earlier answers or from a shortlist; with `seen`, only from that state."""
    inquiry, brief = case.inquiry, case.inquiry.brief
    if inquiry.state not in UNDER_WAY:
        raise NotAllowed("This request has closed. Please ask again.")
    if seen not in (None, inquiry.state) or inquiry.state not in ("offered", "shortlisted"):
        return
    if inquiry.state == "offered" and brief.confirm:
        move(db, inquiry, Move.SHORTLIST, now, deadline=now + TIME_TO_DECIDE)
        return
    approved, deadline = [ask for ask in case.asks if ask.state == "proposed"], now + brief.within
    for ask in approved:
        outbox.change(db, ask.id, state="queued", due_at=now, expires_at=deadline)
    # Those who were approved get their chance before others are tried.
    hold_until = now + brief.within / 6 if approved else None
    move(db, inquiry, Move.START, now, deadline=deadline, hold_until=hold_until)


def recheck(db: Connection, loop: Loop, case: Case) -> None:
    """Ask the authors of the earlier answer, and nobody else, whether it is still right."""
    inquiry, now = case.inquiry, loop.clock()
    if inquiry.state != "offered":
        return
    authors = {r.who: profile(db, r.who) for r in case.replies if r.earlier and not r.excluded}
    people = tuple(
        who
        for who, person in authors.items()
        if who != inquiry.requester and who.account in inquiry.brief.accounts
        if not barred(
            loop, Gate(db, loop.settings, who.account, [who.person], now), inquiry, person, None
        )
    )
    if not people:  # whether someone has opted out is no business of a colleague's
        raise NotAllowed("Its author can't be asked right now. I can ask other people instead.")
    brief = replace(inquiry.brief, people=people, recheck=True, want=1)
    move(db, inquiry, Move.START, now, brief=brief, deadline=now + brief.within)


def cancel(db: Connection, case: Case, now: float) -> bool:
    """False if it had ended already."""
    if case.inquiry.state not in Move.CANCEL.sources:
        return False
    for row in case.messages:
        if row.purpose in ("ask", "call"):
            outbox.withdraw(db, row, "rejected", "the inquiry was cancelled")
    move(db, case.inquiry, Move.CANCEL, now)
    return True


def rate(db: Connection, loop: Loop, case: Case, helpful: bool) -> None:
    """The verdict goes on the record of each person who answered, which strategies weigh.

    An answer that did not help leads on to other people, whom the requester approves first.
    """
    inquiry, now = case.inquiry, loop.clock()
    if inquiry.state == "offered" and not helpful:
        for reply in (reply for reply in case.replies if reply.earlier):
            replies.change(db, reply.id, excluded=True)  # so that it is never offered again
        return proceed(db, case, now)
    if not any(reply.reading for reply in case.replies):
        raise NotAllowed("There is no answer to rate yet.")
    for ask in case.asks:
        if any(reply.ask == ask.id and reply.reading for reply in case.replies):
            outbox.change(db, ask.id, useful=helpful)
    # "That helped" needs no more replies, so it ends the wait.
    ends = helpful and inquiry.state in UNDER_WAY
    inquiries.wake(db, inquiry.id, now, helpful=helpful, deadline=now if ends else inquiry.deadline)
    if not helpful and inquiry.state in ("answered", "partial") and inquiry.brief.place:
        offer_others(db, loop, case)
    return None
