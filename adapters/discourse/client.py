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
_SEARCHES = 2.0, 10  # gap and burst
_KEY_CURE = "check `api_key` and `username`, and that the key's scope is Global"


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
            "check `url`, and that the key's scope is Global"
        )

    async def create(self, fields: Json) -> Json:
        """Replies, topics and messages have daily limits of their own, so each is held apart."""
        kind = "reply" if "topic_id" in fields else "topic" if "category" in fields else "message"
        await self.host.pace(kind, 0.0)
        await self.host.pace("post", self.options.post_interval)
        response = await self.request("POST", "/posts.json", limit=kind, json=fields)
        if response.status == 200:
            return dict(response.body)
        reason = f"the forum refused the post: {self._complaint(response)}"
        if response.status != 403:
            raise Refused(reason)
        # The forum refuses a message, or a reply in a topic that the bot can read, with a 422.
        if kind == "message" or (
            kind == "reply" and await self.get(f"/t/{fields['topic_id']}.json")
        ):
            raise AccountUnusable(f"the API key can read but not post; {_KEY_CURE}")
        raise Refused(f"{reason} Let the bot post there, or {_KEY_CURE}")

    async def search(self, words: str) -> Json:
        await self.host.pace("search", *_SEARCHES)
        response = await self.request("GET", "/search.json", limit="search", params={"q": words})
        found: Json = response.body if response.status == 200 else {}
        if (found.get("grouped_search_result") or {}).get("error"):  # its 429 comes as a 200
            raise await throttled(self.host, "search", MINUTE, "the forum is limiting searches")
        return found

    async def request(
        self,
        method: str,
        path: str,
        anonymous: bool = False,
        limit: str = WHOLE_KEY,
        **options: Any,
    ) -> Response:
        """`limit` names what a 429 puts on hold, unless the forum blames the whole key."""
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
            code = reply.headers.get("Discourse-Rate-Limit-Error-Code", "")
            limit = WHOLE_KEY if "key" in code or code.startswith(("ip_", "id_")) else limit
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
            f"({self._complaint(response)}); {_KEY_CURE}"
        )

    def _complaint(self, response: Response) -> str:
        errors = response.body.get("errors") if isinstance(response.body, dict) else None
        text = " ".join(map(str, errors)) if errors else f"status {response.status}"
        return self.connection.scrub(text)
