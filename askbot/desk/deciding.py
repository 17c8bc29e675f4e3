"""The operator's decisions on held asks and answers. Each says what it did, and to whom.

With `seen`, a decision holds only if that is still the digest of what the review queue shows.
"""

import re
from collections.abc import Awaitable, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.views import LARGEST_ID, OUT
from askbot.contracts.wording import count, excerpt, sentence
from askbot.ledger import Connection, inquiries, outbox, pauses
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Inquiry, Outgoing
from askbot.loop.ask import compose
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import profile
from askbot.loop.inquiry.lifecycle import Move, move
from askbot.loop.inquiry.validation import check_question
from askbot.loop.synthesize.release import evidence_marks

from . import review
from .base import DeskBase

Verdict = Literal["approve", "edit", "reject", "sent"]

_CHANGED = "has changed since you read it, so nothing was done. Please read it again."
_ASK_STATES = {
    "proposed": "is still held for review",
    "queued": "has been approved already",
    "drafted": "is a draft, for you to send",
    "expired": "has gone stale",
    "rejected": "was dropped",
    "refused": "was refused by the platform",
    "absent": "never reached the platform",
}
_ANSWER_STATES = {
    "answered": "has been released already",
    "partial": "has been released already",
    "cancelled": "was withheld or cancelled",
    "unanswered": "has no replies left",
}


class Decision(NamedTuple):
    verdict: Verdict
    item: str  # `ask-12` or `answer-7`
    text: str | None = None  # another question or summary
    seen: str | None = None


class Outcome(NamedTuple):
    item: str
    said: str
    done: bool


class Deciding(DeskBase):
    async def decide(self, decisions: Sequence[Decision]) -> list[Outcome]:
        """Each stands alone: one that is turned down stops no other."""
        targets, outcomes = [_target(decision.item) for decision in decisions], []
        for target, decision in zip(targets, decisions, strict=True):
            try:
                outcomes.append(Outcome(decision.item, await self._one(*target, decision), True))
            except (NotAllowed, InputError) as refusal:
                outcomes.append(Outcome(decision.item, sentence(str(refusal)), False))
        return outcomes

    def _one(self, kind: str, number: int, decision: Decision) -> Awaitable[str]:
        verdict, _, text, seen = decision
        match kind, verdict:
            case "ask", "approve":
                return self.approve(number, text, seen)
            case "ask", "edit":
                return self.reword(number, text or "", seen)
            case "ask", "reject":
                return self.reject(number)
            case "ask", "sent":
                return self.mark_sent(number)
            case "answer", "approve":
                return self.release(number, text, seen)
            case "answer", "edit":
                return self.summarize(number, text or "", seen)
            case "answer", "reject":
                return self.withhold(number, seen)
        raise NotAllowed("Only a draft can be marked as sent.")

    async def approve(
        self, message: int, question: str | None = None, seen: str | None = None
    ) -> str:
        """Let a held ask or call go, perhaps reworded. It still has the gate to pass."""

        def approve(db: Connection) -> str:
            row, case, it = self._reword(db, message, question, seen)
            if row.purpose == "ask" and (why := no_room(case)):
                raise NotAllowed(f"The {it} can't be sent: {why}.")
            people = [row.who.person] if row.who else []
            gate = Gate(db, self.settings, row.account, people, self.now())
            obstacle = review.obstacle_to(db, self._loop, gate, row)
            outbox.change(db, row.id, state="queued", due_at=self.now())
            return f"Approved the {it}." + (f" It can't go now: {obstacle}." if obstacle else "")

        return await self._operate(approve)

    async def reword(self, message: int, question: str, seen: str | None = None) -> str:
        """Change a held ask's or call's question, and keep holding it."""
        *_, it = await self._operate(lambda db: self._reword(db, message, question, seen))
        return f"Saved your wording of the {it}."

    def _reword(
        self, db: Connection, message: int, question: str | None, seen: str | None
    ) -> tuple[Outgoing, Case, str]:
        row, it = _held_ask(db, message, "proposed")
        case = self._case(db, row.inquiry or 0)
        if case.inquiry.state == "shortlisted":
            raise NotAllowed(f"The {it} is its requester's to approve.")
        if case.inquiry.state != "open" or self.now() >= row.expires_at:
            raise NotAllowed(f"The {it} has gone stale: its inquiry has closed.")
        if seen not in (None, review.ask_digest(row.message)):
            raise NotAllowed(f"The {it} {_CHANGED}")
        try:
            if question is not None and check_question(question) != row.question.strip():
                compose.reword(db, self._loop, case.inquiry, row, check_question(question))
        except InputError as error:
            raise InputError(f"the {it} is still held: {error}") from None
        return row, case, it

    async def reject(self, message: int) -> str:
        def reject(db: Connection) -> str:
            row, it = _held_ask(db, message, "proposed", "queued", "drafted")
            outbox.withdraw(db, row, "rejected", "the operator rejected it")
            inquiries.wake(db, row.inquiry, self.now())
            return f"Rejected the {it}."

        return await self._operate(reject)

    async def mark_sent(self, message: int) -> str:
        """A person has sent a draft."""

        def mark(db: Connection) -> str:
            row, it = _held_ask(db, message, "drafted")
            outbox.change(db, row.id, state="sent", note="sent by hand", receipt=None)
            return f"Marked the {it} as sent."

        return await self._operate(mark)

    async def release(
        self, inquiry: int, summary: str | None = None, seen: str | None = None
    ) -> str:
        """Let a held answer be delivered, perhaps with another summary."""

        def release(db: Connection) -> str:
            case = self._summarize(db, inquiry, summary, seen)
            held, shown = case.inquiry, review.held_answer(db, self._loop, case)
            brief = replace(held.brief, released=evidence_marks(case))
            move(db, held, review.release_move(held), self.now(), brief=brief)
            said = f"Released the {_answer_name(held)}."
            if not (places := [delivery.place for delivery in shown.deliveries]):
                return f"{said} No channel or webhook is to get it."
            waits = " once sending is resumed" * (pauses.EVERYTHING in pauses.names(db))
            return f"{said} It goes to {' and '.join(places)}{waits}."

        return await self._operate(release)

    async def summarize(self, inquiry: int, summary: str, seen: str | None = None) -> str:
        """Change a held answer's summary, and keep holding it."""
        case = await self._operate(lambda db: self._summarize(db, inquiry, summary, seen))
        return f"Saved your wording of the {_answer_name(case.inquiry)}."

    async def withhold(self, inquiry: int, seen: str | None = None) -> str:
        """Deliver a held answer to nobody."""

        def withhold(db: Connection) -> str:
            held = self._summarize(db, inquiry, None, seen).inquiry
            move(db, held, Move.CANCEL, self.now())
            stays = " What was published before stays as it is." * bool(held.brief.released)
            return f"Withheld the {_answer_name(held)}.{stays}"

        return await self._operate(withhold)

    def _summarize(
        self, db: Connection, inquiry: int, summary: str | None, seen: str | None
    ) -> Case:
        case = self._case(db, inquiry)
        held, it = case.inquiry, _answer_name(case.inquiry)
        if held.state != "review" or held.answer is None:
            where = _ANSWER_STATES.get(held.state, "is not ready")
            raise NotAllowed(f"Nothing was done: the answer to {_quoted(held)} {where}.")
        if seen not in (None, review.held_answer(db, self._loop, case).seen):
            raise NotAllowed(f"The {it} {_CHANGED}")
        try:
            edited = held if summary is None else review.with_summary(self._loop, held, summary)
        except InputError as error:
            raise InputError(f"the {it} is still held: {error}") from None
        if edited is not held:
            inquiries.wake(db, inquiry, self.now(), brief=edited.brief, answer=edited.answer)
        return self._case(db, inquiry)


