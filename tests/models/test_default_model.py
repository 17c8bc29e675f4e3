import subprocess
import sys

import numpy as np
import pytest

from askbot.contracts.errors import InputError
from askbot.contracts.records import Outcome, Post
from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK
from askbot.history import History
from askbot.models import BUILT_IN, built_in, files, load_model
from askbot.models.response.default import train_default
from askbot.models.response.linear import fit_linear
from askbot.models.response.survival import ENDS, Waits, chance
from tests.models.community import ALOOF, KEEN, START, made_up_posts
from tests.models.oracle import Oracle

NOW = START + 38 * DAY


@pytest.fixture(scope="module")
def trained(view, asks):
    return train_default(view, asks, built_in(), seed=0)


def test_the_score_follows_the_formula(view):
    oracle = Oracle(made_up_posts())
    expected = [oracle.chance_in_an_hour(built_in(), person, NOW) for person in KEEN]
    assert built_in().forecast(view, KEEN, NOW).within(HOUR) == pytest.approx(expected)


def test_the_chance_rises_from_zero_and_never_reaches_one(view):
    forecast = built_in().forecast(view, [*KEEN, "newcomer"], NOW)
    spans = [0, 1, 59, 60, 61, HOUR, DAY, 2 * DAY, WEEK, 52 * WEEK, np.inf]
    curves = np.array([forecast.within(span) for span in spans])
    assert (curves[0] == 0).all()
    assert (np.diff(curves, axis=0) > 0).all()
    assert (curves[-1] < 1).all()
    assert forecast.within(np.array(spans)) == pytest.approx(curves.diagonal())


def test_the_longer_someone_has_been_away_the_less_likely_they_are():
    view = History(Post(str(n), "ann", -n * DAY, "hello") for n in range(20)).everything()
    away = np.array([MINUTE, HOUR, DAY + HOUR, WEEK + HOUR, 10 * WEEK + HOUR])
    chances = built_in().forecast(view, ["ann"] * len(away), away).within(HOUR)
    assert (np.diff(chances) < 0).all()
    assert 0.01 < built_in().forecast(view, ["newcomer"], HOUR).within(HOUR)[0] < chances[3]


def test_months_away_count_against_someone_even_if_training_never_saw_it(view, trained):
    for model in (built_in(), trained):
        days, year = model.forecast(view, KEEN[:1] * 2, NOW + np.array([3, 364]) * DAY).within(DAY)
        assert year < 0.8 * days


def test_an_endless_time_is_refused(view):
    with pytest.raises(InputError, match="asked_at"):
        built_in().forecast(view, KEEN, view.now)


def test_nobody_at_all():
    assert built_in().forecast(History().everything(), [], NOW).within(HOUR).shape == (0,)


def test_training_finds_who_answers_and_how_fast(view, trained):
    keen, aloof = (trained.forecast(view, people, NOW) for people in (KEEN, ALOOF))
    assert keen.within(HOUR).mean() > 0.7
    assert aloof.within(HOUR).mean() < 0.3
    assert (keen.within(DAY) - keen.within(15 * MINUTE)).mean() < 0.05
    chances, replied = trained.held_out(HOUR)
    assert chances.mean() == pytest.approx(replied.mean(), abs=0.05)


def test_training_uses_nothing_after_the_last_ask(view, asks):
    early = asks[:40]
    past = History(p for p in made_up_posts() if p.created_at <= early[-1].asked_at).everything()
    whole, cut = (train_default(seen, early, built_in(), 0) for seen in (view, past))
    assert whole.forecast(view, KEEN, NOW).hazards == pytest.approx(
        cut.forecast(view, KEEN, NOW).hazards
    )


def test_reasons_are_facts():
    posts = [
        Post("1", "bob", 0, "why?", mentions=("ann",)),
        Post("2", "ann", 60, "so", mentions=("bob",)),
    ]
    forecast = built_in().forecast(History(posts).everything(), ["ann", "newcomer"], 300)
    assert "posted 4 minutes ago" in forecast.reasons(0)
    assert "no post in the past year" in forecast.reasons(1)
    assert {len(forecast.reasons(0)), len(forecast.reasons(1))} <= {2, 3}


