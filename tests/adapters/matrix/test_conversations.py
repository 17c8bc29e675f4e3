"""The real commands, from a person's first word to the answer."""

import json

import pytest

from askbot.history.archive.files import load_history
from tests.adapters.matrix.app import ENCRYPTED, app_of
from tests.adapters.matrix.rig import eventually
from tests.faults.site import Site, kill

IMPATIENT = "from askbot.adapters.matrix import poller; poller.KEY_PATIENCE = 0"


def site_on(home, folder, database=None):
    home.account_keys = lambda: home.settings(adapter="matrix")
    return Site(folder, home, database)


@pytest.fixture
async def site(home, tmp_path):
    async with site_on(home, tmp_path) as site:
        yield site
        assert "Traceback" not in site.log


async def said(home, kind, to=None, holding=""):
    """Wait for a message of the bot's."""

    async def probe():
        for event in await home.sent():
            stamp, text = event["content"]["askbot.message"], event["content"].get("body", "")
            is_theirs = to is None or stamp["to"] == to.id
            if stamp["key"].startswith(kind) and holding in text and is_theirs:
                return event
        return None

    return await eventually(probe)


async def accept_and_reply(home, member, text):
    room = (await said(home, "ask", member))["room_id"]
    await member.join(room)
    await member.say(room, text)


async def inquiries(site):
    return json.loads((await site.command("status", "--json")).stdout)["inquiries"]


async def test_a_request_from_question_to_answer(home, site, ana, ben):
    """Polls are ten minutes apart, so all of it comes through the listener."""
    for text in ("I rotate the Kafka certificates each May", "Kafka certificates live in Vault"):
        await ben.say(home.ops, text)
    site.settings |= {"campaigns": {}, "requests": {"want": 1, "wait_for_more": "0s"}}
    site.settings["accounts"]["main"] |= {"backfill": "1d", "poll_every": "10m"}
    await site.start()
    await site.until(lambda: any(call.query.get("timeout", "0") != "0" for call in home.calls))
    question = await ana.say(home.ops, "How do we rotate the Kafka certificates?", mention=home.bot)
    card = await said(home, "progress", holding=ben.handle)
    assert card["content"]["m.relates_to"]["event_id"] == question
    assert not await ben.invitations()
    await eventually(lambda: home.keycaps(home.ops, card["event_id"]))
    await ana.react(home.ops, card["event_id"], "1\ufe0f\u20e3")
    await accept_and_reply(home, ben, answer := "Run rotate.sh on each broker, then restart it")
    assert (await said(home, "progress", holding=answer))["event_id"] == card["event_id"]
    await ana.say(home.ops, "helpful", thread=question)
    await site.until(lambda: site.inquiry("").helpful)
    keys = [event["content"]["askbot.message"]["key"] for event in await home.sent()]
    assert sum(key.startswith("progress") for key in keys) == 1


async def test_a_campaign_with_an_encrypted_reply_a_stop_and_downtime(home, site, ana, ben):
    cy, app = await home.member("cy"), await app_of(ana)
    room = await ana.open_direct(home.bot, initial_state=ENCRYPTED)
    site.campaign |= {"want": 2, "deliver": [{"account": "main", "channel": home.address}]}
    bot = await site.start_listening()
    for member in (ana, ben, cy):
        await member.say(home.ops, "Just landed in Oslo")
    asks = [await said(home, "ask", member) for member in (ana, ben, cy)]
    assert "How long was the wait" in (await app.read(room, asks[0]["event_id"]))["body"]
    await kill(bot)
    await site.command("backup", "saved.db")
    await app.say(room, "20 minutes")
    await accept_and_reply(home, ben, "About 30 minutes")
    await accept_and_reply(home, cy, "stop")
    site.settings["database"] = f"sqlite:///{site.folder / 'restored.db'}"
    await site.command("restore", "saved.db")
    await site.start_listening()
    assert (await said(home, "answer"))["room_id"] == home.ops
    await said(home, "notice-stop", cy)
    assert sorted(site.values("Oslo")) == [1200, 1800]
    for member in (cy, ben):
        await member.say(home.ops, "Just landed in Lima")
    await said(home, "ask", ben, holding="Lima")
    assert [ask.who.person for ask in site.asks()].count(cy.id) == 1


async def test_someone_who_never_accepts_has_not_been_asked(home, site, ana, ben):
    site.campaign |= {"want": 1, "strategy": {"name": "top-k", "k": 1}}
    await site.start_listening()
    await ana.say(home.ops, "Just landed in Oslo")
    invitation = await said(home, "ask", ana)
    await ben.say(home.ops, "Just landed in Oslo")
    await ana.leave(invitation["room_id"])
    await accept_and_reply(home, ben, "20 minutes")
    await site.until(lambda: site.inquiry("Oslo").state == "answered")
    assert [(one["asks"], one["replies"]) for one in await inquiries(site)] == [(1, 1)]
    assert not await ana.invitations()


async def test_the_sender_hears_of_a_message_that_cannot_be_decrypted(home, site, ana):
    app = await app_of(ana)
    room = await ana.open_direct(home.bot, initial_state=ENCRYPTED)
    await app.say(room, "Sent before the bot had any keys")
    await site.start_listening(first=IMPATIENT)
    note = await said(home, "notice", ana)
    assert "couldn't decrypt" in (await app.read(room, note["event_id"]))["body"]
    await site.caught_up()
    assert len(await home.sent()) == 1


async def test_a_new_leader_has_the_keys(home, tmp_path, postgres_url, ana):
    app = await app_of(ana)
    room = await ana.open_direct(home.bot, initial_state=ENCRYPTED)
    async with site_on(home, tmp_path, postgres_url) as site:
        leader = await site.start_listening("worker")
        await site.start("worker")
        await app.say(room, "help")
        await said(home, "notice", ana)
        await ana.say(home.ops, "Just landed in Oslo")
        await said(home, "ask", ana)
        await kill(leader)
        await app.say(room, "20 minutes")  # under the key that only the dead leader was sent
        assert await site.until(lambda: site.values("Oslo")) == [1200]


async def test_check_passes_before_joining_and_fetch_saves_what_is_public(home, site, ana):
    closed = await ana.create(room_alias_name=f"closed-{home.suffix}", invite=[home.bot.id])
    account = site.settings["accounts"]["main"]
    account["private_channels"] = [f"closed-{home.suffix}"]
    assert f"will join {home.address}" in (await site.command("check")).stdout
    assert not await home.bot.rooms()
    await ana.say(home.ops, "In the open")
    await ana.say(closed, "Among ourselves")
    await site.command("fetch", "--account", "main", "--since", "2020-01-01", "--out", "archive")
    assert [post.text for post in load_history(site.folder / "archive")] == ["In the open"]
    account["channels"] = ["#nowhere", account.pop("private_channels")[0]]
    failures = (await site.command("check", expect=2)).stderr
    assert "no room with the address #nowhere:" in failures and "`private_channels`" in failures
