"""A real Synapse on loopback, a proxy that spoils requests to it, and its members.

ASKBOT_TEST_SYNAPSE names the Python of a virtual environment that has `matrix-synapse`.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import aiohttp
from aiohttp import web
from yarl import URL

from tests.fakes.server import FakeServer
from tests.support import missing

SERVER = "example.test"
SEND = "PUT */send/m.room.*"
_ANY_RATE = {"per_second": 10_000, "burst_count": 10_000}
_NO_LIMITS = {
    "rc_message": _ANY_RATE,
    "rc_room_creation": _ANY_RATE,
    "rc_joins": {"local": _ANY_RATE},
    "rc_joins_per_room": _ANY_RATE,
    "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _ANY_RATE),
}


@contextmanager
def synapse(default_limits=False):
    """The address of a new server, which federates with nobody."""
    if not (python := os.environ.get("ASKBOT_TEST_SYNAPSE")):
        missing("needs Synapse: set ASKBOT_TEST_SYNAPSE to the Python that has matrix-synapse")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    listener = {"port": port, "type": "http", "bind_addresses": ["127.0.0.1"]}
    config = {
        "server_name": SERVER,
        "listeners": [listener | {"resources": [{"names": ["client", "media"]}]}],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "federation_domain_whitelist": [],
        "trusted_key_servers": [],
        "report_stats": False,
        "macaroon_secret_key": uuid4().hex,
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "rc_registration": _ANY_RATE,
        "rc_login": dict.fromkeys(("address", "account"), _ANY_RATE),
    } | ({} if default_limits else _NO_LIMITS)
    command = [python, "-m", "synapse.app.homeserver", "-c", "config.yaml"]
    with TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        Path(folder, "config.yaml").write_text(json.dumps(config))
        subprocess.run([*command, "--generate-keys"], cwd=folder, check=True, capture_output=True)
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
            try:
                while not _answers(url := f"http://127.0.0.1:{port}"):
                    assert process.poll() is None, Path(log.name).read_text()
                    time.sleep(0.2)
                yield url
            finally:
                process.kill()


def _answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/_matrix/client/versions"):
        return True


class Member:
    """Someone's account, used as a plain app would use it. It goes round the proxy."""

    def __init__(self, home, login):
        self.home, self.id = home, login["user_id"]
        self.token, self.device = login["access_token"], login["device_id"]
        self.handle = self.id[1:].partition(":")[0]

    async def call(self, method, path, body=None, version="v3", **query):
        url = URL(f"{self.home.upstream}/_matrix/client/{version}/{quote(path)}", encoded=True)
        body = {} if body is None and method != "GET" else body
        headers = {"Authorization": f"Bearer {self.token}"}
        url = url.with_query(query)
        async with self.home.session.request(method, url, json=body, headers=headers) as reply:
            assert reply.status == 200, await reply.text()
            return await reply.json()

    async def create(self, **settings):
        return (await self.call("POST", "createRoom", settings))["room_id"]

    async def open_direct(self, other, **settings):
        invitation = {"preset": "trusted_private_chat", "is_direct": True, "invite": [other.id]}
        return await self.create(**invitation, **settings)

    async def join(self, room):
        await self.call("POST", f"join/{room}")

    async def leave(self, room):
        await self.call("POST", f"rooms/{room}/leave")

    async def invite(self, room, other):
        await self.call("POST", f"rooms/{room}/invite", {"user_id": other.id})

    async def set(self, room, kind, **content):
        await self.call("PUT", f"rooms/{room}/state/m.room.{kind}", content)

    async def invitations(self):
        only = {"room": {"timeline": {"types": [uuid4().hex]}}}  # or the answer may be cached
        news = await self.call("GET", "sync", filter=json.dumps(only))
        return list(news.get("rooms", {}).get("invite", {}))

    async def put(self, room, content, kind="m.room.message"):
        return (await self.call("PUT", f"rooms/{room}/send/{kind}/{uuid4()}", content))["event_id"]

    async def say(self, room, text, *, thread=None, reply_to=None, mention=None, **more):
        content = {"msgtype": "m.text", "body": text} | more
        if thread or reply_to:
            related = {"m.in_reply_to": {"event_id": reply_to or thread}}
            if thread:
                related |= {"rel_type": "m.thread", "event_id": thread}
                related["is_falling_back"] = not reply_to
            content["m.relates_to"] = related
        if mention:
            pill = f'<a href="https://matrix.to/#/{mention.id}">{mention.handle}</a>'
            content |= {"body": f"{mention.handle}: {text}", "formatted_body": f"{pill}: {text}"}
            content["m.mentions"] = {"user_ids": [mention.id]}
        return await self.put(room, content)

    async def edit(self, room, event, text):
        new = {"m.new_content": {"msgtype": "m.text", "body": text}}
        related = {"m.relates_to": {"rel_type": "m.replace", "event_id": event}}
        return await self.say(room, f"* {text}", **new, **related)

    async def react(self, room, event, key):
        related = {"rel_type": "m.annotation", "event_id": event, "key": key}
        return await self.put(room, {"m.relates_to": related}, "m.reaction")

    async def redact(self, room, event):
        await self.call("PUT", f"rooms/{room}/redact/{event}/{uuid4()}")

    async def rooms(self):
        return (await self.call("GET", "joined_rooms"))["joined_rooms"]

    async def events(self, room, **only):
        """Oldest first."""
        query = {"dir": "f", "limit": 1000, "filter": json.dumps(only)}
        return (await self.call("GET", f"rooms/{room}/messages", **query))["chunk"]

    async def notifications(self):
        return (await self.call("GET", "notifications"))["notifications"]


