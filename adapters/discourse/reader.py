"""Reading the forum by topic, person and search, keeping to what the bot may read."""

from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice

from askbot.contracts.adapter import Batch
from askbot.contracts.records import Post

from ..connection import MALFORMED, BadAnswer, Json
from ..keywords import keywords
from . import posts
from .categories import Categories, Venue
from .client import Client

ACTIVITY_PAGE = 30
_WHOLE_POSTS = 8  # of a search or a history: their rows are excerpts, so each costs a request
_REMEMBERED = 5000


class Reader:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.options = client.options
        self.categories = Categories(client)
        self.recent: dict[str, tuple[str, int]] = {}  # post -> its author and the forum's id

    def remember(self, rows: Iterable[Json]) -> None:
        for row in rows:
            with suppress(*MALFORMED):
                self.recent[posts.post_id(row)] = posts.author(row), row["id"]
        for oldest in list(islice(self.recent, max(0, len(self.recent) - _REMEMBERED))):
            del self.recent[oldest]

    def latest_by(self, person: str) -> int | None:
        return max(
            (number for name, number in self.recent.values() if name == person), default=None
        )

    async def own_posts(self) -> set[str]:
        bot = self.options.username.lower()
        sent = {receipt.post for receipt in await self.client.host.conversations() if receipt.post}
        return sent | {post for post, (name, _) in self.recent.items() if name == bot}

    async def topic(self, number: int) -> Json | None:
        topic: Json | None = await self.client.get(f"/t/{number}.json")
        return topic and {"id": number} | topic

    async def standing(self, path: str) -> Json | None:
        """A post or a topic, or None if the forum itself says that it is gone or forbidden."""
        response = await self.client.request("GET", path)
        if response.status in (403, 404, 410) and not response.html:
            return None
        if response.status != 200:
            raise BadAnswer(f"the forum answered {response.status} to {path}")
        return None if posts.is_gone(response.body) else dict(response.body)

    async def place_of(self, topic: Json) -> Venue | None:
        if topic.get("archetype") == "private_message":
            return Venue.of_message(topic["id"])
        place = await self.categories.place(topic.get("category_id"))
        if place and topic.get("visible") is False:  # unlisted: for those who have the link
            return place._replace(audience=f"topic-{topic['id']}")
        return place

    async def post(self, number: int) -> Json | None:
        row: Json | None = await self.client.get(f"/posts/{number}.json")
        return row

    async def whole(self, row: Json) -> Json | None:
        """Most listings leave out a post's source, and activity leaves out a first post's id."""
        if "raw" in row:
            return row
        if number := row.get("post_id", row.get("id")):
            return await self.post(number)
        topic = await self.topic(row["topic_id"])
        first = topic["post_stream"]["posts"][:1] if topic else ()
        return await self.whole(first[0]) if first else None

    async def members_post(self, row: Json) -> Json | None:
        """The whole of a post, if a member wrote it and it still stands."""
        if "username" in row and not posts.is_a_members(row, self.options):
            return None
        whole = await self.whole(row)
        if not whole or posts.is_gone(whole) or not posts.is_a_members(whole, self.options):
            return None
        self.remember([whole])
        return whole

    async def newest_first(self, topic: Json, below: int | None) -> AsyncIterator[Json]:
        """A topic comes with its first posts and the ids of the rest."""
        loaded = {row["id"]: row for row in topic["post_stream"]["posts"]}
        for number in sorted(topic["post_stream"].get("stream") or loaded, reverse=True):
            wanted = below is None or number < below
            if wanted and (row := loaded.get(number) or await self.post(number)):
                yield {"topic_id": topic["id"]} | row

    async def activity(self, person: str, kinds: str, offset: int = 0) -> list[Json] | None:
        """One page, newest first. None for a hidden profile."""
        query: Json = {"username": person, "filter": kinds, "offset": offset}
        page = await self.client.get("/user_actions.json", **query)
        return page.get("user_actions") if page else None

    async def news(
        self, rows: Sequence[Json], own: Collection[str] = ()
    ) -> tuple[Batch, list[int]]:
        """Rows of the latest posts, which name their topic's category and title. Also gives the
        forum's ids of those that lack something."""
        found, deleted, skipped = [], [], []
        self.categories.reopen_doubts()
        for row in sorted(rows, key=lambda row: row["id"]):
            try:
                if not posts.is_a_members(row, self.options):
                    continue
                if posts.is_gone(row):
                    deleted.append(posts.post_id(row))
                elif place := await self.categories.place(row.get("category_id")):
                    title = row.get("topic_title") or ""
                    found.append(posts.to_post(row, place, title, self.options, own))
            except MALFORMED:
                skipped.append(row["id"])
        return Batch(posts=found, deleted=deleted), skipped

    async def history(self, person: str, limit: int) -> list[Post]:
        """Their latest few posts, besides any that have just been read."""
        found: list[Post] = []
        for action in await self.activity(person, "4,5") or ():
            with suppress(*MALFORMED):
                if len(found) >= min(limit, _WHOLE_POSTS) or posts.post_id(action) in self.recent:
                    continue
                place = await self.categories.place(action.get("category_id"))
                if place and (row := await self.members_post(action)):
                    found.append(posts.to_post(row, place, action["title"], self.options))
        return found

    async def search(self, query: str, limit: int) -> list[Post]:
        """A hit must hold every word, so a search that finds nothing is tried with fewer."""
        result: Json = {}
        for words in dict.fromkeys(" ".join(keywords(query, most)) for most in (5, 2)):
            if len(words) >= 3 and not result.get("posts"):
                result = await self.client.search(words)
        topics = {topic["id"]: topic for topic in result.get("topics", ())}
        found = []
        for hit in result.get("posts", [])[: min(limit, _WHOLE_POSTS)]:
            with suppress(*MALFORMED):
                topic = topics.get(hit["topic_id"], {})
                place = await self.place_of(topic)
                if place and not place.direct and (row := await self.members_post(hit)):
                    found.append(posts.to_post(row, place, topic.get("title", ""), self.options))
        return found
