"""An earlier post is shown only if its audience can still see it."""

import pytest

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater
from askbot.ledger import accounts, posts
from askbot.loop.privacy.visibility import MOST, still_visible
from tests.loop.scenes import card, chatting, request, requests

QUESTION = "How do we rotate the Kafka certificates?"
HOW = "To rotate the Kafka certificates, run rotate-certs and restart each broker in turn."


async def answered_before(stage, platform):
    """An old thread that answers the question. Gives the answer."""
    question = platform.post("bob", QUESTION, channel="kafka")
    stage.skip("1m")
    answer = platform.post("ann", HOW, channel="kafka", thread=question.id)
    chatting(platform, *"cdefgh")
    await stage.wait()
    return answer


async def stored(stage, *wanted):
    found = await stage.bot.loop.ledger.read(posts.known, "chat", [post.id for post in wanted])
    return [post for post in wanted if found.get(post.id)]


async def test_only_confirmed_posts_are_given_and_the_gone_are_erased(stage, chat):
    await stage.start()
    kept, gone = chat.post("ann", "Still here"), chat.post("bob", "Not for long")
    await stage.wait()
    chat.vanished.add(gone.id)
    assert await still_visible(stage.bot.loop, "chat", [gone, kept]) == [kept]
    assert await stored(stage, gone, kept) == [kept]


async def test_posts_that_cannot_be_confirmed_are_left_out_but_kept(stage, chat):
    await stage.start()
    many = [chat.post("ann", f"Post {number}") for number in range(MOST + 3)]
    await stage.wait()
    chat.audit_faults.append(RetryLater("down"))
    assert await still_visible(stage.bot.loop, "chat", many) == []
    assert await still_visible(stage.bot.loop, "chat", many) == many[:MOST]
    assert await stored(stage, *many) == many


@pytest.mark.parametrize("place", ["channel", "thread"])
async def test_a_place_that_closes_takes_its_posts_and_the_answers_that_cite_them(
    stage, slack, place
):
    await stage.start(requests())
    answer = await answered_before(stage, slack)
    elsewhere = slack.post("ann", 'I said "kafka"', channel_name="kafka")
    private = slack.post("ann", "Now that we are alone", channel="kafka", audience="kafka")
    await stage.desk.request(request())
    await stage.wait()
    assert "rotate-certs" in card(slack).plain

    closed = {"channel": ["kafka"], "thread": [answer.thread]}[place]
    slack.events.append(Batch(**{f"closed_{place}s": closed}))
    await stage.wait("2m")
    assert "rotate-certs" not in card(slack).plain
    assert "rotate-certs" not in repr(await stage.inquiry())
    assert await stored(stage, answer, elsewhere, private) == [elsewhere, private]


async def test_warnings_stand_until_the_adapter_replaces_them(stage, chat):
    await stage.start()
    for event, shown in ((["#ops is unreadable"], 1), (None, 1), ([], 0)):
        chat.events.append(Batch(warnings=event))
        await stage.wait("2m")
        row = await stage.bot.loop.ledger.read(accounts.get, "chat")
        assert row.warnings == ("#ops is unreadable",) * shown
