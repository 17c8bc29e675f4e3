"""The short, seeded run of `benchmarks.crashes`, and proof that it can fail."""

import pytest

from tests.faults.harness import AT_SEND, trial

RESENDS = """
from askbot.loop import outbox
outbox._may_repeat = lambda row: True
outbox._personal_barrier = lambda *arguments: None
"""
SAYS_IT_STOPPED = "from askbot.loop import consent; consent.stop = lambda *arguments: None"
SKIPS_REPLIES = "from askbot.loop import collect; collect._file = lambda *arguments: None"


async def test_kills_on_a_forum_break_no_promise(tmp_path, database_url):
    moments = [*AT_SEND[::2], "after a read"]
    verdict = await trial(tmp_path, "discourse", moments, 1, database_url, patience=30)
    assert not verdict.broken
    assert all(verdict.kills[moment] for moment in moments)
    assert verdict.seen["replies"] and verdict.seen["stops"]


async def test_kills_on_slack_break_no_promise(tmp_path):
    verdict = await trial(tmp_path, "slack", [*AT_SEND[1::2], "at random"], 2, patience=30)
    assert not verdict.broken
    assert verdict.seen["replies"] and verdict.seen["stops"]


@pytest.mark.parametrize(
    ("sabotage", "caught"),
    [
        (RESENDS, {"asked twice", "limit exceeded"}),
        (f"{SAYS_IT_STOPPED}\n{SKIPS_REPLIES}", {"opt-out forgotten", "reply lost"}),
    ],
    ids=["outbox", "collect"],
)
async def test_the_harness_catches_a_broken_bot(tmp_path, sabotage, caught):
    moments = ["sent, no response"] * 2
    verdict = await trial(tmp_path, "slack", moments, 3, first=sabotage, patience=20, grace=2)
    assert caught <= set(verdict.broken)
