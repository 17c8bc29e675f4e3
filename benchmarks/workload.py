"""The posts and campaigns that the speed benchmarks share."""

import asyncio
import json
import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from askbot.adapters.mock import MockAdapter
from askbot.contracts.records import Post
from askbot.contracts.time import SimulatedClock
from askbot.history.archive.files import read_posts
from askbot.offline.trials.simulation import START
from askbot.testing.host import RecordingHost


@cache
def chat_posts(data: Path) -> list[Post]:
    if (archive := data / "communities/chat-gitter").exists():
        return list(read_posts(archive))
    print(f"{archive} is missing, so these posts are generated.")
    options = MockAdapter.Options(people=7500, posts_per_day=7000)
    mock = MockAdapter(options, RecordingHost(clock=SimulatedClock(START)))

    async def backfill() -> list[Post]:
        batch = await mock.backfill(0, None)
        posts = list(batch.posts)
        while batch.more:
            posts += (batch := await mock.backfill(0, batch.cursor)).posts
        return posts

    return asyncio.run(backfill())


def fifty_watches(posts: Sequence[Post]) -> dict[str, list[str]]:
    """Four words and a phrase each, drawn from the archive's own, less its commonest."""
    words, pairs = Counter[str](), Counter[str]()
    for post in posts[::10]:
        found = re.findall(r"\b[a-z]{3,}\b", post.text.lower())
        words.update(found)
        pairs.update(re.findall(r"\b[a-z]{3,} [a-z]{3,}\b", post.text.lower()))
    draw = random.Random(0)

    def middling(counts: Counter[str]) -> list[str]:
        return [term for term, _ in counts.most_common(3000)][min(300, len(counts) // 2) :]

    return {
        f"c{n}": [*draw.sample(middling(words), 4), draw.choice(middling(pairs))] for n in range(50)
    }


def config_text(watches: dict[str, list[str]], keys: str = "") -> str:
    text = 'operator = "a benchmark"\nkeep_posts = "5000w"\naccounts.chat.adapter = "mock"\n'
    for name, terms in watches.items():
        text += f'[campaigns.{name}]\naccount = "chat"\nquestion = "How?"\n{keys}\n'
        text += f"watch.any = {json.dumps(terms)}\n"
    return text
