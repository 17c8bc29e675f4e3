"""A batch may repeat what an earlier one held."""

import pytest
from msgspec.structs import replace

from askbot.contracts.records import Who
from askbot.ledger import replies
from tests.loop.scenes import waits


@pytest.mark.parametrize("thread", [None, "older"])
async def test_the_post_that_was_asked_under_is_never_its_reply(stage, thread):
    chat = stage.platform("chat", ask_directly=False)
    await stage.start(waits())
    post = chat.post("ann", "At the airport, JFK, 5 hours early", thread=thread)
    await stage.wait("3m")
    (ask,) = chat.asks
    chat.events.append(replace(post, thread=ask.thread))
    await stage.wait("3m")
    assert await stage.bot.loop.ledger.read(replies.by, Who("chat", "ann")) == []
