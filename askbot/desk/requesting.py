"""What a requester may do: ask, change the shortlist, send, cancel, and say if it helped."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from askbot.config.plugins import installed
from askbot.config.settings import MAX_QUESTION
from askbot.contracts.desk import OPERATOR, Program, Request, Revision
from askbot.contracts.errors import InputError, NotAllowed, PlatformError
from askbot.contracts.records import Who
from askbot.contracts.views import UNDER_WAY, InquiryView
from askbot.ledger import Connection, people
from askbot.ledger.views import inquiry_view, shared_replies
from askbot.loop.ask.notes import profile
from askbot.loop.collect import relay
from askbot.loop.inquiry import requester, requests
from askbot.loop.inquiry.revision import revise
from askbot.loop.monitor.store import refresh_profiles

from .base import DeskBase


class Requesting(DeskBase):
    async def request(self, request: Request) -> int:
        if isinstance(self.principal, Who):
            request = replace(request, requester=self.principal)
        elif isinstance(self.principal, Program):
            request = replace(request, requester=None, place=None, program=self.principal.name)
        if who := request.requester:
            self._check_account(who.account)
            if not await self._loop.ledger.read(people.profiles, [who]):
                await self._look_up([who])
        return await self._act(lambda db: requests.open_request(db, self._loop, request))

    async def inquiry(self, inquiry: int) -> InquiryView:
        return (await self._loop.ledger.read(self._view, inquiry))[0]

    async def wait_for_news(self, inquiry: int, seconds: float) -> InquiryView:
        """Returns early once it has ended, a question waits for the caller, or a pointer comes."""
        view, version = await self._loop.ledger.read(self._view, inquiry)
        pointers = _pointers(view)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while (
                    view.state in UNDER_WAY
                    and not view.questions_back
                    and _pointers(view) == pointers
                ):
                    await self._changes.wait(inquiry, version)
                    view, version = await self._loop.ledger.read(self._view, inquiry)
                return view
        return await self.inquiry(inquiry) if seconds else view

    def _view(self, db: Connection, inquiry: int) -> tuple[InquiryView, int]:
        """What the principal may see of an inquiry, and its version."""
        case, by = self._case(db, inquiry), self.principal
        view = inquiry_view(db, case)
        reached = {ask.who for ask in case.live_asks}
        missed = [profile(db, who).label for who in case.inquiry.brief.people if who not in reached]
        if missed and (reached or view.shortfall):  # why is no business of the caller's
            note = f"{', '.join(missed)} could not be asked"
            view = replace(view, shortfall="; ".join(filter(None, [note, view.shortfall])))
        if by == OPERATOR:
            return view, case.inquiry.version
        reader = by.account if isinstance(by, Who) else ""
        asks = [
            replace(ask, note="", text="", url=None)
            if self._loop.may_read(reader, ask.who.account)
            else replace(ask, note="", text="", url=None, reason="")
            for ask in view.asks
        ]
        return replace(view, asks=tuple(asks), replies=shared_replies(view)), case.inquiry.version

    async def respond(self, inquiry: int, text: str, to: int | None = None) -> None:
        """Answer one question back, or all that wait."""
        if not 0 < len(text := text.strip()) <= MAX_QUESTION:
            raise InputError(f"text: give from 1 to {MAX_QUESTION:,} characters")
        await self._act(lambda db: relay.respond(db, self._loop, self._case(db, inquiry), text, to))

    async def identify(self, names: Sequence[str]) -> list[Who]:
        """The people meant by handles or ids, each perhaps with `account:` before it."""
        accounts = self.settings.requests.accounts or tuple(self.settings.accounts)

        def identify(db: Connection, name: str) -> Who:
            account, _, rest = name.strip().partition(":")
            places, person = (
                ([account], rest) if account in accounts and rest else (accounts, name.strip())
            )
            person = person.replace("\0", "")
            found = {*people.profiles(db, [Who(place, person) for place in places])}
            found = found or {
                who for place in places for who in people.with_handle(db, place, person)
            }
            if not found:
                raise InputError(f"people: nobody is known as {name!r}")
            if not found <= set(people.identities(db, first := min(found))):
                raise InputError(
                    f"people: {name!r} could be {' or '.join(map(str, sorted(found)))}"
                )
            return first

        return await self._loop.ledger.read(lambda db: [identify(db, name) for name in names])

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


def _pointers(view: InquiryView) -> int:
    return sum(reply.intent == "referral" for reply in view.replies)
