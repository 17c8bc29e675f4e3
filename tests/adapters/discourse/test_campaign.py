"""Whole campaigns, through `askbot run`."""

import time

import pytest

from askbot.contracts.messages import STOP_PHRASE
from askbot.contracts.time import DAY
from tests.fakes.discourse import API_KEY, FakeDiscourse, discourse_spec
from tests.fakes.server import Fault
from tests.fakes.server_run import Install

CAMPAIGN = """
adapter = "discourse"
ask_in = "{ask_in}"
requests_per_minute = 6000
[campaigns.wait]
account = "main"
question = "How long was the wait at security?"
answer = "duration"
want = 2
within = "1h"
thank = false
strategy = {{ name = "top-k", k = 3 }}
deliver = [{{ account = "main", channel = "travel" }}]
watch = {{ any = ["airport"] }}
"""


@pytest.fixture
async def forum():
    async with FakeDiscourse(discourse_spec()) as forum:
        forum.add_category("travel")
        forum.add_category("staff", restricted=True)
        forum.groups = {"everyone": ["bystander"]}
        forum.add_user("bystander")
        yield forum


@pytest.mark.parametrize("ask_in", ["message", "topic"])
async def test_a_campaign_survives_a_dropped_send_and_a_restart(forum, tmp_path, ask_in):
    bot = Install(tmp_path, forum.account, CAMPAIGN.format(ask_in=ask_in))
    forum.add_post("stale", "At the airport last week", at=time.time() - 7 * DAY)
    forum.add_user("shy", bio_raw="#nobot")
    forum.fail("POST /posts.json", Fault.ACCEPT_THEN_DROP)
    forum.fail("/notifications.json", Fault.HTML_503)
    async with bot.running():
        await bot.until(lambda: len(forum.requests("/notifications.json")) > 1)
        forum.add_post("insider", "At the airport for the secret merger", category="staff")
        for name in ("shy", "alice", "bob", "carol"):
            forum.add_post(name, "Stuck at the airport")
        await bot.until(lambda: len(forum.sent()) == 3)
    assert forum.notified() == {"alice", "bob", "carol"}

    asked = [notice for notice in forum.notices if notice.post in forum.sent()]
    replies = [STOP_PHRASE, "About 20 minutes, tell @everyone", "Roughly 20 minutes for me"]
    for ask, reply in zip(asked, replies, strict=True):
        forum.reply(ask.post, ask.to.name, reply)
    async with bot.running():
        travel = forum.categories["travel"]
        (answer,) = await bot.until(lambda: [p for p in forum.sent() if p.topic.category is travel])
    assert "20 minutes" in answer.raw
    assert forum.notified() == {"alice", "bob", "carol"}
    assert sum("<!-- askbot ask-" in post.raw for post in forum.sent()) == 3
    assert API_KEY not in bot.log.read_text()
    (inquiry,) = await bot.inquiries()
    assert (inquiry["asks"], inquiry["value"]) == (3, 1200)


async def test_check_and_a_dry_run_send_nothing(forum, tmp_path):
    bot = Install(tmp_path, forum.account, CAMPAIGN.format(ask_in="message"))
    assert "signed in" in (await bot.command("check")).stdout
    forum.add_post("alice", "Stuck at the airport")
    async with bot.running("--dry-run"):
        await bot.until(lambda: "<!-- askbot ask-" in bot.log.read_text())
    assert not forum.requests("POST *")


async def test_a_question_to_the_bot_is_answered_in_its_topic(forum, tmp_path):
    settings = 'adapter = "discourse"\n[requests]\nwant = 1\nthank = false\n'
    bot = Install(tmp_path, forum.account, settings)
    for days in (9, 5, 2):
        text = f"I look after the Kafka brokers and their certificates, part {days}"
        forum.add_post("alice", text, at=time.time() - days * DAY)
    async with bot.running():
        await bot.until(lambda: len(forum.requests("/notifications.json")) > 2)
        request = forum.add_post("bob", "@askbot when do the Kafka certificates expire?")
        (ask,) = await bot.until(lambda: [p for p in forum.sent() if not p.topic.category])
        forum.reply(ask, "alice", "They expire on the first of March, every year.")
        await bot.until(lambda: any("first of March" in post.raw for post in request.topic.posts))


async def test_status_and_check_name_a_topic_that_cannot_be_read(forum, tmp_path):
    bot = Install(tmp_path, forum.account, 'adapter = "discourse"\nrequests_per_minute = 6000')
    odd = forum.message("bob", "Half an hour")
    forum.incomplete[odd] = "raw"
    async with bot.running():
        await bot.until(lambda: len(forum.requests(f"/t/{odd.topic.id}.json")) > 1)
    for command in ("status", "check"):
        assert f"/t/{odd.topic.id} " in (await bot.command(command)).stdout.replace("\n", " ")


async def test_six_people_in_one_topic_are_all_asked_and_heard(forum, tmp_path):
    settings = CAMPAIGN.format(ask_in="topic").replace("k = 3", "k = 6")
    bot = Install(tmp_path, forum.account, settings.replace("want = 2", "want = 6"))
    topic = forum.add_post("bystander", "Who is flying today?")
    for number in range(6):
        forum.reply(topic, f"user{number}", "Stuck at the airport")
    async with bot.running():
        await bot.until(lambda: len(forum.notified()) == 6)
        asks = [notice for notice in forum.notices if notice.post in forum.sent()]
        for ask, minutes in zip(asks, (20, 90, 5, 40, 60, 10), strict=True):
            forum.reply(ask.post, ask.to.name, f"About {minutes} minutes for me")
        travel = forum.categories["travel"]
        await bot.until(lambda: [post for post in forum.sent() if post.topic.category is travel])
    (inquiry,) = await bot.inquiries()
    assert (inquiry["asks"], inquiry["replies"]) == (6, 6)


@pytest.mark.parametrize("change", ["none", "deleted", "restricted", "moved"])
async def test_an_old_answer_is_quoted_only_while_it_is_public(forum, tmp_path, change):
    settings = 'adapter = "discourse"\nrequests_per_minute = 6000\n[requests]\nwithin = "3s"\n'
    bot = Install(tmp_path, forum.account, settings)
    question, then = "How do we rotate the Kafka certificates?", time.time() - 20 * DAY
    old = forum.add_post("bob", question, category="travel", title=question, at=then)
    how = "To rotate the Kafka certificates, run rotate-certs and restart each broker in turn."
    answer = forum.reply(old, "alice", how, at=then + 60)
    for number in range(60):  # it is far down the list of latest posts
        forum.add_post("bystander", f"Lunch was good on day {number}", at=then + DAY)
    async with bot.running():
        await bot.until(lambda: any("before" in c.query for c in forum.requests("/posts.json")))
        polls = len(forum.requests("/notifications.json"))
        await bot.until(lambda: len(forum.requests("/notifications.json")) > polls + 2)
    answer.deleted = change == "deleted"
    old.topic.category.restricted = change == "restricted"
    if change == "moved":
        old.topic.category = forum.categories["staff"]
    request = forum.add_post("carol", f"@askbot {question}")
    async with bot.running():
        await bot.until(
            lambda: any(
                word in post.raw.lower()
                for post in request.topic.posts
                for word in ("rotate-certs", "no answer")
            )
        )
    assert any("rotate-certs" in post.raw for post in forum.sent()) == (change == "none")
