"""The subcommands, the Home tab, and `attach`."""

import asyncio

import pytest
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from askbot.adapters.slack import attach, listener
from askbot.contracts.errors import InputError
from tests.fakes.server import Fault
from tests.fakes.slack import until
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN
from tests.fakes.slack_blocks import shown
from tests.fakes.slack_team import QUESTION


async def test_subcommands(slack, team):
    async def ana(text):
        return await slack.command(slack.ana, slack.ops, text)

    await team.start()
    assert await ana("") == await ana("help") and "snooze 2w" in await ana("help")
    assert "Done" in await ana("snooze 2w") and "another 14 days" in await ana("status")
    assert "like this" in await ana("snooze forever")
    assert "try “help”" in await ana("stauts")
    await ana("Stop")
    assert "told me to stop" in await ana("status")
    await ana("start")
    assert "at most 2 questions" in await ana("status")
    await ana("stop :pray:")
    assert "told me to stop" in await ana("status")
    assert all(sent["channel"] == slack.dm(slack.ana) for sent in slack.sent())
    assert "On it" in await slack.command(slack.rae, slack.ops, "stop the Kafka broker, how?")


async def test_the_home_tab(slack, team):
    async def press(label):
        await slack.press(slack.ana, slack.homes[slack.ana], label)
        return shown(slack.homes[slack.ana])

    await team.start(confirm=False)
    await team.mention()
    await team.asked(slack.ana)
    await team.settle()
    home = shown(await slack.open_home(slack.ana))
    assert QUESTION in home and "3 posts of yours" in home
    assert "0 replied" in shown(await slack.open_home(slack.rae))
    assert QUESTION not in shown(await slack.open_home(slack.add_user("dee")))
    assert QUESTION not in await press("I don't know")
    assert "at most 1 question a week" in await press("At most 1")
    assert "at most 0 questions a week" in await press("At most 0")
    assert "at most 2 questions a week" in await press("The usual")
    assert "another 14 days" in await press("Snooze")
    assert "told me to stop" in await press("Stop asking me")
    assert "at most 2 questions" in await press("ask me again")
    assert "0 posts of yours" in await press("Forget me")


async def test_slow_work_is_acknowledged_first_and_done_once(slack, team, monkeypatch):
    await team.start()
    monkeypatch.setattr(listener, "_PATIENCE", 0.05)
    release = asyncio.Event()
    slack.before.append(lambda call: release.wait())
    assert await slack.command(slack.rae, slack.ops, QUESTION) == ""
    await slack.redeliver()
    release.set()
    await until(lambda: len(slack.whispers) == 2)
    await team.settle()
    assert "On it" in slack.whispers[0][1] and len(slack.sent()) == 1


async def test_a_stop_that_failed_is_not_confirmed(slack, team, monkeypatch):
    await team.start()
    monkeypatch.setattr("askbot.loop.privacy.consent.stop", None)
    assert "went wrong" in await slack.command(slack.ana, slack.ops, "stop")


async def test_attached_to_a_hosts_app(slack, team):
    app = AsyncApp(client=AsyncWebClient(BOT_TOKEN, f"{slack.url}/api/"))  # retries are on
    heard = []

    @app.command("/deploy")
    async def deploy(ack):
        await ack("deploying")

    await team.start(listen=False, prepare=lambda bot: attach(app, bot, command="/whoknows"))

    @app.event("app_mention")
    async def mentioned(event):
        heard.append(event["ts"])

    connection = AsyncSocketModeHandler(app, APP_TOKEN)
    await connection.connect_async()
    try:
        await until(lambda: slack.sockets)
        assert await slack.command(slack.rae, slack.ops, "", "/deploy") == "deploying"
        assert "/whoknows stop" in await slack.command(slack.rae, slack.ops, "help", "/whoknows")
        question = await team.mention()
        assert None not in await slack.redeliver(2)  # the host has no listener for one of these
        card = await team.sees("I would ask")
        assert heard[0] == question

        slack.fail("/api/chat.postMessage", Fault.ACCEPT_THEN_DROP)
        await slack.press(slack.rae, card, "Send")
        await team.asked(slack.ana)
        await team.answer(slack.ana)
        await team.sees("and 1 answered")
        assert len(team.asks()) == len(set(team.asks()))
        assert len(slack.requests("/api/apps.connections.open")) == 1
    finally:
        await connection.close_async()


async def test_attach_says_what_is_wrong(slack, team):
    await team.start(listen=False)
    app = AsyncApp(client=AsyncWebClient(BOT_TOKEN, f"{slack.url}/api/"))
    with pytest.raises(InputError, match="Did you mean 'slack'"):
        attach(app, team.bot, account="slak")
    with pytest.raises(InputError, match="AsyncApp"):
        attach(team.bot, app)


async def test_asking_from_a_program_needs_no_socket(slack, team):
    team.settings["accounts"]["slack"]["poll_every"] = 0.3
    await team.start(listen=False)
    asking = asyncio.create_task(team.bot.ask(QUESTION))
    await team.answer(slack.ana, "Use the rotate-certs script.", to=await team.asked(slack.ana))
    assert "rotate-certs" in (await asking).summary
    assert not slack.requests("/api/apps.connections.open")


async def test_topics_and_a_higher_limit_on_the_home_tab(slack, team):
    await team.start()
    await slack.press(slack.cy, await slack.open_home(slack.cy), "At most 10")
    await slack.press(slack.cy, slack.homes[slack.cy], "Choose topics")
    await slack.submit(slack.cy, wanted="kafka, <!channel>", unwanted="billing")
    home = shown(slack.homes[slack.cy])
    assert "at most 10 questions a week" in home and "never ask you about: billing" in home
    await team.mention()
    await team.sees("Cy: volunteered for kafka")
    assert "asked about: helm." in await slack.command(slack.cy, slack.ops, "topics helm")


async def test_a_steward_who_never_posted_is_found_by_handle(slack, team):
    slack.add_user("dee")
    await team.start(stewards={"kafka": ["@dee", "nobody"]})
    await team.mention()
    await team.sees("Dee: looks after kafka")
