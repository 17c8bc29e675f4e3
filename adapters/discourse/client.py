"""Discourse's JSON API: credentials, rate limits and what its errors mean."""

from typing import Any, NamedTuple

from askbot.contracts.adapter import Host
from askbot.contracts.errors import AccountUnusable, Refused, RetryLater
from askbot.contracts.time import MINUTE

from ..connection import Connection, Json, body_of, seconds, throttled
from .options import DiscourseOptions

NOTIFICATIONS = "/notifications.json"  # only for someone who is signed in, so it proves the key
WHOLE_KEY = "api"
_BURST = 50  # what one address may send in ten seconds
_OWN_LIMITS = {"post": (5.0, 5), "search": (2.0, 10)}  # gap and burst, besides the key's


class Response(NamedTuple):
    status: int
    body: Any
    location: str
    html: bool  # a proxy's page, not the forum's own word


class Client:
    def __init__(self, options: DiscourseOptions, host: Host) -> None:
        self.options = options
        self.host = host
        self.connection = Connection(options.url, options.timeout, [options.api_key])

    async def get(self, path: str, **query: str | int) -> Any:
        """None for what is missing, hidden or not served at all."""
        response = await self.request("GET", path, params=query)
        return response.body if response.status == 200 else None

    async def rows(self, path: str, key: str, **query: str | int) -> Json:
        """A listing that the bot cannot work without."""
        response = await self.request("GET", path, params=query)
        if response.status == 200 and key in response.body:
            return dict(response.body)
        moved = f" and points to {response.location}" if response.location else ""
        raise AccountUnusable(
            f"{self.options.url}{path} answered {response.status} with no {key}{moved}; "
            "check `url`, and that the key may read everything"
        )

    async def create(self, fields: Json) -> Json:
        response = await self.request("POST", "/posts.json", json=fields)
        if response.status == 200:
            return dict(response.body)
        raise Refused(f"the forum refused the post: {self._complaint(response)}")

    async def search(self, words: str) -> Json:
        found: Json = await self.get("/search.json", q=words) or {}
        if (found.get("grouped_search_result") or {}).get("error"):  # its 429 comes as a 200
            raise await throttled(self.host, "search", MINUTE, "the forum is limiting searches")
        return found

    async def request(
        self, method: str, path: str, anonymous: bool = False, **options: Any
    ) -> Response:
        endpoint = "post" if method == "POST" else "search" if "/search." in path else WHOLE_KEY
        if endpoint in _OWN_LIMITS:
            await self.host.pace(endpoint, *_OWN_LIMITS[endpoint])
        await self.host.pace(WHOLE_KEY, MINUTE / self.options.requests_per_minute, _BURST)
        headers = {"Accept": "application/json"}
        if not anonymous:
            headers["Api-Key"] = self.options.api_key.get_secret_value()
            headers["Api-Username"] = self.options.username
        url = self.options.url + path
        async with self.connection.request(method, url, headers=headers, **options) as reply:
            location = self.connection.scrub(reply.headers.get("Location", ""))
            html = reply.content_type == "text/html"
            response = Response(reply.status, await body_of(reply), location, html)
        if response.status == 429:
            extras = response.body.get("extras") if isinstance(response.body, dict) else None
            wait = seconds(reply.headers.get("Retry-After") or (extras or {}).get("wait_seconds"))
            # A day's limit on messages must not stop the bot from reading replies.
            code = reply.headers.get("Discourse-Rate-Limit-Error-Code", "")
            limit = WHOLE_KEY if "key" in code or code.startswith(("ip_", "id_")) else endpoint
            reason = f"the forum is limiting requests: {self._complaint(response)}"
            raise await throttled(self.host, limit, wait, reason)
        if response.status in (401, 403) and not anonymous:
            await self._blame_key(path, response)
        return response

    async def _blame_key(self, path: str, response: Response) -> None:
        """A bad key and a forbidden topic give the same 403. Return only if the key is good."""
        if path != NOTIFICATIONS and response.status == 403:
            if await self.get(NOTIFICATIONS) is None:
                raise RetryLater(f"the forum answered 403 to {path}")
            return
        raise AccountUnusable(
            f"the forum rejected the API key for '{self.options.username}' "
            f"({self._complaint(response)}); check `api_key` and `username`"
        )

    def _complaint(self, response: Response) -> str:
        errors = response.body.get("errors") if isinstance(response.body, dict) else None
        text = " ".join(map(str, errors)) if errors else f"status {response.status}"
        return self.connection.scrub(text)
