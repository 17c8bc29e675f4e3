"""Slack's oddities, through the whole bot."""

import json
import time

import pytest

from askbot.contracts.records import Who
from askbot.contracts.time import DAY
from askbot.ledger import people
from tests.fakes.slack_blocks import shown
from tests.fakes.slack_team import ANSWER, QUESTION
from tests.support import shared


@pytest.mark.parametrize("number", range(6))
async def test_replies_with_emoji_forwards_or_snippets_or_sent_through_an_app(slack, team, number):
    case = json.loads(shared("faults/slack-replies.jsonl").read_text().splitlines()[number])
    await team.start(confirm=False)
    await team.mention()
    await team.asked(slack.ana)
    await slack.say(slack.ana, slack.dm(slack.ana), **case["message"])
    if "shows" in case["right"]:
        await team.sees(case["right"]["shows"], slack.ops)
        return
    await team.settle()
    ana = Who("slack", slack.ana)
    assert (await team.bot.loop.ledger.read(people.consent, [ana]))[ana].stopped_at
    assert not any(case["message"]["text"][:11] in shown(sent) for sent in slack.sent(slack.ops))


async def test_screenshots_travel_both_ways(slack, team):
    await team.start(confirm=False)
    await team.mention(files=[slack.add_file(slack.rae, "error.png")])
    await team.asked(slack.ana, "error.png")
    fix = slack.add_file(slack.ana, "fix.png")
    await slack.say(slack.ana, slack.dm(slack.ana), ANSWER, subtype="file_share", files=[fix])
    await team.sees("fix.png", slack.ops)
    await team.settle()
    shared_in = [(channel, name) for channel, _, name, _ in slack.shared_files()]
    assert shared_in.count((slack.dm(slack.ana), "error.png")) == 1
    assert shared_in.count((slack.ops, "fix.png")) == 1


@pytest.mark.parametrize("change", ["none", "deleted", "private"])
async def test_an_answer_that_went_out_of_sight_during_downtime_is_not_quoted(slack, team, change):
    dev, then = slack.add_channel("dev"), time.time() - 20 * DAY
    root = slack.write(slack.cy, dev, QUESTION, at=then)["ts"]
    answer = slack.write(slack.ana, dev, f"For the Kafka certificates: {ANSWER}", root, then + 60)
    await team.start()
    await team.stop()
    if change == "deleted":
        await slack.delete(dev, answer["ts"])
    elif change == "private":
        slack.make_private(dev)
    await team.start()
    await team.mention()
    await team.sees("", slack.ops)
    await team.settle()
    assert ("rotate-certs" in team.transcript()) == (change == "none")


async def test_in_a_read_only_channel_the_requester_hears_by_direct_message(slack, team):
    await team.start(confirm=False)
    slack.rooms[slack.ops].read_only = True
    await team.mention()
    await team.asked(slack.ana)
    await team.answer(slack.ana)
    await team.sees(ANSWER, slack.dm(slack.rae))
