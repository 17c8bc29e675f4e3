import math
from random import Random

import pytest
from msgspec.structs import replace

from askbot.config.plugins import installed, load_answer_kind
from askbot.contracts.answers import Reading, Voice
from askbot.contracts.confidence import wilson
from askbot.contracts.records import Question
from askbot.contracts.time import HOUR
from askbot.plugins.answers.estimate import mean_and_margin

QUESTION = Question("q", "Is it open?", choices=("north", "south", "east"))


def crowd(kind, *texts, question=QUESTION):
    read = load_answer_kind(kind).read
    return [
        Voice(author=f"u{n}", at=0, text=text, reading=read(text, question), cites=(f"r{n}",))
        for n, text in enumerate(texts)
    ]


def combine(kind, *texts, question=QUESTION):
    return load_answer_kind(kind).combine(crowd(kind, *texts, question=question), question)


def cited(answer):
    return {statement.text: set(statement.cites) for statement in answer.statements}


@pytest.mark.parametrize("kind", installed("answers"))
def test_no_voices_give_no_value(kind):
    assert combine(kind).value is None
    assert not load_answer_kind(kind).settled([], QUESTION)


@pytest.mark.parametrize("kind", installed("answers"))
def test_one_voice_is_said_to_be_thin(kind):
    text = {"yes-no": "yes", "choice": "north", "opinion": "positive"}.get(kind, "4")
    answer = combine(kind, text)
    assert answer.value is not None
    assert "only 1 person" in answer.summary


def test_a_joker_moves_nothing_and_is_still_shown():
    honest = combine("duration", "20 min", "25 min", "30 min")
    joked = combine("duration", "20 min", "25 min", "30 min", "9 hours")
    assert joked.value == honest.value == 1500
    assert joked.interval == pytest.approx(honest.interval)
    assert cited(joked)["Left out: 9 hours (1 person)"] == {"r3"}


def test_two_reports_far_apart_give_no_estimate():
    answer = combine("duration", "20 min", "3 days")
    assert answer.value is None
    assert "disagree" in answer.summary


def test_disagreement_is_said_and_small_differences_are_not():
    assert "disagree" in combine("duration", "15 min", "40 min", "90 min").summary
    assert combine("duration", "no line", "no line", "2 min").caveats == ()


def test_recent_replies_outweigh_old_ones_but_one_late_reply_does_not():
    kind = load_answer_kind("duration")
    old = crowd("duration", "10 min", "10 min", "10 min")
    new = [replace(voice, at=6 * HOUR) for voice in crowd("duration", "30 min", "30 min")]
    assert kind.combine(old + new, QUESTION).value == 1800
    assert kind.combine(old + new[:1], QUESTION).value == 600


def test_the_margin_is_students():
    # Tables give t(0.95, 3) = 2.353, and s = sqrt(5/3).
    expected = (2.5, 2.353 * math.sqrt(5 / 3) / 2)
    assert mean_and_margin([1, 2, 3, 4], [1] * 4) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("size", [3, 5, 12])
def test_the_interval_holds_the_truth_nine_times_in_ten(size):
    kind, luck, held = load_answer_kind("duration"), Random(size), 0
    [voice] = crowd("duration", "1 min")
    for _ in range(1000):
        truth = luck.uniform(300, 3600)
        errors = (3 if luck.random() < 0.1 else luck.gauss(0, 0.3) for _ in range(size))
        voices = [replace(voice, reading=Reading(truth * math.exp(error))) for error in errors]
        low, high = kind.combine(voices, QUESTION).interval or (0, 0)
        held += low <= truth <= high
    assert 870 <= held <= 950


def test_units_are_converted_and_currencies_are_not():
    distance = combine("number", "5 km", "3 miles", "4800 m")
    assert (distance.value, distance.unit) == (pytest.approx(4.828, abs=1e-3), "km")
    warmth = load_answer_kind({"name": "number", "unit": "celsius"})
    assert warmth.combine(crowd("number", "68 F"), QUESTION).value == pytest.approx(20)
    price = combine("number", "$4", "6 dollars", "€400")
    assert (price.value, price.unit) == (5, "$")
    assert cited(price)["Left out: €400 (1 person)"] == {"r2"}


