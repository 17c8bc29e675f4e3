"""What the operator may see."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from askbot.config.plugins import installed, load_plugin
from askbot.contracts.errors import InputError, no_such
from askbot.ledger import Connection
from askbot.ledger.rows import Inquiry
from askbot.ledger.tallies import Tally
from askbot.loop.context import Loop

from . import loose_replies, members, overview, review, workbench
from .base import DeskBase

P = ParamSpec("P")
T = TypeVar("T")


class Viewing(DeskBase):
    async def alerts(self) -> overview.Alerts:
        return await self._read(overview.alerts)

    async def campaign_reports(self) -> list[overview.CampaignReport]:
        return await self._read(overview.campaign_reports)

    async def account_reports(self) -> list[overview.AccountReport]:
        return await self._read(overview.account_reports)

    async def totals(self) -> overview.Totals:
        return await self._read(overview.totals)

    async def inquiry_page(
        self, wanted: overview.Filter, before: int | None = None, size: int = overview.PAGE
    ) -> tuple[list[tuple[Inquiry, Tally]], int | None]:
        self._check_campaign(wanted.campaign)
        return await self._read(lambda db, _: overview.inquiry_page(db, wanted, before, size))

    async def reply_page(
        self, which: loose_replies.ReplyList, before: int | None = None
    ) -> tuple[list[loose_replies.LooseReply], int | None]:
        return await self._read(loose_replies.page, which, before)

    async def correctable(self, inquiry: int) -> set[int]:
        """The ids of an inquiry's replies that the operator may correct."""
        case = await self._read(lambda db, _: self._case(db, inquiry))
        return {r.id for r in case.replies if not loose_replies.bars_correcting(r, case.inquiry)}

    async def member_page(self, words: str = "") -> tuple[list[members.Member], int]:
        return await self._read(members.members, words)

    async def knowledge_gaps(self) -> list[Inquiry]:
        return await self._read(members.gaps)

    async def strategy_menu(self) -> dict[str, str]:
        """Each strategy that loads, with the first line of its class's docstring."""

        def menu() -> dict[str, str]:
            found = {}
            for name in sorted(installed("strategies")):
                with suppress(InputError):
                    about = (load_plugin("strategies", name).__doc__ or "").strip()
                    found[name] = f"{name}: {about.splitlines()[0]}" if about else name
            return found

        return await self._loop.compute(menu)

    async def review_queue(
        self,
        campaign: str | None = None,
        limit: int | None = None,
        edits: Mapping[str, str] | None = None,
    ) -> review.Queue:
        self._check_campaign(campaign)
        return await self._read(review.queue, campaign, limit, edits)

    async def matching_posts(self, campaign: str | None) -> list[workbench.Candidate]:
        self._check_operator()
        self._check_campaign(campaign)
        return await workbench.stream(self._loop, campaign)

    async def portrait(self, chosen: workbench.Selection) -> workbench.Portrait | None:
        self._check_operator()
        return await workbench.portrait(self._loop, chosen)

    async def composer(
        self, candidate: workbench.Candidate, question: str | None = None
    ) -> workbench.Composer | None:
        return await self._read(workbench.composer, candidate, question)

    async def _read(
        self, view: Callable[Concatenate[Connection, Loop, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        self._check_operator()
        return await self._loop.ledger.read(view, self._loop, *args, **kwargs)

    def _check_campaign(self, name: str | None) -> None:
        if name and name not in self.settings.campaigns:
            raise InputError(no_such("campaign", name, self.settings.campaigns))
