"""What a requester may do: ask, change the shortlist, send, cancel, and say if it helped."""

from collections.abc import Sequence

from msgspec.structs import replace

from askbot.config.plugins import installed, load_strategy
from askbot.contracts.desk import Request, Revision, spec_name
from askbot.contracts.errors import NotAllowed, PlatformError
from askbot.contracts.records import Who
from askbot.contracts.views import InquiryView
from askbot.ledger import Connection, inquiries, outbox, people
from askbot.ledger.views import inquiry_view
from askbot.loop.ask import compose
from askbot.loop.inquiry import requester, requests, validation
from askbot.loop.monitor.store import refresh_profiles

from .base import DeskBase


class Requesting(DeskBase):
    async def request(self, request: Request) -> int:
        if isinstance(self.principal, Who):
            request = replace(request, requester=self.principal)
        if who := request.requester:
            self._check_account(who.account)
            if not await self._loop.ledger.read(people.profiles, [who]):
                await self._look_up([who])
        return await self._act(lambda db: requests.open_request(db, self._loop, request))

    async def inquiry(self, inquiry: int) -> InquiryView:
        view = await self._loop.ledger.read(lambda db: inquiry_view(db, self._case(db, inquiry)))
        if not isinstance(by := self.principal, Who):
            return view
        asks = [
            replace(ask, note="", text="", url=None)
            if self._loop.may_read(by.account, ask.who.account)
            else replace(ask, note="", text="", url=None, reason="")
            for ask in view.asks
        ]
        return replace(view, asks=tuple(asks))

    def strategies(self) -> Sequence[str]:
        return sorted(installed("strategies"))

    async def revise(self, inquiry: int, revision: Revision) -> None:
        await self._look_up(revision.add)

        def revise(db: Connection) -> None:
            case = self._case(db, inquiry)
            if case.inquiry.state != "shortlisted":
                raise NotAllowed("It is too late to change this request.")
            brief = case.inquiry.brief
            question = (revision.question or brief.question).strip()
            within = brief.within if revision.within is None else revision.within
            brief = replace(brief, question=question, within=within)
            afresh = revision.strategy not in (None, spec_name(brief.strategy))
            if afresh and revision.strategy:
                load_strategy(revision.strategy, "strategy")
                brief = replace(brief, strategy=revision.strategy)
            revised = replace(case.inquiry, brief=brief, topic=requests.topic_of(question))
            validation.check(self._loop, revised)
            listed = [row for row in case.asks if row.state == "proposed"]
            for row in listed:
                if row.who in revision.drop:
                    outbox.withdraw(db, row, "rejected", "the requester dropped them")
                elif afresh and row.why != "chosen":
                    outbox.remove(db, row)
                else:
                    compose.reword(db, self._loop, revised, row)
            for who in set(revision.add) - {row.who for row in listed}:
                self._choose(db, revised, who, "chosen by the requester", held=True)
            if (
                sum(m.state == "proposed" for m in outbox.where(db, "inquiry", inquiry))
                > brief.max_asks
            ):
                raise NotAllowed(f"One request can go to {brief.max_asks} people at most.")
            hold_until = None if afresh else case.inquiry.hold_until
            inquiries.wake(
                db, inquiry, self.now(), brief=brief, topic=revised.topic, hold_until=hold_until
            )

        await self._act(revise)

    async def proceed(self, inquiry: int) -> None:
        """Go on from earlier answers, or send the shortlist."""
        await self._act(lambda db: requester.proceed(db, self._case(db, inquiry), self.now()))

    async def cancel(self, inquiry: int) -> bool:
        """False if it had ended already."""
        return await self._act(lambda db: requester.cancel(db, self._case(db, inquiry), self.now()))

    async def rate(self, inquiry: int, helpful: bool) -> None:
        await self._act(lambda db: requester.rate(db, self._case(db, inquiry), helpful, self.now()))

    async def _look_up(self, whos: Sequence[Who]) -> None:
        for who in whos:
            self._check_account(who.account)
            try:
                await refresh_profiles(self._loop, who.account, [who.person])
            except PlatformError:
                raise NotAllowed(
                    "I couldn't look that person up just now. Please try again."
                ) from None