def test_open_asks_are_not_refusals():
    """Half reply, after 3 hours. Half of all asks have been open for only an hour."""
    outcomes = [Outcome("", 0, replied_after=3 * HOUR), Outcome("", 0)]
    outcomes += [Outcome("", 0, watched=HOUR)] * 2
    waits, flat = Waits.of(outcomes * 500), np.full((2000, len(ENDS)), -3.0)
    _, shift = fit_linear(np.empty((2000, 0)), *waits.spells(flat), flat, 1.0)
    assert chance(flat[0] + shift, DAY) == pytest.approx(0.5, abs=0.02)


def test_an_untimed_reply_is_one_reply_spread_over_the_spells():
    waits = Waits.of([Outcome("", 0, replied_after=2 * DAY, timed=False)])
    events, at_risk = waits.spells(np.zeros((1, len(ENDS))))
    assert events.sum() == pytest.approx(1)
    assert events[0, :2] == pytest.approx([0.5, 0.25], abs=0.01)
    assert at_risk[0, :2] == pytest.approx([1, 0.5], abs=0.01)


def test_learning_moves_as_far_as_the_evidence(view, trained):
    def after(outcomes, model=trained):
        return model.learn(view, outcomes).forecast(view, KEEN, NOW).within(HOUR).mean()

    silent = [Outcome(KEEN[n % 10], NOW - n * HOUR) for n in range(200)]
    just_sent = [Outcome(ask.person, ask.asked_at, watched=0.0) for ask in silent]
    assert after(just_sent) == pytest.approx(after([]))
    assert 0 < after(silent) < 0.05 < after(silent[:5]) < after(silent[:1]) < after([])
    assert after(silent[:5], trained.learn(view, silent)) == after(silent[:5])


def test_learning_remembers_who_answers_a_bot(view):
    outcomes = [
        Outcome(person, NOW - day * DAY, replied_after=300 if person == ALOOF[0] else None)
        for person in KEEN + ALOOF
        for day in range(1, 9)
    ]
    chances = built_in().learn(view, outcomes).forecast(view, ALOOF + KEEN, NOW).within(HOUR)
    assert chances.argmax() == 0


def test_a_saved_model_predicts_the_same(view, trained, tmp_path):
    trained.save(tmp_path / "m")
    again = load_model(tmp_path / "m")
    assert np.array_equal(*(m.forecast(view, KEEN, NOW).within(HOUR) for m in (trained, again)))
    assert again.held_out(HOUR)[0] == pytest.approx(trained.held_out(HOUR)[0], abs=1e-5)
    assert load_model(trained) is trained


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda about, arrays: arrays.pop("inner"), "damaged"),
        (lambda about, arrays: arrays.update(outer=arrays["outer"][1:]), "damaged"),
        (lambda about, arrays: arrays.update(biases=arrays["biases"] * np.nan), "damaged"),
        (lambda about, arrays: arrays.update(after=arrays["after"][1:]), "damaged"),
        (lambda about, arrays: about.update(features=["unheard-of"]), "another version"),
        (lambda about, arrays: about.update(kind="collaboration"), "craq"),
    ],
)
def test_a_damaged_model_is_named(damage, message, tmp_path):
    about, arrays = files.load(BUILT_IN)
    damage(about, arrays)
    files.save(tmp_path / "bad.model", about["kind"], about, arrays)
    with pytest.raises(InputError, match=rf"bad\.model: .*{message}"):
        load_model(tmp_path / "bad.model")


def test_a_truncated_model_is_named(tmp_path):
    (tmp_path / "bad.model").write_bytes(BUILT_IN.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"bad\.model: damaged"):
        load_model(tmp_path / "bad.model")


def test_loading_and_predicting_need_no_scikit_learn():
    code = "import sys, askbot.models as m; m.load_model(); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
