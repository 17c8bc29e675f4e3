import pytest

from tests.fakes.slack import FakeSlack
from tests.fakes.slack_core import Core
from tests.fakes.slack_team import Team


@pytest.fixture
async def slack():
    """A workspace with one channel that the bot is in, and four members."""
    async with FakeSlack() as slack:
        slack.ops = slack.add_channel("ops")
        slack.ana, slack.ben, slack.cy, slack.rae = map(slack.add_user, ("ana", "ben", "cy", "rae"))
        yield slack


@pytest.fixture
async def team(slack, tmp_path):
    team = Team(slack, tmp_path)
    yield team
    await team.stop()


@pytest.fixture
async def core(slack):
    core = Core(slack)
    yield core
    if core.adapter:
        await core.adapter.close()
