"""How long each console page takes with 100,000 asks in the ledger, beside a tenth of that.

The demo's own inquiries are copied until there are enough. All of them fall in the last seven
days, which is the worst case for the overview.
"""

import asyncio
import time
from contextlib import aclosing
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from msgspec.structs import asdict
from pydantic import SecretStr
from yarl import URL

from askbot.bot import Bot
from askbot.cli.common import print_table
from askbot.contracts.records import Who
from askbot.contracts.time import SimulatedClock
from askbot.desk import workbench
from askbot.ledger import Connection, inquiries, schema
from askbot.offline.trials import demo
from askbot.web.console.server import listen_on, serve

SIZES = (10_000, 100_000)
REPEATS = 7
FIRST_COPY = 1000  # an id above all of the demo's


def fill(db: Connection, source: Connection, asks: int) -> None:
    for table in schema.metadata.sorted_tables:
        if rows := [dict(row) for row in source.execute(table.select()).mappings()]:
            db.execute(table.insert(), rows)
    closed = [row for row in inquiries.latest(source, None) if row.state in ("answered", "partial")]
    cases = cycle([case for row in closed if (case := inquiries.load(source, row.id))])
    copies: dict[str, list[dict[str, object]]] = {"inquiries": [], "outbox": [], "replies": []}
    ids = count(10 * FIRST_COPY)
    for number, case in enumerate(cases, FIRST_COPY):
        if asks <= 0:
            break
        asks -= len(case.asks)
        copies["inquiries"].append(asdict(case.inquiry) | {"id": number, "key": str(number)})
        own = {"inquiry": number, "due_at": None}
        for message in case.messages:
            who = Who(message.account, f"copy{(row := next(ids)) % 20_000}")
            copies["outbox"].append(
                asdict(message) | own | {"id": row, "key": str(row), "who": who}
            )
        copies["replies"] += [asdict(reply) | own | {"id": next(ids)} for reply in case.replies]
    for name, rows in copies.items():
        db.execute(schema.metadata.tables[name].insert(), rows)


async def milliseconds(client: aiohttp.ClientSession, address: URL) -> float:
    """The least processor time of a few loads, the client's included."""
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        async with client.get(address, raise_for_status=True) as response:
            await response.read()
        times.append(time.process_time() - started)
    return 1000 * min(times)


async def measure(original: Bot, folder: Path, asks: int) -> dict[str, float]:
    database = SecretStr(f"sqlite:///{folder / f'{asks}.db'}")
    settings = demo.settings().model_copy(update={"database": database})
    async with aclosing(Bot(settings, clock=SimulatedClock(original.loop.clock()))) as bot:
        await original.loop.ledger.read(lambda db: bot.loop.ledger.transact(True, fill, db, asks))
        latest = (await workbench.stream(bot.loop, "security-wait"))[0]
        chosen = {"campaign": latest.campaign, "subject": latest.subject, "post": latest.post.id}
        pages = {
            "Overview": URL("/"),
            "Workbench": URL("/workbench").with_query(chosen),
            "Review": URL("/review"),
            "Inquiries": URL("/inquiries"),
            "Requests": URL("/inquiries?requests=1"),
            "One inquiry": URL(f"/inquiries/{FIRST_COPY}"),
            "Unmatched replies": URL("/unmatched"),
            "People": URL("/people"),
            "Words found in no inquiry": URL("/inquiries?q=zeppelin"),
            "/healthz": URL("/healthz"),
            "/metrics": URL("/metrics"),
        }
        async with serve(bot.desk, listen_on("127.0.0.1:0")) as printed:
            link = URL(printed)
            signed_in = {"Authorization": f"Bearer {link.query['token']}"}
            async with aiohttp.ClientSession(link.origin(), headers=signed_in) as client:
                return {name: await milliseconds(client, page) for name, page in pages.items()}


async def main() -> None:
    async with aclosing(await demo.started(seed=0)) as original:
        with TemporaryDirectory() as folder:
            small, large = [await measure(original, Path(folder), size) for size in SIZES]
    print_table(
        ["Page", *(f"ms, {size:,} asks" for size in SIZES), "Ratio"],
        [
            [page, f"{ms:.1f}", f"{large[page]:.1f}", f"{large[page] / ms:.1f}"]
            for page, ms in small.items()
        ],
    )


if __name__ == "__main__":
    asyncio.run(main())
