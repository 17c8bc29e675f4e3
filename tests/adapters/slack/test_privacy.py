"""Who may ask, and what they may be shown."""

import time

import pytest

from askbot.contracts.time import DAY
from tests.fakes.slack_blocks import shown
from tests.fakes.slack_team import QUESTION

SECRET = "Rotate the Kafka certificates with the hunter2 script on the bastion."


@pytest.mark.parametrize("standing", [{"is_restricted": True}, {"team_id": "T00000002"}])
async def test_guests_and_outsiders_cannot_ask(slack, team, standing):
    guest = slack.add_user("gus", **standing)
    await team.start(confirm=False)
    assert "only full members" in await slack.command(guest, slack.ops, QUESTION)
    await team.mention(by=guest)
    await team.sees("only full members")
    await team.settle()
    assert len(slack.sent()) == 1


async def test_a_member_who_has_become_a_guest_cannot_ask(slack, team):
    await team.start(confirm=False)
    slack.users[slack.cy]["is_restricted"] = True
    assert "only full members" in await slack.command(slack.cy, slack.ops, QUESTION)


async def test_each_requester_has_a_limit(slack, team):
    await team.start(per_person_per_day=1)
    assert "On it" in await slack.command(slack.rae, slack.ops, QUESTION)
    assert "tomorrow" in await slack.command(slack.rae, slack.ops, "Who owns the lunch rota?")


async def test_a_private_channel_informs_only_requests_made_in_it(slack, team):
    slack.scopes |= {"groups:history", "groups:read"}
    vault, sam = slack.add_channel("vault", private=True), slack.add_user("sam")
    root = slack.write(slack.cy, vault, QUESTION, at=time.time() - DAY)["ts"]
    slack.write(sam, vault, SECRET, root, at=time.time() - DAY + 60)
    team.settings["accounts"]["slack"]["private_channels"] = ["vault"]
    await team.start()
    await team.mention(channel=vault)
    await team.sees("hunter2", vault)
    await team.mention()
    await slack.say(slack.rae, slack.dm(slack.rae), QUESTION)
    await team.settle()
    elsewhere = [shown(message) for message in slack.sent() if message["channel"] != vault]
    assert len(elsewhere) == 2
    for text in elsewhere:
        assert "I would ask" in text and "Sam" not in text


async def test_the_shortcut_does_not_pass_on_anothers_private_words(slack, team):
    vault = slack.add_channel("vault", private=True)
    await team.start(confirm=False)
    await slack.shortcut(slack.rae, vault, await slack.say(slack.cy, vault, QUESTION))
    await team.settle()
    assert "in private" in slack.whispers[0][1] and slack.sent() == []


@pytest.mark.parametrize("kind", [{"joined": False}, {"private": True}, {"external": True}])
async def test_a_command_where_the_bot_may_not_speak_is_answered_privately(slack, team, kind):
    room = slack.add_channel("elsewhere", **kind)
    await team.start()
    assert "direct message" in await slack.command(slack.rae, room, QUESTION)
    await team.asked(slack.rae, "I would ask")
    assert slack.sent(room) == []


async def test_a_mention_in_front_of_another_organisation_is_answered_privately(slack, team):
    room = slack.add_channel("partner", external=True)
    await team.start()
    await team.mention(channel=room)
    await team.asked(slack.rae, "I would ask")
    assert slack.sent(room) == []


async def test_bots_the_departed_and_the_busy_are_not_asked(slack, team):
    await team.start(confirm=False)
    slack.users[slack.ben]["deleted"] = True
    slack.dnd[slack.cy] = (int(time.time()) - 60, int(time.time()) + 3600)
    await team.mention()
    await team.asked(slack.ana)
    await team.settle()
    assert team.asks() == [slack.ana]
