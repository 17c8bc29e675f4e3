"""What comes out of `poll` and `backfill`, and what must not."""

import pytest
from aiohttp import web

from askbot.contracts.errors import AccountUnusable, RetryLater
from askbot.contracts.time import DAY, HOUR, MINUTE
from tests.fakes.server import Fault


async def texts(bot):
    return [post.text.split("\n")[-1] for post in (await bot.catch_up()).posts]


async def test_a_post_carries_its_place_and_people(forum, start):
    bot = await start()
    first = forum.add_post("Alice", "How do I rotate certificates?", title="Kafka certificates")
    second = forum.reply(first, "bob", "Ask @Alice. Not @staff, @nobody or `@bystander`")
    third = forum.reply(second, "alice", "Thanks ![shot](upload://abc.png)")
    opening, hint, thanks = (await bot.catch_up()).posts
    assert opening.text == "Kafka certificates\n\nHow do I rotate certificates?"
    assert (opening.author, opening.channel_name, opening.audience) == ("alice", "general", "")
    assert hint.mentions == ("alice",)
    assert (thanks.thread, thanks.reply_to, thanks.media) == (first.key, second.key, True)
    assert thanks.url == f"{forum.url}/p/{third.id}"
    assert not any(post.to_bot for post in (opening, hint, thanks))


async def test_a_quiet_poll_is_two_requests_however_many_asks_are_open(forum, start):
    bot = await start()
    for _ in range(10):
        await bot.send(await bot.draft_ask())
    await bot.catch_up()
    forum.clock.now += DAY
    forum.calls.clear()
    assert await texts(bot) == []
    assert [call.path for call in forum.calls] == ["/posts.json", "/notifications.json"]


async def test_a_first_start_reads_one_page_and_no_old_messages(forum, driver):
    for number in range(120):
        forum.add_post("alice", f"post {number}")
    forum.message("alice", "Can you find out who runs the build?")
    forum.clock.now += DAY
    batch = await driver.connect().poll(None)
    assert (len(batch.posts), batch.more) == (50, False)
    assert not any(post.to_bot for post in batch.posts)


@pytest.mark.parametrize("paging", [{}, {"page_size": 7}, {"pages_by_id_range": True}])
async def test_a_long_catch_up_loses_nothing_across_restarts(forum, start, paging):
    forum.add_post("alice", "before the outage")
    bot = await start()
    vars(forum).update(paging)
    written = [forum.add_post("alice", f"post {number}") for number in range(60)]
    forum.last_id += 170  # other people's messages: whole ranges of ids with nothing to see
    written += [forum.add_post("alice", f"later {number}") for number in range(60)]
    written += [forum.message(f"user{number}", "Half an hour") for number in range(70)]
    seen, more = set(), True
    while more:
        await bot.restart()
        batch = await bot.adapter.poll(bot.cursor)
        bot.cursor, more = batch.cursor, batch.more
        seen |= {post.id for post in batch.posts}
        if len(forum.calls) % 3 == 0:
            written.append(forum.add_post("bob", "written meanwhile"))
            written.append(forum.message("bob", "sent meanwhile"))
    seen |= {post.id for post in (await bot.catch_up()).posts}
    assert seen == {post.key for post in written}


async def test_nothing_is_lost_when_a_third_of_the_requests_fail(forum, start):
    bot = await start()
    written = [forum.add_post("alice", f"post {number}") for number in range(110)]
    written += [forum.message(f"user{number}", "Half an hour") for number in range(3)]
    for seed, fault in enumerate([Fault.HTML_503, Fault.DROP, Fault.BARE_THROTTLE]):
        forum.fail("*", fault, rate=0.12, seed=seed)
    seen, more = set(), True
    while more:
        forum.clock.now += MINUTE
        try:
            batch = await bot.adapter.poll(bot.cursor)
        except RetryLater:
            continue
        bot.cursor, more = batch.cursor, batch.more
        seen |= {post.id for post in batch.posts}
    assert any(call.fault for call in forum.calls)
    assert seen == {post.key for post in written}


