"""Expiry, and forgetting a person."""

import re
import stat
from pathlib import Path

import pytest

from askbot.admin.transfer import fetch
from askbot.contracts.records import Who
from askbot.ledger.schema import metadata
from askbot.testing.platform import ScriptedAdapter
from tests.loop.scenes import card, chatting, request, requests


async def everything_stored(stage):
    def dump(db):
        return repr([db.exec_driver_sql(f"SELECT * FROM {name}").all() for name in metadata.tables])

    text = await stage.bot.loop.ledger.read(dump)
    if stage.database.startswith("sqlite"):
        folder = Path(stage.database.removeprefix("sqlite:///")).parent
        text += repr([file.read_bytes() for file in folder.iterdir()])
    return text


async def test_forgetting_leaves_only_the_id(stage, slack):
    await stage.start(requests(confirm=False))
    slack.join("u7", name="Quillon Vexley", handle="quillon", bio="keeps axolotls")
    slack.post("u7", "My zeppelin is late")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")
    slack.reply(slack.asks[0], "Use the marzipan playbook, and restart each broker in turn.")
    await stage.wait()
    await stage.desk.request(request("u7", "Where is the narwhal dashboard?", key="2"))
    await stage.wait("1s")
    assert "marzipan" in await everything_stored(stage)

    await stage.desk.forget(Who("chat", "u7"))
    stored = await everything_stored(stage)
    for word in ("Quillon", "quillon", "axolotls", "zeppelin", "marzipan", "narwhal"):
        assert word not in stored
    await stage.wait()
    assert card(slack).replaces
    assert "marzipan" not in card(slack).plain

    slack.post("u7", "My dirigible is late too")
    await stage.wait()
    await stage.desk.request(request("sam", "Is the VPN up?", key="3"))
    await stage.wait()
    assert slack.asked == ["u7"]
    assert "dirigible" not in await everything_stored(stage)
    async with stage.bot.loop.accounts["chat"].cache.history(stage.clock.now) as history:
        assert (len(history), "u7" in history.people) == (0, False)


async def test_forgetting_takes_a_person_out_of_others_mentions(stage, chat):
    await stage.start()
    post = chat.post("bob", "Hello you two", mentions=("ann", "cy"))
    await stage.wait()
    await stage.desk.forget(Who("chat", "ann"))
    async with stage.bot.loop.accounts["chat"].cache.history(stage.clock.now) as history:
        assert history.get(post.id).mentions == ("cy",)


async def test_posts_expire(stage, chat):
    await stage.start(keep_posts="2d")
    chatting(chat, "ann")
    await stage.wait()
    assert (await stage.desk.holdings(Who("chat", "ann"))).posts == 1
    stage.skip("3d")
    await stage.wait()
    assert (await stage.desk.holdings(Who("chat", "ann"))).posts == 0
    async with stage.bot.loop.accounts["chat"].cache.history(stage.clock.now) as history:
        assert len(history) == 0


@pytest.mark.parametrize("database_url", ["file"])
async def test_only_its_owner_can_read_a_ledger(stage, chat, tmp_path):
    stage.database = f"sqlite:///{tmp_path / 'askbot.db'}"
    await stage.start()
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    assert modes == dict.fromkeys(["askbot.db", "askbot.db-wal", "askbot.db-shm"], 0o600)


async def test_forgetting_takes_a_name_out_of_what_others_said_and_will_say(stage, slack):
    await stage.start(requests(confirm=False))
    slack.join("u7", name="Quillon Vexley", handle="quillon")
    slack.events.append(slack.post("u7", "Hello").id)
    slack.post(
        "ann", "Lunch with @Quillon. And @quillon-bot, at me@quillon.example", mentions=("u7",)
    )
    await stage.wait()
    await stage.desk.request(request(question="Is the script by Quillon Vexley still the way?"))
    await stage.wait("1s")
    text = "Yes: run the marzipan script that\n@quillon wrote, and restart each broker in turn."
    slack.reply(next(ask for ask in slack.asks if ask.to == "ann"), text)
    await stage.wait("10m")
    assert "@quillon" in card(slack).plain

    await stage.desk.forget(Who("chat", "u7"))
    slack.post("bob", "Where did @quillon go?", mentions=("u7",))
    await stage.wait()
    assert card(slack).replaces
    assert "@someone wrote" in card(slack).plain
    stored = await everything_stored(stage)
    assert set(re.findall(r"(?i)quillon[\w.-]*|vexley", stored)) == {
        "quillon-bot",
        "quillon.example",
    }


async def test_a_fetch_leaves_out_the_forgotten(stage, chat, tmp_path, monkeypatch):
    async def backfill(self, since, cursor):
        return await self.poll(None)

    await stage.start()
    chat.join("u7", handle="quillon")
    chat.post("u7", "My zeppelin is late")
    chat.post("bob", "Bad luck, @quillon", mentions=("u7",))
    await stage.wait()
    await stage.desk.forget(Who("chat", "u7"))
    await stage.wait()
    chat.post("u7", "Is my dirigible late?", to_bot=True)
    monkeypatch.setattr(ScriptedAdapter, "backfill", backfill)
    assert await fetch(stage.bot, "chat", 0.0, tmp_path / "out") == 1
    written = "".join(file.read_text() for file in (tmp_path / "out").iterdir())
    assert "Bad luck" in written
    assert not re.search("u7|quillon|zeppelin|dirigible", written)
