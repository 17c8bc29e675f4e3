"""Mentions, searches, paging and the budget."""

import pytest
from aiohttp import web

from askbot.contracts.adapter import Interest
from askbot.contracts.errors import AccountUnusable, InputError, RetryLater
from askbot.contracts.time import DAY, HOUR, MINUTE
from tests.fakes.server import Fault
from tests.fakes.twitter import PROBLEMS, problem

SEARCH, MENTIONS = "/2/tweets/search/recent", "/2/users/*/mentions"


async def texts(bot):
    return [post.text for post in (await bot.catch_up()).posts]


async def test_a_quiet_poll_is_two_free_requests_however_many_asks_are_open(x, driver, start):
    driver.host.interests += [Interest(campaign=str(n), terms=(f"term{n}",)) for n in range(20)]
    bot = await start()
    for _ in range(10):
        await bot.send(await bot.draft_ask())
    await bot.catch_up()
    x.calls.clear()
    spent = driver.host.spent
    assert await texts(bot) == []
    assert (len(x.calls), driver.host.spent) == (2, spent)


async def test_a_first_start_pays_for_nothing_old(x, start):
    x.add_post("alice", "@askbot an old airport question?", at=x.clock() - HOUR)
    bot = await start()
    assert bot.driver.host.spent == 0.01  # its own profile
    with pytest.raises(InputError):
        await bot.adapter.backfill(0, None)


async def test_only_a_typed_mention_or_a_reply_addresses_the_bot(x, start):
    bot = await start()
    x.add_post("bob", "at the airport")
    call = x.add_post("askbot", "How long is the wait?")
    reply = x.reply(call, "alice", "20 minutes, ask @bystander")
    x.reply(reply, "bob", "Really, Alice?")  # it inherits a mention of the bot
    x.reply(reply, "bob", "@askbot is that true?")
    posts = (await bot.catch_up()).posts
    assert [(post.text, post.to_bot) for post in posts] == [
        ("at the airport", False),
        ("20 minutes, ask @bystander", True),
        ("Really, Alice?", False),
        ("is that true?", True),
    ]
    assert (posts[1].reply_to, posts[3].thread) == (call.id, call.id)
    assert [post.mentions for post in posts[1:3]] == [(x.users["bystander"].id,), ()]


async def test_a_long_post_comes_whole(x, start):
    bot = await start()
    x.add_post("alice", "airport <&> " * 40 + "the end")
    assert await texts(bot) == ["airport <&> " * 40 + "the end"]


async def test_the_newer_field_names_are_read_too(x, start):
    bot = await start()
    row = {"id": "9", "text": "cut", "author_id": "5", "created_at": "2027-01-15T08:00:00.000Z"}
    row |= {"edit_history_post_ids": ["7", "9"], "note_post": {"text": "whole"}}
    row |= {"referenced_posts": [{"type": "replied_to", "id": "3"}]}
    x.fail(SEARCH, lambda: web.json_response({"data": [row], "meta": {"result_count": 1}}))
    (post,) = (await bot.catch_up()).posts
    assert (post.id, post.text, post.reply_to) == ("7", "whole", "3")


async def test_an_edit_keeps_the_original_id(x, start):
    bot = await start()
    original = x.add_post("alice", "airport: 20 minutes")
    (known,) = (await bot.catch_up()).posts
    x.edit(original, "airport: 40 minutes")
    for batch in (await bot.catch_up(), await bot.adapter.audit([known])):
        assert [(post.id, post.thread, post.text) for post in batch.posts] == [
            (original.id, original.id, "airport: 40 minutes")
        ]


async def test_a_post_that_became_protected_is_dropped(x, start):
    bot = await start()
    post = await bot.public_post()
    assert (await bot.adapter.audit([post])).deleted == []
    x.users["alice"].protected = True
    assert (await bot.adapter.audit([post])).deleted == [post.id]


