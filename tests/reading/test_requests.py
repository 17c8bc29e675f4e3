import pytest

from askbot.contracts.records import Post
from askbot.contracts.time import HOUR
from askbot.history import History
from askbot.reading.requests import find_questions, is_request

ASKED = "How do we rotate the certificates?"


@pytest.mark.parametrize(
    "text",
    [
        ASKED,
        "My build fails. Any ideas?",
        "@here who owns the billing job?",
        "How do you load a map?",
        "can anyone tell me how to stop a page from scrolling",
    ],
)
def test_requests(text):
    assert is_request(Post("1", "ann", 0, text), History())


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/?q=how+do+we+do+it",
        "Try `a ? b : c` when it is empty",
        "@bo how do we rotate them?",
        "really?",
        "How are you all doing today?",
        "That was a good release, right?",
        "Did you restart it first?",
        "Anyone here?",
        "what did you see?",
        "Sorry, I can't make it. I tried, but there is a problem with the trains.",
        "Sounds cool! Will you give a talk on it next month?",
    ],
)
def test_other_posts(text):
    assert not is_request(Post("1", "ann", 0, text), History())


def test_a_topic_needs_no_question_mark():
    text = "Build fails\nI'm trying to build for Android but I keep getting a linker error."
    assert is_request(Post("1", "ann", 0, text, thread="1"), History())


def test_a_topic_that_only_reports_news_asks_for_nothing():
    text = "Smoke is rising from the plant north of the city, and the police have closed the roads."
    assert not is_request(Post("1", "ann", 0, text, thread="1"), History())


def test_only_a_request_that_opens_a_conversation_is_found():
    history = History(
        [
            Post("first", "ann", 0, ASKED),
            Post("goes on", "ann", 60, ASKED),
            Post("in a thread", "bo", HOUR, ASKED, thread="first"),
            Post("to someone", "cy", 2 * HOUR, ASKED, mentions=("di",)),
            Post("just addressed", "di", 2 * HOUR + 60, "Is there a link for the slides?"),
            Post("second", "di", 3 * HOUR, ASKED),
            Post("third", "ed", 4 * HOUR, "Is there a link for the slides?"),
        ]
    )
    assert [question.id for question in find_questions(history)] == ["first", "second", "third"]
    assert [question.id for question in find_questions(history, 2)] == ["second", "third"]
