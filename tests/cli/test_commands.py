"""The commands, called as users call them."""

import csv
import io
import json
import os
import subprocess
import time

import pytest

from tests.support import ROOT, askbot, in_background, python, shared

SMALL = """
operator = "the desk"
limits = { quiet_hours = "none" }
accounts.town = { adapter = "mock", people = 300, posts_per_day = 600, history = "5d" }

[campaigns.wait]
account = "town"
question = "How long was the wait?"
answer = "duration"
want = 2
repeat = "0 */6 * * *"
watch = { any = ["airport"], none = ["stock price"] }
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "askbot.toml").write_text(SMALL)
    return tmp_path


def printed(*arguments):
    return json.loads(askbot(*arguments, "--json").stdout)


def test_help_imports_nothing_heavy():
    code = "import sys, askbot.cli; print({'numpy', 'pydantic', 'sqlalchemy'} & set(sys.modules))"
    assert python(code) == "set()\n"


def test_help_cuts_no_description_short():
    listed = askbot("--help", env=os.environ | {"COLUMNS": "80"}).stdout.partition("Commands:")[2]
    assert "synthesize" in listed
    assert "..." not in listed


def test_the_demo_is_the_same_each_time_and_says_it_is_simulated():
    shown = askbot("demo").stdout
    assert shown == askbot("demo").stdout
    for part in ("simulated", "Who was asked", "stop asking me", "hidden truth", "random"):
        assert part in " ".join(shown.split())


def test_a_starter_passes_its_check_and_is_never_overwritten(tmp_path):
    askbot("init", cwd=tmp_path)
    assert "4 campaigns" in askbot("check", cwd=tmp_path).stdout
    assert "there already" in askbot("init", cwd=tmp_path, expect=2).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["askbot.toml"]


@pytest.mark.parametrize("platform", ["slack", "matrix", "discourse", "twitter"])
def test_a_real_starter_holds_everything_for_review_and_says_what_is_missing(tmp_path, platform):
    askbot("init", "--platform", platform, cwd=tmp_path)
    assert "review = []" not in (tmp_path / "askbot.toml").read_text()
    assert "is required; set ASKBOT_" in askbot("check", cwd=tmp_path, expect=2).stderr


def test_check_finds_a_goal_that_the_limits_cannot_meet(here):
    (here / "askbot.toml").write_text(SMALL.replace("0 */6", "*/10 *"))
    assert "want up to 288 replies a day, from 50 asks" in askbot("check", expect=2).stderr


def test_simulate_totals_its_runs(here):
    arguments = "simulate", "wait", "--strategy", "top-k", "--strategy", "random", "--days", 1
    strategies = printed(*arguments, "--runs", 2)["strategies"]
    assert list(strategies) == ["top-k", "random"]
    for totals in strategies.values():
        low, high = totals["intervals"]["answered_share"]
        assert totals["inquiries"] == 8
        assert low <= totals["answered"] / 8 <= high > low + 0.2
        assert 0 < 2 * totals["answered"] <= totals["asks"] >= totals["replies"] > 0
    assert "Did you mean 'wait'" in askbot("simulate", "wiat", expect=2).stderr
    assert not (here / "askbot.db").exists()


def test_ask_then_status_export_and_forget(here):
    question = "=HYPERLINK(1) How do I rotate the Kafka certificates?"
    asked = printed("ask", question, "--want", 1, "--max-asks", 30, "--seed", 1)["inquiry"]
    (line,) = printed("status")["inquiries"]
    assert (line["campaign"], line["state"]) == (None, asked["state"])
    assert line["asks"] > 0

    (row,) = csv.DictReader(io.StringIO(askbot("export").stdout))
    assert row["question"] == f"'{question}"
    assert printed("export")["answers"][0]["question"] == question

    person = printed("export", "asks")["asks"][0]["person"]
    askbot("forget", person)
    assert person not in [row["person"] for row in printed("export", "asks")["asks"]]
    assert "nothing is held" in askbot("forget", "nobody", expect=2).stderr


def test_scan_and_import(here):
    now, texts = time.time(), ["at the airport", "airport stock price", "lunch"]
    rows = [{"id": i, "user": "ann", "created_at": now, "text": t} for i, t in enumerate(texts)]
    rows.append({"id": 9, "user": "bob", "created_at": "2001-01-01", "text": "Airport!"})
    (here / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    source = "posts.jsonl", "--map", "author=user"
    assert printed("scan", *source) == {"posts": 4, "matches": {"wait": 2}}
    imported = printed("import", *source, "--account", "town")
    assert (imported["posts"], imported["too_old"]) == (3, 1)


def test_fetch_goes_on_where_it_stopped(here):
    arguments = "fetch", "--account", "town", "--since", "2001-01-01", "--out"
    askbot(*arguments, "whole")
    lines = (here / "whole/posts.jsonl").read_text().splitlines(keepends=True)
    assert "there already" in askbot(*arguments, "whole", expect=2).stderr

    from askbot.history.archive.files import read_posts

    kept, cursor = "".join(lines[:100]), list(read_posts(here / "whole"))[99].created_at
    (here / "part.jsonl").write_text(kept + '{"id": "half a li')
    mark = {
        "account": "town",
        "since": 978307200,
        "cursor": repr(cursor),
        "sizes": [len(kept.encode())],
    }
    (here / "part.jsonl.resume").write_text(json.dumps(mark))
    askbot(*arguments, "part.jsonl")
    assert (here / "part.jsonl").read_text().splitlines(keepends=True)[: len(lines)] == lines


async def test_a_dry_run_shows_the_messages_and_leaves_the_ledger_alone(here):
    (here / "askbot.toml").write_text(
        SMALL.replace('repeat = "0 */6 * * *"', 'within = "1d"\nstrategy = "top-k"')
        + '[console]\nlisten = "none"'
    )
    async with in_background("run", "--dry-run", stdout=subprocess.PIPE) as bot:
        shown = [(await bot.stdout.readline()).decode() for _ in range(3)]
    assert shown[0].startswith("--- would send on town")
    assert shown[2] == "How long was the wait?\n"
    assert (bot.returncode, printed("status")["inquiries"]) == (0, [])


def test_replay_finds_questions_and_real_answers_in_a_slack_export():
    export = shared("data/communities/slack-export.zip")
    report = " ".join(askbot("replay", export, "--strategy", "coverage").stdout.split())
    assert " later: " in report
    assert "undercounts" in report


def test_replay_counts_only_those_who_really_joined(here):
    def post(id, author, minute, text, thread=None):
        return {
            "id": id,
            "author": author,
            "created_at": 1.7e9 + 60 * minute,
            "text": text,
            "thread": thread or id,
        }

    posts = [
        post("1", "ann", 0, "Hello all"),
        post("2", "bob", 1, "Hello too"),
        post("q", "rae", 9, "Does anyone know how to rotate the certificates?"),
        post("3", "ann", 39, "Run the playbook on each broker.", "q"),
        post("4", "newcomer", 10, "I know, but nobody could have known that.", "q"),
    ]
    (here / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    totals = printed("replay", "posts.jsonl", "--strategy", "top-k")["strategies"]["top-k"]
    assert [totals[key] for key in ("inquiries", "answered", "replied", "asks")] == [1, 1, 1, 1]
    assert totals["median_wait_s"] == pytest.approx(1800, abs=2)


def test_the_version_is_the_newest_in_the_changelog():
    name, version = askbot("--version").stdout.split()
    assert name == "askbot"
    assert (ROOT / "CHANGELOG.md").read_text().startswith(f"# Changelog\n\n## {version}\n")
