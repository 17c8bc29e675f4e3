"""The short, seeded run of `benchmarks.crashes`, and proof that it can fail."""

import random
import time

import pytest

from tests.faults.communities import QUESTION
from tests.faults.harness import AT_SEND, ROLLBACKS, Crowd, trial
from tests.faults.site import SUBJECTS, kill

RESENDS = """
from askbot.adapters.slack import SlackAdapter
from askbot.loop.ask import outcomes, sending
del SlackAdapter.sent_since
outcomes.may_repeat = lambda row: True
sending._personal_barrier = lambda *arguments: None
"""
SAYS_IT_STOPPED = "from askbot.loop.privacy import consent; consent.stop = lambda *arguments: None"
SKIPS_REPLIES = "from askbot.loop.collect import filing; filing.file = lambda *arguments: None"


async def test_kills_on_a_forum_break_no_promise(tmp_path, database_url):
    moments = [*AT_SEND[::2], "after a read"]
    verdict = await trial(tmp_path, "discourse", moments, 1, database_url, patience=30)
    assert not verdict.broken
    assert all(verdict.kills[moment] for moment in moments)
    assert verdict.seen["replies"] and verdict.seen["stops"] and verdict.seen["answers"]


@pytest.mark.parametrize(
    ("platform", "hazards"),
    [
        ("slack", {"rollback": ROLLBACKS[1]}),
        ("slack", {"second_socket": True}),
        ("x", {"rollback": ROLLBACKS[0]}),
    ],
    ids=["slack-rollback", "slack-second-socket", "x-rollback"],
)
async def test_kills_and_other_hazards_break_no_promise(tmp_path, platform, hazards):
    verdict = await trial(tmp_path, platform, AT_SEND[2:], 2, patience=30, **hazards)
    assert not verdict.broken
    assert verdict.seen["replies"] and verdict.seen["stops"]


@pytest.mark.parametrize(
    ("sabotage", "caught"),
    [
        (RESENDS, {"asked twice"}),
        (f"{SAYS_IT_STOPPED}\n{SKIPS_REPLIES}", {"opt-out forgotten", "reply lost"}),
    ],
    ids=["outbox", "collect"],
)
async def test_the_harness_catches_a_broken_bot(tmp_path, sabotage, caught):
    moments = ["sent, no response"] * 2
    verdict = await trial(tmp_path, "slack", moments, 3, first=sabotage, patience=20, grace=2)
    assert caught <= set(verdict.broken)


async def test_the_harness_catches_asks_past_a_limit_or_a_stop(site, forum):
    crowd = Crowd(site, random.Random(0))
    person = crowd.people[0]
    crowd.stops[person], crowd.starts = time.time() - 2, [time.time() - 1]
    for subject in SUBJECTS[:3]:
        forum.message("askbot", f"{QUESTION} {subject}? <!-- askbot ask-{subject} -->", to=person)
    broken = (await crowd.judge(grace=0)).broken
    assert broken == {"limit exceeded": 1, "asked after a stop": 3, "opt-out forgotten": 1}


async def test_the_harness_catches_a_lost_answer_and_an_ask_that_never_left(site, forum):
    crowd = Crowd(site, random.Random(0))
    site.campaign |= {"want": 1, "deliver": [{"account": "main", "channel": "general"}]}
    bot = await site.start_listening()
    await forum.chat(crowd.people[0], "Just landed in Oslo")
    await site.until(lambda: forum.texts_sent("answer"))
    await forum.chat(crowd.people[1], "Just landed in Lima")  # the second person says to stop
    await site.until(lambda: site.stopped(crowd.people[1]))
    await kill(bot)
    assert not (await crowd.judge(grace=0)).broken
    forum.sent = list  # as if nothing had ever arrived
    broken = (await crowd.judge(grace=0)).broken
    assert broken == {"answer not delivered": 1, "short by an unposted ask": 1}
