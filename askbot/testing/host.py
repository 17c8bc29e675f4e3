"""A host for testing an adapter on its own, without a ledger."""

import time
from collections.abc import Sequence
from secrets import token_hex

from askbot.contracts.adapter import Interest
from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import Receipt
from askbot.contracts.time import Clock


class RecordingHost:
    """Notes each turn that is taken and never sleeps. A hold is kept as the real host keeps it."""

    def __init__(
        self, account: str = "test", interests: Sequence[Interest] = (), clock: Clock = time.time
    ) -> None:
        self.account = account
        self.interests = interests
        self.clock = clock
        self.turns: list[str] = []
        self.holds: dict[str, float] = {}
        self.spent = 0.0
        self._secret = token_hex()
        self.receipts: list[Receipt] = []

    def now(self) -> float:
        return self.clock()

    async def pace(self, endpoint: str, gap: float, burst: int = 1) -> None:
        if (wait := self.holds.get(endpoint, 0.0) - self.now()) > 0:
            raise RetryLater(f"{endpoint} is rate limited", wait)
        self.turns.append(endpoint)

    async def hold(self, endpoint: str, until: float) -> None:
        self.holds[endpoint] = max(until, self.holds.get(endpoint, 0.0))

    async def spend(self, dollars: float) -> None:
        self.spent += dollars

    async def spent_today(self) -> float:
        return self.spent

    async def conversations(self) -> Sequence[Receipt]:
        return self.receipts

    async def secret(self) -> str:
        return self._secret
