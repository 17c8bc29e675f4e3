import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import NotAllowed, OutcomeUnknown, Refused
from askbot.contracts.records import Who
from askbot.desk.status import status
from tests.loop.scenes import at_the_airport, waits


async def test_a_campaign_goes_from_posts_to_a_delivered_answer(stage, chat):
    await stage.start(waits(deliver=[{"account": "chat", "channel": "travel"}]))
    at_the_airport(chat, "ann", "bob")
    chat.post("cy", "Nothing to do with it")
    await stage.wait()
    assert sorted(chat.asked) == ["ann", "bob"]
    assert "How long was the wait at JFK?" in chat.asks[0].plain
    assert "#travel" in chat.asks[0].plain

    chat.reply(chat.asks[0], "20 minutes")
    chat.reply(chat.asks[1], "about 20 min")
    await stage.wait()
    view = await stage.inquiry()
    assert (view.state, view.answer.value) == ("answered", pytest.approx(1200))
    (delivery,) = chat.sent_as("answer")
    assert delivery.channel == "travel"
    assert "20 minutes" in delivery.plain
    assert "Ann" not in delivery.plain
    assert sorted(thanks.to for thanks in chat.sent_as("thanks")) == ["ann", "bob"]

    await stage.wait("3h")
    assert len(chat.sent) == 5


async def test_without_repeat_each_subject_is_asked_about_once(stage, chat):
    await stage.start(waits())
    at_the_airport(chat, "ann")
    at_the_airport(chat, "bob", subject="SFO")
    await stage.wait("2h")
    at_the_airport(chat, "cy")
    await stage.wait()
    assert [(v.subject, v.state) for v in await stage.inquiries()] == [
        ("JFK", "unanswered"),
        ("SFO", "unanswered"),
    ]
    assert chat.asked == ["ann", "bob"]


async def test_a_subject_on_which_nobody_could_be_asked_keeps_its_turn(stage, chat):
    chat.join("ann", timezone="Asia/Kamchatka")  # midnight there
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait("2h")
    at_the_airport(chat, "bob")
    await stage.wait()
    assert chat.asked == ["bob"]


async def test_a_first_start_does_not_ask_about_stale_posts(stage, chat):
    at_the_airport(chat, "ann")
    stage.skip("3h")
    await stage.start(waits())
    await stage.wait()
    assert await stage.inquiries() == []


async def test_a_repeating_campaign_keeps_a_series_and_does_not_go_back(stage, chat):
    await stage.start(waits(repeat="0 13,15 * * *", watch={"subjects": {"JFK": ["jfk"]}}))
    at_the_airport(chat, "ann")
    await stage.wait("2h30m")
    at_the_airport(chat, "ann", "bob")
    await stage.wait("1h")
    views = await stage.inquiries()
    assert [[ask.who.person for ask in view.asked] for view in views] == [["ann"], ["bob"]]


async def test_after_downtime_only_a_slot_with_time_left_opens(stage, chat):
    settings = waits(repeat="0 * * * *", watch={"subjects": {"JFK": ["jfk"]}})
    await stage.start(settings)
    stage.skip("5h30m")
    await stage.start(settings)
    (view,) = await stage.inquiries()
    assert view.deadline - stage.clock.now == 1800


async def test_a_refusal_brings_in_the_next_person(stage, chat):
    await stage.start(waits(k=1, want=1))
    chat.send_faults.append(Refused("closed inbox"))
    at_the_airport(chat, "ann", "bob")
    await stage.wait()
    assert [ask.state for ask in (await stage.inquiry()).asks] == ["refused", "sent"]


async def test_a_referral_becomes_a_candidate(stage, chat):
    await stage.start(waits())
    at_the_airport(chat, "ann")
    chat.post("dana", "Good morning")
    await stage.wait()
    chat.reply(chat.asks[0], "No idea, ask @dana")
    await stage.wait()
    assert chat.asked == ["ann", "dana"]
    assert "Someone I asked thought" in chat.asks[1].plain


@pytest.mark.parametrize("faults", [[], [OutcomeUnknown("arrived")]])
async def test_volunteers_count_and_are_marked(stage, chat, faults):
    await stage.start(waits(call=True, call_in="travel", k=1))
    chat.send_faults += faults
    at_the_airport(chat, "ann")
    await stage.wait()
    reply = chat.reply(chat.sent_as("call")[0], "15 minutes", author="vic")
    await stage.desk.ingest("chat", Batch(posts=[reply]))
    await stage.wait()
    (reply,) = (await stage.inquiry()).replies
    assert (reply.volunteer, reply.reading.value) == (True, 900)


