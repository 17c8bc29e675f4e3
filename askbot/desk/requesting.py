"""What a requester may do: ask, change the shortlist, send, cancel, and say if it helped."""

from collections.abc import Sequence

from msgspec.structs import replace

from askbot.config.plugins import installed, load_strategy
from askbot.contracts.desk import Request, Revision, spec_name
from askbot.contracts.errors import InputError, NotAllowed, PlatformError
from askbot.contracts.records import Who
from askbot.contracts.time import DAY
from askbot.contracts.views import UNDER_WAY, InquiryView
from askbot.ledger import Connection, inquiries, outbox, people
from askbot.ledger.views import inquiry_view
from askbot.loop.ask import compose
from askbot.loop.inquiry import requests
from askbot.loop.monitor.store import refresh_profiles

from .base import DeskBase, case_for

LONGEST_WAIT = 30 * DAY


class Requesting(DeskBase):
    async def request(self, request: Request) -> int:
        if who := request.requester:
            self._check_account(who.account)
            if not await self.loop.ledger.read(people.profiles, [who]):
                await self._look_up([who])
        return await self._act(lambda db: requests.open_request(db, self.loop, request))

    async def inquiry(self, inquiry: int, by: Who | None = None) -> InquiryView:
        view = await self.loop.ledger.read(lambda db: inquiry_view(db, case_for(db, inquiry, by)))
        if by is None:
            return view
        asks = [
            replace(ask, note="", text="", url=None)
            if self.loop.may_read(by.account, ask.who.account)
            else replace(ask, note="", text="", url=None, reason="")
            for ask in view.asks
        ]
        return replace(view, asks=tuple(asks))

    def strategies(self) -> Sequence[str]:
        return sorted(installed("strategies"))

    async def revise(self, inquiry: int, revision: Revision, by: Who | None = None) -> None:
        await self._look_up(revision.add)

        def revise(db: Connection) -> None:
            case = case_for(db, inquiry, by)
            if case.inquiry.state != "shortlisted":
                raise NotAllowed("It is too late to change this request.")
            if revision.within is not None and not 0 < revision.within <= LONGEST_WAIT:
                raise InputError("the deadline can be up to 30 days away")
            brief = case.inquiry.brief
            question = requests.check_question(revision.question or brief.question)
            brief = replace(brief, question=question, within=revision.within or brief.within)
            afresh = revision.strategy not in (None, spec_name(brief.strategy))
            if afresh and revision.strategy:
                load_strategy(revision.strategy, "strategy")
                brief = replace(brief, strategy=revision.strategy)
            revised = replace(case.inquiry, brief=brief, topic=requests.topic_of(question))
            compose.check_length(self.loop, revised)
            listed = [row for row in case.asks if row.state == "proposed"]
            for row in listed:
                if row.who in revision.drop:
                    outbox.withdraw(db, row, "rejected", "the requester dropped them")
                elif afresh and row.why != "chosen":
                    outbox.remove(db, row)
                else:
                    compose.reword(db, self.loop, revised, row)
            for who in set(revision.add) - {row.who for row in listed}:
                self._choose(db, revised, who, "chosen by the requester", held=True)
            if (
                sum(m.state == "proposed" for m in outbox.where(db, "inquiry", inquiry))
                > brief.max_asks
            ):
                raise NotAllowed(f"One request can go to {brief.max_asks} people at most.")
            now = self.loop.clock()
            hungry_at = now if afresh else case.inquiry.hungry_at
            inquiries.wake(db, inquiry, now, brief=brief, topic=revised.topic, hungry_at=hungry_at)

        await self._act(revise)

    async def proceed(self, inquiry: int, by: Who | None = None, step: str | None = None) -> None:
        """Go on from earlier answers or from a shortlist; with `step`, only from that state."""

        def proceed(db: Connection) -> None:
            case, now = case_for(db, inquiry, by), self.loop.clock()
            state, brief = case.inquiry.state, case.inquiry.brief
            if step not in (None, state) or state not in ("offered", "shortlisted"):
                if state not in UNDER_WAY:
                    raise NotAllowed("This request has closed. Please ask again.")
                return
            if state == "offered" and brief.confirm:
                deadline = now + requests.TIME_TO_DECIDE
                inquiries.wake(db, inquiry, now, state="shortlisted", deadline=deadline)
                return
            approved, deadline = [m for m in case.asks if m.state == "proposed"], now + brief.within
            for row in approved:
                outbox.change(db, row.id, state="queued", due_at=now, expires_at=deadline)
            hungry_at = now + brief.within / 6 if approved else None
            inquiries.wake(db, inquiry, now, state="open", deadline=deadline, hungry_at=hungry_at)

        await self._act(proceed)

    async def cancel(self, inquiry: int, by: Who | None = None) -> None:
        now = self.loop.clock()
        await self._act(lambda db: requests.cancel(db, case_for(db, inquiry, by).inquiry, now))

    async def rate(self, inquiry: int, helpful: bool, by: Who | None = None) -> None:
        """The verdict goes on the record of each person who answered, which strategies weigh."""

        def rate(db: Connection) -> None:
            case, now = case_for(db, inquiry, by), self.loop.clock()
            for row in case.asks:
                if any(reply.ask == row.id and reply.reading for reply in case.replies):
                    outbox.change(db, row.id, useful=helpful)
            ends = {"deadline": now} if case.inquiry.state == "offered" else {}
            inquiries.wake(db, inquiry, now, helpful=helpful, **ends)

        await self._act(rate)

    async def _look_up(self, whos: Sequence[Who]) -> None:
        for who in whos:
            self._check_account(who.account)
            try:
                await refresh_profiles(self.loop, who.account, [who.person])
            except PlatformError:
                raise NotAllowed(
                    "I couldn't look that person up just now. Please try again."
                ) from None
