"""What X charges, and how a day's budget is shared out."""

import math
from collections.abc import Iterable

from askbot.contracts.adapter import Host
from askbot.contracts.errors import RetryLater
from askbot.contracts.time import DAY

# Dollars an item: docs.x.com's pay-per-use prices, August 2026.
POST_READ = 0.005
OWN_READ = 0.001  # the app owner's posts and mentions
USER_READ = 0.010
POST = 0.015
POST_WITH_URL = 0.20
REPLY = 0.010

# The share of the budget at which each kind of work stops. A busy search term cannot starve the
# conversations, and replies and stop requests are the last thing to go.
WATCHING = 0.75
TALKING = 0.95
LISTENING = 1.0

AUDITING = 0.15  # the share that hourly audits may use up in a day


class OverBudget(RetryLater):
    """Until midnight UTC."""


class Budget:
    def __init__(self, host: Host, daily: float) -> None:
        self.host = host
        self.daily = daily
        self.day = 0.0
        self.billed: set[tuple[bool, str]] = set()

    async def afford(self, price: float, share: float, least: int = 1, most: int = 1) -> int:
        """How many items can be paid for. Fewer than `least` means waiting for midnight."""
        left = self.daily * share - await self.host.spent_today()
        if (items := int(left / price + 1e-6)) >= least:
            return min(items, most)
        what = "its share of " if share < LISTENING else ""
        raise OverBudget(
            f"{what}the daily budget of ${self.daily:.2f} is spent; "
            "wait for midnight UTC or raise `daily_budget`",
            DAY - self.host.now() % DAY,
        )

    async def bill(self, price: float, items: Iterable[str]) -> None:
        """X bills an item once a UTC day. After a restart this errs on the high side."""
        if new := self.unpaid(price, items):
            self.billed |= {(price == USER_READ, item) for item in new}
            await self.host.spend(price * len(new))

    def unpaid(self, price: float, items: Iterable[str]) -> list[str]:
        if (today := self.host.now() // DAY) != self.day:
            self.day, self.billed = today, set()
        return [id for id in dict.fromkeys(items) if (price == USER_READ, id) not in self.billed]


def audits_per_hour(daily: float) -> int:
    return min(20, math.ceil(daily * AUDITING / 24 / POST_READ))
