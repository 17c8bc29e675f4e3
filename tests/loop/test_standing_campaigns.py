"""A campaign keeps running, what it publishes stays true, and a pause or a cancel holds."""

import json
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.loop.scenes import at_the_airport, later, waits

PEOPLE = [f"p{number}" for number in range(20)]
TO_TEAM = [{"account": "chat", "channel": "team"}]


def pulse(**changes):
    return {
        "account": "chat",
        "question": "How was your week, from 1 to 5?",
        "answer": "rating",
        "want": 15,
        "strategy": {"name": "top-k", "k": 20},
        "watch": {"channels": ["general"]},
    } | changes


def everyone_posts(platform):
    for person in PEOPLE:
        platform.post(person, "Morning all")


@asynccontextmanager
async def webhook(statuses=()):
    received, statuses = [], list(statuses)

    async def hook(request):
        received.append(json.loads(await request.text()) | dict(request.headers))
        return web.Response(status=statuses.pop(0) if statuses else 200)

    app = web.Application()
    app.router.add_post("/hook", hook)
    async with TestServer(app) as server:
        yield {"webhook": str(server.make_url("/hook"))}, received


@pytest.mark.parametrize(
    ("changes", "step", "expected"),
    [
        ({"repeat": "0 13 * * mon"}, "7d", [20, 20, 20]),
        ({"repeat": "0 13 * * mon", "cooldown": "10d"}, "7d", [20, 0, 20]),
        ({"repeat": "0 13 * * *"}, "1d", [20, 0, 0]),
        ({"repeat": "0 13 * * *", "cooldown": "12h"}, "1d", [20, 20, 0]),  # the weekly limit
    ],
)
async def test_a_campaign_has_a_cooldown_of_its_own(stage, chat, changes, step, expected):
    await stage.start(campaigns={"pulse": pulse(**changes)})
    for _ in expected:
        began = stage.clock.now
        everyone_posts(chat)
        await stage.wait("2h")
        stage.clock.now = began
        stage.skip(step)
    assert [len(view.asked) for view in await stage.inquiries()] == expected


async def test_the_first_few_do_not_end_a_poll_and_no_score_is_an_outlier(stage, chat):
    await stage.start(campaigns={"pulse": pulse(want=6, deliver=TO_TEAM)})
    everyone_posts(chat)
    await stage.wait()
    for ask, score in zip(chat.asks, ["5", "5", "4", "5", "4", "1/5"], strict=False):
        assert chat.sent_as("answer") == []
        chat.reply(ask, score)
        await stage.wait("2m")
    assert "About 4 out of 5, from 6 people" in chat.sent_as("answer")[0].plain


@pytest.mark.parametrize("editable", [True, False])
async def test_a_result_that_late_replies_change_is_put_right(stage, editable):
    chat = stage.platform("chat", editable=editable)
    async with webhook() as (hook, received):
        await stage.start(campaigns={"pulse": pulse(deliver=[*TO_TEAM, hook])})
        everyone_posts(chat)
        await stage.wait()
        for ask in chat.asks[:3]:
            chat.reply(ask, "4")
        await stage.wait("61m")
        for ask in chat.asks[3:15]:
            chat.reply(ask, "1")
            await stage.wait("3m")
        await stage.wait("2h")
    first, *rest = chat.sent_as("answer")
    assert "About 4 out of 5" in first.plain
    assert "About 1.6 out of 5, from 15 people" in rest[-1].plain
    if editable:
        assert {edit.replaces for edit in rest} == {chat.receipts[first.key].post}
    else:
        assert [(m.plain[:11], m.replaces) for m in rest] == [("Correction.", None)]
    sent = [(call["correction"], call["state"], call["answer"]["value"]) for call in received]
    assert sent == [(0, "partial", 4), (1, "answered", pytest.approx(1.6, abs=0.01))]
    assert len({call["Idempotency-Key"] for call in received}) == 2


async def test_a_webhook_never_gets_new_figures_under_an_old_key(stage, chat):
    async with webhook([503] * 3) as (hook, received):
        await stage.start(waits(want=1, deliver=[hook]))
        at_the_airport(chat, "ann")
        await stage.wait()
        chat.reply(chat.asks[0], "10 minutes")
        await stage.wait()
        await stage.desk.correct((await stage.inquiry()).replies[0].id, "40 minutes")
        await stage.wait("1h")
    pairs = {(call["Idempotency-Key"], call["answer"]["value"]) for call in received}
    assert (len(pairs), len(dict(pairs)), received[-1]["answer"]["value"]) == (2, 2, 2400)


async def test_a_result_with_no_reply_left_is_withdrawn(stage, slack):
    await stage.start(waits(want=1, deliver=TO_TEAM))
    at_the_airport(slack, "ann")
    await stage.wait()
    reply = slack.reply(slack.asks[0], "10 minutes")
    await stage.wait()
    slack.events.append(reply.id)
    await stage.wait()
    last = slack.sent_as("answer")[-1]
    assert last.replaces and "there is no result" in last.plain and "10" not in last.plain


async def test_forgetting_someone_who_never_replied_posts_no_correction(stage, chat):
    await stage.start(waits(want=1, deliver=TO_TEAM))
    at_the_airport(chat, "ann", "bob")
    await stage.wait()
    chat.reply(next(ask for ask in chat.asks if ask.to == "ann"), "10 minutes")
    await stage.wait()
    chat.tell("bob", "forget me")
    await stage.wait("2h")
    assert len(chat.sent_as("answer")) == 1


async def test_a_paused_campaign_sends_nothing_until_it_resumes(stage, chat):
    async with webhook() as (hook, received):
        await stage.start(waits(want=1, deliver=[*TO_TEAM, hook]))
        at_the_airport(chat, "ann", "bob", "cy")
        await stage.wait()
        await stage.desk.pause("wait")
        ann, bob, cy = chat.asks
        chat.reply(ann, "10 minutes")
        chat.reply(bob, "The line was really long and slow at the checkpoint")
        chat.reply(cy, "please stop asking me")
        await stage.wait("5m")
        await later(stage, "1d")
        assert ([m.to for m in chat.sent[3:]], received) == ([cy.to], [])  # a stop is confirmed
        await stage.desk.resume("wait")
        await stage.wait()
    assert (len(chat.sent_as("answer")), len(chat.sent_as("thanks")), len(received)) == (1, 1, 1)


async def test_a_cancelled_inquiry_stays_cancelled(stage, chat):
    await stage.start(waits(review=["people"]))
    at_the_airport(chat, "ann")
    await stage.wait()
    await stage.desk.cancel((await stage.inquiry()).id)
    await stage.wait("5m")
    at_the_airport(chat, "bob")
    await stage.wait()
    assert ([view.state for view in await stage.inquiries()], chat.sent) == (["cancelled"], [])


async def test_a_cancelled_inquiry_thanks_nobody_and_delivers_nothing(stage, chat):
    await stage.start(waits(deliver=TO_TEAM))
    at_the_airport(chat, "ann", "bob")
    await stage.wait()
    await stage.desk.cancel((await stage.inquiry()).id)
    for ask in chat.asks:
        chat.reply(ask, "10 minutes")
    await stage.wait("5m")
    assert [message.purpose for message in chat.sent] == ["ask", "ask"]
