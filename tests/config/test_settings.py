from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from askbot import Bot, InputError
from askbot.config.loading import load_settings
from askbot.config.schedule import Schedule

GOOD = """
operator = "the desk"

[accounts.forum]
adapter = "mock"

[campaigns.security-wait]
account = "forum"
question = "How long at {{ subject }}?"
answer = "duration"
within = "1h"
strategy = { name = "top-k", k = 4 }
watch = { any = ["airport"] }
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "askbot.toml"
    path.write_text(GOOD)
    return path


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("question =", "qestion =", "security-wait.qestion: unknown key. Did you mean 'question'"),
        ("any =", "anny =", "watch.anny: unknown key. Did you mean 'any'"),
        (
            '"mock"',
            '"mock"\npol_every = "1m"',
            "forum.pol_every: unknown key. Did you mean 'poll_e",
        ),
        ('"mock"', '"slak"', "no adapter called 'slak'. Did you mean 'slack'"),
        ('"top-k"', '"topk"', "strategy: there is no strategy called 'topk'. Did you mean 'top-k'"),
        ("k = 4", "kk = 4", "strategy.kk: unknown key. Did you mean 'k'"),
        ('account = "forum"', 'account = "form"', "no account called 'form'. Did you mean 'forum'"),
        ('"1h"', '"soon"', "within: 'soon' is not a length of time"),
        ('"1h"', "60", "within: 60 has no unit"),
        ('"duration"', '"choice"', "choices: list at least two"),
        ('operator = "the desk"', "", "operator: this key is required"),
        ('within = "1h"', 'repeat = "0 25 * * *"', "repeat: '0 25 * * *' is not a cron line"),
        ('within = "1h"', 'repeat = "0 0 31 2 *"', "is not a cron line"),
        ('any = ["airport"]', 'regex = ["(a"]', "regex: '(a' is not valid RE2 syntax"),
        ('any = ["airport"]', f'regex = ["{"a" * 1001}"]', "1000 characters at most"),
        ('any = ["airport"]', "", "watch: say what to watch for"),
        ("{{ subject }}", "{{ subjet }}", "question: there is no variable 'subjet'. Did you mean"),
        ("{{ subject }}", "{{ subject", "question: not a valid template"),
        ("{{ subject }}", "{{ subject.__class__ }}", "only variables, filters and `if`"),
        ("{{ subject }}", "{{ 9 ** 999999999 }}", "only variables, filters and `if`"),
        ("{{ subject }}", "{{ subject | center(999999999) }}", "no filter 'center'"),
        ("{{ subject }}", "{{" + "(" * 1500 + "1" + ")" * 1500 + "}}", "not a valid template"),
        ("{{ subject }}", "x" * 3970, "question: on forum, the question is too long"),
        ('"duration"', "“duration”", "retype the left double quotation mark there"),
        ("answer = ", "answer =\xa0", "retype the no-break space there"),
        ('"duration"', "duration", "not valid TOML: Invalid value (at line 10"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_the_file_the_key_and_the_cure(config, old, new, message):
    config.write_text(GOOD.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError) as error:
        Bot.from_config(config)
    assert str(error.value).startswith(str(config))
    assert message in str(error.value)
    assert not (config.parent / "askbot.db").exists()


def test_the_environment_and_dotenv_reach_any_key(config, monkeypatch):
    (config.parent / ".env").write_text(
        "ASKBOT_LIMITS__ASKS_PER_DAY=7\nASKBOT_OPERATOR=file\nX=1\n"
    )
    monkeypatch.setenv("ASKBOT_OPERATOR", "the environment")
    monkeypatch.setenv("ASKBOT_CAMPAIGNS__SECURITY_WAIT__WATCH__NONE", '["a", "b"]')
    settings = load_settings(config)
    assert (settings.operator, settings.limits.asks_per_day) == ("the environment", 7)
    assert settings.campaigns["security-wait"].watch.none == ("a", "b")


def test_a_file_saved_on_windows_reads_the_same(config):
    clean = load_settings(config)
    config.write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_settings(config) == clean


def test_paths_are_relative_to_the_file(config):
    assert load_settings(config).database.get_secret_value().endswith(f"{config.parent}/askbot.db")


def test_settings_show_no_secret(config, monkeypatch):
    monkeypatch.setenv("ASKBOT_ACCOUNTS__FORUM__API_KEY", "hunter2hunter2")
    monkeypatch.setenv("ASKBOT_DATABASE", "postgresql://bot:hunter2@localhost/askbot")
    assert "hunter2" not in repr(load_settings(config))


@pytest.mark.parametrize("hours", ["22:00-08:00", "22-8", " 22:00 – 8:00 "])
def test_quiet_hours_as_people_write_them(config, hours):
    config.write_text(f'{GOOD}\n[limits]\nquiet_hours = "{hours}"', encoding="utf-8")
    assert load_settings(config).limits.quiet_hours == (time(22), time(8))


def test_cron_counts_weekdays_from_sunday_and_follows_summer_time():
    zone = ZoneInfo("Europe/Paris")
    friday = datetime(2026, 3, 27, 9, tzinfo=zone).timestamp()
    monday = Schedule("0 8 * * 1-5", "Europe/Paris").after(friday)
    assert datetime.fromtimestamp(monday, zone) == datetime(2026, 3, 30, 8, tzinfo=zone)