async def test_replies_that_share_one_notification_all_arrive_in_short_batches(forum, start):
    bot = await start()
    ask = forum.post((await bot.send(await bot.draft_ask())).post)
    replies = {forum.reply(ask, "alice", f"reply {number}").key for number in range(45)}
    assert len([notice for notice in forum.notices if notice.to.name == "askbot"]) == 1
    forum.calls.clear()
    assert (await bot.adapter.poll(bot.cursor)).more
    assert len(forum.calls) < 15
    assert {post.id for post in (await bot.catch_up()).posts} == replies


async def test_a_reply_is_collected_with_a_key_that_cannot_read_topics(forum, start):
    bot = await start()
    receipt = await bot.send(await bot.draft_ask())
    forum.without("/t/*")
    forum.reply(forum.post(receipt.post), "alice", "Half an hour")
    (reply,) = (await bot.catch_up()).posts
    assert (reply.text, reply.thread, reply.direct) == ("Half an hour", receipt.thread, True)


async def test_mentions_and_quotes_of_the_bot_are_addressed_to_it(forum, start):
    bot = await start()
    topic = forum.add_post("bob", "The bot is called `@askbot`")
    forum.reply(topic, "alice", "@AskBot: who knows Kafka?")
    forum.reply(topic, "alice", '[quote="askbot, post:2"]\nHow long?\n[/quote]\nAn hour')
    code, mention, quote = (await bot.catch_up()).posts
    assert (code.to_bot, mention.to_bot, quote.to_bot) == (False, True, True)
    assert (mention.text, mention.mentions) == ("who knows Kafka?", ())


async def test_a_question_in_a_messages_title_is_kept(forum, start):
    bot = await start()
    forum.message("alice", "See the title, thanks", title="Who knows Kafka?")
    forum.message("bob", "please stop asking me", title="Hello")
    assert [post.text for post in (await bot.catch_up()).posts] == [
        "Who knows Kafka?\n\nSee the title, thanks",
        "please stop asking me",
    ]


async def test_an_unlisted_topic_gives_only_what_is_said_to_the_bot(forum, start):
    bot = await start()
    first = forum.add_post("bob", "Between us")
    first.topic.listed = False
    forum.reply(first, "alice", "@askbot who knows Kafka?")
    (post,) = (await bot.catch_up()).posts
    assert post.to_bot
    assert post.audience == f"topic-{first.topic.id}"


async def test_whispers_and_the_forums_own_robots_are_left_out(forum, start):
    bot = await start()
    ask = forum.post((await bot.send(await bot.draft_ask())).post)
    forum.add_user("discobot").id = -2
    forum.message("discobot", "Welcome! Would you like a tour?")
    forum.reply(ask, "moderator", "A whisper among staff", kind=4)
    assert await texts(bot) == []


async def test_edits_and_withdrawals_on_the_newest_page_come_for_free(forum, start):
    bot = await start()
    edited, withdrawn = forum.add_post("alice", "20 minutes"), forum.add_post("bob", "Never")
    await bot.catch_up()
    forum.edit(edited, "40 minutes")
    forum.delete(withdrawn, by_author=True)
    batch = await bot.catch_up()
    assert [(post.id, post.text[-10:]) for post in batch.posts] == [(edited.key, "40 minutes")]
    assert batch.deleted == [withdrawn.key]


async def test_a_post_that_appears_after_a_later_one_is_not_missed(forum, start):
    forum.add_post("alice", "old")
    bot = await start()
    slow, _ = forum.add_post("alice", "slow"), forum.add_post("bob", "quick")
    slow.deleted = True
    assert await texts(bot) == ["quick"]
    slow.deleted = False
    assert await texts(bot) == ["slow"]


@pytest.mark.parametrize(
    "missing",
    [[], ["/site.json"], ["/site.json", "/categories.json"], ["/site*", "/categories*", "/c/*"]],
)
async def test_a_restricted_category_is_never_read_unless_listed(forum, start, missing):
    forum.without(*missing)
    forum.add_category("staff", restricted=True)
    bot = await start()
    forum.add_post("alice", "@askbot the merger is secret", category="staff")
    forum.add_post("alice", "the merger is announced")
    assert await texts(bot) == ["the merger is announced"]
    assert all("secret" not in post.text for post in await bot.adapter.search("merger"))
    await bot.restart()
    assert [post.text[-9:] for post in await bot.adapter.history("alice")] == ["announced"]


