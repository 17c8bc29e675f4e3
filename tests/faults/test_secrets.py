"""Plant secrets, provoke errors that repeat them, and search all that askbot writes."""

import json
import re

import pytest
from aiohttp import web
from sqlalchemy import make_url

from askbot.bot import Bot
from askbot.contracts.errors import AskbotError
from tests.fakes.discourse import API_KEY
from tests.fakes.server import FakeServer
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN
from tests.fakes.twitter import KEYS, FakeX
from tests.faults.communities import Workspace
from tests.faults.site import Site

PASSWORD, HOOK, CONSOLE = "pl4nted-password", "pl4nted-webhook-path", "pl4nted-console-token"
SECRETS = (PASSWORD, HOOK, CONSOLE, API_KEY, BOT_TOKEN, APP_TOKEN, *KEYS.values())
CARELESS_ADAPTER = f"""
from askbot.adapters.discourse import DiscourseAdapter
poll, faults = DiscourseAdapter.poll, [RuntimeError("careless with {API_KEY}")]
async def fail_once(adapter, cursor):
    if faults:
        raise faults.pop()
    return await poll(adapter, cursor)
DiscourseAdapter.poll = fail_once
"""


class BrokenHook(FakeServer):
    def routes(self):
        return [web.post("/{path}", self.complain)]

    async def complain(self, request):
        return web.Response(status=500, text=request.path)


def leaks(*texts):
    return [line for text in texts for line in text.splitlines() if any(s in line for s in SECRETS)]


def echo(server, secrets, status):
    """The first answers repeat the credentials, as some proxies' error pages do."""
    words = " ".join(secrets)
    body = {"ok": False, "error": words, "errors": [words], "detail": words}
    server.fail("*", lambda: web.json_response(body, status=status), times=2)


async def test_no_log_export_or_backup_holds_a_secret(forum, tmp_path, database_url):
    url, shared = make_url(database_url), database_url.startswith("postgres")
    if shared and not url.password:
        database_url = url.set(password=PASSWORD).render_as_string(hide_password=False)
    async with (
        Workspace() as slack,
        FakeX() as x,
        BrokenHook() as hook,
        Site(tmp_path, forum, database_url) as site,
    ):
        site.settings["accounts"] |= {
            "team": slack.account_keys(),
            "x": x.account | {"adapter": "twitter"},
        }
        site.settings["console"] = {"listen": "127.0.0.1:0", "token": CONSOLE}
        site.campaign |= {"want": 1, "deliver": [{"webhook": f"{hook.url}/{HOOK}"}]}
        echo(slack, [BOT_TOKEN, APP_TOKEN], 200)
        echo(x, KEYS.values(), 403)
        forum.fail(forum.SEND, lambda: web.json_response({"errors": [API_KEY]}, status=422))
        bot = await site.start("worker" if shared else "run", "-v", first=CARELESS_ADAPTER)
        await forum.chat("ana", "Just landed in Oslo")
        await forum.chat("ben", "Just landed in Oslo")
        await forum.answer((await site.until(forum.asks))[0], "It took me 20 minutes")
        await site.until(lambda: "the webhook answered 500" in site.log)
        bot.terminate()
        await bot.wait()
        assert "DEBUG" in site.log and "careless with ***" in site.log

        commands = [("status", "--json"), ("export", "asks"), ("export", "replies"), ("export",)]
        results = [await site.command(*command) for command in (*commands, ("backup", "saved.db"))]
        echo(slack, [BOT_TOKEN, APP_TOKEN], 200)
        echo(x, KEYS.values(), 401)
        echo(forum, [API_KEY], 403)
        results.append(await site.command("check", expect=2))
    ledgers = [file.read_text("latin-1") for file in tmp_path.glob("*.db*")]
    sent = [json.dumps(call.body) for server in (hook, forum, slack, x) for call in server.calls]
    printed = [result.stdout + result.stderr for result in results]
    assert not leaks(site.log, *printed, *ledgers, *sent)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"api_key"', '"apikey"'),
        (f'"{API_KEY}"', f'["{API_KEY}"]'),
        (f'"{API_KEY}"', f'"{API_KEY}é"'),
        (f'"{API_KEY}"', API_KEY),
        ('"url" = "http://', f'"url" = "http://askbot:{PASSWORD}@'),
        ('"listen" = "none"', f'"token" = ["{CONSOLE}"]'),
        ('"want" = 4', f'"deliver" = [{{webhook = "htp://127.0.0.1/{HOOK}"}}]'),
        ('sqlite:[^"]*', f"mysql://askbot:{PASSWORD}@127.0.0.1/askbot"),
        ('sqlite:[^"]*', f"postgresql://askbot:{PASSWORD}@127.0.0.1:port/askbot"),
        ('sqlite:[^"]*', f"postgresql://askbot:{PASSWORD}@/askbot?host=FOLDER"),
        ('sqlite:[^"]*', f"postgresql:///askbot?host=FOLDER&password={PASSWORD}"),
    ],
)
async def test_no_complaint_about_a_setting_repeats_a_secret(site, right, wrong):
    site.write_config()
    wrong = wrong.replace("FOLDER", str(site.folder))  # where no server has its socket
    site.config.write_text(re.sub(right, wrong, site.config.read_text()), encoding="utf-8")
    with pytest.raises(AskbotError) as complaint:
        Bot.from_config(site.config)
    assert not leaks(str(complaint.value))
