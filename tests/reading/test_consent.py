"""The two lists are model-written."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.contracts.messages import START_PHRASE, STOP_PHRASE
from askbot.reading import wants_to_start, wants_to_stop

ASKED = (
    "@ann I'm a bot asking for the travel desk. How long was the wait at JFK?\n"
    f'To never be asked again, reply "{STOP_PHRASE}".'
)


def lines(name):
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()


def test_stop_requests_are_caught():
    assert [text for text in lines("stops.txt") if not wants_to_stop(text, ASKED)] == []


def test_look_alikes_are_not():
    assert [text for text in lines("look_alikes.txt") if wants_to_stop(text, ASKED)] == []


@given(st.data(), st.sampled_from(["", "@askbot ", "@askbot: ", '"', "`", "**"]))
def test_the_advertised_phrases_work_in_any_case_and_punctuation(data, opening):
    def typed(phrase):
        cases = st.sampled_from([str.lower, str.upper, str.title])
        gaps = st.sampled_from([" ", ", ", ". ", "  ", "\n", "-", "! ", "\u00a0"])
        return opening + "".join(data.draw(cases)(w) + data.draw(gaps) for w in phrase.split())

    assert wants_to_stop(typed(STOP_PHRASE), ASKED)
    assert wants_to_start(typed(START_PHRASE))


@pytest.mark.parametrize(
    "text",
    [
        f"{ASKED}\n{STOP_PHRASE}",
        f"> {STOP_PHRASE}",
        f'[quote="askbot, post:1"]{STOP_PHRASE}[/quote]',
        f"[quote] never closed {STOP_PHRASE}",
        f"20 min\n-- \nAnn\n{STOP_PHRASE}",
        f"{'blah ' * 5000}{STOP_PHRASE}{' blah' * 5000}",
    ],
    ids=range(6),
)
def test_the_phrase_is_heard_wherever_it_stands(text):
    assert wants_to_stop(text, ASKED)


@pytest.mark.parametrize(
    "quote",
    [
        ASKED,
        ASKED.replace("\n", " ").replace("'", "’").upper(),
        ASKED.splitlines()[1],
        "\n".join(f"> {line}" for line in ASKED.splitlines()),
        f"[quote=askbot][quote]hi[/quote]{ASKED}[/quote]",
    ],
)
def test_quoting_the_ask_is_no_stop(quote):
    assert not wants_to_stop(f"{quote}\n20 minutes", ASKED)
    assert not wants_to_stop(quote, ASKED)


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("opt me back in", True),
        ("OK, feel free to ask me again", True),
        ("start", True),
        ("sure", False),
        ("20 minutes, happy to help", False),
        ("start the broker first", False),
        (f"I don't think {START_PHRASE}", False),
        (f'To come back, say "{START_PHRASE}"', False),
        (f"> {START_PHRASE}\nnever", False),
        (f"{START_PHRASE}... no, {STOP_PHRASE}", False),
    ],
)
def test_opting_back_in_must_be_explicit(text, starts):
    assert wants_to_start(text) is starts
