"""A plugin that raises or hangs stops its own inquiries, and says so."""

import asyncio
import threading

import pytest

from askbot.adapters.discourse import DiscourseAdapter
from askbot.contracts.messages import STOP_PHRASE
from askbot.loop import context, jobs
from askbot.plugins.answers.duration import Duration
from askbot.plugins.strategies.at_random import Random


class Trouble:
    """Stands in for a plugin's method."""

    def __init__(self, hangs):
        self.hangs, self.calls, self.over = hangs, 0, threading.Event()

    def __call__(self, *arguments):
        self.calls += 1
        if self.hangs:
            self.over.wait()
        raise ZeroDivisionError("the plugin's own fault")


@pytest.fixture(params=[False, True], ids=["raises", "hangs"])
def trouble(request, monkeypatch):
    monkeypatch.setattr(context, "PATIENCE", 3)
    monkeypatch.setattr(jobs, "_AFTER_A_FAULT", 0.2)
    yield (trouble := Trouble(request.param))
    trouble.over.set()


async def test_a_broken_strategy_holds_up_no_other_campaign(site, forum, trouble, monkeypatch):
    lima = {"strategy": "random", "watch": {"subjects": {"Lima": ["Lima"]}}}
    site.settings["campaigns"]["other"] = site.campaign | lima
    del site.campaign["watch"]["subjects"]["Lima"]
    async with site.embedded():
        with monkeypatch.context() as patch:
            patch.setattr(Random, "plan", trouble)
            await forum.chat("ana", "Just landed in Lima")
            said = await site.until(lambda: (inquiry := site.inquiry("Lima")) and inquiry.shortfall)
            assert ("'random' gave no result" if trouble.hangs else "own fault") in said
            await asyncio.sleep(1)
            await forum.chat("ben", "Just landed in Oslo")
            assert [ask.person for ask in await site.until(forum.asks)] == ["ben"]
            assert (trouble.calls == 1) == trouble.hangs
        trouble.over.set()
        await site.until(lambda: len(forum.asks()) == 2)


async def test_a_broken_answer_kind_loses_no_stop_and_no_reply(
    site, forum, trouble, monkeypatch, caplog
):
    async with site.embedded():
        await forum.chat("ana", "Just landed in Oslo")
        await forum.chat("ben", "Just landed in Oslo")
        first, second = await site.until(lambda: len(asks := forum.asks()) == 2 and asks)
        with monkeypatch.context() as patch:
            patch.setattr(Duration, "read", trouble)
            await forum.answer(first, "It took me 20 minutes")
            await forum.answer(second, STOP_PHRASE)
            await site.until(lambda: site.stopped(second.person))
            await site.until(lambda: "failed, and will be tried again" in caplog.text)
        trouble.over.set()
        await site.until(lambda: site.values("Oslo") == [1200])
    assert "It took me 20 minutes" in (await site.command("export", "replies")).stdout


async def test_an_adapter_that_breaks_in_mid_send_is_not_tried_again(
    site, forum, trouble, monkeypatch
):
    send = DiscourseAdapter.send

    async def send_then_fail(adapter, message):
        await send(adapter, message)
        await asyncio.to_thread(trouble)

    monkeypatch.setattr(DiscourseAdapter, "send", send_then_fail)
    async with site.embedded():
        await forum.chat("ana", "Just landed in Oslo")
        await site.until(lambda: [ask for ask in site.asks() if ask.state == "sent"])
    assert len(forum.requests(forum.SEND)) == trouble.calls == 1