async def test_edits_and_deletions_change_the_answer(stage, chat):
    await stage.start(waits(want=1))
    at_the_airport(chat, "ann")
    await stage.wait()
    reply = chat.reply(chat.asks[0], "10 minutes")
    await stage.wait()
    chat.events.append(replace(reply, text="40 minutes"))
    await stage.wait()
    assert (await stage.inquiry()).answer.value == pytest.approx(2400)

    chat.events.append(reply.id)
    await stage.wait()
    chat.events.append(reply)  # the platform repeats an old event
    await stage.wait()
    view = await stage.inquiry()
    assert (view.replies, view.answer.value, view.state) == ((), None, "unanswered")


async def test_review_holds_people_and_answers_until_the_operator_decides(stage, chat):
    deliver = [{"account": "chat", "channel": "travel"}]
    await stage.start(waits(review=["people", "answer"], want=1, deliver=deliver))
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait()
    assert chat.sent == []
    first, second, third = (await stage.inquiry()).asks
    await stage.desk.approve(first.id, "Was it slow today?")
    await stage.desk.reject(second.id)
    await stage.wait()
    (ask,) = chat.sent
    assert "Was it slow today?" in ask.plain
    assert "please stop asking me" in ask.plain

    chat.reply(ask, "yes, 50 minutes")
    await stage.wait()
    view = await stage.inquiry()
    assert (view.state, [m.purpose for m in chat.sent]) == ("review", ["ask", "thanks"])
    assert "result" not in chat.sent[-1].plain
    with pytest.raises(NotAllowed):
        await stage.desk.approve(third.id)
    await stage.desk.correct(view.replies[0].id, "45 minutes")
    await stage.wait()
    await stage.desk.release(view.id)
    await stage.wait()
    assert "45 minutes" in chat.sent_as("answer")[0].plain


async def test_an_ask_whose_post_is_deleted_is_not_sent(stage, chat):
    await stage.start(waits(review=["people"]))
    (post,) = at_the_airport(chat, "ann")
    await stage.wait()
    chat.events.append(post.id)
    await stage.wait()
    assert [ask.state for ask in (await stage.inquiry()).asks] == ["expired"]


async def test_a_webhook_is_retried_with_the_same_key(stage, chat):
    received = []

    async def hook(request):
        received.append((request.headers["Idempotency-Key"], json.loads(await request.text())))
        return web.Response(status=503 if len(received) == 1 else 200)

    app = web.Application()
    app.router.add_post("/hook", hook)
    async with TestServer(app) as server:
        await stage.start(waits(want=1, deliver=[{"webhook": str(server.make_url("/hook"))}]))
        at_the_airport(chat, "ann")
        await stage.wait()
        chat.reply(chat.asks[0], "10 minutes")
        await stage.wait("5m")
    assert len(received) == 2
    assert received[0] == received[1]
    assert received[0][1]["answer"]["value"] == pytest.approx(600)
    assert "ann" not in json.dumps(received[0][1]).lower()


async def test_where_nobody_may_be_approached_an_ask_is_a_draft(stage):
    x = stage.platform(
        "chat", unprompted=False, profiling=False, ask_directly=False, thanks=False, max_length=280
    )
    await stage.start(waits())
    at_the_airport(x, "ann")
    summons = x.post("bob", "@bot I'm at the JFK airport", to_bot=True)
    await stage.wait()
    (ask,) = x.sent
    assert (ask.to, ask.reply_to) == ("bob", summons.id)
    assert len(ask.plain) <= 280
    (draft,) = [ask for ask in (await stage.inquiry()).asks if ask.who == Who("chat", "ann")]
    assert (draft.state, draft.url) == ("drafted", f"https://example.com/compose/{draft.key}")

    x.post("ann", "@bot 12 minutes", to_bot=True)
    await stage.wait()
    (reply,) = (await stage.inquiry()).replies
    assert (reply.volunteer, reply.reading.value) == (False, 720)


async def test_status_counts_asks_and_replies(stage, chat):
    await stage.start(waits())
    at_the_airport(chat, "ann", "bob")
    await stage.wait()
    chat.reply(chat.asks[0], "5 min")
    chat.reply(chat.asks[0], "sorry, 15 min")
    await stage.wait()
    (line,) = (await stage.bot.loop.ledger.read(status, stage.clock.now)).inquiries
    assert (line.asks, line.replies, line.value) == (2, 1, pytest.approx(900))


async def test_a_process_that_serves_only_requests_leaves_campaigns_to_another(stage, chat):
    await stage.start(waits())
    stage.bot.loop.run_campaigns = False
    at_the_airport(chat, "ann")
    await stage.wait()
    assert await stage.inquiries() == []
    stage.bot.loop.run_campaigns = True
    await stage.wait("1s")
    assert chat.asked == ["ann"]