def test_a_rating_on_the_scale_always_counts():
    answer = combine("rating", "5", "5", "4", "5", "4", "1, I'm burned out")
    assert (answer.value, answer.caveats) == (4, ())
    split = combine("rating", "5", "5", "5", "1", "1")
    assert split.value == pytest.approx(3.4)
    assert "disagree" in split.summary


def test_shares_come_with_their_uncertainty():
    answer = combine("choice", "north", "south", "north", "north")
    assert (answer.value, answer.shares) == ("north", {"north": 0.75, "south": 0.25, "east": 0})
    assert cited(answer)["North: 75% (90% interval: 36% to 94%), 3 people"] == {"r0", "r2", "r3"}
    assert wilson(0, 10) == pytest.approx((0, 0.2129), abs=1e-4)
    assert combine("yes-no", "yes", "no").value is None


def test_roundabout_replies_can_be_left_unread():
    question, text = Question("q", "Do you like sushi?"), "I love it, my favourite food"
    assert load_answer_kind("yes-no").read(text, question).value == "yes"
    outright = load_answer_kind({"name": "yes-no", "infer": False})
    assert outright.read(text, question) is None
    assert outright.read("No, never have", question).value == "no"


def test_volunteers_and_earlier_posts_are_marked():
    asked, unasked, earlier = crowd("yes-no", "yes", "yes", "yes")
    voices = [asked, replace(unasked, volunteer=True), replace(earlier, earlier=True)]
    [statement] = load_answer_kind("yes-no").combine(voices, QUESTION).statements
    assert statement.text.endswith("3 people, 1 unasked, 1 in an earlier post")


def test_opinions_are_quoted_whole_on_their_side():
    mixed = "Love it. The desks are great, though the kitchen is a bit noisy."
    question = Question("q", "What do you think of the new office?")
    texts = mixed, "I hate it, far too noisy", "Great desks, lots of light", "positive"
    answer = combine("opinion", *texts, question=question)
    assert answer.value == "positive"
    assert answer.summary.startswith("Positive: 3 of 4 people.")
    assert "“Great desks, lots of light”" in answer.summary
    quoted = {text: cites for text, cites in cited(answer).items() if "%" not in text}
    assert quoted == {
        f"For: {mixed}": {"r0"},
        "For: Great desks, lots of light": {"r2"},
        "Against: I hate it, far too noisy": {"r1"},
    }


def test_text_keeps_each_persons_words_whole_and_apart():
    steps = "TL;DR: No, it cannot.\n1. run `certs renew`\n2. wait\n```\n  sync --all\n```"
    texts = "Use Vault", steps, "Do not use Vault. " * 500
    answer = combine("text", *texts)
    assert [(s.text, s.cites) for s in answer.statements] == [
        (text, (f"r{n}",)) for n, text in enumerate(texts)
    ]
    assert answer.summary.startswith(
        f"One person said: Use Vault\n\nAnother:\n{steps}\n\nAnother: "
    )


@pytest.mark.parametrize(
    ("kind", "text"),
    [("rating", "4"), ("choice", "north"), ("opinion", "positive"), ("text", "Use Vault")],
)
def test_agreement_never_ends_a_poll_early(kind, text):
    assert not load_answer_kind(kind).settled(crowd(kind, *[text] * 30), QUESTION)


@pytest.mark.parametrize(
    ("kind", "agreeing", "differing"),
    [
        ("duration", ["20 min", "22 min", "20 min"], ["10 min", "22 min", "40 min"]),
        ("number", ["40", "42", "41"], ["20", "42", "70"]),
        ("yes-no", ["yes", "yep", "sure"], ["yes", "no", "yes"]),
    ],
)
def test_three_who_agree_settle_it(kind, agreeing, differing):
    settled = load_answer_kind(kind).settled
    assert settled(crowd(kind, *agreeing), QUESTION)
    assert not settled(crowd(kind, *agreeing[:2]), QUESTION)
    assert not settled(crowd(kind, *differing), QUESTION)
