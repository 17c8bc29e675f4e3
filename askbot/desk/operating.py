"""What the operator may do: review, ask by hand, correct a reading, pause and resume."""

from msgspec.structs import replace

from askbot.contracts.errors import InputError, NotAllowed, suggest
from askbot.contracts.records import Who
from askbot.ledger import Connection, accounts, inquiries, marks, outbox, posts, replies
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop import ask, monitor
from askbot.loop.requests import check_question

from .base import DeskBase, case_for


class Operating(DeskBase):
    async def approve(self, message: int, question: str | None = None) -> None:
        """Let a held ask or call go, perhaps reworded. It still has the gate to pass."""

        def approve(db: Connection) -> None:
            row, now = _held(db, message, "proposed"), self.loop.clock()
            inquiry = case_for(db, row.inquiry or 0, None).inquiry
            if inquiry.state != "open" or now >= row.expires_at:
                raise NotAllowed("That has gone stale, or is its requester's to approve.")
            if question is not None and check_question(question) != row.question:
                ask.reword(db, self.loop, inquiry, row, check_question(question))
            outbox.change(db, row.id, state="queued", due_at=now)

        await self._act(approve)

    async def reject(self, message: int) -> None:
        def reject(db: Connection) -> None:
            row = _held(db, message, "proposed", "queued", "drafted")
            outbox.withdraw(db, row, "rejected", "the operator rejected it")
            inquiries.wake(db, row.inquiry, self.loop.clock())

        await self._act(reject)

    async def mark_sent(self, message: int) -> None:
        """A person has sent a draft."""
        sent = {"state": "sent", "note": "sent by hand", "receipt": None}
        await self._act(lambda db: outbox.change(db, _held(db, message, "drafted").id, **sent))

    async def ask(
        self, inquiry: int, who: Who, post: str | None = None, question: str | None = None
    ) -> None:
        """Ask one person by hand, about a post of theirs and in other words if need be."""
        self._check_account(who.account)
        await monitor.refresh_profiles(self.loop, who.account, [who.person])

        def ask_them(db: Connection) -> None:
            case, now = case_for(db, inquiry, None), self.loop.clock()
            if case.inquiry.state != "open" or now >= case.inquiry.deadline:
                raise NotAllowed("That inquiry is not open.")
            theirs = posts.known(db, who.account, [post]).get(post) if post else None
            if post and (theirs is None or theirs.author != who.person):
                raise NotAllowed("That post is not theirs, or has been deleted.")
            for row in case.asks:
                if row.who == who and row.state == "proposed":
                    outbox.remove(db, row)
            wording = None if question is None else check_question(question)
            reason = "chosen by the operator"
            self._choose(db, case.inquiry, who, reason, held=False, post=theirs, question=wording)
            inquiries.wake(db, inquiry, now)

        await self._act(ask_them)

    async def correct(self, reply_id: int, value: str) -> None:
        """Say what a reply means, as a person would put it: `25 minutes`. Empty is no value."""

        def correct(db: Connection) -> None:
            reply = _filed(db, reply_id)
            inquiry = case_for(db, reply.inquiry or 0, None).inquiry
            reading = self.loop.kind(inquiry.brief).read(value, inquiry.question) if value else None
            if value and reading is None:
                raise InputError(f"no value can be read from {value!r}; put it as a reply would")
            intent = "answer" if reading and reply.intent != "stop" else reply.intent
            replies.change(db, reply.id, reading=reading, intent=intent, corrected=True)
            inquiries.wake(db, reply.inquiry, self.loop.clock())

        await self._act(correct)

    async def exclude(self, reply_id: int, excluded: bool = True) -> None:
        def exclude(db: Connection) -> None:
            reply = _filed(db, reply_id)
            replies.change(db, reply.id, excluded=excluded)
            inquiries.wake(db, reply.inquiry, self.loop.clock())

        await self._act(exclude)

    async def release(self, inquiry: int, summary: str | None = None) -> None:
        """Let a held answer be delivered, perhaps with another summary. `cancel` withholds it."""

        def release(db: Connection) -> None:
            held = case_for(db, inquiry, None).inquiry
            if held.state != "review" or held.answer is None:
                raise NotAllowed("That answer is not waiting for review.")
            brief = held.brief
            if summary and summary.strip() != held.answer.summary:
                brief = replace(brief, summary=summary.strip())
            state = "answered" if held.answer.voices >= brief.want else "partial"
            inquiries.wake(db, inquiry, self.loop.clock(), state=state, brief=brief)

        await self._act(release)

    async def pause(self, name: str = marks.EVERYTHING) -> None:
        """Pause a campaign or an account, or with no name all sending. Replies are still heard."""
        await self._switch(name, on=False)

    async def resume(self, name: str = marks.EVERYTHING) -> None:
        await self._switch(name, on=True)

    async def _switch(self, name: str, on: bool) -> None:
        settings, now = self.loop.settings, self.loop.clock()
        if name and name not in (known := [*settings.campaigns, *settings.accounts]):
            raise InputError(
                f"there is no campaign or account called '{name}'. {suggest(name, known)}"
            )

        def switch(db: Connection) -> None:
            if name in settings.accounts:
                accounts.ensure(db, name, now)
                paused = None if on else "the operator paused it"
                accounts.change(db, name, paused=paused, resumed_at=now)
            if name not in settings.accounts or name in settings.campaigns:
                marks.clear(db, "paused", name) if on else marks.put(db, "paused", name, now)
            if on:
                outbox.wake_queued(db, now)
                inquiries.wake_open(db, now)

        await self._act(switch)


def _held(db: Connection, message: int, *states: str) -> Outgoing:
    row = outbox.get(db, message) if 0 < message < 2**31 else None
    if row is None or row.purpose not in ("ask", "call"):
        raise NotAllowed("There is no such ask.")
    if row.state not in states:
        raise NotAllowed(f"That ask is no longer waiting: it is {row.state}.")
    return row


def _filed(db: Connection, reply_id: int) -> Incoming:
    reply = replies.get(db, reply_id) if 0 < reply_id < 2**31 else None
    if reply is None or reply.inquiry is None:
        raise NotAllowed("There is no such reply.")
    return reply
