"""Profiles, histories, search, audits and `check`."""

import pytest
from aiohttp import web

from askbot.adapters.discourse import DiscourseOptions
from askbot.config.explain import validate
from askbot.contracts.errors import AccountUnusable, InputError, RetryLater
from askbot.contracts.time import DAY, iso


async def test_a_profile_says_who_must_be_left_alone(forum, start):
    forum.shows_time_zones = True
    forum.add_user("shy", bio_raw="No thanks #nobot", timezone="Asia/Tokyo")
    forum.add_user("banned", suspended_till=iso(forum.clock() + DAY))
    forum.add_user("pardoned", suspended_till=iso(forum.clock() - DAY))
    forum.add_user("closed", can_send_private_message_to_user=False)
    bot = await start()
    shy, banned, pardoned, closed, group, itself = await bot.adapter.people(
        ["shy", "banned", "pardoned", "closed", "staff", "askbot"]
    )
    assert (shy.bio, shy.timezone, shy.email) == ("No thanks #nobot", "Asia/Tokyo", None)
    assert (banned.deactivated, pardoned.deactivated, group.deactivated) == (True, False, True)
    assert closed.busy_until > forum.clock()
    assert itself.is_bot


async def test_a_hidden_profile_is_not_a_missing_person(forum, start):
    forum.add_user("newcomer", hidden=True)
    bot = await start()
    await bot.public_post()
    forum.without("/u/alice.json")
    assert not any(each.deactivated for each in await bot.adapter.people(["newcomer", "alice"]))
    for person in await bot.adapter.people(["newcomer", "alice"]):  # a stop outlives a rename
        assert person.lasting_id == str(forum.users[person.id].id)
    assert await bot.adapter.history("newcomer") == []
    forum.without("/u/*")
    assert not (await bot.adapter.people(["anyone"]))[0].deactivated


async def test_email_is_read_only_when_the_owner_asks(forum, start):
    forum.users["askbot"].profile["admin"] = True
    await (await start()).adapter.people(["alice"])
    assert not forum.requests("*/emails.json")
    (alice,) = await (await start(link_by_email=True)).adapter.people(["alice"])
    assert alice.email == "alice@example.com"


async def test_a_history_holds_whole_public_posts_and_no_excerpts(forum, start):
    topic = forum.add_post("alice", "Salt & pepper", title="Spices")
    forum.reply(topic, "alice", "long " * 200 + "end")
    for number in range(50):
        forum.add_post("bob", f"filler {number}")
    forum.message("alice", "in private")
    history = await (await start()).adapter.history("alice")
    assert [post.text for post in history] == ["long " * 200 + "end", "Spices\n\nSalt & pepper"]


async def test_search_takes_words_and_returns_whole_public_posts(forum, start):
    text = "To rotate the Kafka certificates, run the playbook and restart each broker."
    forum.reply(forum.add_post("bob", "Hello"), "alice", text)
    forum.message("alice", "My Kafka certificates rotate in private")
    bot = await start()
    (hit,) = await bot.adapter.search('How do I rotate "certificates" in:all @bob #ops l -x?')
    assert hit.text == text
    assert [call.query["q"] for call in forum.requests("/search.json")] == [
        "certificates rotate ops",
        "certificates rotate",
    ]
    assert await bot.adapter.search("is it?") == []


async def test_a_search_limit_that_comes_as_a_200_is_honoured(forum, start):
    bot = await start()
    limited = {"posts": [], "grouped_search_result": {"error": "Too many searches"}}
    forum.fail("/search.json", lambda: web.json_response(limited))
    with pytest.raises(RetryLater):
        await bot.adapter.search("kafka")
    await bot.public_post()


async def test_an_audit_finds_edits_deletions_and_moves_out_of_sight(forum, start):
    bot = await start()
    same, edited, deleted, moved = (forum.add_post("alice", f"post {n}") for n in range(4))
    private = forum.message("alice", "20 minutes")
    known = (await bot.catch_up()).posts
    await bot.restart()
    forum.edit(edited, "post one")
    forum.edit(private, "40 minutes")
    forum.delete(deleted)
    moved.topic.category = forum.add_category("staff", restricted=True)
    batch = await bot.adapter.audit(known)
    assert {post.id: post.text for post in batch.posts} == {
        edited.key: f"{same.topic.title}\n\npost one",
        private.key: "40 minutes",
    }
    assert batch.deleted == [deleted.key, moved.key]


async def test_a_bad_key_or_a_proxys_404_deletes_nothing(forum, start):
    bot = await start()
    post = await bot.public_post()
    forum.fail("*", lambda: web.Response(status=404, content_type="text/html"), rate=1.0)
    batch = await bot.adapter.audit([post])
    assert (batch.deleted, batch.closes(post), batch.unconfirmed) == ([], False, [post.id])
    forum.heal()
    forum.api_key = "another"
    with pytest.raises(AccountUnusable):
        await bot.adapter.audit([post])


async def test_check_says_what_is_missing(forum, start):
    forum.users["askbot"].profile = {"trust_level": 0, "can_send_private_messages": False}
    forum.add_category("staff", restricted=True, bot_sees=False)
    bot = await start(restricted_categories=["staff"], link_by_email=True)
    failures = [finding.text for finding in await bot.adapter.check() if not finding.ok]
    expected = ["cannot see category 'staff'", "private messages", "trust level 1", "email"]
    assert all(words in text for words, text in zip(expected, failures, strict=True))
    forum.api_key = "another"
    (finding,) = await bot.adapter.check()
    assert not finding.ok
    assert "rejected the API key" in finding.text


@pytest.mark.parametrize(
    ("key", "value"),
    [("url", "forum.example"), ("url", "https://a:pw@forum.example"), ("api_key", "se\ncret")],
)
def test_a_bad_setting_is_named_without_its_value(key, value):
    keys = {"url": "https://forum.example", "username": "askbot", "api_key": "k", key: value}
    with pytest.raises(InputError, match=f"accounts.forum.{key}") as failure:
        validate(DiscourseOptions, keys, "accounts.forum")
    assert value not in str(failure.value)
