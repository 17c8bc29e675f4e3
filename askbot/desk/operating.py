"""What the operator may do besides review: open an inquiry, ask by hand, pause and resume."""

from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.records import Who
from askbot.ledger import Connection, accounts, inquiries, listings, outbox, pauses, posts
from askbot.loop.inquiry import campaigns, revision
from askbot.loop.inquiry.validation import check_question
from askbot.loop.monitor.store import refresh_profiles

from .base import DeskBase
from .deciding import no_room


class Operating(DeskBase):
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
            if case.inquiry.brief.audience:
                raise NotAllowed("Choosing people by hand would bias a poll of an audience.")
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

    async def pause(self, name: str = pauses.EVERYTHING) -> bool:
        """Pause a campaign or an account, or with no name all sending. False if it was already."""
        return await self._switch(name, on=False)

    async def resume(self, name: str = pauses.EVERYTHING) -> bool:
        """False if it was not paused."""
        return await self._switch(name, on=True)

    async def _switch(self, name: str, on: bool) -> bool:
        settings, now = self.settings, self.now()
        if name and name not in (known := [*settings.campaigns, *settings.accounts]):
            raise InputError(no_such("campaign or account", name, known))

        def switch(db: Connection) -> bool:
            was_paused = name in pauses.names(db)
            if name in settings.accounts:
                accounts.ensure(db, name, now)
                was_paused = was_paused or bool(accounts.get(db, name).paused)
                paused = None if on else "the operator paused it"
                accounts.change(db, name, paused=paused, resumed_at=now)
            if name not in settings.accounts or name in settings.campaigns:
                pauses.clear(db, name) if on else pauses.put(db, name, now)
            if on:
                outbox.wake_queued(db, now)
                inquiries.wake_open(db, now)
            return was_paused == on

        return await self._operate(switch)