@pytest.mark.parametrize("has_an_id", [False, True])
async def test_a_catch_up_over_short_pages_loses_nothing(x, start, has_an_id):
    bot = await start()
    if has_an_id:
        await bot.public_post()
    x.page_size = 4
    written = [x.add_post("bob", text) for text in ("airport", "@askbot hello") for _ in range(15)]
    seen, more = set(), True
    while more:
        x.clock.now += 10 * MINUTE
        await bot.restart()
        batch = await bot.adapter.poll(bot.cursor)
        bot.cursor, more = batch.cursor, batch.more
        seen |= {post.id for post in batch.posts}
        written.append(x.add_post("bob", "@askbot airport, meanwhile"))
    seen |= {post.id for post in (await bot.catch_up()).posts}
    assert seen == {tweet.id for tweet in written}
    assert all(call.status == 200 for call in x.calls)  # never an id bound with a time bound


async def test_an_empty_page_with_a_token_is_not_the_end(x, start):
    bot = await start()
    tweet = x.add_post("bob", "airport")
    x.fail(SEARCH, lambda: web.json_response({"meta": {"result_count": 0, "next_token": tweet.id}}))
    assert await texts(bot) == ["airport"]


async def test_a_term_that_is_quiet_for_weeks_leaves_no_stale_cursor_and_no_gap(x, start):
    bot = await start()
    await bot.public_post()
    for _ in range(20):
        x.clock.now += DAY / 2
        batch = await bot.adapter.poll(bot.cursor)
        bot.cursor = batch.cursor
        assert (batch.gap, batch.posts) == (None, [])
    assert all(call.status == 200 for call in x.calls)


async def test_after_a_long_outage_the_gap_is_named_and_the_rest_is_read(x, start):
    bot = await start()
    await bot.public_post()
    x.add_post("alice", "@askbot please stop asking me")
    x.clock.now += 10 * DAY
    x.add_post("bob", "airport", at=x.clock() - 20 * HOUR)
    batch = await bot.adapter.poll(bot.cursor)
    assert [post.text for post in batch.posts] == ["please stop asking me", "airport"]
    assert "were not searched" in batch.gap


async def test_a_cursor_that_x_rejects_is_replaced(x, start):
    bot = await start()
    await bot.public_post()
    x.clock.now += HOUR
    x.add_post("bob", "airport")
    x.fail(SEARCH, lambda: problem(400, "'since_id' must be a tweet id created after ..."))
    assert "airport" in await texts(bot)


async def test_more_mentions_than_x_keeps_is_a_gap(x, start):
    bot = await start()
    x.spec = None  # checking 800 posts is slow
    for _ in range(810):
        x.add_post("bob", "@askbot hello")
    while (batch := await bot.adapter.poll(bot.cursor)).more:
        bot.cursor = batch.cursor
    assert "800" in batch.gap


async def test_a_throttled_search_is_reported_once_and_holds_back_no_reply(x, start):
    bot = await start()
    x.add_post("bob", "airport")
    x.add_post("alice", "@askbot hello")
    x.fail(SEARCH, Fault.THROTTLE)
    batch = await bot.adapter.poll(bot.cursor)
    assert [post.text for post in batch.posts] == ["hello"]
    assert "429" in batch.gap
    x.calls.clear()
    assert (await bot.adapter.poll(batch.cursor)).gap is None
    assert not x.requests(SEARCH)
    x.clock.now += x.retry_after
    assert "airport" in await texts(bot)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"x-rate-limit-reset": 60}, 60),
        ({"x-rate-limit-reset": -60}, None),
        ({}, None),
        ({"x-rate-limit-reset": 60, "x-user-limit-24hour-reset": 7200}, 7200),
    ],
)
async def test_a_429_is_one_request_and_holds_later_callers(x, start, headers, wait):
    bot = await start()
    headers = {name: str(int(x.clock()) + ahead) for name, ahead in headers.items()}
    headers |= {name.replace("reset", "remaining"): "0" for name in headers}
    x.fail(MENTIONS, lambda: problem(429, "Too Many Requests", headers=headers), rate=1.0)
    x.calls.clear()
    with pytest.raises(RetryLater) as failure:
        await bot.catch_up()
    assert failure.value.seconds == wait
    with pytest.raises(RetryLater):
        await bot.catch_up()
    assert len(x.calls) == 1


