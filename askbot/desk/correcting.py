"""What the operator may do about a reply: correct it, exclude it, place it, and undo those.

None of it shares words whose author has kept them back, or has yet to say what they are for.
"""

from msgspec.structs import replace

from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.views import LARGEST_ID, UNDER_WAY
from askbot.ledger import Connection, inquiries, outbox, replies
from askbot.ledger.rows import REMOVED, Incoming
from askbot.loop.ask.notes import profile
from askbot.loop.collect import clarify, inbox
from askbot.loop.collect.matching import find_target
from askbot.loop.privacy import consent

from . import loose_replies
from .base import DeskBase

_CHANGED = "has changed since you read it, so nothing was done. Please read it again."


class Correcting(DeskBase):
    async def correct(self, reply_id: int, value: str) -> str:
        """Say what a reply means, as a person would put it: `25 minutes`. Empty is no value."""
        self._check_operator()
        inquiry = await self._loop.ledger.read(
            lambda db: self._case(db, _filed(db, reply_id)[0].inquiry or 0).inquiry
        )
        kind = self._loop.kind(inquiry)
        reading = await self._loop.compute(
            lambda: kind.read(value, inquiry.question) if value else None, inquiry.brief.answer
        )
        if value and reading is None:
            raise InputError(f"no value can be read from {value!r}; put it as a reply would")

        def correct(db: Connection) -> str:
            reply, it = _filed(db, reply_id)
            if why := loose_replies.bars_correcting(reply, inquiry):
                raise NotAllowed(f"{it} can't be corrected: {why}.")
            if reply.corrected and reply.reading == reading:
                return f"Nothing changed: {it} was read that way already."
            intent = "answer" if reading and reply.intent != "stop" else reply.intent
            replies.change(db, reply.id, reading=reading, intent=intent, corrected=True)
            return f"Corrected {it}. {self._synthesize_again(db, reply.inquiry)}"

        return await self._operate(correct)

    async def undo_correction(self, reply_id: int) -> str:
        """Read its words again, as when they came."""
        self._check_operator()
        before, it = await self._loop.ledger.read(_filed, reply_id)
        if not before.corrected:
            return f"Nothing changed: {it} has no correction to undo."
        if before.text == REMOVED:
            raise NotAllowed(f"The words of {it} have expired, so they can't be read again.")
        target = await self._loop.ledger.read(find_target, before)
        heard = await inbox.read(self._loop, before, target)

        def undo(db: Connection) -> str:
            if replies.get(db, reply_id) != before:
                raise NotAllowed(f"{it} {_CHANGED}")
            reading = None if before.withheld else heard.reading
            replies.change(db, reply_id, reading=reading, intent=heard.intent, corrected=False)
            return f"Undid the correction of {it}. {self._synthesize_again(db, before.inquiry)}"

        return await self._operate(undo)

    async def exclude(self, reply_id: int, excluded: bool = True) -> str:
        def exclude(db: Connection) -> str:
            reply, it = _filed(db, reply_id)
            done = "excluded" if excluded else "included"
            if reply.excluded == excluded:
                return f"Nothing changed: {it} was {done} already."
            replies.change(db, reply.id, excluded=excluded)
            return f"{done.title()} {it}. {self._synthesize_again(db, reply.inquiry)}"

        return await self._operate(exclude)

    async def attach(self, reply_id: int, inquiry_id: int, seen: str | None = None) -> str:
        """Count an unmatched reply in an inquiry. With `seen`, only if its words are the same."""
        self._check_operator()
        before, it = await self._loop.ledger.read(_unmatched, reply_id)
        inquiry = (await self._loop.ledger.read(self._case, inquiry_id)).inquiry
        kind, reader = self._loop.kind(inquiry), self._loop.reader
        reading = await self._loop.compute(
            lambda: kind.read_with(reader, before.text, inquiry.question), inquiry.brief.answer
        )

        def attach(db: Connection) -> str:
            reply, _ = _unmatched(db, reply_id)
            if reply != before or seen not in (None, loose_replies.reply_digest(reply)):
                raise NotAllowed(f"{it} {_CHANGED}")
            case = self._case(db, inquiry_id)
            ask = next((a for a in case.asks if a.who == reply.who and a.claimed_at), None)
            if why := loose_replies.bars_attaching(reply, case.inquiry, ask is not None):
                raise NotAllowed(f"{it} can't be attached: {why}.")
            if any((r.account, r.post_id) == (reply.account, reply.post_id) for r in case.replies):
                raise NotAllowed(f"{it} is part of inquiry #{inquiry_id} already.")
            late = case.inquiry.state not in UNDER_WAY
            place = {"inquiry": inquiry_id, "ask": ask.id if ask else None, "late": late}
            read = {"intent": "answer", "reading": reading}
            replies.change(db, reply.id, attached=True, excluded=False, **place, **read)
            if ask:
                useful = True if reading else ask.useful
                outbox.change(db, ask.id, replied_at=ask.replied_at or reply.at, useful=useful)
            inquiries.wake(db, inquiry_id, self.now())
            unread = "" if reading else " No value could be read from it; correct it there."
            return f"Attached {it} to inquiry #{inquiry_id}.{unread}"

        return await self._operate(attach)

    async def detach(self, reply_id: int) -> str:
        def detach(db: Connection) -> str:
            reply, it = _filed(db, reply_id)
            if not reply.attached:
                raise NotAllowed(f"{it} was not attached by hand. You can exclude it.")
            cleared = dict.fromkeys(("inquiry", "ask", "reading"))
            marks = dict.fromkeys(("attached", "corrected", "excluded", "late"), False)
            replies.change(db, reply.id, intent="chatter", **cleared, **marks)
            if reply.ask and all(other.ask != reply.ask for other in replies.by(db, reply.who)):
                outbox.change(db, reply.ask, replied_at=None, useful=None)
            return f"{it} is unmatched again. {self._synthesize_again(db, reply.inquiry)}"

        return await self._operate(detach)

    async def dismiss(self, reply_id: int, dismissed: bool = True) -> str:
        """Move an unmatched reply out of the operator's list, or back into it."""

        def dismiss(db: Connection) -> str:
            reply, it = _unmatched(db, reply_id)
            done = "dismissed" if dismissed else "restored"
            if reply.excluded == dismissed:
                return f"Nothing changed: {it} was {done} already."
            replies.change(db, reply.id, excluded=dismissed)
            return f"{done.title()} {it}."

        return await self._operate(dismiss)

    async def treat_as_stop(self, reply_id: int) -> str:
        """Its author is told, and only they can undo it."""

        def stop(db: Connection) -> str:
            reply, _ = _reply(db, reply_id)
            name = profile(db, reply.who).label
            if loose_replies.has_stopped(db, reply.who):
                return f"Nothing changed: {name} had opted out already."
            consent.stop(db, self._loop, reply.who)
            for waiting in clarify.waiting(db, reply.who):
                clarify.keep_private(db, self._loop, waiting)
            replies.change(db, reply.id, intent="stop")
            return f"{name} will never be asked again, and is told so."

        return await self._operate(stop)

    def _synthesize_again(self, db: Connection, inquiry: int | None) -> str:
        """The evidence has changed, so a summary that the operator wrote no longer stands."""
        brief = self._case(db, inquiry or 0).inquiry.brief
        inquiries.wake(db, inquiry, self.now(), brief=replace(brief, summary=None))
        return f"The answer is worked out again{', without your summary' * bool(brief.summary)}."


def _reply(db: Connection, reply_id: int) -> tuple[Incoming, str]:
    """The row, and what to call it."""
    reply = replies.get(db, reply_id) if 0 < reply_id <= LARGEST_ID else None
    if reply is None:
        raise NotAllowed("Nothing was done: that reply has been deleted, or never existed.")
    home = inquiries.get(db, reply.inquiry or 0)
    if home.brief.anonymous if home else replies.may_be_anonymous(db, reply):
        raise NotAllowed("Nothing was done: an anonymous reply cannot be changed.")
    return reply, f"{profile(db, reply.who).label}'s reply"


def _filed(db: Connection, reply_id: int) -> tuple[Incoming, str]:
    reply, it = _reply(db, reply_id)
    if reply.inquiry is None:
        raise NotAllowed(f"Nothing was done: {it} is part of no inquiry.")
    return reply, it


def _unmatched(db: Connection, reply_id: int) -> tuple[Incoming, str]:
    reply, it = _reply(db, reply_id)
    if reply.inquiry is not None:
        raise NotAllowed(f"Nothing was done: {it} is part of inquiry #{reply.inquiry} already.")
    return reply, it
