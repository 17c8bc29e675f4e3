"""How soon 200 waiting callers hear their news, and how the API responds meanwhile.

The callers share the bot's process and event loop, so their own work counts against it.
"""

import asyncio
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp

from tests.api.conftest import Service

CALLERS = 200


async def measure(service: Service) -> None:
    await service.start(key={"per_day": CALLERS}, limits={"asks_per_person_per_week": 0})
    numbers = [await service.ask(f"Question {n} about Kafka?") for n in range(CALLERS)]
    await asyncio.sleep(10)  # for the rate limit, and the first plans

    async def hear(number: int) -> float:
        _, inquiry = await service.call("GET", f"/inquiries/{number}?wait=25s")
        assert inquiry["state"] == "cancelled", inquiry
        return time.perf_counter()

    waiting = [asyncio.create_task(hear(number)) for number in numbers]
    await asyncio.sleep(2)
    responses = []
    for _ in range(50):
        start = time.perf_counter()
        await service.call("GET", "/inquiries/1")
        responses.append(time.perf_counter() - start)
    stored = []
    for number in numbers:
        await service.bot.desk.cancel(number)
        stored.append(time.perf_counter())
    delays = [heard - at for heard, at in zip(await asyncio.gather(*waiting), stored, strict=True)]
    for name, times in (("Another call, meanwhile", responses), ("Hearing the news", delays)):
        print(f"{name}: median {median(times) * 1000:.0f} ms, worst {max(times) * 1000:.0f} ms")


async def main() -> None:
    with TemporaryDirectory() as folder:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            service = Service(Path(folder), session)
            try:
                await measure(service)
            finally:
                await service.stop()


if __name__ == "__main__":
    asyncio.run(main())
