import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.contracts.messages import START_PHRASE, STOP_PHRASE
from askbot.reading import is_stop_phrase, wants_to_start

ASKED = (
    "@ann I'm a bot asking for the travel desk. How long was the wait at JFK?\n"
    f'To never be asked again, reply "{STOP_PHRASE}".'
)


@pytest.mark.parametrize(
    "text",
    [
        *("STOP", "@askbot stop.", "*stop*", "please stop :pray:", "🛑", ":octagonal_sign:"),
        *("unsubscribe :slightly_smiling_face:", "opt-out please", "stop :party-parrot:"),
        "stop\n\nSent from my iPhone",
    ],
)
def test_a_bare_stop_word_is_a_stop(text):
    assert is_stop_phrase(text, ASKED)


@pytest.mark.parametrize(
    "text", ["cancel", "stop the broker first", "non-stop", "don't stop", f"~{STOP_PHRASE}~ 5 min"]
)
def test_the_fixed_rules_leave_other_wording_to_the_reader(text):
    assert not is_stop_phrase(text, ASKED)


@given(st.data(), st.sampled_from(["", "@askbot ", "@askbot: ", '"', "`", "**"]))
def test_the_advertised_phrases_work_in_any_case_and_punctuation(data, opening):
    def typed(phrase):
        cases = st.sampled_from([str.lower, str.upper, str.title])
        gaps = st.sampled_from([" ", ", ", ". ", "  ", "\n", "-", "! ", "\u00a0"])
        return opening + "".join(data.draw(cases)(w) + data.draw(gaps) for w in phrase.split())

    assert is_stop_phrase(typed(STOP_PHRASE), ASKED)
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
    assert is_stop_phrase(text, ASKED)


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
    assert not is_stop_phrase(f"{quote}\n20 minutes", ASKED)
    assert not is_stop_phrase(quote, ASKED)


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
