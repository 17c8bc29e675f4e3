"""The manual's examples run, its commands exist, and its links lead somewhere."""

import ast
import re
import shlex
import tomllib
from inspect import iscoroutine

import pytest
import typer

from askbot.admin.starters import write_starter
from askbot.cli import app
from askbot.config.explain import validate
from askbot.config.settings import Account, Campaign, Limits, Requests, Settings, Watch
from tests.support import ROOT, askbot

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_architecture_names_files_that_exist():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`(\w+/[\w/]+\.py)`", text)
    missing = [p for p in paths if not ((ROOT / p).exists() or (ROOT / "askbot/loop" / p).exists())]
    assert (len(paths) > 15, missing) == (True, [])


@each_page
def test_commands_and_their_options_exist(page):
    commands = typer.main.get_command(app).commands
    text = "".join(blocks(page, "sh|shell|console")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?(?:\.venv/bin/)?askbot (.*)", text, re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        command = commands[name]
        if words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words[0]]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if re.fullmatch(r"--[\w-]+", word)} <= known, line


@each_page
def test_examples_are_well_formed(page):
    for source in blocks(page, "python"):
        compile(source, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    for values in map(tomllib.loads, blocks(page, "toml")):
        if "operator" in values:
            validate(Settings, values, f"{page.name}:")


def test_every_setting_is_documented():
    reference = (ROOT / "docs/campaigns.md").read_text("utf-8")
    for model in (Settings, Account, Limits, Campaign, Watch, Requests):
        assert [
            key for key in model.model_fields if not re.search(rf"`\[?{key}\b", reference)
        ] == []


@pytest.fixture
def newcomer(tmp_path, monkeypatch):
    """A folder with the starter configuration, on a small mock, and an archive fetched from it."""
    monkeypatch.chdir(tmp_path)
    for key, value in {"PEOPLE": "300", "POSTS_PER_DAY": "500", "HISTORY": "6d"}.items():
        monkeypatch.setenv(f"ASKBOT_ACCOUNTS__COMMUNITY__{key}", value)
    write_starter(tmp_path / "askbot.toml")
    askbot("fetch", "--account", "community", "--since", "2020-01-01", "--out", "archive")
    return tmp_path


def test_the_way_from_an_archive_to_a_first_answer(newcomer):
    lines = "".join(blocks(ROOT / "docs/getting-started.md", "sh")).splitlines()
    for line in lines:
        words = shlex.split(line.replace("export.zip", "archive"))[1:]
        if words[0] not in ("init", "run"):  # one is done above, and the other never ends
            askbot(*words)
    assert "Kafka" in (newcomer / "answers.csv").read_text("utf-8")


async def test_the_python_examples_run_inside_an_event_loop(newcomer, capsys):
    names = {}
    for source in blocks(ROOT / "docs/python.md", "python"):
        source = source.replace("export.zip", "archive").replace('"2h"', '"2s"')
        result = eval(compile(source, "python.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if iscoroutine(result):
            await result
    assert len(names["routed"].people) == 3
    assert list(names["trials"]) == ["quota", "top-k"]
    assert names["answer"].summary in capsys.readouterr().out
