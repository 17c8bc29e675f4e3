import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.contracts.errors import InputError
from askbot.contracts.messages import STOP_PHRASE, Message, Quote, Text
from askbot.contracts.records import Person, Post
from askbot.writing.asks import Wording, campaign_question, write_ask

QUESTION = "How long was the wait at JFK?"
PARTS = (Text(QUESTION),)


def ask(room=4000, question=PARTS, **changes):
    fields = {"why": "posted", "seen_by": "operator", "person": Person("1", "Dana Lee")} | changes
    wording = Wording(question=question, operator="the travel desk", subject="JFK", **fields)
    envelope = Message("key", "ask", (), 0.0, to="1", direct=True)
    return write_ask(envelope, wording, lambda message: len(message.plain) <= room)


@pytest.mark.parametrize(
    ("changes", "greeting"),
    [
        ({}, "Hi Dana!"),
        ({"local_hour": 9}, "Good morning Dana!"),
        ({"asked_before": True}, "Hello again"),
    ],
)
def test_the_greeting_fits(changes, greeting):
    assert ask(**changes).plain.startswith(greeting)


@pytest.mark.parametrize("room", [4000, 200, 130])
def test_fitting_never_cuts_the_question_the_disclosure_or_the_opt_out(room):
    text = ask(room).plain
    assert len(text) <= room
    for needed in (QUESTION, "bot", "the travel desk", "repl", STOP_PHRASE):
        assert needed.lower() in text.lower()
    assert ("I saw your post about JFK" in text) == (room == 4000)


def test_a_question_that_cannot_fit_is_refused():
    with pytest.raises(InputError, match="too long"):
        ask(100)


@pytest.mark.parametrize(
    ("seen_by", "told"),
    [
        ("requester", "the travel desk and Rae."),
        ("channel", "private conversation"),
        ("everyone", "everyone who can see"),
    ],
)
def test_people_are_told_who_will_see_their_reply(seen_by, told):
    assert told in ask(seen_by=seen_by, requester="Rae").plain


@given(
    st.sampled_from(["{{ 7*7 }}", "<!channel>", "\0", "@here", "{% raw %}"]), st.text(max_size=20)
)
def test_peoples_words_are_never_the_bots_own(hostile, noise):
    words = f"§{hostile}{noise}"
    person, post = Person("1", name=words), Post("p", "1", 0.0, words)
    question = campaign_question(
        "{{ name | upper }} wrote {{ post }}", "us", "JFK", (), person, post
    )
    message = ask(question=question, person=person, requester=words, seen_by="everyone")
    assert Quote(words) in message.parts
    assert not any("§" in part.text for part in message.parts if isinstance(part, Text))
