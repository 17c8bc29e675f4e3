"""What a platform declares about approaching people, replying, and taking requests."""

import pytest

from askbot.contracts.adapter import Rules
from tests.loop.scenes import at_the_airport, chatting, requests, waits

QUESTION = "How do we rotate the Kafka certificates?"


@pytest.mark.parametrize("unprompted", [True, False])
def test_rules_that_are_left_out_follow_unprompted(unprompted):
    rules = Rules(unprompted=unprompted)
    assert (rules.converses, rules.recruits, rules.volunteers) == (unprompted,) * 3


@pytest.mark.parametrize(
    ("rules", "asks", "replies"),
    [
        ({}, 1, 2),
        ({"recruits": False}, 0, 2),
        ({"converses": False}, 1, 1),
        ({"unprompted": False}, 0, 1),
        ({"unprompted": False, "converses": True}, 0, 2),
    ],
)
async def test_a_request_keeps_to_each_rule(stage, rules, asks, replies):
    chat = stage.platform("chat", **rules)
    await stage.start(requests(confirm=False, within="10m"))
    chatting(chat, "ann")
    await stage.wait()
    chat.post("rae", QUESTION, to_bot=True)
    await stage.wait("15m")
    assert (len(chat.asks), len(chat.sent_as("progress"))) == (asks, replies)


@pytest.mark.parametrize("volunteers", [True, False])
async def test_a_question_to_the_room_is_taken_up_only_where_allowed(stage, volunteers):
    chat = stage.platform("chat", volunteers=volunteers)
    await stage.start(requests(pick_up={"channels": ["general"], "after": "5m"}))
    chat.post("rae", QUESTION)
    await stage.wait("10m")
    assert bool(await stage.inquiries()) == volunteers


async def test_no_other_rule_lets_the_bot_approach_a_stranger(stage):
    chat = stage.platform("chat", unprompted=False, converses=True, recruits=True, volunteers=True)
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait("5m")
    assert not chat.sent
    assert [ask.state for ask in (await stage.inquiry()).asks] == ["drafted"]
