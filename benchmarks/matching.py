"""Watching posts for 50 campaigns: against errbot and slack-bolt, and against `json.loads`."""

import asyncio
import json
import subprocess
import time
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from askbot.bot import Bot
from askbot.contracts.adapter import Batch
from askbot.contracts.records import Post
from askbot.history.archive.files import write_posts
from askbot.loop import jobs
from askbot.offline.scanning import scan

from .harness import data_folder, report, run_python
from .workload import chat_posts, config_text, fifty_watches

PEERS = Path(".venv-bench/bin/python")
DECODE = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


async def stored_rate(config: Path, posts: Sequence[Post]) -> float:
    """Each page is one synchronous commit of its posts and their matches."""
    async with aclosing(Bot.from_config(config, campaigns=True)) as bot:
        await jobs.start(bot.loop)
        start = time.perf_counter()
        for first in range(0, len(posts), 100):
            await bot.desk.ingest("chat", Batch(posts=posts[first : first + 100]))
        return len(posts) / (time.perf_counter() - start)


def main(data: Path) -> None:
    posts = chat_posts(data)
    watches = fifty_watches(posts)
    job = json.dumps({"texts": [post.text for post in posts[::5]], "watches": watches})
    script = Path(__file__).with_name("peers.py")
    peers = json.loads(subprocess.check_output([PEERS, "-I", script], input=job, text=True))
    fastest = max(peers.values())
    against = ", ".join(f"{name} {rate:,.0f}/s" for name, rate in peers.items())

    with TemporaryDirectory(dir=".") as name:
        config, file = Path(name, "askbot.toml"), Path(name, "posts.jsonl")
        config.write_text(config_text(watches, 'fresh = "5000w"'))
        start = time.perf_counter()
        found = scan(posts, config)
        matched = len(posts) / (time.perf_counter() - start)
        stored = asyncio.run(stored_rate(config, posts))
        write_posts(file, posts)
        decoding, _ = run_python("-c", DECODE, file, times=3)
        scanning, _ = run_python("-m", "askbot", "scan", file, "-c", config, "--json", times=3)
    work = f"Matching {len(posts):,} posts ({sum(found.matches.values()):,} matches)"
    report(
        [
            (work, f"{matched:,.0f}/s", against, f"{matched / fastest:.1f} times as fast"),
            (
                "The same, stored",
                f"{stored:,.0f}/s",
                against,
                f"{stored / fastest:.1f} times as fast",
            ),
            (
                "`askbot scan`",
                f"{scanning:.2f} s",
                f"`json.loads` {decoding:.2f} s",
                f"{scanning / decoding:.1f} times as long",
            ),
        ]
    )


if __name__ == "__main__":
    main(data_folder(__doc__))
