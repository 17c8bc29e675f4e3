"""Conversations that stray from the straight path: whose words are for what, and what is said."""

import json

import pytest

from askbot.contracts.adapter import Batch
from askbot.contracts.desk import Place, Request
from askbot.contracts.errors import InputError
from askbot.contracts.messages import Receipt
from askbot.contracts.records import Who
from askbot.loop import jobs
from askbot.loop.ask import webhooks
from tests.loop.scenes import at_the_airport, card, chatting, later, press, request, requests, waits

HOW = "Run the rotate-certs playbook on each broker, then restart them one at a time."
VPN = "Where is the VPN guide?"


async def asking(stage, platform, *people, **settings):
    await stage.start(requests(confirm=False, **settings))
    chatting(platform, *people)
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")


def said_to(platform, person):
    return " ".join(message.plain for message in platform.sent if message.to == person)


async def test_a_message_days_after_an_answer_is_not_passed_to_the_old_requester(stage, slack):
    await asking(stage, slack, "ann")
    slack.reply(slack.asks[0], HOW)
    await later(stage, "2d")
    slack.tell("ann", "I need someone who knows the rules for sick leave")
    await stage.wait()
    assert "sick leave" not in said_to(slack, "rae")
    assert (await stage.inquiry()).requester == Who("chat", "ann")


async def test_a_mention_in_a_private_channel_is_not_a_reply_to_an_ask_elsewhere(stage, slack):
    await asking(stage, slack, "ann")
    private = {"channel": "board", "audience": "board"}
    slack.post("ann", "We should try @askbot on the merger plan", to_bot=True, **private)
    await stage.wait()
    assert "merger" not in said_to(slack, "rae")


@pytest.mark.parametrize(("first", "pause"), [("Let me check", "30m"), (None, "5h")])
async def test_an_ask_that_has_no_answer_yet_still_competes_for_a_reply(stage, slack, first, pause):
    await asking(stage, slack, "ann")
    if first:
        slack.reply(slack.asks[0], first)
    await stage.wait(pause)
    await stage.desk.request(request("sam", VPN, key="2"))
    await stage.wait("1s")
    slack.tell("ann", HOW)
    await stage.wait()
    assert "rotate-certs" not in said_to(slack, "sam")
    assert [a.name for a in slack.sent_as("notice")[-1].actions] == ["attach", "attach", "private"]


async def test_a_late_suggestion_is_a_reply_though_it_has_a_question_mark(stage, slack):
    await asking(stage, slack, "ann")
    await later(stage, "5h")
    slack.tell("ann", "Have you tried the rotate-certs playbook? It restarts each broker.")
    await stage.wait()
    assert len(await stage.inquiries()) == 1
    assert "rotate-certs" in said_to(slack, "rae")


async def test_a_question_in_someone_elses_open_thread_is_a_new_request(stage, slack):
    await asking(stage, slack, "ann")
    slack.post("sam", f"@askbot {VPN}", thread="t1", to_bot=True)
    await stage.wait()
    assert (await stage.inquiry()).question == VPN


async def test_someone_asked_in_a_thread_is_still_heard_there_after_the_deadline(stage):
    forum = stage.platform("chat", ask_directly=False)
    forum.join("rae")
    await asking(stage, forum, "ann", "bob")
    await later(stage, "5h")
    forum.post("ann", HOW, thread="t1")
    forum.post("bob", "please stop asking me", thread="t1")
    await stage.wait("2m")
    assert "rotate-certs" in said_to(forum, "rae")
    assert (await stage.desk.holdings(Who("chat", "bob"))).stopped
    forum.post("ann", "By the way, the office moves in May.", thread="t1")
    await stage.wait()
    assert "office" not in said_to(forum, "rae")


@pytest.mark.parametrize("words", ["help", "status", "snooze 2w", "/askbot snooze"])
async def test_a_command_typed_as_a_message_is_not_an_answer(stage, slack, words):
    await asking(stage, slack, "ann")
    slack.tell("ann", words)
    await stage.wait()
    assert (await stage.inquiry()).replies == ()
    assert (slack.sent[-1].to, slack.sent[-1].purpose) == ("ann", "notice")
    snoozed = (await stage.desk.holdings(Who("chat", "ann"))).snoozed_until
    assert bool(snoozed) == ("snooze" in words)


async def test_nobody_is_asked_for_a_requester_who_can_no_longer_be_told(stage, slack):
    await asking(stage, slack, "ann")
    slack.reply(slack.asks[0], "Which cluster?")
    await stage.wait()
    slack.post("rae", "please stop asking me", thread="t1", to_bot=True)
    chatting(slack, "bob")
    await later(stage, "5h")
    assert slack.asked == ["ann"]
    assert [message.to for message in slack.sent_as("relay")] == ["rae"]


async def test_an_answer_that_was_taken_back_is_not_reused(stage, slack):
    await asking(stage, slack, "ann", "bob", want=2)
    slack.reply(slack.asks[0], "Delete the marzipan keystore and reboot every broker.")
    await stage.wait()
    slack.reply(slack.asks[0], "Sorry, ignore that")
    await stage.wait()
    slack.reply(slack.asks[1], HOW)
    await later(stage, "5h")
    assert slack.asks[0].to.title() not in card(slack).plain
    await stage.desk.request(request("sam", key="2"))
    await stage.wait("1s")
    assert "rotate-certs" in card(slack).plain
    assert "marzipan" not in card(slack).plain


