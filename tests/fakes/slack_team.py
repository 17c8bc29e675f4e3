"""A small team on the fake Slack, with the real bot running against it."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from askbot.bot import Bot
from askbot.config.settings import Settings
from askbot.contracts.time import DAY
from askbot.ledger import accounts, due, outbox
from tests.fakes.slack import until
from tests.fakes.slack_api import BOT
from tests.fakes.slack_blocks import shown
from tests.support import in_background

QUESTION = "How do we rotate the Kafka certificates?"
ANSWER = "Run rotate-certs on each broker, then restart them one at a time."


@asynccontextmanager
async def askbot_run(slack, config, *flags):
    """The real command, from the moment that it has connected. Its output is kept beside it."""
    log = config.with_suffix(".log")
    environment = os.environ | {"ASKBOT_CONSOLE__LISTEN": "none"}
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "env": environment}
        async with in_background("run", "-c", config, *flags, **options) as process:
            await until(lambda: slack.sockets or process.returncode is not None, 60)
            assert process.returncode is None, log.read_text()
            yield process


class Team:
    """Ana and Ben know Kafka, Cy knows lunch, and Rae has questions."""

    def __init__(self, slack, folder):
        self.slack, self.bot = slack, None
        self.settings = {
            "database": f"sqlite:///{folder}/askbot.db",
            "operator": "the platform team",
            "accounts": {"slack": {"adapter": "slack", **slack.settings()}},
            "limits": {"quiet_hours": "none"},
            "requests": {"want": 1, "wait_for_more": "0s"},
        }
        posts = [
            (slack.ana, "Upgraded the Kafka brokers today, and their certificates"),
            (slack.ben, "Kafka consumer lag is back to normal"),
            (slack.cy, "Lunch is pizza on the roof"),
        ]
        for number, (author, text) in enumerate(posts * 3):
            slack.write(author, slack.ops, text, at=time.time() - (10 - number) * DAY)

    async def start(self, listen=True, prepare=lambda bot: None, **requests):
        """Returns once the bot has connected and read the history."""
        await self.stop()
        self.settings["requests"] |= requests
        self.bot = Bot(Settings.model_validate(self.settings), listen=listen, seed=0)
        prepare(self.bot)
        await self.bot.__aenter__()
        for name in self.settings["accounts"]:
            async with asyncio.timeout(20):
                while True:
                    row = await self.bot.loop.ledger.read(accounts.get, name)
                    if row.caught_up_at and row.backfill_due_at is None:
                        break
                    await asyncio.sleep(0.02)
        await until(lambda: self.slack.sockets or not listen)

    async def stop(self):
        if self.bot:
            await self.bot.aclose()
            self.bot = None

    async def settle(self):
        """Wait until the bot has nothing to do in the next second, and no send under way."""

        def busy(db):
            steps = due.jobs(db, time.time() + 1.2)
            return any(s.kind != "poll" for s in steps) or outbox.where(db, "state", "claimed")

        async with asyncio.timeout(20):
            while await self.bot.loop.ledger.read(busy):
                await asyncio.sleep(0.02)

    async def sees(self, words, channel=None):
        """The bot's latest message that shows these words, once there is one."""
        try:
            found = await until(lambda: [m for m in self.slack.sent(channel) if words in shown(m)])
        except AssertionError:
            raise AssertionError(f"the bot never said {words!r}:\n{self.transcript()}") from None
        return found[-1]

    async def asked(self, person, words=QUESTION):
        return await self.sees(words, self.slack.dm(person))

    async def mention(self, text=QUESTION, by=None, channel=None, thread=None, **fields):
        slack = self.slack
        return await slack.say(
            by or slack.rae, channel or slack.ops, f"<@{BOT}> {text}", thread, **fields
        )

    async def answer(self, person, text=ANSWER, to=None):
        await self.slack.say(person, self.slack.dm(person), text, to and to["ts"])

    def asks(self):
        """Who has been asked, once for each ask."""
        sent = [m for m in self.slack.sent() if "Stop asking me" in shown(m)]
        return sorted(self.slack.rooms[message["channel"]].user for message in sent)

    def transcript(self):
        return "\n\n".join(f"[{m['channel']}] {shown(m)}" for m in self.slack.sent())
