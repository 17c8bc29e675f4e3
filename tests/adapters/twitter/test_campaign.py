"""A whole campaign, through `askbot run`."""

from tests.fakes.server import Fault
from tests.fakes.server_run import Install
from tests.fakes.twitter import KEYS, FakeX, twitter_spec

CAMPAIGN = """
adapter = "twitter"
[campaigns.wait]
account = "main"
question = "How long was the wait at security?"
answer = "duration"
want = 3
within = "1h"
call = true
strategy = { name = "top-k", k = 3 }
deliver = [{ account = "main", channel = "timeline" }]
watch = { any = ["airport"] }
"""


async def test_a_campaign_calls_replies_once_and_drafts_the_rest(tmp_path):
    async with FakeX(twitter_spec()) as x:
        x.enterprise = True  # so that only askbot stands between the bot and a stranger
        bot = Install(tmp_path, x.account, CAMPAIGN)

        async def drop_replies(call):
            if "reply" in call.arguments:
                call.fault = Fault.ACCEPT_THEN_DROP

        x.before.append(drop_replies)
        async with bot.running():
            await bot.until(lambda: x.requests("/2/tweets/search/recent"))
            stranger = x.add_post("bob", "Stuck at the airport")
            summons = x.add_post("alice", "@askbot I am at the airport")
            await bot.until(lambda: len(x.sent()) == 2)
            assert {tweet.parent for tweet in x.sent()} == {None, summons}
            assert x.notified() == {summons.author.id}

            call, ask = sorted(x.sent(), key=lambda tweet: tweet.parent is not None)
            x.reply(call, "carol", "20 minutes")
            x.reply(ask, "alice", "About 20 minutes, says @bob")
            by_hand = x.reply(stranger, "askbot", "How long was the wait?")
            x.reply(by_hand, "bob", "20 min")
            answer = (await bot.until(lambda: x.sent()[3:]))[0]
        assert "20 minutes" in answer.text
        assert "@" not in answer.text
        assert len(x.sent()) == 4
        timelines = {call.path for call in x.requests("/2/users/*/tweets")}
        assert timelines == {f"/2/users/{x.bot.id}/tweets"}
        assert not [key for key in KEYS.values() if key in bot.log.read_text()]
        (inquiry,) = await bot.inquiries()
        assert (inquiry["replies"], inquiry["value"]) == (3, 1200)


async def test_a_question_gets_one_reply_from_existing_posts(tmp_path):
    async with FakeX(twitter_spec()) as x:
        bot = Install(tmp_path, x.account, 'adapter = "twitter"')
        asked = x.add_post("bob", "When does the Brooklyn ferry terminal reopen?")
        x.reply(asked, "carol", "The Brooklyn ferry terminal will reopen on Monday at six")
        async with bot.running():
            await bot.until(lambda: x.requests("/2/users/*/mentions"))
            question = x.add_post("alice", "@askbot when does the Brooklyn ferry terminal reopen?")
            (answer,) = await bot.until(x.sent)
        assert answer.parent is question
        assert "Monday" in answer.text
        assert x.notified() == {question.author.id}