async def test_old_posts_are_not_announced_as_the_answer_that_people_were_asked_for(stage, slack):
    await asking(stage, slack, "ann")
    slack.reply(slack.asks[0], HOW)
    chatting(slack, "bob")
    await stage.wait()
    await stage.desk.request(request("sam", key="2"))
    await stage.wait("1s")
    await press(stage, "sam", card(slack), "proceed")
    await later(stage, "5h")
    assert "Your answer is in" not in said_to(slack, "sam")
    assert "No new answer came" in card(slack).plain


async def test_a_shortlist_that_lapses_says_that_nobody_was_asked(stage, slack):
    await stage.start(requests())
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request())
    await later(stage, "25h")
    assert "Nobody was asked" in card(slack).plain


async def test_a_private_answer_stays_private_once_its_requester_is_forgotten(stage, slack):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann", "bob")
    await stage.wait()
    rae = Who("chat", "rae")
    await stage.desk.request(
        Request(key="1", question=VPN, requester=rae, place=Place(direct=True))
    )
    await stage.wait("1s")
    first, second = slack.asks
    slack.reply(first, "It is in the marzipan folder on the wiki.")
    await stage.wait()
    await stage.desk.forget(rae)
    slack.reply(second, "Look under Networking in the handbook.")
    await stage.wait()
    assert "marzipan" not in said_to(slack, second.to)


@pytest.mark.parametrize(
    ("edit", "picked_up"),
    [("Does anyone know where the VPN guide is?", True), ("Never mind, solved.", False)],
)
async def test_channel_mode_follows_an_edit(stage, slack, edit, picked_up):
    await stage.start(requests(pick_up={"channels": ["general"], "after": "1h"}))
    post = slack.post("rae", "Does anyone know why the password hunter2 fails on the VPN?")
    await stage.wait("10m")
    slack.post("rae", edit, id=post.id, created_at=post.created_at)
    await stage.wait("1h")
    assert [view.question for view in await stage.inquiries()] == [edit] * picked_up


async def test_a_question_that_quotes_a_post_is_measured_with_the_post(stage):
    stage.platform("chat", max_length=280)
    with pytest.raises(InputError, match="too long"):
        await stage.start(waits(question='You wrote "{{ post }}". How long was the wait?'))


async def test_a_response_to_the_thanks_is_not_a_late_answer(stage, slack):
    await asking(stage, slack, "ann")
    slack.reply(slack.asks[0], HOW)
    await stage.wait()
    slack.reply(slack.sent_as("thanks")[0], "You're welcome, happy to help anytime!")
    await stage.wait()
    slack.tell("ann", "No problem! Also restart the zookeeper nodes afterwards.")
    await stage.wait()
    assert "welcome" not in said_to(slack, "rae")
    assert "zookeeper" in said_to(slack, "rae")


async def test_a_late_reply_in_another_language_reaches_the_requester(stage, chat):
    chat.join("rae")
    await asking(stage, chat, "ann")
    await later(stage, "5h")
    chat.reply(chat.asks[0], "Hay que reiniciar los servidores con el nuevo certificado")
    await stage.wait()
    assert "servidores" not in said_to(chat, "rae")
    chat.reply(chat.sent[-1], "sí")
    await stage.wait("2m")
    assert "servidores" in said_to(chat, "rae")


@pytest.mark.parametrize(
    ("words", "relayed"),
    [
        ("How do I report a problem with my manager?", False),
        ("What is the error?", True),
        ("Do you mean those certificates on the brokers?", True),
    ],
)
async def test_a_persons_own_question_is_not_relayed_as_one_back(stage, slack, words, relayed):
    await asking(stage, slack, "ann")
    slack.tell("ann", words)
    await stage.wait()
    assert (words in said_to(slack, "rae")) == relayed
    assert ("a question of your own?" in said_to(slack, "ann")) == (not relayed)


@pytest.mark.parametrize(("public", "told"), [(True, "a public post"), (False, "#waits on forum")])
async def test_people_are_told_when_the_result_goes_to_another_account(stage, chat, public, told):
    forum = stage.platform("forum", open_to_all=public)
    await stage.start(waits(want=1, deliver=[{"account": "forum", "channel": "waits"}]))
    at_the_airport(chat, "ann")
    await stage.wait()
    assert f"without your name in {told}" in chat.asks[0].plain
    chat.reply(chat.asks[0], "20 minutes")
    await stage.wait()
    assert len(forum.sent_as("answer")) == 1


async def test_a_webhook_that_heard_of_no_answer_hears_of_a_late_one(stage, chat, monkeypatch):
    states = []

    async def post(settings, message):
        states.append(json.loads(message.plain)["state"])
        return Receipt(message.key)

    monkeypatch.setattr(webhooks, "post", post)
    await stage.start(waits(deliver=[{"webhook": "https://example.com/hook"}]))
    at_the_airport(chat, "ann")
    await later(stage, "2h")
    chat.reply(chat.asks[0], "20 minutes")
    await stage.wait("12m")  # a correction waits for a lull
    assert states == ["unanswered", "partial"]


async def test_a_volunteer_who_outruns_the_search_does_not_jam_the_request(stage, slack):
    await stage.start(requests())
    await stage.wait()
    await stage.desk.request(request())
    loop = stage.bot.loop
    await jobs.do(loop, next(step for step in await jobs.due_now(loop) if step.kind == "send"))
    words = "We rotate the Kafka certificates with the marzipan playbook."
    await stage.desk.ingest("chat", Batch(posts=[slack.post("ann", words, thread="t1")]))
    stage.skip("1s")
    await stage.wait()
    view = await stage.inquiry()
    assert (view.state, len(view.replies)) == ("answered", 1)
