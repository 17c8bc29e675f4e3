"""tweepy's async client, on a transport that paces, signs and names each failure."""

import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from aiohttp import ClientResponse
from oauthlib.oauth1 import Client as Signer
from tweepy.asynchronous import AsyncClient
from yarl import URL

from askbot.contracts.adapter import Host
from askbot.contracts.errors import AccountUnusable, PlatformError, Refused
from askbot.contracts.time import MINUTE

from ..connection import Connection, Json, body_of, seconds, throttled
from .budget import OWN_READ, POST_READ, TALKING, USER_READ, Budget
from .options import TwitterOptions
from .posts import POST_FIELDS, RENAMED, USER_FIELDS

# oauthlib logs tokens and signatures at debug level. tweepy would too, but is never given them.
for _name in ("oauthlib.oauth1.rfc5849", "oauthlib.oauth1.rfc5849.signature"):
    logging.getLogger(_name).addFilter(lambda record: record.levelno > logging.DEBUG)

_WINDOW = 15 * MINUTE
_LIMITS = {  # requests a window, for a user's token
    "GET /2/tweets": 900,
    "GET /2/tweets/search/recent": 300,
    "GET /2/users": 900,
    "GET /2/users/me": 75,
    "GET /2/users/:id/mentions": 300,
    "GET /2/users/:id/tweets": 900,
    "POST /2/tweets": 100,
}
_LIMIT_HEADERS = ("x-rate-limit", "x-user-limit-24hour", "x-app-limit-24hour")
_ABOUT_THE_ACCOUNT = re.compile(
    r"oauth1-permissions|client-forbidden|client-not-enrolled|unsupported-authentication"
    r"|usage-capped|account is (?:suspended|temporarily locked)",
    re.IGNORECASE,
)


def moment(time: float) -> datetime:
    """With its zone, since tweepy takes a time without one for UTC."""
    return datetime.fromtimestamp(time, UTC)


class BadRequest(Refused):
    """X did not accept a parameter."""


class Duplicate(Refused):
    """The bot has posted the same text lately."""