async def test_the_last_request_of_a_window_holds_the_endpoint(x, start):
    bot = await start()
    headers = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(int(x.clock()) + 60)}
    x.fail(MENTIONS, lambda: web.json_response({"meta": {"result_count": 0}}, headers=headers))
    await bot.catch_up()
    with pytest.raises(RetryLater):
        await bot.catch_up()


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (Fault.HTML_503, RetryLater),
        (Fault.DROP, RetryLater),
        (lambda: problem(402, "No credits", f"{PROBLEMS}credits"), AccountUnusable),
        (lambda: problem(429, "Monthly cap", f"{PROBLEMS}usage-capped"), AccountUnusable),
        (lambda: problem(403, "Not enrolled", f"{PROBLEMS}client-forbidden"), AccountUnusable),
    ],
)
async def test_a_failed_read_is_named(x, start, fault, kind):
    bot = await start()
    x.fail("*", fault, rate=1.0)
    with pytest.raises(kind):
        await bot.catch_up()


async def test_each_item_is_paid_for_once_a_day(x, driver, start):
    bot = await start()
    x.add_post("bob", "airport")
    x.add_post("alice", "@askbot hello")
    found, _ = (await bot.catch_up()).posts
    await bot.adapter.audit([found])
    await bot.adapter.people([driver.person, driver.person])
    assert driver.host.spent == pytest.approx(0.01 + 0.005 + 0.001 + 0.01)
    x.clock.now += DAY
    await bot.adapter.audit([found])
    assert driver.host.spent == pytest.approx(0.031)


async def test_a_days_audits_use_a_small_share_of_the_budget(x, driver, start):
    bot = await start()
    for _ in range(100):
        x.add_post("bob", "airport")
    known = (await bot.catch_up()).posts
    x.clock.now += DAY
    driver.host.spent = 0
    for hour in range(24):
        await bot.adapter.audit(known[4 * hour :][: bot.adapter.rules.audits_per_hour])
    assert 0.3 <= driver.host.spent <= 0.4


async def test_an_audit_checks_every_post_that_it_is_given(x, start):
    bot = await start()
    written = [x.add_post("bob", "airport") for _ in range(8)]
    known = (await bot.catch_up()).posts
    await bot.restart()
    x.delete(written[-1])
    assert (await bot.adapter.audit(known)).deleted == [written[-1].id]


@pytest.mark.parametrize("old_names", ["refused", "ignored"])
async def test_renamed_fields_are_read(x, start, old_names):
    x.spec, x.old_names = None, old_names
    bot = await start()
    first = x.add_post("alice", "@askbot hello")
    long = x.reply(first, "bob", "@askbot " + "very " * 70 + "slow")
    x.edit(first, "@askbot hello again")
    posts = {post.id: post for post in (await bot.catch_up()).posts}
    assert posts[first.id].text == "hello again"
    assert (posts[long.id].reply_to, posts[long.id].text[-4:]) == (first.id, "slow")


@pytest.mark.parametrize("field", ["author_id", "created_at", "text"])
async def test_an_incomplete_post_stalls_nothing(x, start, field):
    bot = await start()
    x.spec = None
    x.add_post("alice", "@askbot please stop asking me")
    bad = x.add_post("bob", "@askbot hello")
    x.incomplete[bad.id] = field
    batch = await bot.adapter.poll(bot.cursor)
    assert [post.text for post in batch.posts] == ["please stop asking me"]
    assert bad.id in batch.gap


async def test_a_flood_stops_searching_first_and_never_passes_the_budget(x, driver, start):
    bot = await start(daily_budget=0.5)
    for _ in range(200):
        x.add_post("bob", "airport")
    x.clock.now += MINUTE
    await bot.catch_up()
    assert 0.3 < driver.host.spent <= 0.375
    await bot.send(await bot.draft_ask())

    driver.host.spent = 0.48
    x.add_post("alice", "@askbot please stop asking me")
    assert await texts(bot) == ["please stop asking me"]
    with pytest.raises(RetryLater, match="daily budget"):
        await bot.send(await bot.draft_ask())

    for _ in range(200):
        x.add_post("bob", "@askbot hello")
    with pytest.raises(RetryLater, match=r"daily budget of \$0.50") as failure:
        await bot.catch_up()
    assert driver.host.spent <= 0.5 + 1e-9
    assert (x.clock() + failure.value.seconds) % DAY == 0

    x.clock.now += failure.value.seconds
    driver.host.spent = 0
    after_midnight = await texts(bot)
    assert after_midnight.count("hello") > 180
    assert "airport" not in after_midnight  # yesterday's flood is not bought today
