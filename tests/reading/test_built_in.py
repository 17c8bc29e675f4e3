"""The shipped model, on the misreadings that people met before it."""

import pytest

from askbot.config.plugins import load_answer_kind
from askbot.contracts.records import Question
from askbot.reading import classify, understand
from askbot.reading.model import WEIGHTS

RETRIES = Question("q", "What should our client do when the API rate-limits it?")
ADVICE = "Read the Retry-After header and wait that long, then double the wait on each failure. "


def read(text, question=RETRIES, kind="text"):
    found = understand(text, question, load_answer_kind(kind))
    return found.reading.value if found.reading and kind != "text" else found.intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Just back off and retry with jitter", "answer"),
        ("Sure, let me check", "later"),
        ("on PTO this week", "away"),
        ("I am out of the office for 14 days. If urgent, call 555-0142.", "away"),
        ("no idea, sorry", "pass"),
        ("Which API do you mean?", "question"),
        ("Can I take medical leave without telling my manager?", "request"),
        ("please don't send me any more of these :pray:", "stop"),
        (f"{ADVICE * 3}Also, do not message me again. {ADVICE * 3}", "maybe-stop"),
    ],
)
def test_what_a_reply_is(text, intent):
    assert read(text) == intent


def test_yes_or_no_depends_on_what_was_asked():
    assert read("no issues", Question("q", "Is the VPN working?"), "yes-no") == "yes"
    assert read("no issues", Question("q", "Any problems with the VPN?"), "yes-no") == "no"
    away = "I'm on holiday until Monday"
    assert read(away, Question("q", "Is the VPN working?"), "yes-no") == "away"


def test_a_stance_is_toward_the_thing_asked_about():
    question = Question("q", "What do you think of the new expenses tool?")
    assert read("the old one was so much better", question, "opinion") == "negative"
    assert read("the old one was awful, this is a relief", question, "opinion") == "positive"


@pytest.mark.parametrize(
    ("text", "vote"),
    [("tue", "Tuesday"), ("weds", "Wednesday"), ("not tuesday, wendesday", "Wednesday")],
)
def test_votes_as_people_type_them(text, vote):
    question = Question("q", "Which day for the retro?", choices=("Tuesday", "Wednesday"))
    assert read(text, question, "choice") == vote


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("How do I get removed from the on-call rotation?", "request"),
        ("what did you see?", "question"),
        ("cancel", "chatter"),
        ("don't ever message me again", "stop"),
    ],
)
def test_a_message_that_replies_to_nothing(text, intent):
    assert classify(text) == intent


def test_the_weights_fit_in_30_mb():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 30e6
