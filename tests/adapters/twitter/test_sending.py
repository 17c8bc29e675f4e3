"""X's rules for automated posts, drafts, and the rest of the adapter."""

import logging

import pytest
from msgspec.structs import replace
from yarl import URL

from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused
from askbot.contracts.messages import Link, Message, Quote, Text
from tests.fakes.server import Fault
from tests.fakes.twitter import DUPLICATE, KEYS, NOT_SUMMONED, problem


def call(x, *parts):
    return Message("call-1", "call", parts or (Text("How long is the wait at JFK?"),), x.clock())


def reply(x, tweet):
    parts = (Text("How long was the wait? 5 & up?"),)
    return Message("ask-1", "ask", parts, x.clock(), to=tweet.author.id, reply_to=tweet.id)


async def test_what_x_forbids_is_refused_even_where_its_api_would_allow_it(x, start):
    x.enterprise = True
    bot = await start()
    summons = x.add_post("alice", "@askbot hello")
    allowed = reply(x, summons)
    forbidden = [
        reply(x, x.add_post("alice", "stuck at the airport")),
        reply(x, x.reply(summons, "bob", "inherits the mention")),
        replace(allowed, to=x.users["bystander"].id),
        replace(allowed, direct=True),
        replace(allowed, reply_to=None),
        replace(allowed, reply_to="404"),
        replace(allowed, parts=(Quote("長" * 141),)),
    ]
    for message in forbidden:
        with pytest.raises(Refused):
            await bot.send(message)
    assert not x.requests("POST /2/tweets")
    await bot.send(allowed)
    await bot.restart()
    with pytest.raises(Refused, match="one automated reply"):
        await bot.send(replace(allowed, key="again", parts=(Text("Any news?"),)))
    assert len(x.sent()) == 1


async def test_a_reply_drops_the_bystanders_that_the_post_mentioned(x, driver, start):
    bot = await start()
    await bot.send(reply(x, x.add_post("alice", "@askbot @bystander how long is it?")))
    assert x.notified() == {driver.person}


async def test_a_reply_to_an_edited_post_goes_to_its_latest_version_and_is_found(x, start):
    bot = await start()
    original = x.add_post("alice", "@askbot how lnog?")
    edited = x.edit(original, "@askbot how long?")
    receipt = await bot.send(reply(x, original))
    assert x.post(receipt.post).parent is edited
    assert await bot.adapter.find(reply(x, original)) == receipt


@pytest.mark.parametrize(
    ("detail", "kind"),
    [
        (DUPLICATE, Refused),
        (NOT_SUMMONED, Refused),
        ("Reply to this conversation is not allowed because you have not been mentioned", Refused),
        ("Your account is suspended and is not permitted to access this feature.", AccountUnusable),
    ],
)
async def test_a_403_is_about_the_post_unless_it_is_about_the_account(x, start, detail, kind):
    bot = await start()
    x.fail("POST /2/tweets", lambda: problem(403, detail), rate=1.0)
    with pytest.raises(kind, match=detail):
        await bot.send(call(x))


async def test_a_call_with_a_link_is_priced_and_found_after_a_500(x, driver, start):
    bot = await start()
    message = call(x, Text("Salt & pepper? "), Link("https://example.com/about", "About"))
    assert await bot.adapter.find(message) is None
    x.fail("POST /2/tweets", Fault.ACCEPT_THEN_500)
    with pytest.raises(OutcomeUnknown):
        await bot.send(message)
    assert driver.host.spent == pytest.approx(0.01 + 0.20)
    x.page_size = 1
    x.add_post("askbot", "Something else")
    assert (await bot.adapter.find(message)).post == x.sent()[0].id


async def test_a_draft_opens_ready_and_is_found_though_reworded(x, start):
    bot = await start()
    stranger = x.add_post("bob", "stuck at the airport")
    draft = reply(x, stranger)
    link = URL(bot.adapter.draft_link(draft))
    assert dict(link.query) == {"in_reply_to": stranger.id, "text": draft.plain}
    assert await bot.adapter.find(draft) is None
    by_hand = x.reply(stranger, "askbot", "Sorry to hear. How long did it take?")
    receipt = await bot.adapter.find(draft)
    x.reply(by_hand, "bob", "An hour")
    answer = (await bot.catch_up()).posts[-1]
    assert (answer.text, answer.to_bot, answer.reply_to) == ("An hour", True, receipt.post)


async def test_search_takes_words_and_history_keeps_to_its_limit(x, driver, start):
    bot = await start()
    for number in range(8):
        x.add_post("alice", f"JFK security took {number} minutes")
    hits = await bot.adapter.search('How is "security" at @bob (JFK) OR -not?', limit=3)
    assert x.calls[-1].query["query"] == "security jfk -is:retweet"
    assert len(hits) == 3
    assert len(await bot.adapter.history(driver.person, limit=6)) == 6


async def test_a_profile_holds_the_bio(x, start):
    shy = x.add_user("shy", bio="#nobot")
    (person,) = await (await start()).adapter.people([shy.id])
    assert (person.handle, person.bio, person.followers) == ("shy", "#nobot", 7)


async def test_check_names_a_token_that_cannot_post(x, start):
    bot = await start()
    x.access_level = "read"
    (failure,) = [finding.text for finding in await bot.adapter.check() if not finding.ok]
    assert "Read and write" in failure
    with pytest.raises(AccountUnusable):
        await bot.send(call(x))


async def test_no_key_is_in_any_log_or_error(x, start, caplog):
    caplog.set_level(logging.DEBUG)
    bot = await start()
    await bot.send(await bot.draft_ask())
    x.fail("*", lambda: problem(401, " ".join(KEYS.values())))
    with pytest.raises(AccountUnusable) as failure:
        await bot.catch_up()
    assert "Making API request" in caplog.text
    shown = f"{failure.value} {caplog.text} {bot.adapter.options!r}"
    assert not [key for key in KEYS.values() if key in shown]


async def test_what_was_sent_is_read_back_from_the_timeline(x, driver, start):
    bot = await start()
    x.add_post("askbot", "Long ago", at=x.clock() - 600)
    ask = await bot.draft_ask()
    receipt, call = await bot.send(ask), x.add_post("askbot", "How long was the wait?")
    x.page_size, driver.host.spent = 1, 1.95  # past the share of the budget for sending
    first = await bot.adapter.sent_since(x.clock() - 60, None)
    second = await bot.adapter.sent_since(x.clock() - 60, first.cursor)
    assert second.cursor is None
    found = [
        (t.purpose, t.to, t.reply_to, t.receipt.post) for t in (*first.messages, *second.messages)
    ]
    assert found == [("notice", None, None, call.id), ("ask", ask.to, ask.reply_to, receipt.post)]
    assert second.messages[0].receipt == receipt


async def test_a_repeating_call_gets_the_time_added_instead_of_being_refused(x, start):
    bot = await start()
    for key in ("call-1", "call-2"):
        x.clock.now += 3600
        call = Message(key, "call", (Text("How long was the wait?"),), x.clock())
        receipt = await bot.send(call)
        assert await bot.adapter.find(call) == receipt
    assert x.sent()[1].text == "How long was the wait? (15 Jan 10:00 UTC)"
