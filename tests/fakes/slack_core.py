"""A stand-in for the core, for testing the Slack adapter alone."""

import itertools
import time

from askbot.adapters.slack import SlackAdapter, SlackOptions
from askbot.contracts.messages import Message, Text
from askbot.testing.host import RecordingHost

KEYS = (f"key-{n}" for n in itertools.count())


class Core:
    """Keeps what the adapter hands over, as the ledger would."""

    def __init__(self, slack):
        self.slack, self.host = slack, RecordingHost()
        self.posts, self.people, self.deleted, self.gaps = {}, {}, [], []
        self.closed, self.warnings = [], []
        self.cursor = self.adapter = None
        self.skipped = 0.0
        self.host.clock = slack.clock = lambda: time.time() + self.skipped

    async def restart(self, **options):
        if self.adapter:
            await self.adapter.close()
        self.adapter = SlackAdapter(SlackOptions(**self.slack.settings(**options)), self.host)

    async def start(self, listen=False, **options):
        await self.restart(**options)
        if listen:
            await self.adapter.listen(self)
        await self.poll()

    async def ingest(self, account, batch):
        self.posts |= {post.id: post for post in batch.posts}
        self.people |= {person.id: person for person in batch.people}
        self.deleted += batch.deleted
        self.gaps += filter(None, [batch.gap])
        self.closed += batch.closed_channels
        self.warnings = self.warnings if batch.warnings is None else batch.warnings

    async def poll(self):
        while True:
            batch = await self.adapter.poll(self.cursor)
            await self.ingest("test", batch)
            self.cursor = batch.cursor or self.cursor
            if not batch.more:
                return

    async def wait(self, minutes):
        """Let time pass, with a poll each minute."""
        for _ in range(minutes):
            self.skipped += 60
            await self.poll()

    async def send(self, purpose="ask", **where):
        receipt = await self.adapter.send(message(purpose, **where))
        self.host.receipts.append(receipt)
        return receipt

    @property
    def said(self):
        return {post.text: post for post in self.posts.values()}


def message(purpose="ask", **where):
    return Message(next(KEYS), purpose, (Text("How long is the wait?"),), time.time(), **where)


def ts(receipt):
    return receipt.post.partition(":")[2]