async def test_a_listed_category_is_read_with_its_audience(forum, start):
    staff = forum.add_category("staff", restricted=True)
    bot = await start(restricted_categories=["Staff"])
    forum.add_post("alice", "the merger is secret", category="staff")
    (post,) = (await bot.catch_up()).posts
    assert (post.audience, post.channel_name) == (f"category-{staff.id}", "staff")


async def test_categories_that_are_added_or_restricted_later_are_noticed(forum, start):
    bot = await start()
    await bot.public_post()
    forum.add_category("travel")
    forum.add_post("alice", "in a new category", category="travel")
    assert await texts(bot) == ["in a new category"]
    forum.categories["travel"].restricted = True
    forum.clock.now += HOUR
    forum.add_post("alice", "now restricted", category="travel")
    assert await texts(bot) == []


@pytest.mark.parametrize(("profile", "read"), [({}, True), ({"moderator": True}, False)])
async def test_with_no_listing_only_a_plain_members_view_is_public(forum, start, profile, read):
    forum.without("/site*", "/categories*", "/c/*")
    forum.login_required = True
    forum.users["askbot"].profile = profile
    bot = await start()
    forum.add_post("alice", "hello")
    assert bool(await texts(bot)) == read
    assert all(finding.ok for finding in await bot.adapter.check()) == read


@pytest.mark.parametrize("login_required", [False, True])
async def test_a_forum_is_open_to_all_unless_it_needs_a_login(forum, start, login_required):
    forum.login_required = login_required
    assert (await start()).adapter.rules.open_to_all != login_required


async def test_backfill_resumes_and_stops_at_its_date(forum, driver):
    now = forum.clock()
    for days in range(300, 0, -1):
        forum.add_post("alice", str(days), at=now - days * DAY)
    found, cursor, more = [], None, True
    while more:
        batch = await driver.connect().backfill(now - 120 * DAY, cursor)
        found += [int(post.text.split()[-1]) for post in batch.posts]
        cursor, more = batch.cursor, batch.more
    assert sorted(found) == list(range(1, 121))
    assert len(forum.requests("/posts.json")) <= 4


@pytest.mark.parametrize(
    "response",
    [
        lambda: web.Response(status=429, text="<h1>Slow down</h1>", content_type="text/html"),
        lambda: web.Response(status=429),
        lambda: web.Response(status=429, headers={"Retry-After": "soon"}),
        lambda: web.Response(status=200, text="<h1>Log in</h1>", content_type="text/html"),
        Fault.HTML_503,
        Fault.DROP,
        Fault.HANG,
    ],
)
async def test_a_failed_read_is_retried_later(forum, start, response):
    bot = await start(timeout=0.5)
    forum.fail("*", response, rate=1.0)
    with pytest.raises(RetryLater) as failure:
        await bot.catch_up()
    assert failure.value.seconds is None


async def test_a_429_holds_every_caller_for_as_long_as_it_says(forum, start):
    bot = await start()
    forum.fail("/posts.json", Fault.THROTTLE)
    with pytest.raises(RetryLater) as failure:
        await bot.catch_up()
    assert failure.value.seconds == forum.retry_after
    forum.calls.clear()
    with pytest.raises(RetryLater):
        await bot.adapter.people(["alice"])
    assert not forum.calls
    forum.clock.now += forum.retry_after
    await bot.public_post()


async def test_a_redirect_is_reported_and_the_key_does_not_follow_it(forum, start):
    bot = await start()
    moved = {"Location": f"{forum.url}/elsewhere"}
    forum.fail("/posts.json", lambda: web.Response(status=301, headers=moved))
    with pytest.raises(AccountUnusable, match=r"points to .*/elsewhere; check `url`"):
        await bot.catch_up()
    assert not forum.requests("/elsewhere")
