"""What the core does for a chat with no buttons, whose direct rooms begin with an invitation."""

import pytest
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import OutcomeUnknown
from askbot.contracts.messages import Receipt
from askbot.contracts.records import Who
from askbot.ledger import outbox
from askbot.testing.platform import ScriptedAdapter
from tests.loop.scenes import at_the_airport, requests, waits


@pytest.fixture
async def invited(stage, chat, monkeypatch):
    """Ann's ask, which waits behind an invitation. Bob could be asked instead."""
    send = ScriptedAdapter.send

    async def invite_ann(adapter, message):
        receipt = await send(adapter, message)
        if (message.purpose, message.to) == ("ask", "ann"):
            receipt = chat.receipts[message.key] = replace(receipt, post=None, invited=True)
        return receipt

    monkeypatch.setattr(ScriptedAdapter, "send", invite_ann)
    await stage.start(waits(k=1, want=1))
    at_the_airport(chat, "ann")
    await stage.wait("5m")
    at_the_airport(chat, "bob")
    await stage.wait("5m")
    assert chat.asked == ["ann"]
    return chat.asks[0]


async def states(stage):
    return [ask.state for ask in (await stage.inquiry()).asks]


async def test_an_invitation_left_open_is_no_ask_and_is_not_repeated(stage, chat, invited):
    await stage.wait("30m")
    assert chat.asked == ["ann", "bob"]
    assert await states(stage) == ["absent", "sent"]
    loop = stage.bot.loop
    learnt = await loop.ledger.read(outbox.outcomes, "chat", loop.clock(), 10)
    assert [outcome.person for outcome in learnt] == ["bob"]
    assert (await stage.desk.holdings(Who("chat", "ann"))).asks_this_week == 1


async def test_someone_else_is_asked_as_soon_as_it_is_declined(stage, chat, invited):
    del chat.receipts[invited.key]
    chat.events.append(Batch(invitees=["ann"]))
    await stage.wait("3m")
    assert chat.asked == ["ann", "bob"]


@pytest.mark.parametrize("after", ["1m", "30m"])
async def test_once_it_is_accepted_the_ask_counts(stage, chat, invited, after):
    await stage.wait(after)
    chat.receipts[invited.key] = Receipt("bot0", "dm-ann", "bot0")
    chat.events.append(Batch(invitees=["ann"]))
    chat.reply(invited, "20 minutes")
    await stage.wait("3m")
    assert (await states(stage))[0] == "sent"
    assert (await stage.inquiry()).answer.value == 1200


async def test_a_lost_ask_is_sent_again_where_the_platform_drops_repeats(stage):
    chat = stage.platform("chat", drops_repeats=True)
    await stage.start(waits())
    chat.send_faults.append(OutcomeUnknown("lost"))
    at_the_airport(chat, "ann")
    await stage.wait("5m")
    assert (chat.asked, await states(stage)) == (["ann"], ["sent"])


async def test_helpful_is_heard_in_the_thread_of_a_closed_request_with_no_mention(stage):
    chat = stage.platform("chat", editable=True)
    await stage.start(requests(wait_for_more="0s"))
    chat.post("ann", "I rotate the Kafka certificates")
    question = chat.post("rae", "How do we rotate the Kafka certificates?", to_bot=True)
    await stage.wait("5m")
    chat.reply(chat.asks[0], "Run rotate.sh on each broker, then restart it")
    await stage.wait("5m")
    assert (await stage.inquiry()).state == "answered"
    chat.post("rae", "helpful", thread=question.id)
    await stage.wait("5m")
    assert (await stage.inquiry()).helpful
