"""The real loop and ledger on a simulated clock, with scripted platforms: for plugins' tests."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from askbot.bot import Bot
from askbot.config.explain import validate
from askbot.config.settings import Settings
from askbot.contracts.time import SimulatedClock, parse_span
from askbot.contracts.views import InquiryView
from askbot.desk.service import DeskService
from askbot.offline.trials.common import all_inquiries

from .platform import ScriptedAdapter, ScriptedPlatform

MONDAY_NOON = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()


class Stage:
    """`start` takes the tables of a configuration. Calling it again is a restart."""

    def __init__(self, database: str = "sqlite://") -> None:
        self.database = database
        self.clock = SimulatedClock(MONDAY_NOON)
        self.platforms: dict[str, ScriptedPlatform] = {}
        self._bot: Bot | None = None

    def platform(self, account: str, **rules: Any) -> ScriptedPlatform:
        self.platforms[account] = ScriptedPlatform(self.clock, **rules)
        return self.platforms[account]

    async def start(self, tables: Mapping[str, Any] | None = None, **more: Any) -> None:
        await self.stop()
        accounts = {
            name: {"adapter": ScriptedAdapter, "platform": platform}
            for name, platform in self.platforms.items()
        }
        values = {"database": self.database, "operator": "the help desk", "accounts": accounts}
        settings = validate(Settings, {**values, **(tables or {}), **more}, "settings:")
        self._bot = Bot(settings, campaigns=True, clock=self.clock, seed=0)
        await self._bot.__aenter__()

    async def stop(self) -> None:
        if self._bot:
            await self._bot.aclose()
        self._bot = None

    @property
    def bot(self) -> Bot:
        assert self._bot, "the bot has not been started"
        return self._bot

    @property
    def desk(self) -> DeskService:
        return self.bot.desk

    async def wait(self, span: str = "1m") -> None:
        assert self.bot.simulation
        await self.bot.simulation.run_until(self.clock.now + parse_span(span))

    def skip(self, span: str) -> None:
        """Let time pass with the bot doing nothing, as if it were down."""
        self.clock.now += parse_span(span)

    async def inquiries(self) -> list[InquiryView]:
        return await all_inquiries(self.bot)

    async def inquiry(self) -> InquiryView:
        """The latest."""
        return (await self.inquiries())[-1]
