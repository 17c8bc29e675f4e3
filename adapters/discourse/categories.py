"""Who can see a category. One counts as public only on evidence."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from askbot.contracts.records import PUBLIC
from askbot.contracts.time import MINUTE

from ..connection import Json
from .client import Client

FRESH_FOR = 5 * MINUTE


class Venue(NamedTuple):
    """Where a topic is, in the words of `Post`."""

    channel: str
    audience: str
    name: str = ""
    direct: bool = False

    @classmethod
    def of_message(cls, topic: int) -> "Venue":
        return cls("messages", f"message-{topic}", direct=True)


class Categories:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.wanted = {str(name).lower() for name in client.options.restricted_categories}
        self.listed: dict[int, Json] = {}
        self.unlisted: dict[int, Json | None] = {}
        self.read_at = -math.inf

    async def place(self, number: int | None) -> Venue | None:
        """None for a category that the bot must not read."""
        if number is None:  # only a private message has no category
            return None
        await self.refresh()
        if number not in self.listed and number not in self.unlisted:
            self.unlisted[number] = await self._inquire(number)
        category = self.listed.get(number) or self.unlisted.get(number) or {}
        slug = category.get("slug", "")
        if category.get("read_restricted") is False:
            return Venue(str(number), PUBLIC, slug)
        if self.wanted & {str(number), slug.lower()}:
            return Venue(str(number), f"category-{number}", slug)
        return None

    async def named(self, name: str) -> list[int]:
        """The categories that an id, a slug or a name could mean."""
        name = name.removeprefix("#").lower()
        if name.isdecimal():
            return [int(name)]
        await self.refresh()
        return [
            number
            for number, category in self.listed.items()
            if name in (category.get("slug", "").lower(), category.get("name", "").lower())
        ]

    async def closed(self, numbers: Iterable[int]) -> list[str]:
        """Those known not to be public. With no list to go by, none is: posts go for good."""
        found = []
        for number in sorted(numbers):
            place = await self.place(number)
            if place.audience != PUBLIC if place else self.listed or self.unlisted.get(number):
                found.append(str(number))
        return found

    def public(self) -> set[int]:
        known = self.unlisted | self.listed
        return {n for n, row in known.items() if row and row.get("read_restricted") is False}

    async def refresh(self, force: bool = False) -> None:
        if (now := self.client.host.now()) - self.read_at >= FRESH_FOR or force:
            await self._list()
            self.unlisted, self.read_at = {}, now

    def reopen_doubts(self) -> None:
        """A new post may bring the evidence that was lacking."""
        self.unlisted = {number: row for number, row in self.unlisted.items() if row}

    async def _list(self) -> None:
        rows = (await self.client.get("/site.json") or {}).get("categories")
        if not rows:
            listing = await self.client.get("/categories.json", include_subcategories="true")
            rows = (listing or {}).get("category_list", {}).get("categories", ())
        self.listed = {row["id"]: row for row in _with_children(rows) if "id" in row}

    async def _inquire(self, number: int) -> Json | None:
        """For a category that is new, or on a forum that lists only some, or none."""
        if shown := await self.client.get(f"/c/{number}/show.json"):
            return dict(shown.get("category", {}))
        if self.listed:
            await self._list()
            return None
        visitor = await self.client.request("GET", "/posts.json", anonymous=True)
        if visitor.status == 200:
            public = any(row.get("category_id") == number for row in visitor.body["latest_posts"])
        else:
            public = await self._bot_is_a_plain_member()
        return {"read_restricted": False} if public else None

    async def _bot_is_a_plain_member(self) -> bool:
        """If so, it sees nothing that is kept from other members."""
        profile = await self.client.get(f"/u/{self.client.options.username}.json") or {}
        bot = profile.get("user", {})
        return (
            bot.get("trust_level", math.inf) <= 1
            and not (bot.get("admin") or bot.get("moderator"))
            and all(group.get("automatic") for group in bot.get("groups", ()))
        )


def _with_children(rows: Iterable[Json]) -> Iterator[Json]:
    for row in rows:
        yield row
        yield from _with_children(row.get("subcategory_list") or ())
