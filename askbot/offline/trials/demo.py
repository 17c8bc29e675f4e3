"""The starter campaigns on the mock platform, on a clock that a person can watch."""

import asyncio
import time
from collections.abc import Callable

from pydantic import SecretStr

from askbot.admin.starters import starter_settings
from askbot.bot import Bot
from askbot.config.settings import Settings
from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK, SimulatedClock
from askbot.desk.deciding import Decision

from .simulation import START

WARM_UP = 2 * DAY + 2 * HOUR + 10 * MINUTE  # ends ten minutes into an inquiry
_TICK = 0.5
_COMMUNITY = {"history": WEEK, "poll_every": 5 * MINUTE, "people": 10_000, "posts_per_day": 6000}


def settings() -> Settings:
    """Busier than the starter, so that there is always something to watch, and to review."""
    starter = starter_settings()
    changes: dict[str, dict[str, object]] = {
        "security-wait": {"repeat": "0 11-20/3 * * *"},
        "know-how": {"review": ("people", "question", "answer"), "fresh": 3 * HOUR},
    }
    busier = {"asks_per_day": 200, "quiet_days": ()}
    return starter.model_copy(
        update={
            "database": SecretStr("sqlite://"),
            "accounts": {
                name: account.model_copy(update=_COMMUNITY)
                for name, account in starter.accounts.items()
            },
            "limits": starter.limits.model_copy(update=busier),
            "campaigns": {
                name: campaign.model_copy(update=changes.get(name, {}))
                for name, campaign in starter.campaigns.items()
            },
        }
    )


async def started(seed: int, progress: Callable[[float], None] = lambda done: None) -> Bot:
    """A bot that has been running for two days. The caller closes it."""
    bot = Bot(settings(), campaigns=True, clock=SimulatedClock(START), seed=seed)
    assert bot.simulation
    for percent in range(1, 101):
        await bot.simulation.run_until(START + WARM_UP * percent / 100)
        # One subject's asks are approved, so that an answer is waiting for review as well.
        held = await bot.desk.review_queue()
        approvals = [Decision("approve", a.item) for a in held.asks if a.subject == "Kafka"]
        await bot.desk.decide(approvals)
        progress(percent / 100)
        await asyncio.sleep(0)  # lets Ctrl-C through
    return bot


async def keep_time(bot: Bot, speed: float) -> None:
    """For ever. If the machine cannot keep up, or sleeps, the clock waits for it."""
    assert bot.simulation
    while True:
        before = time.monotonic()
        await asyncio.sleep(_TICK)
        passed = min(time.monotonic() - before, 2 * _TICK)
        await bot.simulation.run_until(bot.loop.clock() + passed * speed)
