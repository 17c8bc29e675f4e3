"""A setting that would do nothing is an error, whether it is misspelt or names nobody."""

import pytest

from askbot import Bot, InputError
from askbot.admin.checking import check
from askbot.config.loading import load_settings
from tests.fakes.slack import FakeSlack

FILE = 'operator = "the desk"\n[accounts.team]\nadapter = "slack"\n'


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "askbot.toml").write_text(FILE)
    return path


def with_dotenv(config, text):
    config.with_name(".env").write_text(text)
    return load_settings(config)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ASKBOT_LIMITS_ASKS_PER_DAY=5", "Did you mean ASKBOT_LIMITS__ASKS_PER_DAY"),
        ("ASKBOT_LIMIT__NEVER_ASK=ceo", "Did you mean ASKBOT_LIMITS__NEVER_ASK"),
        ("ASKBOT__LIMITS__NEVER_ASK=ceo", "Did you mean ASKBOT_LIMITS__NEVER_ASK"),
        ("ASKBOT_NEVER_ASK=ceo", "Did you mean ASKBOT_LIMITS__NEVER_ASK"),
        ("ASKBOT_KEEP_POST=7d", "Did you mean ASKBOT_KEEP_POSTS"),
        ("ASKBOT_CAMPAIGNS_WAIT_REVIEW=people", "two underscores"),
        ("ASKBOT_LIMITS__NEVERASK=ceo", "comes from ASKBOT_LIMITS__NEVERASK"),
        ("ASKBOT_ACCOUNTS__TAEM__BOT_TOKEN=x", "comes from ASKBOT_ACCOUNTS__TAEM__BOT_TOKEN"),
        ("ASKBOT_LIMITS__NEVER_ASK=[ceo, cfo]", "write a list as a,b"),
        ("ASKBOT_LIMITS__QUIET_DAYS=sat sun", "'sat sun' is not a day"),
        ("A=1\n\nASKBOT_LIMITS__ASKS_PER_DAY: 5", "line 3: write it as NAME=value"),
        ("LIMITS__ASKS_PER_DAY=5", "line 1: begin the name with ASKBOT_"),
    ],
)
def test_a_variable_that_sets_nothing_is_an_error(config, line, message):
    with pytest.raises(InputError, match=message):
        with_dotenv(config, line)


def test_variables_mean_what_they_say_and_other_programs_keep_theirs(config):
    settings = with_dotenv(
        config,
        "ASKBOT_LIMITS__NEVER_ASK=ceo, cfo\nASKBOT_LIMITS__QUIET_DAYS=fri,sat\n"
        "ASKBOT_ACCOUNTS__TEAM__BOT_TOKEN=xoxb-${HOME}-1\n"
        "ASKBOT_MCP_TOKEN=1\nASKBOT_SERVICE_HOST=1\nASKBOT_DATABASE_PASSWORD=1\nASKBOT_PORT=1\n",
    )
    assert (settings.limits.never_ask, settings.limits.quiet_days) == (
        ("ceo", "cfo"),
        ("fri", "sat"),
    )
    assert settings.accounts["team"].bot_token == "xoxb-${HOME}-1"


def test_a_missing_secret_is_asked_for_in_the_environment(config):
    with pytest.raises(InputError, match="set ASKBOT_ACCOUNTS__TEAM__BOT_TOKEN in the environ"):
        Bot.from_config(config)


async def test_check_fails_on_each_name_that_is_nobodys(config):
    async with FakeSlack() as slack:
        slack.add_channel("ops")
        ana, _ = slack.add_user("ana"), slack.add_user("ben", deleted=True)
        keys = "".join(f'{key} = "{value}"\n' for key, value in slack.settings().items())
        never = f'[limits]\nnever_ask = ["@Ana", "team:ben", "{ana}", "anna", "taem:ana"]\n'
        config.write_text(f'links = "links.csv"\n{FILE}{keys}{never}')
        rows = "human,account,person\nA,team,ana\nA,team,annie\nB,team,ben\n"
        config.with_name("links.csv").write_text(rows)
        failures = [finding.text for finding in await check(config) if not finding.ok]
    assert [text.split("'")[1] for text in failures] == ["anna", "taem:ana", "annie", "b"]
