"""What a requester may do: ask, change the shortlist, send, cancel, and say if it helped."""

from collections.abc import Sequence

from msgspec.structs import replace

from askbot.config.plugins import installed
from askbot.contracts.desk import Request, Revision
from askbot.contracts.errors import NotAllowed, PlatformError
from askbot.contracts.records import Who
from askbot.contracts.views import InquiryView
from askbot.ledger import people
from askbot.ledger.views import inquiry_view, shared_replies
from askbot.loop.inquiry import requester, requests
from askbot.loop.inquiry.revision import revise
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
        return replace(view, asks=tuple(asks), replies=shared_replies(view))

    def strategies(self) -> Sequence[str]:
        return sorted(installed("strategies"))

    async def revise(self, inquiry: int, revision: Revision) -> None:
        await self._look_up(revision.add)
        await self._act(lambda db: revise(db, self._loop, self._case(db, inquiry), revision))

    async def proceed(self, inquiry: int) -> None:
        """Go on from earlier answers, or send the shortlist."""
        await self._act(lambda db: requester.proceed(db, self._case(db, inquiry), self.now()))

    async def cancel(self, inquiry: int) -> bool:
        """False if it had ended already."""
        return await self._act(lambda db: requester.cancel(db, self._case(db, inquiry), self.now()))

    async def rate(self, inquiry: int, helpful: bool) -> None:
        await self._act(lambda db: requester.rate(db, self._loop, self._case(db, inquiry), helpful))

    async def _look_up(self, whos: Sequence[Who]) -> None:
        for who in whos:
            self._check_account(who.account)
            try:
                await refresh_profiles(self._loop, who.account, [who.person])
            except PlatformError:
                raise NotAllowed(
                    "I couldn't look that person up just now. Please try again."
                ) from None
