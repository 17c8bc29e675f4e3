"""askbot's own Socket Mode connection."""

import asyncio
from typing import Any

import aiohttp
from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from askbot.contracts.errors import RetryLater
from askbot.contracts.time import MINUTE

from ..connection import Json
from .api import SDK_LOG, Api
from .workspace import Identity

_PATIENCE = 15


def other_sockets(count: int) -> str:
    return (
        f"{'another socket is' if count == 1 else f'{count} other sockets are'} open for this "
        "Slack app, and Slack gives each event to only one. Unless that is this same bot, "
        "close it or give it an app of its own: commands and buttons that go there are lost, "
        "and messages are found minutes late"
    )


async def count_sockets(api: Api, token: SecretStr) -> int:
    """How many are open already. Slack says so only in its greeting to a new one."""
    address = (await api.call("apps.connections.open", token=token.get_secret_value()))["url"]
    try:
        async with (
            asyncio.timeout(_PATIENCE),
            aiohttp.ClientSession() as session,
            session.ws_connect(address, proxy=api.client.proxy) as socket,
        ):
            return _others(await socket.receive_json())
    except (aiohttp.ClientError, TimeoutError, TypeError, ValueError):
        raise RetryLater("could not open Slack's socket") from None  # its address is a secret


def _others(hello: Json) -> int:
    return max(int(hello.get("num_connections", 1)) - 1, 0)


class SocketMode:
    def __init__(self, api: Api, token: SecretStr, me: Identity) -> None:
        async def authorize() -> AuthorizeResult:
            """Bolt would otherwise ask Slack again, while the first event waits."""
            return AuthorizeResult(
                enterprise_id=me.enterprise_id, team_id=me.team_id, bot_user_id=me.user_id
            )

        tokenless = AsyncWebClient(base_url=api.client.base_url, logger=SDK_LOG)
        self.app = AsyncApp(name="askbot", client=tokenless, authorize=authorize, logger=SDK_LOG)
        self.others = 0  # the app's other sockets, when this one connected
        self.opened_at = api.host.now()
        self._api = api
        self._token = token
        self._client: Any = None  # the SDK's client, whose methods have no types
        self._last_up = api.host.now()

    async def open(self) -> None:
        """Left to itself, the SDK would retry a bad token for ever and tell nobody."""
        await self.close()
        self._last_up = self.opened_at = self._api.host.now()
        token = self._token.get_secret_value()
        address = (await self._api.call("apps.connections.open", token=token))["url"]
        self._client = AsyncSocketModeHandler(self.app, token).client
        self._client.wss_uri = address
        self._client.message_listeners.append(self._note_greeting)
        try:
            await asyncio.wait_for(self._client.connect(), _PATIENCE)
        except TimeoutError:
            await self.close()
            raise RetryLater("could not open Slack's socket") from None

    async def _note_greeting(self, client: object, message: Json, raw: str) -> None:
        if message.get("type") == "hello":
            self.others = _others(message)

    async def session(self) -> object:
        """The same object for as long as the socket stays up; None while it is down."""
        if self._client and await self._client.is_connected():
            self._last_up = self._api.host.now()
            return self._client.current_session
        if self._api.host.now() - self._last_up > MINUTE:
            await self.open()  # the SDK may be stuck on an address that has expired
        return None

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None