def no_room(case: Case) -> str | None:
    """An inquiry's ceiling on asks binds the operator as it does a strategy."""
    most = case.inquiry.brief.max_asks
    if sum(row.state in ("queued", *OUT) for row in case.asks) >= most:
        return f"this inquiry has reached its limit of {count(most, 'ask')}"
    return None


def _held_ask(db: Connection, message: int, *states: str) -> tuple[Outgoing, str]:
    """The row, and what to call it."""
    row = outbox.get(db, message) if 0 < message <= LARGEST_ID else None
    if row is None or row.purpose not in ("ask", "call"):
        raise NotAllowed("Nothing was done: that ask has been withdrawn, or never existed.")
    it = f"ask to {profile(db, row.who).label}" if row.who else "public call"
    if row.state not in states:
        where = _ASK_STATES.get(row.state, "has been sent already")
        cause = f" ({row.note})" if row.note and row.state not in OUT else ""
        raise NotAllowed(f"Nothing was done: the {it} {where}{cause}.")
    return row, it


def _answer_name(inquiry: Inquiry) -> str:
    return f"{'corrected answer' if inquiry.brief.released else 'answer'} to {_quoted(inquiry)}"


def _quoted(inquiry: Inquiry) -> str:
    return f"“{excerpt(inquiry.brief.question, 60)}”"


def _target(item: str) -> tuple[str, int]:
    if not (named := re.fullmatch(r"(ask|answer)-([0-9]{1,9})", item)):
        raise InputError(f"'{item[:40]}' is no item; write it as listed, like ask-12 or answer-7")
    return named[1], int(named[2])
