import pytest

from askbot.admin.schedules import check_schedules
from tests.loop.test_polls import poll, team

WEEKLY = poll(repeat="0 13 * * mon")
SATURDAYS = poll(repeat="0 10 * * sat", within="1d")
NIGHTS = {"quiet_hours": "22:00-08:00", "quiet_days": ["sat", "sun"]}


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ({"campaigns": {"a": WEEKLY}}, ""),
        ({"campaigns": {"a": poll(repeat="0 13 * * *")}}, "people, and there are 20"),
        ({"campaigns": {"a": WEEKLY, "b": WEEKLY}}, "leaves it 10, beside b"),
        ({"campaigns": {"a": WEEKLY}, "limits": {"asks_per_day": 10}}, "20 asks do not fit"),
        ({"campaigns": {"a": SATURDAYS}, "limits": NIGHTS}, "within quiet time"),
        ({"campaigns": {"a": SATURDAYS | {"within": "3d"}}, "limits": NIGHTS}, ""),
        ({"campaigns": {"a": poll(audience={"channel": "nope"})}}, "no channel 'nope'"),
    ],
)
async def test_check_says_when_a_schedule_cannot_be_met(stage, chat, tables, problem):
    team(chat)
    await stage.start(tables)
    failures = [found.text async for found in check_schedules(stage.bot.loop) if not found.ok]
    assert problem in failures[0] if problem else failures == []
