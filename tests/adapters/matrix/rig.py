"""An adapter on a real server, used as the core uses it."""

import asyncio
import time
from uuid import uuid4

from askbot.adapters.matrix import MatrixAdapter, MatrixOptions
from askbot.contracts.adapter import Batch
from askbot.contracts.messages import Message, Text
from askbot.testing.host import RecordingHost

_LISTS = ("posts", "deleted", "people", "closed_channels", "unreadable", "invitees")


async def eventually(probe, patience=60):
    """The first true result of an async probe."""
    async with asyncio.timeout(patience):
        while not (result := await probe()):
            await asyncio.sleep(0.2)
    return result


class Rig:
    def __init__(self, home):
        self.home, self.cursor, self.ahead = home, None, 0
        self.host = RecordingHost(clock=lambda: time.time() + self.ahead)
        self.restart()

    def connect(self, **options):
        adapter = MatrixAdapter(MatrixOptions(**self.home.settings(**options)), self.host)
        self.home.cleanup.push_async_callback(adapter.close)
        return adapter

    def restart(self, **options):
        self.adapter = self.connect(**options)

    async def poll(self):
        """Every page, as one batch."""
        pages = []
        while not pages or pages[-1].more:
            pages.append(await self.adapter.poll(self.cursor))
            self.cursor = pages[-1].cursor
        merged = {name: [x for page in pages for x in getattr(page, name)] for name in _LISTS}
        return Batch(**merged, warnings=pages[-1].warnings)

    async def heard(self):
        return [post.text for post in (await self.poll()).posts]

    async def direct_room(self, member, **settings):
        """One that the member opened, and the bot has joined."""
        room = await member.open_direct(self.home.bot, **settings)
        await self.poll()
        return room


def message(*parts, purpose="ask", to=None, **fields):
    fields = {"direct": "channel" not in fields, "to": to and to.id} | fields
    parts = parts or (Text("How long was the wait?"),)
    return Message(f"{purpose}-{uuid4().hex}", purpose, parts, time.time(), **fields)
