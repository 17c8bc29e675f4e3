"""`askbot replay` as a newcomer meets it: the terminal, JSON and the page."""

import json
import re
from html.parser import HTMLParser

import pytest

from tests.support import askbot

MINUTE, DAY = 60, 86_400
ASKED = "Does anyone know how to rotate the Kafka certificates?"
ANSWER = "Run the renewal playbook on each broker, then restart them one at a time."
HOSTILE = "Does anyone know how to escape <script>alert(1)</script> in a Jinja {{ template }}?"
POSTS = [
    ("1", "ann", 0, "The Kafka brokers are upgraded.", None),
    ("q1", "rae", DAY, ASKED, "q1"),
    ("2", "ann", DAY + 30 * MINUTE, ANSWER, "q1"),
    ("3", "rae", 2 * DAY, "what did you see?", None),
    ("q2", "<b>sam", 3 * DAY, HOSTILE, None),
    ("q3", "tom", 20 * DAY, ASKED, "q3"),
    ("4", "ann", 20 * DAY + 90 * MINUTE, ANSWER, "q3"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    rows = [
        {"id": id, "author": author, "created_at": 1.7e9 + at, "text": text, "thread": thread}
        for id, author, at, text, thread in POSTS
    ]
    (folder / "posts.jsonl").write_text("\n".join(map(json.dumps, [*rows, rows[0]])))
    return folder


@pytest.fixture(scope="module")
def replayed(folder):
    return askbot("replay", "posts.jsonl", "--json", "--out", "report.html", cwd=folder)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.parts = set(), []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.parts.append(data)


def test_json_holds_every_inquiry_beside_what_really_happened(replayed):
    found = json.loads(replayed.stdout)
    assert list(found["strategies"]) == ["coverage", "most-active", "random"]
    waits = {row["id"]: row["real"]["first_reply_s"] for row in found["inquiries"]}
    assert waits == {"q1": 30 * MINUTE, "q2": None, "q3": 90 * MINUTE}
    for name, totals in found["strategies"].items():
        done = [row["strategies"][name] for row in found["inquiries"]]
        assert sum(len(one["asks"]) for one in done) == totals["asks"]
        assert sum(one["answered"] for one in done) == totals["answered"]
    [reply] = found["inquiries"][0]["strategies"]["coverage"]["replies"]
    assert (reply["person"], reply["text"]) == ("ann", ANSWER)


def test_the_page_gives_the_figures_and_peoples_text_stays_text(folder, replayed):
    page = Page(folder / "report.html")
    assert "1 of 3 questions (33%) got no reply within 7 days" in page.text
    assert "median wait of the rest was 1 hour" in page.text
    assert "For 1 question, askbot would have offered the earlier answer" in page.text
    assert "1 superseded by an edit or a copy" in page.text
    assert HOSTILE in page.text
    assert not page.tags & {"script", "b", "img", "link", "iframe"}


def test_without_threads_an_unaddressed_post_is_neither_a_reply_nor_silence(tmp_path):
    lines = [
        f"1,rae,2024-03-01,{ASKED}",
        "2,ann,2024-03-01 00:05,Run it",
        f"3,tom,2024-03-09,{ASKED}",
    ]
    (tmp_path / "posts.csv").write_text("\n".join(["id,author,created_at,text", *lines]))
    shown = askbot("replay", "posts.csv", "--strategy", "random", cwd=tmp_path).stdout
    assert "1 of 2 questions (50%) got no reply in a thread or soon after" in shown
    assert "For 1 more it is unclear" in shown


def test_last_takes_the_latest_questions_and_says_so(folder):
    shown = askbot("replay", "posts.jsonl", "--last", 1, "--strategy", "random", cwd=folder).stdout
    assert shown.startswith("7 posts by 4 people, 14 Nov 2023 to 4 Dec 2023.")
    assert re.search(r"latest questions, from 4 Dec 2023.*\n0 of 1 question ", shown)


def test_a_report_that_cannot_be_written_is_refused_before_the_work(folder):
    for out in ("missing/report.html", "posts.jsonl"):
        refused = askbot("replay", "posts.jsonl", "--out", out, cwd=folder, expect=2)
        assert ("--out" in refused.stderr, refused.stdout) == (True, "")
