"""A live bot on the real clock, with its API on a real socket and people on a scripted platform."""

import asyncio
import time
from contextlib import AsyncExitStack

import aiohttp
import pytest
from yarl import URL

from askbot.admin import keys
from askbot.bot import Bot
from askbot.config.explain import validate
from askbot.config.settings import Settings
from askbot.testing.platform import ScriptedAdapter, ScriptedPlatform
from askbot.web.console.server import listen_on, serve

KAFKA = "How do we rotate the Kafka certificates?"
HOW = "Run the rotate-certs playbook on each broker, then restart them one at a time."


async def until(condition):
    async with asyncio.timeout(60):
        while not (result := condition()):
            await asyncio.sleep(0.02)
    return result


class Service:
    def __init__(self, folder, session):
        self.chat, self.folder, self._session = ScriptedPlatform(time.time), folder, session
        self._stack, self.token, before = AsyncExitStack(), None, time.time() - 900
        question = "Why do the Kafka certificates expire so soon?"
        asked = self.chat.post("bob", question, created_at=before)
        answer = "Kafka certificates last 90 days, so we rotate them each quarter."
        self.chat.post("ann", answer, thread=asked.id, created_at=before + 300)

    async def start(self, key=None, **tables):
        """Again, it is a restart."""
        await self.stop()
        account = {"adapter": ScriptedAdapter, "platform": self.chat, "poll_every": 0.1}
        values = {
            "database": f"sqlite:///{self.folder / 'askbot.db'}",
            "operator": "the help desk",
            "accounts": {"chat": account},
            "limits": {"quiet_hours": "none"},
            "search": {"encoder": "none"},
            "requests": {"want": 1, "wait_for_more": "0s", "strategy": {"name": "top-k", "k": 2}},
        }
        self.settings = validate(Settings, values | tables, "settings:")
        self.bot = await self._stack.enter_async_context(Bot(self.settings))
        serving = serve(self.bot.desk, listen_on("127.0.0.1:0"))
        self.console = URL(await self._stack.enter_async_context(serving))
        self.url = self.console.origin()
        self.token = self.token or self.key("deploy-agent", **key or {})
        while not (await self.bot.desk.account_reports())[0].health.caught_up_at:
            await asyncio.sleep(0.02)

    def key(self, name, owner="the platform team", per_day=10, needs_approval=False):
        return keys.create(self.settings, name, owner, per_day, needs_approval)

    async def stop(self):
        await self._stack.aclose()

    async def call(self, method, path, json=None, token=None, headers=None, **more):
        headers = {"Authorization": f"Bearer {token or self.token}", **(headers or {})}
        url = f"{self.url}/api/v1{path}"
        async with self._session.request(method, url, json=json, headers=headers, **more) as reply:
            return reply.status, await reply.json()

    async def ask(self, question=KAFKA, **fields):
        status, ticket = await self.call("POST", "/inquiries", {"question": question, **fields})
        assert status == 200, ticket
        return ticket["id"]

    async def asked(self, person):
        return (await until(lambda: [ask for ask in self.chat.asks if ask.to == person]))[-1]


@pytest.fixture
async def service(tmp_path):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        service = Service(tmp_path, session)
        yield service
        await service.stop()
