"""What the core lends an adapter: one limiter for each endpoint, and a record of spending."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from askbot.contracts.adapter import Interest
from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import Receipt
from askbot.contracts.time import Clock
from askbot.ledger import Ledger, accounts, outbox
from askbot.loop.collect.matching import LATE


@dataclass(frozen=True)
class LedgerHost:
    account: str
    interests: Sequence[Interest]
    ledger: Ledger
    clock: Clock
    patience: float  # the longest wait that is slept through

    def now(self) -> float:
        return self.clock()

    async def pace(self, endpoint: str, gap: float, burst: int = 1) -> None:
        wait = await self.ledger.write(
            accounts.take_turn, self.account, endpoint, gap, burst, self.now(), self.patience
        )
        if wait > self.patience:
            raise RetryLater(f"waiting for the rate limit on {endpoint}", wait)
        if wait > 0:
            await asyncio.sleep(wait)

    async def hold(self, endpoint: str, until: float) -> None:
        await self.ledger.write(accounts.hold, self.account, endpoint, until)

    async def spend(self, dollars: float) -> None:
        if dollars:
            await self.ledger.write(accounts.spend, self.account, dollars, self.now())

    async def spent_today(self) -> float:
        return await self.ledger.read(accounts.spent, self.account, self.now())

    async def conversations(self) -> Sequence[Receipt]:
        return await self.ledger.read(outbox.receipts, self.account, self.now() - LATE)

    async def secret(self) -> str:
        return await self.ledger.write(accounts.secret, self.account)
