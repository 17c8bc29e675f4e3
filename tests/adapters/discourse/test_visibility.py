"""Posts that go out of sight, and items that cannot be read."""

import pytest
from aiohttp import web
from msgspec.structs import replace

from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import STOP_PHRASE
from askbot.contracts.time import HOUR
from tests.fakes.server import Fault


async def poll(bot):
    batch = await bot.adapter.poll(bot.cursor)
    bot.cursor = batch.cursor
    return batch


@pytest.mark.parametrize("others", [0, 3, 60])
@pytest.mark.parametrize("how", ["deleted", "hidden"])
async def test_a_post_that_a_moderator_removes_is_noticed_at_the_poll(forum, start, how, others):
    for number in range(others):
        forum.add_post("bob", f"post {number}")
    bot = await start()
    post = forum.add_post("alice", "The root password is hunter2")
    await bot.catch_up()
    await bot.restart()
    setattr(post, how, True)
    assert (await poll(bot)).deleted == [post.key]
    assert (await poll(bot)).deleted == []


@pytest.mark.parametrize("paging", [{}, {"page_size": 7}, {"pages_by_id_range": True}])
async def test_a_post_that_only_leaves_the_newest_page_is_not_deleted(forum, start, paging):
    vars(forum).update(paging)
    bot = await start()
    for _ in range(3):
        for number in range(30):
            forum.add_post("bob", f"post {number}")
        assert not (await bot.catch_up()).deleted


@pytest.mark.parametrize("bot_sees", [True, False])
async def test_a_category_that_is_restricted_is_closed_once(forum, start, bot_sees):
    travel = forum.add_category("travel")
    bot = await start()
    forum.add_post("alice", "At the airport", category="travel")
    await bot.catch_up()
    await bot.restart()
    travel.restricted, travel.bot_sees = True, bot_sees
    for closed in ([str(travel.id)], []):
        forum.add_post("bob", "Elsewhere")
        assert (await poll(bot)).closed_channels == closed


async def test_a_list_of_categories_that_fails_closes_none(forum, start):
    forum.add_category("travel")
    bot = await start()
    await bot.public_post()
    forum.without("/site*", "/categories*", "/c/*")
    forum.clock.now += HOUR
    forum.add_post("bob", "Elsewhere")
    assert not (await poll(bot)).closed_channels


async def test_a_topic_that_moves_to_staff_is_closed_at_the_poll(forum, start):
    staff = forum.add_category("staff", restricted=True)
    bot = await start(restricted_categories=["staff"])
    post = await bot.public_post()
    forum.post(post.id).topic.category = staff
    assert (await poll(bot)).closes(post) is True


@pytest.mark.parametrize("listed", [[], ["general", "staff"]])
@pytest.mark.parametrize("change", ["restricted", "moved", "unlisted", "topic deleted"])
async def test_an_audit_sees_a_place_that_closed_a_moment_ago(forum, start, change, listed):
    staff = forum.add_category("staff", restricted=True)
    bot = await start(restricted_categories=listed)
    post = await bot.public_post()
    topic = forum.post(post.id).topic
    match change:
        case "restricted":
            topic.category.restricted = True
        case "moved":
            topic.category = staff
        case "unlisted":
            topic.listed = False
        case _:
            forum.delete(topic.posts[0])
    forum.calls.clear()
    batch = await bot.adapter.audit([post])
    assert (batch.deleted, batch.posts, batch.closed_threads) == ([post.id], [], [post.thread])
    assert batch.closed_channels == [post.channel] * (change == "restricted")
    assert len(forum.calls) <= 3


async def test_a_post_that_cannot_be_audited_holds_up_no_other(forum, start):
    bot = await start()
    odd, gone = await bot.public_post(), await bot.public_post("Another")
    forum.incomplete[forum.post(odd.id).topic] = "category_id"
    forum.delete(forum.post(gone.id))
    batch = await bot.adapter.audit([odd, gone])
    assert (batch.unconfirmed, batch.deleted, batch.closes(odd)) == ([odd.id], [gone.id], False)


async def test_an_imported_post_with_no_link_is_audited_too(forum, start):
    bot = await start()
    post = replace(await bot.public_post(), url=None)
    assert not (await bot.adapter.audit([post])).deleted
    forum.delete(forum.post(post.id))
    assert (await bot.adapter.audit([post])).deleted == [post.id]


@pytest.mark.parametrize("field", ["title", "post_stream", "archetype", "id"])
async def test_a_topic_that_lacks_a_field_stalls_nothing(forum, start, field):
    bot = await start()
    odd, stop = forum.message("bob", "Half an hour"), forum.message("alice", STOP_PHRASE)
    forum.incomplete[odd.topic] = field
    batch = await poll(bot)
    assert ({post.id for post in batch.posts}, batch.more) == ({odd.key, stop.key}, False)


@pytest.mark.parametrize("field", ["raw", "created_at", "topic_id", "post_number"])
@pytest.mark.parametrize("private", [False, True])
async def test_a_post_that_lacks_a_field_is_named_and_read_once_whole(forum, start, field, private):
    forum.add_post("bob", "Before the start")
    bot = await start()
    write = forum.message if private else forum.add_post
    odd, stop = write("bob", "Half an hour"), write("alice", f"@askbot {STOP_PHRASE}")
    forum.incomplete[odd] = field
    batch = await poll(bot)
    assert ([post.id for post in batch.posts], batch.more) == ([stop.key], False)
    (warning,) = batch.warnings
    assert (f"/t/{odd.topic.id} " if private else f"/p/{odd.id} ") in warning
    forum.incomplete.clear()
    batch = await poll(bot)
    assert ([post.id for post in batch.posts], batch.warnings) == ([odd.key], [])


async def test_a_topic_that_always_fails_is_set_aside_and_not_lost(forum, start):
    bot = await start()
    odd, stop = forum.message("bob", "Half an hour"), forum.message("alice", STOP_PHRASE)
    forum.fail(f"/t/{odd.topic.id}.json", lambda: web.Response(status=500), rate=1.0)
    for _ in range(2):  # it may be a passing failure, over a stop
        with pytest.raises(RetryLater):
            await poll(bot)
    batch = await poll(bot)
    assert ([post.id for post in batch.posts], batch.more) == ([stop.key], False)
    await bot.restart()
    assert f"/t/{odd.topic.id} " in (await poll(bot)).warnings[0]
    forum.heal()
    batch = await poll(bot)
    assert ([post.id for post in batch.posts], batch.warnings) == ([odd.key], [])


async def test_an_outage_sets_no_topic_aside(forum, start):
    bot = await start()
    for number in range(4):
        forum.message(f"user{number}", STOP_PHRASE)
    assert (await poll(bot)).more
    forum.fail("*", Fault.HTML_503, rate=1.0)
    for _ in range(5):
        with pytest.raises(RetryLater):
            await poll(bot)
