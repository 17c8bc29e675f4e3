"""Audiences, fair shares, and votes."""

from collections import Counter

import pytest

from askbot.contracts.errors import InputError
from askbot.contracts.records import Who
from tests.loop.scenes import later, request, requests
from tests.loop.test_standing_campaigns import PEOPLE, TO_TEAM, everyone_posts, pulse


def poll(sample=None, **changes):
    return {
        "account": "chat",
        "question": "How was your week, from 1 to 5?",
        "answer": "rating",
        "audience": {"channel": "team", "sample": sample},
        "within": "1h",
        "deliver": TO_TEAM,
    } | changes


def team(platform, people=PEOPLE):
    for person in people:
        platform.join(person)
    platform.members["team"] = list(people)


async def tap(stage, ask, label):
    (action,) = [action for action in ask.actions if action.label == label]
    return await stage.desk.press(Who("chat", ask.to), action.name, action.value)


async def weeks(stage, number):
    for _ in range(number):
        began = stage.clock.now
        stage.skip("59m")
        await stage.wait("15m")
        await later(stage, "1h")
        stage.clock.now = began
        stage.skip("7d")


async def test_every_member_is_asked_and_told_why(stage, slack):
    team(slack, PEOPLE[:6])
    slack.join("robot", is_bot=True)
    slack.members["team"].append("robot")
    await stage.start(campaigns={"pulse": poll()})
    await stage.wait()
    assert sorted(slack.asked) == PEOPLE[:6]
    assert "I'm asking the members of #team." in slack.asks[0].plain
    assert [action.label for action in slack.asks[0].actions][:6] == [*"12345", "I don't know"]
    for ask, score in zip(slack.asks, "444444", strict=True):
        assert slack.sent_as("answer") == []
        await tap(stage, ask, score)
        await stage.wait()
    (result,) = slack.sent_as("answer")
    assert "6 answered (100%) of the 6 who were asked." in result.plain
    assert "biased" not in result.plain


async def test_a_sample_goes_round_the_whole_group(stage, slack):
    team(slack)
    await stage.start(campaigns={"pulse": poll(5, repeat="0 13 * * mon")})
    await weeks(stage, 4)
    assert [len(view.asked) for view in await stage.inquiries()] == [5] * 4
    assert sorted(slack.asked) == sorted(PEOPLE)
    assert "picked at random from the members of #team" in slack.asks[0].plain


async def test_a_member_who_is_asleep_is_asked_on_waking(stage, slack):
    team(slack, ["ann"])
    slack.join("ann", timezone="America/Los_Angeles")  # 04:00 there
    await stage.start(campaigns={"pulse": poll(within="8h")})
    await stage.wait("5m")
    assert slack.asked == []
    await later(stage, "4h")
    assert slack.asked == ["ann"]


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        (
            {"limits": {"never_ask": ["p1"]}},
            "1 of 20 could not be asked: they are on the never",
        ),
        ({"limits": {"asks_per_day": 10}}, "12 of 20 could not be asked: the campaign has had its"),
        ({"campaigns": {"pulse": poll(audience={"group": "nope"})}}, "there is no group 'nope'"),
    ],
)
async def test_a_shortfall_gives_its_reason(stage, slack, tables, reason):
    team(slack)
    await stage.start({"campaigns": {"pulse": poll()}} | tables)
    await stage.wait()
    assert reason in (await stage.inquiry()).shortfall


async def test_a_list_is_polled_by_id_or_handle(stage, slack):
    team(slack)
    await stage.start(campaigns={"pulse": poll(audience={"people": ["p1", "@p2", "p1", "gone"]})})
    await stage.wait()
    assert sorted(slack.asked) == ["p1", "p2"]


async def test_the_result_counts_changed_votes_comments_and_unread_replies(stage, slack):
    team(slack, PEOPLE[:6])
    days = {"question": "Which day?", "answer": "choice", "choices": ["Tuesday", "Friday"]}
    await stage.start(campaigns={"pulse": poll(**days)})
    await stage.wait()
    first, second, third, fourth, *_ = slack.asks
    for ask, label in ((first, "Friday"), (first, "Tuesday"), (second, "Tuesday")):
        await tap(stage, ask, label)
        await stage.wait()
    slack.reply(second, "The big room on the third floor has the better projector.")
    slack.reply(third, "2")
    slack.reply(fourth, "The one after the planning meeting works best for me.")
    await stage.wait("5m")
    await later(stage, "1h")
    answer = (await stage.inquiry()).answer
    assert (answer.counts, answer.unread) == ({"Tuesday": 2, "Friday": 1}, 1)
    assert (answer.response_rate, answer.audience) == (0.5, 6)
    assert [notice.to for notice in slack.sent_as("notice")] == [fourth.to]
    shown = slack.sent_as("answer")[-1].plain
    assert "1 reply could not be read" in shown and "Comment: The big room" in shown
    assert shown.count("those who did not answer may think differently") == 1


@pytest.mark.parametrize(
    ("kind", "listed"),
    [("yes-no", "1. Yes\n2. No"), ("opinion", "3. Negative"), ("rating", "1, 2, 3, 4, 5")],
)
async def test_without_buttons_the_options_are_listed(stage, chat, kind, listed):
    team(chat, ["ann"])
    await stage.start(campaigns={"pulse": poll(answer=kind)})
    await stage.wait()
    assert listed in chat.asks[0].plain
    chat.reply(chat.asks[0], "2")
    await stage.wait()
    assert (await stage.inquiry()).answer.value in ("no", "neutral", 2)


@pytest.mark.parametrize("limit", [2, 5])
async def test_campaigns_on_one_slot_share_people_and_leave_room(stage, chat, limit):
    campaigns = {name: pulse(repeat="0 13 * * mon") for name in "abc"}
    limits = {"asks_per_person_per_week": limit}
    await stage.start(requests(confirm=False), campaigns=campaigns, limits=limits)
    everyone_posts(chat)
    stage.skip("59m")
    await stage.wait("10m")
    views = await stage.inquiries()
    assert sorted(len(view.asked) for view in views) == [6, 7, 7]
    assert not any("asked about this" in view.shortfall for view in views)
    chat.join("rae")
    await stage.desk.request(request())
    await stage.wait()
    assert len((await stage.inquiry()).asked) == 2


async def test_an_early_slot_does_not_starve_a_later_one(stage, chat):
    team(chat)
    campaigns = {"early": poll(repeat="0 13 * * mon"), "late": poll(repeat="10 13 * * mon")}
    await stage.start(campaigns=campaigns)
    await weeks(stage, 2)
    views = await stage.inquiries()
    assert [len(view.asked) for view in views] == [10] * 4
    assert "shared with late" in views[0].shortfall
    assert set(Counter(chat.asked).values()) == {2}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"audience": None}, "either a `watch` table or an `audience`"),
        ({"audience": {"channel": "a", "group": "b"}}, "one of channel, group and people"),
        ({"strategy": "quota"}, "would bias a poll"),
        ({"anonymous": True, "max_asks": 4}, "needs 5 replies"),
    ],
)
async def test_a_poll_that_cannot_work_is_refused(stage, chat, changes, message):
    with pytest.raises(InputError, match=message):
        await stage.start(campaigns={"pulse": poll(**changes)})
