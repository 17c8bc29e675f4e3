"""Real `askbot worker` processes on one PostgreSQL ledger."""

import asyncio
import random
import re
import signal

import pytest
from sqlalchemy import text

from askbot.contracts.errors import InputError
from askbot.ledger import Ledger, accounts
from tests.faults.harness import A_DAY, Crowd, kill_at, spoil
from tests.faults.site import Site, kill
from tests.postgres import drop_connections

POSTS_GAP, POSTS_BURST = 5, 5  # the Discourse adapter's limit on one endpoint


async def test_the_others_finish_the_work_of_a_leader_killed_for_good(
    forum, tmp_path, postgres_url
):
    async with Site(tmp_path, forum, postgres_url) as site:
        crowd = Crowd(site, dice := random.Random(0))
        leader = await site.start_listening("worker", "-v")
        others = [await site.start("worker", "-v") for _ in range(2)]
        await site.until(lambda: site.log.count(" running ") == 3)
        assert site.log.count(" leads") == 1

        async def every_subject():
            while crowd.subjects:
                await crowd.bring_up_a_subject()

        moment = "sent, no response"
        assert await kill_at(moment, leader, forum, dice, 60, every_subject()) == moment
        spoil(forum, seed=0)
        await site.until(
            lambda: sum(a.state in ("sent", "unknown") for a in site.asks()) >= A_DAY, 150
        )
        forum.heal()
        verdict = await crowd.judge()

        assert not verdict.broken
        assert verdict.seen["asks"] > POSTS_BURST + 2 and verdict.seen["replies"]
        assert site.log.count(" leads") == 2
        sends = [call.at for call in forum.requests(forum.SEND)]
        assert len(sends) <= POSTS_BURST + 1 + (sends[-1] - sends[0]) / POSTS_GAP
        for worker in others:
            worker.terminate()
        assert [await worker.wait() for worker in others] == [0, 0]


async def test_the_job_of_a_dead_worker_goes_to_another(forum, tmp_path, postgres_url):
    """DBOS itself would keep it for the worker's return."""
    stuck = """
import asyncio
from askbot.loop.inquiry import advance
advance.advance = lambda *arguments: asyncio.Event().wait()
"""
    async with Site(tmp_path, forum, postgres_url) as site:
        doomed = await site.start_listening("worker", "-v", first=stuck)
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(lambda: "took the job advance" in site.log)
        await site.start_listening("worker")
        assert not forum.asks()
        await kill(doomed)
        await site.until(forum.asks, 30)

        def jobs(db):
            return db.scalar(text("SELECT count(*) FROM dbos.workflow_status"))

        await site.until(lambda: site.read(jobs) == 0)  # finished jobs do not pile up


async def test_a_frozen_leader_loses_the_lead_and_rejoins(forum, tmp_path, postgres_url):
    """As a machine that is cut off would. It is stopped where it holds no other lock."""
    impatient = "from askbot.ledger import presence; presence.SILENCE = 4"
    async with Site(tmp_path, forum, postgres_url) as site:
        frozen = await site.start_listening("worker", first=impatient)
        heir = await site.start_listening("worker")
        site.write(lambda db: frozen.send_signal(signal.SIGSTOP))
        await site.until(lambda: len(set(re.findall(r"(\S+) leads", site.log))) == 2)
        frozen.send_signal(signal.SIGCONT)
        await asyncio.sleep(1)
        await kill(heir)
        await site.caught_up()
        await forum.chat("ana", "Just landed in Oslo")
        assert len(await site.until(forum.asks)) == 1
        assert site.read(accounts.get, "main").read_problem is None


async def test_workers_refuse_sqlite(site):
    assert "postgresql://" in (await site.command("worker", expect=2)).stderr


async def test_workers_start_together_and_outlive_their_connections(forum, tmp_path, postgres_url):
    async with Site(tmp_path, forum, postgres_url) as site:
        site.settings["console"]["listen"] = "127.0.0.1:0"
        for flags in (["--console"], []):
            await site.start("worker", *flags)
        await site.until(lambda: site.log.count(" running ") == 2)
        await site.caught_up()
        site.read(drop_connections)
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(lambda: forum.asks() and site.log.count(" leads") == 2)
        assert site.log.count("Console: ") == 1 and "Traceback" not in site.log


def test_a_role_that_may_not_create_tables_is_told_so(postgres_url):
    with pytest.raises(InputError, match="permission denied for schema public"):
        Ledger(f"{postgres_url}?options=-crole%3Dpg_read_all_data")
