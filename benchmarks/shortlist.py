"""How soon Slack gets its acknowledgement, and the requester a shortlist.

`askbot run` serves a fake Slack on loopback, with a real chat archive in its ledger and a campaign
running on a stream of posts. Times are by the wall clock, at the fake.
"""

import asyncio
import itertools
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from askbot.bot import Bot
from askbot.cli.common import print_table
from askbot.contracts.adapter import Batch
from askbot.contracts.records import Post
from askbot.history.archive.files import load_history
from askbot.loop.monitor.store import ingest
from askbot.reading.requests import find_questions
from tests.fakes.slack import FakeSlack, until
from tests.fakes.slack_blocks import shown
from tests.fakes.slack_team import askbot_run

from .harness import parser_with_data

POSTS_A_SECOND = 5
OFFER, SHORTLIST = "Ask people anyway", "\nChange\n"  # the buttons that mark each step
CONFIG = """
operator = "the benchmark"
keep_posts = "3650d"
limits = {{ quiet_hours = "none", asks_per_day = 1000 }}
accounts.slack = {{ adapter = "slack", url = "{url}", bot_token = "{bot_token}", \
app_token = "{app_token}" }}

[campaigns.errors]
account = "slack"
question = "Did you solve that error?"
answer = "yes-no"
want = 20
watch = {{ any = ["error", "help", "code"] }}
"""


def as_slack(slack: FakeSlack, posts: Sequence[Post]) -> list[Post]:
    """The archive under Slack's ids, moved so that it ends three hours ago."""
    authors = dict.fromkeys(post.author for post in posts)
    people = {author: slack.add_user(f"p{n}x") for n, author in enumerate(authors)}
    rooms = {name: slack.add_channel(name) for name in {post.channel for post in posts}}
    shift = time.time() - 3 * 3600 - posts[-1].created_at
    return [
        replace(
            post,
            author=people[post.author],
            channel=rooms[post.channel],
            created_at=post.created_at + shift,
            mentions=tuple(people[name] for name in post.mentions if name in people),
        )
        for post in posts
    ]


async def measure(
    slack: FakeSlack, stream: Sequence[Post], questions: Sequence[str]
) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)

    async def timed(name: str, acknowledged: Awaitable[Any]) -> None:
        began = time.perf_counter()
        assert await acknowledged is not None, f"failed to {name}"
        times[name].append(time.perf_counter() - began)

    async def chatter() -> None:
        for post in itertools.cycle(stream):
            await timed("acknowledge a post", slack.say(post.author, post.channel, post.text))
            await asyncio.sleep(1 / POSTS_A_SECOND)

    async def card(channel: str, *buttons: str) -> Any:
        def showing() -> list[Any]:
            return [m for m in slack.sent(channel) if any(b in shown(m) for b in buttons)]

        return (await until(showing, 120))[0]

    posting = asyncio.create_task(chatter())
    for number, question in enumerate(questions):
        requester = slack.add_user(f"r{number}x")
        channel, when = slack.dm(requester), "" if number else ", just after a start"
        await timed("acknowledge `help` (no ledger)", slack.command(requester, channel, "help"))
        began = time.perf_counter()
        await timed("acknowledge a question", slack.command(requester, channel, question))
        if OFFER in shown(offer := await card(channel, OFFER, SHORTLIST)):
            times[f"earlier answers{when}"].append(time.perf_counter() - began)
            began = time.perf_counter()
            await timed("acknowledge a button", slack.press(requester, offer, OFFER))
        shortlist = await card(channel, SHORTLIST)
        times[f"shortlist{when}"].append(time.perf_counter() - began)
        await timed("acknowledge a button", slack.press(requester, shortlist, "Cancel"))
        await asyncio.sleep(3)  # keeps under Slack's 50 edits a minute
    posting.cancel()
    return times


async def run(data: Path, count: int) -> None:
    history = load_history(data / "communities/chat-gitter")
    questions = [q.text for q in find_questions(history) if len(q.text) < 500][-count:]
    async with FakeSlack(checked=False) as slack:
        posts = as_slack(slack, list(history))
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "askbot.toml")
            config.write_text(CONFIG.format(**slack.settings()))
            async with Bot.from_config(config) as bot:
                archive = Batch(posts=posts)
                await bot.loop.ledger.write(ingest, bot.loop, "slack", archive, False)
            async with askbot_run(slack, config):
                times = await measure(slack, posts[-2000:], questions)
                asks = sum("Did you solve" in shown(message) for message in slack.sent())
    print(f"{len(posts):,} posts; the campaign sent {asks} asks meanwhile\n")
    rows = [
        (name, len(each), *(f"{ms:,.0f}" for ms in np.percentile(each, (50, 95, 100)) * 1000))
        for name, each in sorted(times.items())
    ]
    print_table(("Time to", "Times", "Median ms", "95th", "Worst"), rows)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--questions", type=int, default=30)
    arguments = parser.parse_args()
    asyncio.run(run(arguments.data, arguments.questions))


if __name__ == "__main__":
    main()
