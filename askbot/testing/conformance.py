"""What the core relies on in every adapter, as tests. It needs pytest and pytest-asyncio.

Write a `Driver` that plays the people on your platform, then:

    class TestMyAdapter(AdapterConformance):
        @pytest.fixture
        def driver(self):
            return MyDriver()
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Sequence
from typing import Literal
from uuid import uuid4

import pytest
import pytest_asyncio
from msgspec.structs import replace

from askbot.contracts.adapter import Adapter, Batch
from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, RetryLater
from askbot.contracts.messages import Link, Message, Part, Quote, Receipt, Text
from askbot.contracts.records import Post

from .host import RecordingHost

Fault = Literal["dropped", "throttled", "throttled bare", "unavailable", "revoked"]
QUESTION = "How long was the wait at airport security today?"
ANSWER = "About 25 minutes & the line was < half full"
PINGS = "@here @channel @everyone <!channel> <!here> @{0} <@{0}> ＠{0} ```\n[/quote] @{0}"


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


@pytest.mark.asyncio
class AdapterConformance:
    """Subclass it under a name that starts with `Test`, and add a `driver` fixture."""

    @pytest_asyncio.fixture
    async def session(self, driver: Driver) -> AsyncIterator[Session]:
        session = Session(driver)
        await session.catch_up()
        yield session
        await session.adapter.close()

    async def test_unknown_options_are_rejected(self, session: Session) -> None:
        options = session.adapter.options
        with pytest.raises(ValueError, match="no_such_option"):
            type(options).model_validate({**dict(options), "no_such_option": 1})

    async def test_a_new_post_is_polled_as_plain_text(self, session: Session) -> None:
        post = await session.public_post()
        assert post.author == session.driver.person or not session.driver.scripted
        assert not post.direct
        assert abs(post.created_at - session.driver.host.now()) < 30 * 86400, "not in seconds"

    async def test_a_cursor_outlives_a_restart(self, session: Session) -> None:
        await session.public_post()
        await session.restart()
        await session.public_post("The airport queue moved while the bot was down")

    async def test_a_batch_that_was_not_stored_is_served_again(self, session: Session) -> None:
        before = session.cursor
        post = await session.public_post()
        await session.restart()
        session.cursor = before
        assert post.id in [again.id for again in (await session.catch_up()).posts]

    async def test_a_reply_can_be_matched_to_its_ask(self, session: Session) -> None:
        ask = await session.draft_ask()
        receipt = await session.send(ask)
        await session.driver.reply(receipt, ANSWER)
        reply = await session.reply_to(receipt)
        assert reply.direct == ask.direct
        assert reply.reply_to == receipt.post or (reply.thread and reply.thread == receipt.thread)

    async def test_a_reply_during_downtime_is_collected(self, session: Session) -> None:
        if not session.driver.durable:
            pytest.skip("the platform ends with the adapter")
        receipt = await session.send(await session.draft_ask())
        await session.restart()
        await session.driver.reply(receipt, ANSWER)
        await session.reply_to(receipt)

    async def test_find_tells_a_sent_message_from_an_unsent_one(self, session: Session) -> None:
        ask = await session.draft_ask()
        assert await session.adapter.find(ask) is None, "found a message that was never sent"
        receipt = await session.send(ask)
        found = await session.adapter.find(ask)
        assert found, "did not find a message that was sent"
        assert (found.post, found.thread) == (receipt.post, receipt.thread)
        other = await session.draft_ask(Text("Which terminal has the shortest queue today?"))
        assert await session.adapter.find(other) is None, "took one message for another"

    async def test_people_are_profiled_and_the_gone_are_deactivated(self, session: Session) -> None:
        await session.public_post()
        gone = {session.driver.person: False}
        if session.driver.stranger:
            gone[session.driver.stranger] = True
        people = await session.adapter.people(list(gone))
        assert {person.id: person.deactivated for person in people} == gone

    async def test_measure_grows_with_the_text(self, session: Session) -> None:
        ask = await session.draft_ask()
        long = replace(ask, parts=(*ask.parts, Quote("so very slow " * 10)))
        assert QUESTION in session.adapter.render(ask)
        assert 0 < session.adapter.measure(ask) <= session.adapter.rules.max_length
        assert session.adapter.measure(ask) < session.adapter.measure(long)

    @pytest.mark.parametrize("kind", ["inline", "block", "label"])
    async def test_other_peoples_words_notify_nobody(self, session: Session, kind: str) -> None:
        words = PINGS.format(session.driver.bystander)
        link = Link("https://example.com/post", words)
        part = link if kind == "label" else Quote(words, block=kind == "block")
        await session.send(await session.draft_ask(Text("Someone wrote this: "), part))
        assert set(await session.driver.notified()) <= {session.driver.person}

    async def test_an_edit_leaves_one_message(self, session: Session) -> None:
        if not session.adapter.rules.editable:
            pytest.skip("the bot's messages cannot be edited here")
        ask = await session.draft_ask()
        receipt = await session.send(ask)
        edit = replace(ask, key="edit", parts=(Text("Never mind, this has been answered."),))
        edited = await session.send(replace(edit, channel=receipt.channel, replaces=receipt.post))
        assert edited.post == receipt.post
        (text,) = await session.driver.sent()
        assert "Never mind" in text

    async def test_a_deleted_post_is_reported(self, session: Session) -> None:
        post = await session.public_post()
        await session.driver.delete(post)
        polled, audited = await session.catch_up(), await session.adapter.audit([post])
        assert post.id in (*polled.deleted, *audited.deleted)

    async def test_a_dropped_connection_leaves_exactly_one_message(self, session: Session) -> None:
        ask = await session.draft_ask()
        await session.driver.fail("dropped")
        with pytest.raises(OutcomeUnknown):
            await session.adapter.send(ask)
        await session.restart()
        assert await session.adapter.find(ask), "the accepted message was not found"
        assert len(await session.driver.sent()) == 1

    @pytest.mark.parametrize(
        ("fault", "kind"),
        [
            ("throttled", RetryLater),
            ("throttled bare", RetryLater),
            ("unavailable", OutcomeUnknown),
            ("revoked", AccountUnusable),
        ],
    )
    async def test_a_failed_send_is_named_and_not_repeated(
        self, session: Session, fault: Fault, kind: type[Exception]
    ) -> None:
        ask = await session.draft_ask()
        await session.driver.fail(fault)
        with pytest.raises(kind):
            await session.adapter.send(ask)
        assert not await session.driver.sent()

    async def test_check_passes_and_sends_nothing(self, session: Session) -> None:
        failures = [finding.text for finding in await session.adapter.check() if not finding.ok]
        assert not failures, failures
        assert not await session.driver.sent()
