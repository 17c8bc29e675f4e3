"""What is done with a reader's chances, whatever the reader."""

from collections.abc import Mapping

import pytest

from askbot.config.plugins import load_answer_kind
from askbot.contracts.answers import Judgement, Reader
from askbot.contracts.records import Question
from askbot.reading import classify, understand

DAYS = Question("q", "Which day?", choices=("Monday", "Tuesday", "Wednesday"))
OPEN = Question("q", "Is it open?")


class Fixed(Reader):
    intents: Mapping[str, float]
    yes: float = 1.0

    def judge(self, text, question):
        return Judgement(self.intents, {"yes": self.yes, "no": 1 - self.yes, "neither": 0.0}, {})


def read(text, question, kind, **judged):
    found = understand(text, question, load_answer_kind(kind), reader=Fixed(**judged))
    return found.intent, found.likely, found.reading and found.reading.value


@pytest.mark.parametrize(
    ("intents", "yes", "expected"),
    [
        ({"answer": 0.9, "later": 0.1}, 0.95, ("answer", "answer", "yes")),
        ({"answer": 0.9, "later": 0.1}, 0.55, ("unsure", "answer", None)),
        ({"answer": 0.45, "later": 0.3, "pass": 0.25}, 0.95, ("unsure", "answer", None)),
        ({"answer": 0.1, "later": 0.9}, 0.95, ("later", "later", None)),
        ({"answer": 0.75, "stop": 0.25}, 0.95, ("maybe-stop", "answer", None)),
        ({"answer": 0.2, "stop": 0.8}, 0.95, ("maybe-stop", "stop", None)),
        ({"answer": 0.001, "stop": 0.999}, 0.95, ("stop", "stop", None)),
    ],
)
def test_only_what_is_sure_is_acted_on(intents, yes, expected):
    assert read("some words", OPEN, "yes-no", intents=intents, yes=yes) == expected


def test_no_reader_overrules_the_stop_phrase():
    assert read("please stop asking me", OPEN, "text", intents={"answer": 1})[0] == "stop"
    assert classify("STOP", reader=Fixed(intents={"request": 1})) == "stop"


@pytest.mark.parametrize(
    ("text", "choices", "vote"),
    [
        ("opt-out", ("opt-in", "opt-out"), "opt-out"),
        ("Opt out.", ("opt-in", "opt-out"), "opt-out"),
        ("*stop*", ("Retry", "Stop"), "Stop"),
        ("2", DAYS.choices, "Tuesday"),
        (":two:", DAYS.choices, "Tuesday"),
        ("3️⃣", DAYS.choices, "Wednesday"),
        ("the last one", DAYS.choices, "Wednesday"),
        ("2", ("4", "3", "2"), "2"),
        ("c++", ("C", "C++", "C#"), "C++"),
    ],
)
def test_an_exact_vote_needs_no_reader(text, choices, vote):
    question = Question("q", "Which?", choices=choices)
    assert read(text, question, "choice", intents={"stop": 1}) == ("answer", "answer", vote)


@pytest.mark.parametrize("text", ["+1", ":+1:", "-1", "4"])
def test_what_is_no_number_in_the_list_is_no_vote(text):
    assert read(text, DAYS, "choice", intents={"answer": 1}, yes=0)[2] is None


def test_a_stop_is_no_vote_for_a_choice_that_only_begins_alike():
    question = Question("q", "And the digest?", choices=("Keep it", "Stop sending it"))
    assert read("stop", question, "choice", intents={"answer": 1}) == ("stop", "stop", None)


@pytest.mark.parametrize(
    ("kind", "question", "text", "value"),
    [
        ("number", "How many came?", "12, no wait, 14", 14),
        ("number", "How many came?", "we invited 9 but 2 dropped out, so 7", 7),
        ("number", "How many came?", "30, of which 4 were children", 30),
        ("number", "How many came?", "there were 8 on one list and 11 on another", None),
        ("number", "How many times did it jam?", "twice", 2),
        ("number", "How many eggs?", "half a dozen", 6),
        ("number", "How many came?", ":+1:", None),
        ("rating", "Rate it from 1 to 5", "2\n*3", 3),
        ("rating", "Rate it from 1 to 5", ":four:", 4),
        ("rating", "Rate it from 1 to 5", "between 3 and 4", 3.5),
        ("duration", "How long did delivery take?", "they quoted 3 days, it took 8", 8 * 86_400),
        ("duration", "How long was it down?", "9:10 to 9:40", 1800),
        ("duration", "How long was the wait?", "~10 min~ **25** min", 1500),
    ],
)
def test_the_amount_that_is_meant_or_none(kind, question, text, value):
    assert read(text, Question("q", question), kind, intents={"answer": 1})[2] == value
