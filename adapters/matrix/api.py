"""The client API: the bot's identity, rate limits, and what each error means."""

from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode
from uuid import uuid4

import aiohttp
from yarl import URL

from askbot.contracts.adapter import Host
from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused, RetryLater

from ..connection import BadAnswer, Connection, Json, body_of, seconds, throttled
from .options import MatrixOptions

MESSAGES = "messages"  # the server's limit on events, which every send, edit and reaction shares
_TIMEOUT = 60.0
_ACCOUNT_BARRED = {"M_CONSENT_NOT_GIVEN", "M_USER_SUSPENDED", "M_RESOURCE_LIMIT_EXCEEDED"}


class Rejected(Refused):
    def __init__(self, reason: str, status: int) -> None:
        super().__init__(reason)
        self.status = status


class Identity(NamedTuple):
    user: str
    device: str


def server_of(id: str) -> str:
    return id.partition(":")[2]


def path(*segments: str) -> str:
    """The first segment is literal. The others are escaped, since ids hold `#`, `/` and `?`."""
    return "/".join([segments[0], *(quote(segment, safe="") for segment in segments[1:])])


@contextmanager
def safe_to_repeat() -> Iterator[None]:
    """For steps that post no message, so that an unknown outcome is only a reason to try again."""
    try:
        yield
    except OutcomeUnknown as error:
        raise RetryLater(str(error)) from None


async def _no_second_try(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a dropped PUT. A 429 for the repeat would hide that the first one landed."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise aiohttp.ClientPayloadError from None


class Api:
    def __init__(self, options: MatrixOptions, host: Host) -> None:
        self.options, self.host = options, host
        self.connection = Connection(options.url, _TIMEOUT, [options.access_token])
        self._identity: Identity | None = None

    async def me(self) -> Identity:
        if self._identity is None:
            found = await self.call("GET", "v3/account/whoami")
            if "device_id" not in found:
                raise AccountUnusable("`access_token` has no device; get one by logging in")
            self._identity = Identity(found["user_id"], found["device_id"])
        return self._identity

    async def get(self, where: str, **query: Any) -> Any:
        """None for what is missing, or hidden from the bot."""
        try:
            return await self.call("GET", where, **query)
        except Rejected:
            return None

    async def account_data(self, kind: str) -> Json:
        return await self.get(path("v3/user", (await self.me()).user, "account_data", kind)) or {}

    async def set_account_data(self, kind: str, content: Json) -> None:
        where = path("v3/user", (await self.me()).user, "account_data", kind)
        with safe_to_repeat():
            await self.call("PUT", where, content)

    async def sync(self, room_filter: Json, **query: Any) -> Json:
        # The server caches answers by their request, so a filter that never repeats is fresh.
        nothing = {"types": [f"askbot.nothing.{uuid4().hex}"]}
        rooms = {"ephemeral": nothing, "account_data": nothing} | room_filter
        wanted = {"presence": nothing, "account_data": nothing, "room": rooms}
        return dict(await self.call("GET", "v3/sync", filter=wanted, **query))

    async def messages(self, room: str, start: str | None = None, **query: Any) -> Json:
        """A page of a room's events. It has an `end` unless it is the last."""
        where = path("v3/rooms", room, "messages")
        return await self.get(where, **{"from": start}, **query) or {"chunk": []}

    async def call(
        self, method: str, where: str, body: Json | None = None, *, rate: str = "", **query: Any
    ) -> Any:
        """`rate` names the server's limit on this request, so that one 429 holds back no other."""
        if rate:
            await self.host.pace(rate, 0)
        given = {
            k: v if isinstance(v, str) else dumps(v) for k, v in query.items() if v is not None
        }
        base = URL(f"{self.options.url}/_matrix/client")
        url = URL(f"{base}/{where}?{urlencode(given)}", encoded=True)
        headers = {"Authorization": f"Bearer {self.options.access_token.get_secret_value()}"}
        async with self.connection.request(
            method, url, json=body, headers=headers, middlewares=[_no_second_try]
        ) as reply:
            answer = await body_of(reply)
        if reply.status == 200:
            return answer
        error = answer if isinstance(answer, dict) else {}
        code = error.get("errcode")
        said = self.connection.scrub(str(error.get("error") or f"status {reply.status}"))
        if reply.status == 429:
            precise = seconds(error.get("retry_after_ms"))
            wait = precise / 1000 if precise else seconds(reply.headers.get("Retry-After"))
            reason = f"the server is limiting {rate or 'requests'}"
            raise (
                await throttled(self.host, rate, wait, reason) if rate else RetryLater(reason, wait)
            )
        if code in _ACCOUNT_BARRED:
            raise AccountUnusable(f"the server has barred the bot's account: {said}")
        if reply.status == 401 and "flows" not in error:  # with flows, it wants a password
            raise AccountUnusable(f"the server rejected `access_token` ({said}); log in again")
        if reply.status not in (401, 413) and code in (None, "M_UNRECOGNIZED"):  # a proxy's word
            raise BadAnswer(
                f"{self.options.url} does not answer as Matrix does ({said}); check `url`"
            )
        raise Rejected(f"the server refused: {said}", reply.status)
