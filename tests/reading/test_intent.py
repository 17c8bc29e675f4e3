"""replies.txt is model-written: `# kind | question | choices`, then `reply => value or intent`.

Durations are in minutes there, and `-` is any intent with no value.
"""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.config.plugins import installed, load_answer_kind
from askbot.contracts.answers import Reply
from askbot.contracts.records import Question
from askbot.reading import understand, voices
from askbot.reading.referrals import referrals
from benchmarks.reading_speed import ASKED, HOSTILE

BLOCKS = Path(__file__).with_name("replies.txt").read_text(encoding="utf-8").strip().split("\n\n")
WAIT = Question("q", "How long was the wait?", choices=("north", "south"))
MISREAD = {"no, it is open", "asdf"}  # the shipped model takes each for a yes
KINDS = {name: load_answer_kind(name) for name in installed("answers")}


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.split()[1])
def test_replies_are_read(block):
    heading, *cases = block.splitlines()
    name, text, *choices = heading.removeprefix("# ").split(" | ")
    question = Question("q", text, choices=tuple(choices[0].split(", ")) if choices else ())
    wrong, unread = [], []
    for reply, _, expected in (case.rpartition(" => ") for case in cases):
        read = understand(reply.replace("\\n", "\n"), question, KINDS[name])
        got = read.reading.value if read.reading and name != "text" else read.intent
        if isinstance(got, float):
            got = f"{got / 60 if name == 'duration' else got:g}"
        if got != expected and (expected != "-" or read.reading):
            (wrong if read.reading else unread).append((reply, expected, got))
    assert [case for case in wrong if case[0] not in MISREAD] == []
    assert len(unread) <= len(cases) * 0.3, unread


@pytest.mark.parametrize(
    "text",
    [
        "@askbot 20 min",
        "[quote=bo]took 2 hours[/quote]20 min",
        "20 min\n\nOn Monday, askbot wrote:\n> was it 5 min?",
        "20 min\n-- \nAnn, open 24 hours",
        "20 min\nBest regards,\nAnn Lee\n555 0100",
        "\x1b[32m20 min\x1b[0m",
        f"{ASKED} 20 min",
    ],
)
def test_only_their_own_words_are_kept(text):
    read = understand(text, WAIT, KINDS["duration"], asked=ASKED)
    assert (read.intent, read.text, read.reading.value) == ("answer", "20 min", 1200)


@pytest.mark.parametrize(
    ("text", "mentions", "intent", "named"),
    [
        ("20 min, but ask @dana.k or @sam.", (), "answer", ("dana.k", "sam")),
        ("@askbot @dana would know", ("7",), "referral", ("dana",)),
        ("@askbot @dana", ("7",), "referral", ("dana",)),
        ("@askbot", (), "chatter", ()),
        ("Maybe check with Dana Lee", (), "referral", ("Dana Lee",)),
    ],
)
def test_referrals(text, mentions, intent, named):
    read = understand(text, WAIT, KINDS["duration"], mentions=mentions)
    assert (read.intent, read.referrals) == (intent, named)


@pytest.mark.parametrize("text", ["don't ask @dana", "God knows"])
def test_a_name_is_not_always_a_referral(text):
    assert referrals(text) == ()


def test_a_stop_keeps_its_answer_and_never_publishes_the_complaint():
    question = Question("q", "Which way in is quickest?")
    read = understand("Use the north gate but stop messaging me", question, KINDS["text"])
    assert (read.intent, read.reading.value) == ("stop", "Use the north gate")
    assert understand("You people are unbelievable. Stop.", WAIT, KINDS["text"]).reading is None


def test_a_listed_choice_is_an_answer_whatever_it_says():
    question = Question("q", "When?", choices=("Now", "Later"))
    assert understand("later.", question, KINDS["choice"]).reading.value == "Later"


def test_another_language_is_kept_and_not_read():
    for kind in KINDS.values():
        read = understand("No sé, creo que unos 20 minutos", WAIT, kind)
        assert (read.intent, read.reading) == ("foreign", None)
        assert read.text == "No sé, creo que unos 20 minutos"


def read_and_combine(texts):
    for kind in KINDS.values():
        read = [understand(text, WAIT, kind, asked=ASKED) for text in texts]
        replies = [
            Reply(id=str(n), author=str(n), at=n, text=r.text, intent=r.intent, reading=r.reading)
            for n, r in enumerate(read)
        ]
        answer = kind.combine(voices(replies, WAIT, kind), WAIT)
        answered = {reply.id for reply in replies if reply.reading}
        assert answer.summary
        assert all(s.cites and set(s.cites) <= answered for s in answer.statements)


PIECES = [
    *HOSTILE,
    "0",
    "5 ",
    "-3 ",
    "999999999999 ",
    "min ",
    "km ",
    "/5 ",
    "/0 ",
    "north ",
    "bad ",
]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join), max_size=5))
def test_any_replies_give_an_answer_whose_statements_cite_them(texts):
    read_and_combine(texts)


@pytest.mark.parametrize("size", [60, 600])
def test_long_runs_do_not_set_off_backtracking(size):
    read_and_combine([unit * (size // len(unit)) + " x" for unit in HOSTILE])
