"""The two sides of a conformance test: the platform's people, and the core."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Literal
from uuid import uuid4

import pytest
from msgspec.structs import replace

from askbot.contracts.adapter import Adapter, Batch
from askbot.contracts.messages import Message, Part, Receipt, Text
from askbot.contracts.records import Post

from .host import RecordingHost

Fault = Literal["dropped", "throttled", "throttled bare", "unavailable", "revoked"]
QUESTION = "How long was the wait at airport security today?"
ANSWER = "About 25 minutes & the line was < half full"


class Driver(ABC):
    """Plays the platform's people. A test is skipped if it needs a method that you leave out."""

    host: RecordingHost  # the one that `connect` hands to its adapters
    person: str  # the id of the member who posts and is asked
    stranger: str | None = "404404404"  # an id that nobody has; None if nobody is ever gone
    bystander = "bystander"  # the handle of another member
    scripted = True  # False if people choose their own words, as on a simulated platform
    durable = True  # False if the platform lives inside the adapter, and ends with it

    @abstractmethod
    def connect(self) -> Adapter:
        """A new adapter on the same platform, as after a restart."""

    @abstractmethod
    async def post(self, text: str) -> None:
        """`person` writes in public, in such a way that the bot may then ask them."""

    @abstractmethod
    async def reply(self, receipt: Receipt, text: str) -> None:
        """`person` answers the bot's message."""

    async def delete(self, post: Post) -> None:
        pytest.skip("posts cannot be deleted here")

    async def restrict(self, post: Post) -> None:
        """Make the channel of this public post private."""
        pytest.skip("channels cannot turn private here")

    async def edit_bio(self, text: str) -> None:
        """`person` changes their profile."""
        pytest.skip("profiles cannot change here")

    async def sent(self) -> Sequence[str]:
        """The text of each message of the bot's that is on the platform."""
        pytest.skip("the platform does not list what the bot sent")

    async def notified(self) -> Collection[str]:
        """The ids of everyone whom the bot's messages have notified."""
        pytest.skip("the platform has no notifications")

    async def fail(self, fault: Fault) -> None:
        """Spoil the next send: drop the connection after accepting it, answer 429 with or
        without headers, answer an HTML 503, or reject the credentials."""
        pytest.skip("the platform cannot fail")


class Session:
    """Uses an adapter as the core does: it keeps the cursor and the receipts."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.adapter = driver.connect()
        self.cursor: str | None = None

    async def restart(self) -> None:
        await self.adapter.close()
        self.adapter = self.driver.connect()

    async def catch_up(self) -> Batch:
        """Every page up to `more=False`, as one batch."""
        posts: dict[str, Post] = {}
        deleted: list[str] = []
        for _ in range(1000):
            batch = await self.adapter.poll(self.cursor)
            posts |= {post.id: post for post in batch.posts}
            deleted += batch.deleted
            self.cursor = batch.cursor or self.cursor
            if not batch.more:
                return Batch(posts=list(posts.values()), deleted=deleted)
        pytest.fail("poll never stopped saying more=True")

    async def public_post(self, text: str = "Stuck at airport security & it is slow") -> Post:
        await self.driver.post(text)
        posts = (await self.catch_up()).posts
        found = [post for post in posts if text in post.text or not self.driver.scripted]
        assert found, f"poll did not return {text!r} as plain text, only {posts}"
        return next((post for post in found if post.author == self.driver.person), found[0])

    async def draft_ask(self, *parts: Part) -> Message:
        """An ask to someone who has just posted, addressed as the adapter's rules want."""
        post = await self.public_post(f"At airport security now, gate {uuid4().hex[:6]}")
        ask = Message(
            key=f"ask-{uuid4().hex}",
            purpose="ask",
            parts=parts or (Text(QUESTION),),
            created_at=self.driver.host.now(),
            to=self.driver.person,
            title="A question about airport security",
            origin=post.id,
        )
        if self.adapter.rules.ask_directly:
            return replace(ask, direct=True)
        return replace(ask, channel=post.channel, thread=post.thread or post.id, reply_to=post.id)

    async def send(self, message: Message) -> Receipt:
        receipt = await self.adapter.send(message)
        self.driver.host.receipts.append(receipt)
        return receipt

    async def reply_to(self, receipt: Receipt) -> Post:
        """The one reply that the next poll must hold."""
        posts = (await self.catch_up()).posts
        replies = [post for post in posts if post.to_bot and post.author == self.driver.person]
        assert replies, f"no post is marked to_bot among {posts}"
        assert all(post.id != receipt.post for post in posts), "poll returned the bot's own post"
        reply = replies[-1]
        assert ANSWER in reply.text or not self.driver.scripted, f"garbled: {reply.text!r}"
        return reply
