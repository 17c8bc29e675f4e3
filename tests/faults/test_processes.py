"""Signals, a second bot, and a ledger that cannot be written."""

import asyncio
import resource
import sqlite3
from contextlib import closing

from askbot.contracts.messages import STOP_PHRASE
from askbot.ledger import LedgerUnavailable, database
from askbot.loop.monitor import polling
from tests.fakes.server import Fault
from tests.faults.communities import Workspace
from tests.faults.site import Site
from tests.postgres import drop_connections


async def test_sigterm_lets_a_send_finish_and_starts_no_other(site, forum):
    bot = await site.start_listening()

    async def interrupt(call):
        if call.matches(forum.SEND):
            bot.terminate()
            await asyncio.sleep(1)

    forum.before.append(interrupt)
    for person in ("ana", "ben", "cy"):
        await forum.chat(person, "Just landed in Oslo")
    assert await bot.wait() == 0
    assert sorted(ask.state for ask in site.asks()) == ["queued", "queued", "sent"]
    assert len(forum.asks()) == 1 and "Traceback" not in site.log


async def test_a_second_run_sends_nothing_twice(community, tmp_path, database_url):
    async def dawdle(call):  # so that both bots see each message while it is on its way
        await asyncio.sleep(0.6 * call.matches(community.SEND))

    people = [community.join(name) for name in ("ana", "ben", "cy", "dee")]
    community.before.append(dawdle)
    async with Site(tmp_path, community, database_url) as site, site.embedded(), site.embedded():
        for person in people:
            await community.chat(person, "Just landed in Oslo")
        for ask in await site.until(lambda: len(asks := community.asks()) >= 4 and asks):
            await community.answer(ask, "It took me 20 minutes")
        await site.until(lambda: site.inquiry("Oslo").state == "answered")
        assert site.values("Oslo") == [1200] * 4
    assert len(community.requests(community.SEND)) == 4


async def test_a_full_disk_stops_all_sending_and_loses_nothing(site, forum):
    bot = await site.start_listening()
    await forum.chat("ana", "Just landed in Oslo")
    await site.until(lambda: [ask for ask in site.asks() if ask.state == "sent"])
    with closing(sqlite3.connect(site.folder / "askbot.db")) as db:
        assert db.execute("PRAGMA wal_checkpoint").fetchone()
    _, most = resource.prlimit(bot.pid, resource.RLIMIT_FSIZE)
    room = len(site.log) + 2000  # for the log, and for less than a page of the ledger
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (room, most))
    await site.until(lambda: "askbot.db is unavailable" in site.log)
    await forum.answer(forum.asks()[0], "It took me 20 minutes")
    await forum.chat("ben", "Just landed in Oslo")
    await asyncio.sleep(2)
    assert len(forum.asks()) == 1 and bot.returncode is None
    assert site.log.count("is unavailable") == 1  # it must not fill what is left with its log

    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (most, most))
    await site.until(lambda: site.values("Oslo") == [1200] and len(forum.asks()) == 2)
    assert "Traceback" not in site.log


async def test_a_send_that_a_locked_ledger_cannot_record_is_not_repeated(
    site, forum, monkeypatch, caplog
):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.3)
    async with site.embedded():
        other = sqlite3.connect(site.folder / "askbot.db", 30, check_same_thread=False)

        async def lock(call):
            if call.matches(forum.SEND):
                forum.after.remove(lock)
                await asyncio.to_thread(other.execute, "BEGIN IMMEDIATE")

        forum.after.append(lock)
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(lambda: "database is locked" in caplog.text)
        await asyncio.sleep(1)
        await forum.answer(forum.asks()[0], "It took me 20 minutes")
        other.close()
        await site.until(lambda: site.values("Oslo") == [1200])
    assert len(forum.requests(forum.SEND)) == 1


async def test_a_dropped_connection_to_postgres_is_made_again(forum, tmp_path, postgres_url):
    async with Site(tmp_path, forum, postgres_url) as site, site.embedded():
        site.read(drop_connections)
        await forum.chat("ana", "Just landed in Oslo")
        assert len(await site.until(forum.asks)) == 1


async def test_a_catch_up_that_could_not_be_stored_is_made_again(tmp_path, monkeypatch):
    """With its socket up, the Slack adapter would otherwise take everything as heard."""
    async with Workspace() as slack, Site(tmp_path, slack) as site:
        ana = slack.join("ana")
        async with site.embedded():
            pass
        slack.write(ana, slack.dm(ana), STOP_PHRASE)
        store, failures = polling._store_polled, [LedgerUnavailable("the disk is full")]

        def fail_once(*arguments):
            if failures:
                raise failures.pop()
            store(*arguments)

        monkeypatch.setattr(polling, "_store_polled", fail_once)
        async with site.embedded():
            await site.until(lambda: site.stopped(ana), 20)


async def test_a_reply_to_an_unconfirmed_ask_reaches_its_own_inquiry(community, tmp_path):
    ana = community.join("ana")

    async def reply_at_once(call):
        if call.matches(community.SEND) and len(asks := community.asks()) == 2:
            await community.answer(asks[0], "It took me 20 minutes")

    community.after.append(reply_at_once)
    community.fail(community.SEND, Fault.ACCEPT_THEN_DROP)
    async with Site(tmp_path, community) as site, site.embedded():
        await community.chat(ana, "Just landed in Oslo")
        await community.chat(ana, "Just landed in Lima")
        first, second = await site.until(lambda: len(asks := community.asks()) == 2 and asks)
        await site.until(lambda: site.values(first.subject) == [1200], 20)
        assert site.values(second.subject) == []


async def test_editing_a_campaign_keeps_its_open_inquiries(site, forum):
    site.campaign["want"] = 2
    async with site.embedded():
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(forum.asks)
    site.campaign |= {"question": "Was it busy at {{ subject }}?", "answer": "yes-no", "want": 9}
    async with site.embedded():
        await forum.chat("ben", "Just landed in Oslo")
        await forum.chat("cy", "Just landed in Lima")
        asks = await site.until(lambda: len(asks := forum.asks()) == 3 and asks)
    assert ["Was it busy" in ask.place.raw for ask in asks] == [a.person == "cy" for a in asks]

    del site.settings["campaigns"]["wait"]  # it asks nobody else, and still hears its replies
    for ask in asks:
        await forum.answer(ask, "Yes, it took me 20 minutes")
    async with site.embedded():
        await site.until(lambda: site.inquiry("Oslo").state == "answered")
    assert site.inquiry("Oslo").answer.value == 1200
    assert len(forum.asks()) == 3


async def test_a_candidate_who_turns_up_during_a_plan_is_not_missed(site, forum):
    async def interleave(call):
        if call.matches("/u/ana.json"):
            forum.before.remove(interleave)
            await forum.chat("ben", "Just landed in Oslo")
            await site.caught_up()

    forum.before.append(interleave)
    async with site.embedded():
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(lambda: len(forum.asks()) == 2, 30)
