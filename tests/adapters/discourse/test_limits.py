"""The forum's own rules on posting, and what its keys may do."""

import pytest
from msgspec.structs import replace

from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused, RetryLater
from askbot.contracts.messages import Message, Text
from askbot.contracts.time import HOUR
from tests.fakes.server import Fault


def message(forum, key, **fields):
    parts = (Text("How long was the wait at security?"),)
    return Message(key, "ask", parts, forum.clock(), **{"title": "A question"} | fields)


def under(post, forum):
    place = {"channel": "general", "thread": post.topic.posts[0].key, "reply_to": post.key}
    return message(forum, f"ask-{post.id}", to=post.author.name, **place)


async def test_a_days_limit_on_messages_holds_up_no_reply_or_topic(forum, start):
    forum.rate_limited = True
    bot = await start()
    question = await bot.public_post()
    for number in range(20):
        last = await bot.send(message(forum, f"ask-{number}", to="alice", direct=True))
        forum.clock.now += 15
    with pytest.raises(RetryLater) as failure:
        await bot.send(message(forum, "ask-20", to="alice", direct=True))
    assert failure.value.seconds > 23 * HOUR
    for key, place in {
        "reply": {"channel": question.channel, "thread": question.thread},
        "topic": {"channel": "general"},
        "private": {"to": "alice", "direct": True, "channel": last.channel, "thread": last.thread},
    }.items():
        assert (await bot.send(message(forum, key, **place))).post
        forum.clock.now += 15


async def test_posts_are_spaced_one_to_an_interval(forum, driver, start):
    forum.rate_limited = True
    bot, turns = await start(), []

    async def pace(endpoint, gap, burst=1):
        turns.append((endpoint, gap, burst))

    driver.host.pace = pace
    await bot.send(await bot.draft_ask())
    assert ("post", 5.0, 1) in turns


async def test_a_fourth_reply_in_a_row_goes_privately(forum, start):
    bot = await start(ask_in="topic")
    topic = forum.add_post("bystander", "Who is flying today?")
    travellers = [forum.reply(topic, f"user{number}", "At the airport") for number in range(6)]
    await bot.catch_up()
    asks = [under(post, forum) for post in travellers]
    receipts = [await bot.send(ask) for ask in asks]
    assert forum.notified() == {post.author.name for post in travellers}
    assert [bool(receipt.audience) for receipt in receipts] == [False] * 3 + [True] * 3
    await bot.restart()
    for ask, receipt in zip(asks, receipts, strict=True):
        found = await bot.adapter.find(ask)
        assert (found.post, found.audience) == (receipt.post, receipt.audience)


async def test_a_reply_of_unknown_outcome_is_not_also_sent_privately(forum, start):
    bot = await start(ask_in="topic")
    ask = await bot.draft_ask()
    forum.fail("POST /posts.json", Fault.ACCEPT_THEN_500)
    with pytest.raises(OutcomeUnknown):
        await bot.send(ask)
    assert len(forum.sent()) == 1


@pytest.mark.parametrize("ask_in", ["message", "topic"])
async def test_a_read_only_key_is_named_at_the_first_refusal(forum, start, ask_in):
    forum.key_scope = "read-only"
    bot = await start(ask_in=ask_in)
    with pytest.raises(AccountUnusable, match=r"API key can read but not post.*Global"):
        await bot.send(await bot.draft_ask())
    with pytest.raises(Refused, match=r"`api_key`.*Global"):
        await bot.send(message(forum, "call", channel="general"))


async def test_check_names_the_scope_of_a_granular_key(forum, driver):
    forum.key_scope = "granular"
    (finding,) = await driver.connect().check()
    assert not finding.ok
    assert "Global" in finding.text


async def test_check_tells_of_first_day_limits_below_trust_level_2(forum, driver):
    for level, told in ((1, True), (2, False)):
        forum.users["askbot"].profile["trust_level"] = level
        findings = await driver.connect().check()
        assert any("10 replies and 3 topics" in finding.text for finding in findings) == told


@pytest.mark.parametrize("name", ["Ann 🌈🦄", "Ann :tada: :tada:", "Ann 🇩🇪 1️⃣ 👩‍👩‍👧"])
async def test_emoji_in_a_title_do_not_get_a_message_refused(forum, start, name):
    bot = await start()
    await bot.send(replace(await bot.draft_ask(), title=f"A question from {name}"))
    assert forum.sent()[0].topic.title == "A question from Ann"


async def test_a_profile_is_read_afresh_and_holds_what_the_forum_shows(forum, start):
    user = forum.add_user("emailer", staged=True, timezone="Asia/Tokyo")
    bot = await start()
    (before,) = await bot.adapter.people(["emailer"])
    assert (before.guest, before.timezone, before.shuns_bots) == (False, None, False)
    forum.users["askbot"].profile["moderator"] = forum.shows_time_zones = True
    user.profile["bio_raw"] = "#nobot"
    (after,) = await bot.adapter.people(["emailer"])
    assert (after.guest, after.timezone, after.shuns_bots) == (True, "Asia/Tokyo", True)


async def test_a_start_reads_back_whom_each_message_was_for_in_few_requests(forum, start):
    bot = await start()
    post = forum.add_post("bystander", "@askbot please stop asking me")
    await bot.send(replace(under(post, forum), key="notice-stop-1"))
    forum.post((await bot.send(await bot.draft_ask())).post).topic.members.pop()  # she leaves
    forum.incomplete[forum.post((await bot.send(await bot.draft_ask())).post)] = "raw"
    for since, people, requests in ((0, ["alice", "bystander"], 10), (forum.clock(), [], 2)):
        forum.calls.clear()
        page = await bot.adapter.sent_since(since, None)
        assert [trace.to for trace in page.messages] == people
        assert len(forum.calls) <= requests


async def test_a_reply_that_cannot_be_looked_for_is_not_called_absent(forum, start):
    bot = await start(ask_in="topic")
    ask = await bot.draft_ask()
    forum.without("/user_actions.json")
    with pytest.raises(RetryLater):
        await bot.adapter.find(ask)
