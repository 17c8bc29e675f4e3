"""The console in Chromium, over a live bot that faces the fake Slack and the fake forum."""

from contextlib import asynccontextmanager

from playwright.async_api import expect
from yarl import URL

from askbot.bot import Bot
from askbot.config.settings import Settings
from askbot.web.console.server import listen_on, serve
from tests.console.browsing import MANUAL, click_twice, press, shows
from tests.fakes.discourse import FakeDiscourse, discourse_spec
from tests.fakes.slack import FakeSlack, until
from tests.fakes.slack_blocks import shown
from tests.loop.scenes import campaign

SECRET = "Use the staff lane, the door code is hunter2."


@asynccontextmanager
async def reviewing(page, folder, account):
    lanes = campaign(
        question="Which lane is best at {{ subject }}?",
        answer="text",
        want=1,
        review=MANUAL,
        deliver=[{"account": "chat", "channel": "travel"}],
    )
    settings = {
        "database": f"sqlite:///{folder}/askbot.db",
        "operator": "the travel desk",
        "accounts": {"chat": account},
        "limits": {"quiet_hours": "none"},
        "requests": {"wait_for_more": "0s"},
        "campaigns": {"lanes": lanes},
    }
    bot = Bot(Settings.model_validate(settings), campaigns=True, listen=True, seed=0)
    async with bot, serve(bot.desk, listen_on("127.0.0.1:0")) as link:
        await page.goto(str(URL(link).with_path("/review", keep_query=True)))
        yield


async def approve_the_ask(page):
    await page.get_by_label("Question").fill("Which lane is quickest at JFK?")
    await click_twice(page, page.get_by_role("button", name="Approve", exact=True), "slow")


async def release_without_the_secret(page):
    await shows(page.locator("#news"), "1 new")
    await page.locator("#news").click()
    await shows(page.locator(".message"), "hunter2")
    await page.get_by_label("Summary").fill("Use the staff lane.")
    await expect(page.locator(".message")).not_to_contain_text("hunter2")
    await press(page, "Release")


async def test_on_slack(page, tmp_path):
    async with FakeSlack() as slack:
        travel, ana = slack.add_channel("travel"), slack.add_user("ana")
        async with reviewing(page, tmp_path, {"adapter": "slack", **slack.settings()}):
            await until(lambda: slack.sockets, 60)
            await slack.say(ana, travel, "At the airport, JFK again")
            await approve_the_ask(page)
            await until(lambda: slack.sent(slack.dm(ana)), 60)
            await slack.say(ana, slack.dm(ana), SECRET)
            await release_without_the_secret(page)
            (answer,) = await until(lambda: slack.sent(travel), 60)
        assert "Use the staff lane." in shown(answer)
        assert sum("quickest at JFK" in shown(message) for message in slack.sent()) == 1
        assert "hunter2" not in str(slack.sent())


async def test_on_the_forum(page, tmp_path):
    async with FakeDiscourse(discourse_spec()) as forum:
        forum.add_category("travel")
        quick = {"adapter": "discourse", "poll_every": "0.5s", "requests_per_minute": 6000}

        def published():
            return [p for p in forum.sent() if p.topic.category is forum.categories["travel"]]

        async with reviewing(page, tmp_path, forum.account | quick | {"ask_in": "message"}):
            await until(lambda: len(forum.requests("/notifications.json")) > 1, 60)
            forum.add_post("ana", "At the airport, JFK again")
            await approve_the_ask(page)
            (ask,) = await until(forum.sent, 60)
            forum.reply(ask, "ana", SECRET)
            await release_without_the_secret(page)
            (answer,) = await until(published, 60)
        assert "Use the staff lane" in answer.raw
        assert sum("quickest at JFK" in post.raw for post in forum.sent()) == 1
        assert not [post for post in forum.sent() if "hunter2" in post.raw]
