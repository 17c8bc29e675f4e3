"""How fast one worker and two get through a backlog of plans. Needs ASKBOT_TEST_POSTGRES.

Sending is bound by each platform's rate limits, so planning is what more machines can speed up.
"""

import argparse
import asyncio
import random
import statistics
import time
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from askbot.bot import Bot
from askbot.contracts.adapter import Batch
from askbot.contracts.records import Post
from askbot.ledger import Connection, inquiries, outbox, schema
from askbot.loop import jobs
from askbot.loop.monitor.store import ingest
from tests.faults.communities import Forum
from tests.faults.site import Site, kill
from tests.postgres import new_database

SETUPS = {"askbot run": ["run"], "1 worker": ["worker"], "2 workers": ["worker", "worker"]}
POSTS_EACH, ROUNDS = 10, 3


async def populate(site: Site, people: int, subjects: list[str]) -> None:
    dice, now = random.Random(0), time.time()
    names = [site.community.join(f"member{number}") for number in range(people)]
    posts = [
        Post(f"{number}/1", name, now - dice.uniform(0, 3600), " ".join(dice.sample(subjects, 2)))
        for number, name in enumerate(names * POSTS_EACH)
    ]
    site.write_config()
    async with aclosing(Bot.from_config(site.config)) as bot:
        await jobs.start(bot.loop)
        await bot.loop.ledger.write(ingest, bot.loop, "main", Batch(posts=posts))


def plan_everything_again(db: Connection) -> None:
    db.execute(schema.outbox.delete())
    inquiries.wake_open(db, time.time())


async def measure(people: int, backlog: int) -> dict[str, list[float]]:
    """Seconds for each round. Each set-up first warms up on a round that is not counted."""
    subjects = [f"city{number}" for number in range(backlog)]
    seconds: dict[str, list[float]] = {name: [] for name in SETUPS}
    with TemporaryDirectory() as folder, new_database() as url:
        async with Forum() as forum, Site(Path(folder), forum, url) as site:
            site.limits |= {"asks_per_person_per_week": backlog}
            site.campaign |= {"review": ["people"], "strategy": {"name": "top-k", "k": 1}}
            site.campaign["watch"] = {"subjects": {subject: [subject] for subject in subjects}}
            await populate(site, people, subjects)
            async with aclosing(Bot.from_config(site.config)) as observer:
                ledger = observer.loop.ledger
                for name, commands in SETUPS.items():
                    processes = [await site.start_listening(command) for command in commands]
                    for _ in range(1 + ROUNDS):
                        await ledger.write(plan_everything_again)
                        start = time.perf_counter()
                        while len(await ledger.read(outbox.count_held)) < backlog:
                            await asyncio.sleep(0.1)
                        seconds[name].append(time.perf_counter() - start)
                    for process in processes:
                        await kill(process)
    return {name: rounds[1:] for name, rounds in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=2000)
    parser.add_argument("--backlog", type=int, default=30, help="inquiries that are due at once")
    options = parser.parse_args()
    seconds = asyncio.run(measure(**vars(options)))
    one = statistics.median(seconds["1 worker"])
    for name, rounds in seconds.items():
        median, spread = statistics.median(rounds), f"{min(rounds):.1f} to {max(rounds):.1f} s"
        print(f"{name}: {options.backlog / median:.1f} plans/s, {one / median:.2f}x ({spread})")


if __name__ == "__main__":
    main()