class Homeserver(FakeServer):
    """A new bot account and public room on a Synapse. The bot's requests pass through `url`."""

    def __init__(self, upstream):
        super().__init__()
        self.upstream, self.suffix = upstream, uuid4().hex[:6]
        self.cleanup = AsyncExitStack()

    async def __aenter__(self):
        self.session = await self.cleanup.enter_async_context(aiohttp.ClientSession())
        self.bot, self.owner = await self.register("askbot"), await self.register("owner")
        name = f"ops-{self.suffix}"
        self.ops = await self.owner.create(preset="public_chat", room_alias_name=name)
        self.address = f"#{name}:{SERVER}"
        return await self.start()

    async def __aexit__(self, *failure):
        await self.stop()
        await self.cleanup.aclose()

    def settings(self, **more):
        return {"url": self.url, "access_token": self.bot.token, "channels": [self.address]} | more

    async def register(self, name):
        form = {"username": f"{name}-{self.suffix}", "password": "correct horse"}
        return await self._enter("register", form | {"auth": {"type": "m.login.dummy"}})

    async def log_in(self, member):
        """The same account on a new device."""
        who = {"identifier": {"type": "m.id.user", "user": member.id}, "password": "correct horse"}
        return await self._enter("login", who | {"type": "m.login.password"})

    async def _enter(self, path, form):
        async with self.session.post(
            f"{self.upstream}/_matrix/client/v3/{path}", json=form
        ) as reply:
            return Member(self, await reply.json())

    async def member(self, name):
        member = await self.register(name)
        await member.join(self.ops)
        return member

    async def sent(self, *rooms):
        """The bot's messages, oldest first, each with the content of its latest edit."""
        found = []
        for room in rooms or await self.bot.rooms():
            only = {"senders": [self.bot.id], "types": ["m.room.message", "m.room.encrypted"]}
            for event in await self.bot.events(room, **only):
                if event["content"].get("m.relates_to", {}).get("rel_type") != "m.replace":
                    edit = event["unsigned"].get("m.relations", {}).get("m.replace", event)
                    event["content"] |= edit["content"].get("m.new_content", {})
                    found.append(event)
        return sorted(found, key=lambda event: event["origin_server_ts"])

    async def keycaps(self, room, event):
        """The bot's reactions to a message."""
        own = await self.bot.events(room, senders=[self.bot.id], types=["m.reaction"])
        related = [reaction["content"].get("m.relates_to", {}) for reaction in own]
        return [one["key"] for one in related if one.get("event_id") == event]

    def routes(self):
        return [web.route("*", "/{path:.*}", self._forward)]

    def throttled(self):
        error = {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": self.retry_after * 1000}
        return web.json_response(error, status=429)

    async def _forward(self, request):
        url = URL(self.upstream + request.raw_path, encoded=True)
        headers = {"Authorization": request.headers.get("Authorization", "")}
        sending = self.session.request(
            request.method, url, headers=headers, data=await request.read()
        )
        try:
            async with sending as reply:
                body = await reply.read()
        except aiohttp.ClientConnectionError:  # the test ended during a long poll
            return web.Response(status=502)
        return web.Response(status=reply.status, body=body, content_type="application/json")
