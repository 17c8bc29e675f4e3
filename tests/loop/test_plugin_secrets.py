"""A plugin's secret option is in neither the ledger nor the logs."""

import logging
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from msgspec.structs import replace
from pydantic import SecretStr

from askbot.config.plugins import installed
from askbot.ledger import inquiries
from askbot.plugins.answers.duration import Duration
from askbot.testing.stage import Stage
from tests.loop.scenes import at_the_airport, campaign, waits

SECRET = "pl4nted-plugin-key"
KEYED = {"name": "keyed", "key": SECRET}


class Keyed(Duration):
    key: SecretStr


@pytest.fixture
async def stage(tmp_path, monkeypatch):
    entry = EntryPoint("keyed", f"{__name__}:Keyed", "askbot.answers")
    monkeypatch.setitem(installed("answers"), "keyed", entry)
    stage = Stage(f"sqlite:///{tmp_path}/askbot.db")
    yield stage
    await stage.stop()


def on_disk(stage):
    path = Path(stage.database.removeprefix("sqlite:///"))
    return b"".join(file.read_bytes() for file in path.parent.glob("askbot.db*")).decode("latin-1")


async def test_an_error_that_repeats_the_secret_is_redacted(stage, chat, caplog, monkeypatch):
    def careless(kind, text, question):
        raise RuntimeError(f"the service refused {kind.key.get_secret_value()}")

    caplog.set_level(logging.DEBUG, "askbot")
    monkeypatch.setattr(Keyed, "read", careless)
    await stage.start(waits(answer=KEYED))
    stage.bot.loop.on_fault = lambda error: None
    at_the_airport(chat, "ann")
    await stage.wait("5m")
    chat.reply(chat.asks[0], "20 minutes")
    await stage.wait("5m")
    assert "the service refused ***" in caplog.text
    assert SECRET not in caplog.text + on_disk(stage)


async def test_a_secret_that_an_older_version_stored_is_scrubbed_at_the_start(stage, chat):
    await stage.start(waits(answer=KEYED))
    at_the_airport(chat, "ann")
    await stage.wait("5m")
    ledger = stage.bot.loop.ledger
    (old,) = await ledger.read(inquiries.latest, None)
    await ledger.write(inquiries.change, old.id, brief=replace(old.brief, answer=KEYED))
    assert SECRET in on_disk(stage)
    await stage.start(waits(answer=KEYED))
    assert SECRET not in on_disk(stage)
    chat.reply(chat.asks[0], "20 minutes")
    await stage.wait("2h")
    assert (await stage.inquiries())[0].answer.value == 1200


async def test_two_kinds_that_differ_only_in_their_secret_each_keep_their_own(stage, chat):
    keys = {"one": "first-key", "two": "second-key"}
    await stage.start(campaigns={n: campaign(answer=KEYED | {"key": k}) for n, k in keys.items()})
    at_the_airport(chat, "ann")
    await stage.wait("5m")
    loop = stage.bot.loop
    rows = await loop.ledger.read(inquiries.latest, None)
    assert {row.campaign: loop.kind(row).key.get_secret_value() for row in rows} == keys
