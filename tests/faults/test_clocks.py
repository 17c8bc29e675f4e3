"""The bot's clock is moved; the platform's is not."""

import asyncio
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from askbot.bot import Bot
from askbot.config.settings import Settings
from askbot.contracts.time import DAY, HOUR, MINUTE, SimulatedClock, iso
from askbot.ledger import accounts, inquiries
from tests.faults.communities import Workspace
from tests.faults.site import Site


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(error=0.0)
    clock.time = lambda: time.time() + clock.error
    monkeypatch.setattr("askbot.bot.time", clock)
    return clock


async def test_a_clock_that_is_set_back_holds_nothing_up(community, tmp_path, clock, caplog):
    ana, ben = community.join("ana"), community.join("ben")
    clock.error = HOUR
    async with Site(tmp_path, community) as site, site.embedded():
        await community.chat(ana, "Just landed in Oslo")
        (ask,) = await site.until(community.asks)
        clock.error = 0
        await site.until(lambda: "the clock jumped back by" in caplog.text)
        outside_any_thread = isinstance(community, Workspace)
        await community.answer(
            ask._replace(place=None) if outside_any_thread else ask, "20 minutes"
        )
        await community.chat(ben, "Just landed in Oslo")
        await site.until(lambda: site.values("Oslo") == [1200] and len(community.asks()) == 2, 30)
        assert site.inquiry("Oslo").deadline <= time.time() + HOUR


async def test_a_clock_set_back_during_a_poll_does_not_end_the_polling(site, forum, clock, caplog):
    async def set_back(call):
        if call.matches("/notifications.json"):
            forum.before.remove(set_back)
            clock.error = 0
            await site.until(lambda: "the clock jumped back" in caplog.text)
            await asyncio.sleep(0.5)

    clock.error = HOUR
    async with site.embedded():
        forum.before.append(set_back)
        await site.until(lambda: not clock.error)
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(forum.asks, 30)


async def test_a_reply_from_while_the_bot_was_down_outlives_a_clock_set_back(tmp_path, clock):
    async with Workspace() as slack, Site(tmp_path, slack) as site:
        clock.error = HOUR
        async with site.embedded():
            await slack.chat(slack.join("ana"), "Just landed in Oslo")
            (ask,) = await site.until(slack.asks)
        await slack.answer(ask, "It took me 20 minutes")
        clock.error = 0
        async with site.embedded():
            await site.until(lambda: site.values("Oslo") == [1200], 30)


async def test_after_a_jump_past_the_deadline_replies_are_heard_first(site, forum, clock, caplog):
    site.campaign["want"] = 1
    site.settings["accounts"]["main"]["poll_every"] = "10m"
    await forum.chat("ana", "Just landed in Oslo")
    site.write_config()
    async with Bot.from_config(site.config, campaigns=True):
        await site.until(lambda: [ask for ask in site.asks() if ask.state == "sent"])
        await forum.answer(forum.asks()[0], "It took me 20 minutes")
        clock.error = DAY
        await site.until(lambda: site.inquiry("Oslo").state != "open")
    assert site.inquiry("Oslo").state == "answered"
    assert "the clock jumped forward" in caplog.text


async def test_a_slot_that_the_clock_repeats_opens_once(site, clock, caplog):
    def polled():
        return site.read(accounts.get, "main").caught_up_at or 0

    site.campaign |= {"repeat": "0 * * * *", "watch": {"any": ["landed"]}}
    hour = (time.time() // HOUR + 2) * HOUR
    clock.error = hour - time.time() - MINUTE
    async with site.embedded():
        for jumps, moment in enumerate((hour + 1, hour - MINUTE, hour + 1), start=1):
            clock.error = moment - time.time()
            await site.until(lambda jumps=jumps: caplog.text.count("clock jumped") == jumps)
            await site.until(lambda moment=moment: moment + 1 < polled() < moment + MINUTE)
        assert len(site.read(inquiries.latest, None)) == 1


@pytest.mark.parametrize(
    ("start", "opened"),
    [
        (datetime(2027, 3, 27, tzinfo=UTC), ["03-27T01:30", "03-28T01:00", "03-29T00:30"]),
        (datetime(2027, 10, 30, tzinfo=UTC), ["10-30T00:30", "10-31T00:30", "11-01T01:30"]),
    ],
    ids=["02:30 is skipped", "02:30 comes twice"],
)
async def test_a_daily_campaign_opens_once_a_day_across_summer_time(start, opened):
    campaign = {"account": "main", "question": "How was it?", "watch": {"any": ["airport"]}}
    settings = {
        "database": "sqlite://",
        "operator": "the travel desk",
        "timezone": "Europe/Paris",
        "accounts": {"main": {"adapter": "mock", "backfill": "0s", "poll_every": "1h"}},
        "campaigns": {"wait": campaign | {"repeat": "30 2 * * *"}},
    }
    clock = SimulatedClock(start.timestamp())
    async with Bot(Settings.model_validate(settings), campaigns=True, clock=clock) as bot:
        await bot.simulation.run_until(clock() + 2.5 * DAY)
        found = await bot.loop.ledger.read(inquiries.latest, None)
    assert [iso(inquiry.opened_at)[5:16] for inquiry in reversed(found)] == opened
