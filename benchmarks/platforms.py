"""How fast archives are read, and the mock platform's speed and reply rates (simulated)."""

import asyncio
import gzip
import json
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from askbot.adapters.mock import MockAdapter, MockOptions
from askbot.contracts.adapter import Interest
from askbot.contracts.errors import Refused
from askbot.contracts.messages import Message
from askbot.contracts.time import DAY, HOUR, WEEK, SimulatedClock
from askbot.history.archive.files import read_posts
from askbot.testing.host import RecordingHost

from .harness import cpu_seconds, data_folder

START = 1_800_000_000.0


def best_time(work: Callable[[], object]) -> float:
    return min(cpu_seconds(work) for _ in range(3))


def reading_ratio(packed: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.jsonl")
        path.write_bytes(gzip.decompress(packed.read_bytes()))

        def bare() -> None:
            with path.open(encoding="utf-8") as lines:
                deque(map(json.loads, lines), 0)

        return best_time(lambda: deque(read_posts(path), 0)) / best_time(bare)


def community(seed: int, clock: SimulatedClock) -> MockAdapter:
    options = MockOptions(seed=seed, people=10_000, posts_per_day=14_300, flags_to_suspend=999)
    interests = [Interest(campaign="wait", terms=("security",), answer="duration")]
    return MockAdapter(options, RecordingHost(interests=interests, clock=clock))


async def reply_rate(span: float, *, on_topic: bool) -> tuple[int, float]:
    """Ask those who posted in the last `span` seconds, in eight communities at eight hours."""
    asks = replies = 0
    for seed in range(8):
        clock = SimulatedClock(START + seed * 3 * HOUR)
        mock, now = community(seed, clock), clock.now
        posts = mock.world.posts(now - span, now)
        people = {post.author for post in posts if "security" in post.text}
        people = people if on_topic else {post.author for post in posts} - people
        for person in sorted(people)[:500]:
            with suppress(Refused):
                await mock.send(Message(person, "ask", (), now, person, True, campaign="wait"))
                asks += 1
        clock.now += DAY
        replies += sum(post.direct for post in (await mock.poll(repr(now))).posts)
    return asks, replies / asks


def main(data: Path) -> None:
    for packed in sorted(data.glob("communities/*/posts.jsonl.gz")):
        print(f"{packed.parent.name}: read_posts takes {reading_ratio(packed):.2f} x json.loads")
    week = best_time(lambda: community(0, SimulatedClock(START)).world.posts(START, START + WEEK))
    print(f"mock: a week of 10,000 people and 100,000 posts in {week:.2f} s")
    for who, span, on_topic in (
        ("on topic in the last hour", HOUR, True),
        ("on topic in the last day", DAY, True),
        ("only off topic in the last day", DAY, False),
    ):
        asks, rate = asyncio.run(reply_rate(span, on_topic=on_topic))
        print(f"mock, {who}: {rate:.1%} of {asks:,} reply within a day")


if __name__ == "__main__":
    main(data_folder(__doc__))
