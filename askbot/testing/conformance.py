"""What the core relies on in every adapter, as tests. It needs pytest and pytest-asyncio.

Write a `Driver` that plays the people on your platform, then:

    class TestMyAdapter(AdapterConformance):
        @pytest.fixture
        def driver(self):
            return MyDriver()
"""

from collections.abc import AsyncIterator

import pytest
import pytest_asyncio
from msgspec.structs import replace

from askbot.contracts.adapter import Adapter
from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, RetryLater
from askbot.contracts.messages import Link, Quote, Text, Trace

from .driver import ANSWER, QUESTION, Driver, Fault, Session

__all__ = ["AdapterConformance", "Driver", "Fault", "Session"]

PINGS = "@here @channel @everyone <!channel> <!here> @{0} <@{0}> ＠{0} ```\n[/quote] @{0}"


def _needs(adapter: Adapter, method: str) -> None:
    if getattr(type(adapter), method) is getattr(Adapter, method):
        pytest.skip(f"the adapter has no `{method}`")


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

    async def test_an_audit_finds_a_deletion_without_a_poll(self, session: Session) -> None:
        _needs(session.adapter, "audit")
        kept, gone = await session.public_post(), await session.public_post("Airport: gate 9")
        await session.restart()
        await session.driver.delete(gone)
        batch = await session.adapter.audit([kept, gone])
        assert (list(batch.deleted), batch.closes(kept)) == ([gone.id], False)

    async def test_an_audit_finds_a_channel_that_turned_private(self, session: Session) -> None:
        _needs(session.adapter, "audit")
        post = await session.public_post()
        await session.driver.restrict(post)
        batch = await session.adapter.audit([post])
        assert post.id in batch.deleted or batch.closes(post)

    async def test_a_profile_is_never_served_from_a_cache(self, session: Session) -> None:
        await session.public_post()
        await session.adapter.people([session.driver.person])
        await session.driver.edit_bio("#nobot")
        (person,) = await session.adapter.people([session.driver.person])
        assert person.shuns_bots

    async def test_what_was_sent_is_listed_after_a_restart(self, session: Session) -> None:
        _needs(session.adapter, "sent_since")
        ask = await session.draft_ask()
        receipt = await session.adapter.send(ask)  # the host has no record of it
        if session.driver.durable:
            await session.restart()
        traces: list[Trace] = []
        page = await session.adapter.sent_since(ask.created_at - 60, None)
        while page:
            traces += page.messages
            if not page.cursor:
                break
            page = await session.adapter.sent_since(ask.created_at - 60, page.cursor)
        assert [(t.purpose, t.to, t.receipt.post) for t in traces] == [
            ("ask", ask.to, receipt.post)
        ]
        assert traces[0].key == ask.key or (ask.reply_to and traces[0].reply_to == ask.reply_to)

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