class Transport:
    """Stands in for tweepy's aiohttp session, whose host is fixed. It signs each request itself,
    since a signature covers the host."""

    def __init__(self, options: TwitterOptions, host: Host) -> None:
        keys = (
            options.consumer_key,
            options.consumer_secret,
            options.access_token,
            options.access_token_secret,
        )
        self.base = options.url
        self.host = host
        self.signer = Signer(*(key.get_secret_value() for key in keys))
        self.connection = Connection("X", options.timeout, keys)
        self.access_level: str | None = None
        self.renamed = False  # X wants `post.fields`, as its newest description has it

    @asynccontextmanager
    async def request(
        self, method: str, url: str, params: Json, json: Json | None, headers: Json
    ) -> AsyncIterator[ClientResponse]:
        path = URL(url).path
        endpoint = f"{method} " + re.sub(r"(?<=/users/)\d+", ":id", path)
        await self.host.pace(endpoint, _WINDOW / _LIMITS[endpoint], _LIMITS[endpoint] // 5)
        if self.renamed and "tweet.fields" in params:
            names = (RENAMED.get(name, name) for name in params.pop("tweet.fields").split(","))
            params["post.fields"] = ",".join(names)
        address = f"{self.base}{path}?{urlencode(params, quote_via=quote)}".rstrip("?")
        _, signed, _ = self.signer.sign(address, method)
        async with self.connection.request(
            method, URL(address, encoded=True), json=json, headers=headers | signed
        ) as reply:
            self.access_level = reply.headers.get("x-access-level", self.access_level)
            wait = self._wait(reply)
            if wait:
                await self.host.hold(endpoint, self.host.now() + wait)
            if reply.status >= 300:
                raise await self._failure(endpoint, reply, wait)
            yield reply

    def _wait(self, reply: ClientResponse) -> float | None:
        """Until the last of the limits that are used up is reset."""
        headers = reply.headers
        spent = [name for name in _LIMIT_HEADERS if headers.get(f"{name}-remaining") == "0"]
        if reply.status == 429:
            spent = spent or ["x-rate-limit"]
        resets = (seconds(headers.get(f"{name}-reset")) or 0.0 for name in spent)
        return seconds(max(resets, default=0.0) - self.host.now())

    async def _failure(
        self, endpoint: str, reply: ClientResponse, wait: float | None
    ) -> PlatformError:
        body = await body_of(reply)
        problem = body if isinstance(body, dict) else {}
        details = [error.get("message") for error in problem.get("errors", ())]
        said = " ".join(filter(None, [problem.get("detail") or problem.get("title"), *details]))
        reason = self.connection.scrub(f"X answered {reply.status} to {endpoint}. {said}")
        if reply.status == 401:
            return AccountUnusable(f"{reason} Check the four keys, and this machine's clock.")
        if reply.status == 402:
            return AccountUnusable(f"{reason} Buy credits in X's developer console.")
        if _ABOUT_THE_ACCOUNT.search(f"{problem.get('type')} {said}"):
            return AccountUnusable(reason)
        if reply.status == 429:
            return await throttled(self.host, endpoint, wait, reason)
        if reply.status == 400:
            return BadRequest(reason)
        if "duplicate content" in said:
            return Duplicate(reason)
        # A refused post is about that post, such as a reply that nobody invited.
        return Refused(reason) if endpoint.startswith("POST") else AccountUnusable(reason)


class Api:
    """The calls that the bot makes, each paid for."""

    def __init__(self, options: TwitterOptions, host: Host) -> None:
        self.host = host
        self.budget = Budget(host, options.daily_budget)
        self.transport = Transport(options, host)
        self.client = AsyncClient(return_type=dict)
        self.client.session = self.transport
        self._me: Json | None = None

    async def me(self) -> Json:
        if self._me is None:
            await self.budget.afford(USER_READ, 1.0)
            answer = await self.client.get_me(user_auth=False)
            self._me = dict(answer["data"])
            await self.budget.bill(USER_READ, [self._me["id"]])
        return self._me

    async def mentions(self, share: float, **bounds: Any) -> Json:
        bounds["id"] = (await self.me())["id"]
        return await self._page(self.client.get_users_mentions, OWN_READ, share, 5, **bounds)

    async def timeline(self, person: str, share: float = TALKING, **bounds: Any) -> Json:
        price = OWN_READ if person == (await self.me())["id"] else POST_READ
        read = self.client.get_users_tweets
        return await self._page(read, price, share, 5, id=person, **bounds)

    async def search(self, query: str, share: float, **bounds: Any) -> Json:
        read = self.client.search_recent_tweets
        bounds["next_token"] = bounds.pop("pagination_token", None)  # tweepy's name for it here
        return await self._page(read, POST_READ, share, 10, query=query, **bounds)

    async def posts(self, ids: list[str]) -> Json:
        return await self._look_up(partial(self._read, self.client.get_tweets), POST_READ, ids)

    async def users(self, ids: list[str]) -> Json:
        return await self._look_up(self.client.get_users, USER_READ, ids, user_fields=USER_FIELDS)

    async def _page(
        self, read: Any, price: float, share: float, least: int, most: int = 100, **query: Any
    ) -> Json:
        size = await self.budget.afford(price, share, least, min(100, max(least, most)))
        page = await self._read(read, max_results=size, **query)
        await self.budget.bill(price, (row["id"] for row in page.get("data", ())))
        return page

    async def _read(self, read: Any, **query: Any) -> Json:
        """Posts with their fields. X's descriptions disagree on what these are called, so the
        new names are used once X refuses or ignores the old ones."""
        read = partial(read, tweet_fields=POST_FIELDS, **query)
        if not self.transport.renamed:
            try:
                page: Json = await read()
                if "data" not in page or any(row.keys() & POST_FIELDS for row in page["data"]):
                    return page
            except BadRequest as error:
                if not any(name in str(error) for name in ("tweet.fields", *RENAMED)):
                    raise
            self.transport.renamed = True
        return dict(await read())

    async def _look_up(self, read: Any, price: float, ids: list[str], **fields: Any) -> Json:
        """The items by id. One that X says is deleted, suspended or protected is None."""
        found: Json = {}
        for start in range(0, len(ids), 100):
            some = ids[start : start + 100]
            await self.budget.afford(price, TALKING, len(some))
            page = await read(ids=some, **fields)
            rows = {row["id"]: row for row in page.get("data", ())}
            await self.budget.bill(price, rows)
            gone = (error.get("resource_id") for error in page.get("errors", ()))
            found |= {id: None for id in gone if id in some} | rows
        return found
