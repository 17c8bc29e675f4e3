"""The loop on the mock platform: a week against real time, and a long run against its start."""

import asyncio
import gc
import time
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from askbot.bot import Bot
from askbot.config.settings import Settings
from askbot.contracts.time import DAY, HOUR, WEEK, SimulatedClock
from askbot.ledger import outbox
from askbot.offline.trials.simulation import START

from .harness import report


def hourly(database: str, people: int, posts_a_week: int, keep: str) -> Settings:
    mock = {"adapter": "mock", "people": people, "posts_per_day": posts_a_week // 7}
    campaign = {
        "account": "town",
        "question": "How long was the wait?",
        "answer": "duration",
        "repeat": "0 * * * *",
        "watch": {"any": ["airport", "security", "boarding"]},
    }
    return Settings.model_validate(
        {
            "database": database,
            "operator": "a benchmark",
            "keep_posts": keep,
            "accounts": {"town": mock | {"backfill": 0, "flags_to_suspend": 1000}},
            "limits": {"asks_per_day": 1000, "quiet_days": [], "cooldown": "7d", "pause_at": 1},
            "campaigns": {"wait": campaign},
        }
    )


async def week(database: str) -> tuple[float, int]:
    start = time.perf_counter()
    settings = hourly(database, 10_000, 100_000, "365d")
    async with Bot(settings, campaigns=True, clock=SimulatedClock(START), seed=0) as bot:
        assert bot.simulation
        await bot.simulation.run_until(START + WEEK)
        asks = await bot.loop.ledger.read(outbox.count_asks, "town", 0.0)
    return time.perf_counter() - start, asks


def resident_mb() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


async def long_run(database: str, days: int) -> list[tuple[str, float, float]]:
    """Posts expire after three days, so the load is steady from the fourth."""
    settings, found = hourly(database, 3000, 14_000, "3d"), []
    async with Bot(settings, campaigns=True, clock=SimulatedClock(START), seed=0) as bot:
        assert bot.simulation
        mock: Any = bot.loop.accounts["town"].adapter
        mock.sent = deque(maxlen=1)  # the platform's own copy of each message is not the bot's
        spans = {"first hour": (0, HOUR), "second week": (WEEK, 2 * WEEK)}
        for name, (begin, end) in (spans | {"last week": (days * DAY - WEEK, days * DAY)}).items():
            await bot.simulation.run_until(START + begin)
            start, before = time.process_time(), bot.simulation.jobs_done
            await bot.simulation.run_until(START + end)
            each = (time.process_time() - start) / (bot.simulation.jobs_done - before)
            found.append((name, each, resident_mb()))
    return found


def main() -> None:
    with TemporaryDirectory(dir=".") as folder:
        run = asyncio.run(long_run(f"sqlite:///{folder}/long.db", 56))
        rows = [
            (f"Eight weeks: {when}", f"{s * 1000:.2f} ms a step", f"{mb:.0f} MB", "")
            for when, s, mb in run
        ]
        for where, database in (
            ("in memory", "sqlite://"),
            ("on disk", f"sqlite:///{folder}/week.db"),
        ):
            seconds, asks = asyncio.run(week(database))
            work = f"A simulated week, {asks:,} asks, ledger {where}"
            rows.append(
                (work, f"{seconds:.1f} s", "real time", f"{WEEK / seconds:,.0f} times as fast")
            )
    report(rows)


if __name__ == "__main__":
    main()
