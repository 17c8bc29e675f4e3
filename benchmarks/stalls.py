"""The longest that the event loop waits while a live bot loads a history, fits and plans."""

import asyncio
import gc
import time
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

import askbot
from askbot.bot import Bot
from askbot.config.settings import Settings
from askbot.contracts.adapter import Batch
from askbot.contracts.desk import Request
from askbot.loop import jobs
from askbot.testing.platform import ScriptedAdapter, ScriptedPlatform

from .harness import data_folder, report
from .workload import chat_posts


async def longest_stall(work: "asyncio.Future[object]") -> float:
    longest = 0.0
    while not work.done():
        start = time.perf_counter()
        await asyncio.sleep(0.002)
        longest = max(longest, time.perf_counter() - start - 0.002)
    await work
    return longest


async def measure(data: Path, folder: str) -> None:
    posts, platform = chat_posts(data), ScriptedPlatform(time.time)
    for person in {post.author for post in posts}:
        platform.join(person)
    settings = Settings.model_validate(
        {
            "database": f"sqlite:///{folder}/askbot.db",
            "operator": "a benchmark",
            "keep_posts": "5000w",
            "limits": {"quiet_hours": "none"},
            "accounts": {"chat": {"adapter": ScriptedAdapter, "platform": platform}},
        }
    )
    shift = time.time() - posts[-1].created_at
    async with aclosing(Bot(settings)) as bot:
        await jobs.start(bot.loop)
        for first in range(0, len(posts), 5000):
            page = [
                replace(p, created_at=p.created_at + shift) for p in posts[first : first + 5000]
            ]
            await bot.desk.ingest("chat", Batch(posts=page))
    history = askbot.load_history(posts)

    async def request(bot: Bot, question: str) -> None:
        inquiry = await bot.desk.request(Request(key=question, question=question))
        while not ((view := await bot.desk.inquiry(inquiry)).asks or view.shortfall):
            await asyncio.sleep(0.02)

    async with Bot(settings) as bot:
        gc.freeze()  # as `askbot run` does
        for title, work in (
            ("the first request after a start", lambda: request(bot, "How do I centre a div?")),
            ("a later request", lambda: request(bot, "Why does npm install fail?")),
            (
                "`askbot.train` in a thread",
                lambda: asyncio.to_thread(lambda: askbot.train(history)),
            ),
        ):
            start = time.perf_counter()
            stall = await longest_stall(asyncio.ensure_future(work()))
            took = f"it takes {time.perf_counter() - start:.1f} s"
            report([(f"Longest stall during {title}", f"{stall * 1000:.0f} ms", took, "")])


def main(data: Path) -> None:
    with TemporaryDirectory() as folder:
        asyncio.run(measure(data, folder))


if __name__ == "__main__":
    main(data_folder(__doc__))
