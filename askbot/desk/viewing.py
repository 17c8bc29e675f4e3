"""What the operator may see."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from askbot.contracts.errors import InputError, no_such
from askbot.contracts.views import ReplyView
from askbot.ledger import Connection
from askbot.ledger.rows import Inquiry
from askbot.ledger.tallies import Tally
from askbot.loop.context import Loop

from . import overview, review, workbench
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
        self, before: int | None, campaign: str | None, size: int = overview.PAGE
    ) -> tuple[list[tuple[Inquiry, Tally]], int | None]:
        """An empty `campaign` lists requests, and None everything."""
        self._check_campaign(campaign)
        return await self._read(lambda db, _: overview.inquiry_page(db, before, campaign, size))

    async def unmatched_page(self, before: int | None) -> tuple[list[ReplyView], int | None]:
        return await self._read(lambda db, _: overview.unmatched_page(db, before))

    async def review_queue(
        self, campaign: str | None = None, limit: int | None = None
    ) -> review.Queue:
        self._check_campaign(campaign)
        return await self._read(review.queue, campaign, limit)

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
