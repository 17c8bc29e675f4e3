"""What every job is handed: the settings, the ledger, the clock and the accounts."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from threading import Event
from typing import Any, TypeVar

from askbot.config.settings import Goal, Settings
from askbot.contracts.adapter import Adapter
from askbot.contracts.answers import AnswerKind, Reader
from askbot.contracts.desk import spec_name
from askbot.contracts.errors import AskbotError, PlatformError, RetryLater
from askbot.contracts.messages import Message
from askbot.contracts.records import Person
from askbot.contracts.strategy import Strategy
from askbot.contracts.threads import off_loop
from askbot.contracts.time import MINUTE, Clock
from askbot.ledger import Ledger
from askbot.ledger.rows import Inquiry
from askbot.loop.chat.state import ChatState
from askbot.reading import BUILT_IN

from .monitor.history_cache import HistoryCache
from .monitor.watch import Watcher
from .plugin_specs import PluginSpecs
from .privacy.links import Links
from .search.state import SearchState

T = TypeVar("T")
log = logging.getLogger("askbot")

PATIENCE = 2 * MINUTE
"""How long a plugin or a platform may take over one call."""


@dataclass(frozen=True)
class Account:
    name: str
    adapter: Adapter
    cache: HistoryCache
    watcher: Watcher

    @property
    def audits(self) -> bool:
        """Can its adapter check whether a post still stands?"""
        return type(self.adapter).audit is not Adapter.audit

    def fits(self, message: Message) -> bool:
        return self.adapter.measure(message) <= self.adapter.rules.max_length


@dataclass
class Loop:
    settings: Settings
    ledger: Ledger
    clock: Clock
    accounts: Mapping[str, Account]
    links: Links
    search: SearchState
    seed: int
    inline: bool = False  # models and plugins run on the event loop, not in threads
    chat: ChatState = field(default_factory=ChatState)
    run_campaigns: bool = True
    secrets: tuple[str, ...] = ()
    reader: Reader = BUILT_IN
    plugins: PluginSpecs = field(default_factory=PluginSpecs)
    audiences: dict[str, tuple[float, list[Person]]] = field(default_factory=dict)  # as last read
    hung: dict[str, Event] = field(default_factory=dict)  # plugins, and whether each is back
    rehearse: Callable[[str, Message], None] | None = None  # in a dry run, in place of sending
    nudge: Callable[[], None] = lambda: None  # tells the runner that something is due
    on_fault: Callable[[Exception], None] = lambda error: None  # a simulation raises it

    def goal(self, campaign: str | None) -> Goal:
        return self.settings.campaigns.get(campaign or "", self.settings.requests)

    def strategy(self, inquiry: Inquiry) -> Strategy:
        configured = self.goal(inquiry.campaign).strategy
        strategy: Strategy = self.plugins.load("strategies", inquiry.brief.strategy, configured)
        return strategy

    def kind(self, inquiry: Inquiry) -> AnswerKind:
        configured = self.goal(inquiry.campaign).answer
        kind: AnswerKind = self.plugins.load("answers", inquiry.brief.answer, configured)
        return kind

    def chat_may_read(self, accounts: Iterable[str]) -> bool:
        """Whether there is a chat model, and these platforms allow their text to go to one."""
        rules = (self.accounts[name].adapter.rules for name in accounts if name in self.accounts)
        return self.chat.model is not None and all(one.trainable for one in rules)

    def keep_for(self, account: str) -> float:
        return min(self.settings.keep_posts, self.accounts[account].adapter.rules.keep_for)

    def may_read(self, reader: str, account: str) -> bool:
        """May people on one account be shown another's public posts? The operator's is empty."""
        known = account in self.accounts
        return known and (
            reader in ("", account) or self.accounts[account].adapter.rules.open_to_all
        )

    async def compute(self, work: Callable[[], T], plugin: str | dict[str, Any] = "") -> T:
        """Run a model or a plugin, off the event loop.

        A plugin that hangs is not called again until it returns: each try would cost another
        thread, and hold up every inquiry that shares the account's history.
        """
        if self.inline:
            return work()
        name, returned = spec_name(plugin), Event()

        def watched() -> T:
            try:
                return work()
            finally:
                returned.set()

        if name not in self.hung or self.hung[name].is_set():
            try:
                return await asyncio.wait_for(off_loop(watched), PATIENCE)
            except TimeoutError:
                if returned.is_set():  # the error is the plugin's own
                    raise
                self.hung |= {name: returned} if name else {}
        what = f"the plugin '{name}'" if name else "the work"
        raise AskbotError(f"{what} gave no result in {PATIENCE:.0f} seconds")

    async def call(self, request: Awaitable[T], otherwise: type[PlatformError] = RetryLater) -> T:
        """Await an adapter. A hang, or an error of no known kind, becomes `otherwise`."""
        try:
            async with asyncio.timeout(PATIENCE):
                return await request
        except AskbotError:
            raise
        except Exception as error:
            self.on_fault(error)
            self.log_in_full(error)
            raise otherwise(f"the adapter failed: {self.describe(error)}") from None

    def describe(self, error: BaseException) -> str:
        """An error in a line that is safe to store and show."""
        text = str(error) if isinstance(error, AskbotError) else f"{type(error).__name__}: {error}"
        return self.redact(text)[:500].rstrip(": ")

    def log_in_full(self, error: BaseException) -> None:
        """Redacted here, because a program that embeds the bot has log handlers of its own."""
        log.debug("%s", self.redact("".join(traceback.format_exception(error))))

    def redact(self, text: str) -> str:
        for secret in sorted((*self.secrets, *self.plugins.secrets), key=len, reverse=True):
            text = text.replace(secret, "***") if len(secret) > 3 else text
        return text


def digest(*parts: object) -> str:
    return blake2b("\n".join(map(str, parts)).encode(errors="replace"), digest_size=12).hexdigest()
