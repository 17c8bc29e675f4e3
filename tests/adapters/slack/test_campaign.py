"""The real commands: a whole campaign through `askbot run`, then `check` and `fetch`."""

import asyncio
import json
import time

import pytest

from askbot.history.archive.files import load_history
from tests.fakes.server import Fault
from tests.fakes.slack import until
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN
from tests.fakes.slack_blocks import EVERYONE, shown
from tests.fakes.slack_team import askbot_run
from tests.support import askbot

CONFIG = """
operator = "the travel desk"
limits = {{ quiet_hours = "none" }}

[accounts.slack]
adapter = "slack"
url = "{url}"
bot_token = "{bot_token}"
app_token = "{app_token}"
channels = ["travel"]
ask_in = "{ask_in}"

[campaigns.wait]
account = "slack"
question = "How long was the wait at security?"
answer = "duration"
want = 2
within = "1h"
strategy = {{ name = "top-k", k = 4 }}
deliver = [{{ account = "slack", channel = "ops" }}]
watch = {{ any = ["airport"] }}
"""


@pytest.mark.parametrize("ask_in", ["dm", "thread"])
async def test_a_campaign_survives_a_dropped_send_and_a_kill(slack, tmp_path, ask_in):
    config = tmp_path / "askbot.toml"
    config.write_text(CONFIG.format(**slack.settings(ask_in=ask_in)))
    travel = slack.add_channel("travel", joined=False)
    slack.write(slack.cy, travel, "At the airport, days ago", at=time.time() - 3 * 86400)
    slack.users[slack.rae]["profile"]["status_text"] = "#nobot"

    def asks():
        return {
            message["metadata"]["event_payload"].get("awaits"): message
            for message in slack.sent()
            if "How long" in shown(message) and message["channel"] != slack.ops
        }

    async def reply(person, text):
        ask = asks()[person]
        await slack.say(person, ask["channel"], text, ask.get("thread_ts"))

    slack.fail("/api/chat.postMessage", Fault.ACCEPT_THEN_DROP)
    async with askbot_run(slack, config) as process:
        await until(lambda: slack.rooms[travel].joined)
        people = (slack.rae, slack.ana, slack.ben)
        await asyncio.gather(*(slack.say(who, travel, "Through the airport") for who in people))
        await until(lambda: len(asks()) == 2, 60)
        await reply(slack.ana, "20 minutes <!channel>")
        process.kill()
    await until(lambda: not slack.sockets)
    await reply(slack.ben, "about 30 min")
    async with askbot_run(slack, config) as process:
        (result,) = await until(lambda: slack.sent(slack.ops), 60)

    assert process.returncode == 0
    assert "25 minutes" in shown(result)
    assert sum("To never be asked" in shown(message) for message in slack.sent()) == 2
    assert set(asks()) == {slack.ana, slack.ben} and EVERYONE not in slack.notified
    log = config.with_suffix(".log").read_text()
    assert BOT_TOKEN not in log and APP_TOKEN not in log and "Traceback" not in log
    (inquiry,) = json.loads(askbot("status", "--json", "-c", config).stdout)["inquiries"]
    assert (inquiry["state"], inquiry["asks"], inquiry["value"]) == ("answered", 2, 1500)


async def test_check_and_fetch(slack, tmp_path):
    config, out = tmp_path / "askbot.toml", tmp_path / "history"
    config.write_text(CONFIG.format(**slack.settings(ask_in="dm")))
    travel = slack.add_channel("travel", joined=False)
    root = slack.write(slack.ana, travel, "At the airport", at=time.time() - 3600)["ts"]
    slack.write(slack.ben, travel, "Safe trip", root, at=time.time() - 3000)
    slack.write(slack.cy, slack.dm(slack.cy), "Between us", at=time.time() - 3600)

    checked = await asyncio.to_thread(askbot, "check", "-c", config)
    assert "will join #travel" in checked.stdout
    fetch = ("fetch", "-c", config, "--account", "slack", "--since", "2020-01-01", "--out", out)
    await asyncio.to_thread(askbot, *fetch)
    assert [post.text for post in load_history(out)] == ["At the airport", "Safe trip"]
    assert slack.sent() == []
