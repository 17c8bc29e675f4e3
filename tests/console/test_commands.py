"""`review`, `pause` and `resume` beside a running bot, and the commands that serve the console."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import pytest
from typer.testing import CliRunner
from yarl import URL

from askbot.cli import app
from askbot.contracts.errors import InputError
from askbot.testing.fixtures import database_url  # noqa: F401 (SQLite alone)
from tests.console.browsing import MANUAL, delivering, submit, text_of
from tests.loop.scenes import at_the_airport
from tests.support import askbot, in_background

SETTINGS = """
database = "sqlite:///askbot.db"
operator = "the help desk"
limits.quiet_hours = "none"
console.listen = "127.0.0.1:0"
accounts.chat = { adapter = "mock", backfill = "1h" }
[campaigns.wait]
account = "chat"
question = "How long was the wait?"
watch.any = ["airport"]
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "askbot.toml").write_text(SETTINGS)
    return path


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


async def test_the_same_decisions_from_a_terminal(stage, chat, config):
    stage.clock.now = time.time() - 120
    await stage.start(delivering(limits={"quiet_hours": "none"}, review=MANUAL))
    assert "Nothing is waiting" in run("review")
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait("2m")
    asks = {ask["name"]: ask for ask in json.loads(run("review", "--json"))["asks"]}
    item = {name: ask["item"] for name, ask in asks.items()}
    as_listed = f"{item['Ann']}@{asks['Ann']['seen']}"
    assert f"{as_listed}  wait JFK: to Ann" in run("review")

    run("review", "edit", item["Ann"], "Ann, how was JFK?")
    with pytest.raises(InputError, match="ask to Ann has changed since you read it"):
        run("review", "approve", as_listed)
    run("review", "-c", str(config), "reject", item["Cy"])
    run("pause")
    assert "Approved the ask to Bob. It can't go now: all sending is stopped." in run(
        "review", "approve", "--all", "--campaign", "wait"
    )
    await stage.wait("10m")
    assert chat.asks == []
    run("resume")
    await stage.wait("5m")
    assert sorted(chat.asked) == ["ann", "bob"]
    assert [ask.to for ask in chat.asks if "Ann, how was JFK?" in ask.plain] == ["ann"]

    for ask in chat.asks:
        chat.reply(ask, "20 minutes")
    await stage.wait("2m")
    assert "Nothing was waiting." in run("review", "approve", "--all")
    run("review", "edit", "answer-1", "Twenty minutes.")
    run("review", "release", "answer-1", "-c", str(config))
    await stage.wait()
    assert "Twenty minutes." in chat.sent_as("answer")[0].plain

    for arguments, cause in (
        (("review", "approve"), "name the items"),
        (("review", "approve", item["Cy"]), "the ask to Cy was dropped"),
        (("review", "release", "1"), "like ask-12 or answer-7"),
        (("pause", "wiat"), "Did you mean 'wait'"),
    ):
        with pytest.raises(InputError, match=cause):
            run(*arguments)


@asynccontextmanager
async def serving(*arguments):
    """The link that a command prints. It must then stop cleanly."""
    async with in_background(*arguments, stdout=asyncio.subprocess.PIPE) as process:
        async for line in process.stdout:
            if line.startswith(b"Console: "):
                yield URL(line.split()[1].decode())
                break
    assert process.returncode == 0


async def test_a_dry_run_serves_its_scratch_ledger(config, client):
    async with serving("run", "--dry-run") as link:
        assert "A dry run" in await text_of(client, link)
        assert "is stopped" in (await submit(client, link.with_path("/"), do="pause"))[1]
    assert not json.loads(run("status", "--json"))["sending_stopped"]


def test_a_bad_address_stops_the_bot_before_it_starts(config):
    config.write_text(SETTINGS.replace("127.0.0.1:0", "127.0.0.1:99999"))
    assert "console.listen" in askbot("run", expect=2).stderr
    assert json.loads(run("status", "--json"))["accounts"] == []


async def test_the_demo_has_something_to_show(client):
    async with serving("demo", "--serve", "--port", "0") as link:
        assert 'class="interval"' in await text_of(client, link)
        assert "People to ask" in await text_of(client, link.with_path("/review"))
        assert "post=" in await text_of(client, link.with_path("/workbench"))
        assert "Answered" in await text_of(client, link.with_path("/inquiries"))
