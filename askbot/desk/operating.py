"""What the operator may do: review, ask by hand, correct a reading, pause and resume."""

from msgspec.structs import replace

from askbot.config.settings import MAX_QUESTION
from askbot.contracts.answers import Answer
from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.records import Who
from askbot.contracts.views import LARGEST_ID, OUT
from askbot.contracts.wording import count
from askbot.ledger import (
    Connection,
    accounts,
    inquiries,
    listings,
    outbox,
    pauses,
    posts,
    replies,
)
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming, Inquiry, Outgoing
from askbot.loop.ask import compose
from askbot.loop.context import digest
from askbot.loop.inquiry import campaigns, revision
from askbot.loop.inquiry.lifecycle import Move, move
from askbot.loop.inquiry.validation import check_question
from askbot.loop.monitor.store import refresh_profiles

from .base import DeskBase


class Operating(DeskBase):
    async def approve(self, message: int, question: str | None = None) -> None:
        """Let a held ask or call go, perhaps reworded. It still has the gate to pass."""

        def approve(db: Connection) -> None:
            row, case = self._reword(db, message, question)
            if row.purpose == "ask" and (why := no_room(case)):
                raise NotAllowed(f"That can't be sent: {why}.")
            outbox.change(db, row.id, state="queued", due_at=self.now())

        await self._operate(approve)

    async def reword(self, message: int, question: str) -> None:
        """Change a held ask's or call's question, and keep holding it."""
        await self._operate(lambda db: self._reword(db, message, question))

    def _reword(self, db: Connection, message: int, question: str | None) -> tuple[Outgoing, Case]:
        row = _held(db, message, "proposed")
        case = self._case(db, row.inquiry or 0)
        if case.inquiry.state != "open" or self.now() >= row.expires_at:
            raise NotAllowed("That has gone stale, or is its requester's to approve.")
        if question is not None and check_question(question) != row.question.strip():
            compose.reword(db, self._loop, case.inquiry, row, check_question(question))
        return row, case

    async def reject(self, message: int) -> None:
        def reject(db: Connection) -> None:
            row = _held(db, message, "proposed", "queued", "drafted")
            outbox.withdraw(db, row, "rejected", "the operator rejected it")
            inquiries.wake(db, row.inquiry, self.now())

        await self._operate(reject)

    async def mark_sent(self, message: int) -> None:
        """A person has sent a draft."""
        sent = {"state": "sent", "note": "sent by hand", "receipt": None}
        await self._operate(lambda db: outbox.change(db, _held(db, message, "drafted").id, **sent))

    async def open_inquiry(self, campaign: str, subject: str = "") -> None:
        """Open a campaign's inquiry now, without waiting for its schedule."""
        settings = self.settings.campaigns.get(campaign)
        if settings is None or subject not in settings.subjects:
            raise InputError(f"no campaign called '{campaign}' has the subject '{subject}'")

        def open_one(db: Connection) -> None:
            if campaign in pauses.names(db):
                raise NotAllowed("That campaign is paused. Resume it first.")
            if any(row.state == "open" for row in listings.series(db, campaign, subject, 1)):
                raise NotAllowed("An inquiry on that is open already.")
            campaigns.by_hand(db, self._loop, campaign, subject)

        await self._operate(open_one)

    async def ask(
        self, inquiry: int, who: Who, post: str | None = None, question: str | None = None
    ) -> None:
        """Ask one person by hand, about a post of theirs and in other words if need be."""
        self._check_operator()
        self._check_account(who.account)
        await refresh_profiles(self._loop, who.account, [who.person])

        def ask_them(db: Connection) -> None:
            case, now = self._case(db, inquiry), self.now()
            if case.inquiry.state != "open" or now >= case.inquiry.deadline:
                raise NotAllowed("That inquiry is not open.")
            if why := no_room(case):
                raise NotAllowed(f"That can't be sent: {why}.")
            theirs = posts.get(db, who.account, post)
            if post and (theirs is None or theirs.author != who.person):
                raise NotAllowed("That post is not theirs, or has been deleted.")
            for row in case.asks:
                if row.who == who and row.state == "proposed":
                    outbox.remove(db, row)
            wording = None if question is None else check_question(question)
            reason = "chosen by the operator"
            revision.choose(
                db, self._loop, case.inquiry, who, reason, held=False, post=theirs, question=wording
            )
            inquiries.wake(db, inquiry, now)

        await self._operate(ask_them)

    async def correct(self, reply_id: int, value: str) -> None:
        """Say what a reply means, as a person would put it: `25 minutes`. Empty is no value."""

        def correct(db: Connection) -> None:
            reply = _filed(db, reply_id)
            inquiry = self._case(db, reply.inquiry or 0).inquiry
            reading = self._loop.kind(inquiry).read(value, inquiry.question) if value else None
            if value and reading is None:
                raise InputError(f"no value can be read from {value!r}; put it as a reply would")
            intent = "answer" if reading and reply.intent != "stop" else reply.intent
            replies.change(db, reply.id, reading=reading, intent=intent, corrected=True)
            self._synthesize_again(db, reply)

        await self._operate(correct)

    async def exclude(self, reply_id: int, excluded: bool = True) -> None:
        def exclude(db: Connection) -> None:
            reply = _filed(db, reply_id)
            replies.change(db, reply.id, excluded=excluded)
            self._synthesize_again(db, reply)

        await self._operate(exclude)

    def _synthesize_again(self, db: Connection, reply: Incoming) -> None:
        """The evidence has changed, so a summary that the operator wrote no longer stands."""
        brief = self._case(db, reply.inquiry or 0).inquiry.brief
        inquiries.wake(db, reply.inquiry, self.now(), brief=replace(brief, summary=None))

    async def release(
        self, inquiry: int, summary: str | None = None, seen: str | None = None
    ) -> None:
        """Let a held answer be delivered, perhaps with another summary.

        With `seen`, only if that is still the digest of its summary.
        """

        def release(db: Connection) -> None:
            held, answer = self._summarize(db, inquiry, summary, seen)
            settled_early = (held.closed_at or held.deadline) < held.deadline
            enough = answer.voices >= held.brief.want or settled_early
            move(db, held, Move.ANSWER if enough else Move.FALL_SHORT, self.now())

        await self._operate(release)

    async def summarize(self, inquiry: int, summary: str, seen: str | None = None) -> None:
        """Change a held answer's summary, and keep holding it."""
        await self._operate(lambda db: self._summarize(db, inquiry, summary, seen))

    async def withhold(self, inquiry: int) -> None:
        """Deliver a held answer to nobody."""

        def withhold(db: Connection) -> None:
            move(db, self._summarize(db, inquiry, None, None)[0], Move.CANCEL, self.now())

        await self._operate(withhold)

    def _summarize(
        self, db: Connection, inquiry: int, summary: str | None, seen: str | None
    ) -> tuple[Inquiry, Answer]:
        held = self._case(db, inquiry).inquiry
        if held.state != "review" or held.answer is None:
            raise NotAllowed("That answer is not waiting for review.")
        if seen not in (None, digest(held.answer.summary)):
            raise NotAllowed("That answer has changed since you read it. Please look again.")
        if summary is not None and (summary := summary.strip()) != held.answer.summary:
            if not 0 < len(summary) <= MAX_QUESTION:
                raise InputError(f"a summary has from 1 to {MAX_QUESTION:,} characters")
            brief, answer = (
                replace(held.brief, summary=summary),
                replace(held.answer, summary=summary),
            )
            inquiries.wake(db, inquiry, self.now(), brief=brief, answer=answer)
        return held, held.answer

    async def pause(self, name: str = pauses.EVERYTHING) -> None:
        """Pause a campaign or an account, or with no name all sending. Replies are still heard."""
        await self._switch(name, on=False)

    async def resume(self, name: str = pauses.EVERYTHING) -> None:
        await self._switch(name, on=True)

    async def _switch(self, name: str, on: bool) -> None:
        settings, now = self.settings, self.now()
        if name and name not in (known := [*settings.campaigns, *settings.accounts]):
            raise InputError(no_such("campaign or account", name, known))

        def switch(db: Connection) -> None:
            if name in settings.accounts:
                accounts.ensure(db, name, now)
                paused = None if on else "the operator paused it"
                accounts.change(db, name, paused=paused, resumed_at=now)
            if name not in settings.accounts or name in settings.campaigns:
                pauses.clear(db, name) if on else pauses.put(db, name, now)
            if on:
                outbox.wake_queued(db, now)
                inquiries.wake_open(db, now)

        await self._operate(switch)


def no_room(case: Case) -> str | None:
    """An inquiry's ceiling on asks binds the operator as it does a strategy."""
    most = case.inquiry.brief.max_asks
    if sum(row.state in ("queued", *OUT) for row in case.asks) >= most:
        return f"this inquiry has reached its limit of {count(most, 'ask')}"
    return None


def _held(db: Connection, message: int, *states: str) -> Outgoing:
    row = outbox.get(db, message) if 0 < message <= LARGEST_ID else None
    if row is None or row.purpose not in ("ask", "call"):
        raise NotAllowed("There is no such ask.")
    if row.state not in states:
        raise NotAllowed(f"That ask is no longer waiting: it is {row.state}.")
    return row


def _filed(db: Connection, reply_id: int) -> Incoming:
    reply = replies.get(db, reply_id) if 0 < reply_id <= LARGEST_ID else None
    if reply is None or reply.inquiry is None:
        raise NotAllowed("There is no such reply.")
    return reply
