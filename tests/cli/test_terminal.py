"""People's text stays text on a terminal, in any locale."""

import json
import os
import re

import pytest

from tests.support import askbot

NASTY = "café \x1b[2J \x9b31m \x07 \u202e 🙏"
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(*arguments, expect=0):
    result = askbot(*arguments, expect=expect, env=os.environ | ASCII, encoding="utf-8")
    assert not CONTROLS.search(result.stdout + result.stderr), arguments
    return result.stdout + result.stderr


def test_status_and_export(tmp_path):
    town = 'accounts.town = { adapter = "mock", people = 30, history = "1d" }'
    (tmp_path / "askbot.toml").write_text(f'operator = "the desk"\n{town}\n')
    askbot("ask", f"{NASTY}?", "--within", "5m")
    assert "café" in shown("status") and "café" in shown("export")
    assert json.loads(shown("export", "--json"))["answers"][0]["question"] == f"{NASTY}?"
    assert json.loads(shown("status", "--json"))["inquiries"]


def test_synthesize_and_a_bad_header(tmp_path):
    line = {"id": "1", "question": NASTY, "replies": [{"author": NASTY, "text": f"yes {NASTY}"}]}
    (tmp_path / "replies.jsonl").write_text(json.dumps(line))
    assert "café" in shown("synthesize", "replies.jsonl", "--kind", "opinion")
    assert json.loads(shown("synthesize", "replies.jsonl", "--kind", "text", "--json"))["id"] == "1"
    (tmp_path / "posts.csv").write_text(f"{NASTY},b\n1,2\n", encoding="utf-8")
    assert "café" in shown("train", "posts.csv", "--out", "model", expect=2)
