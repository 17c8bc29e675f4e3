import json

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifier

import askbot as api
from askbot.contracts.errors import InputError
from askbot.contracts.records import Outcome
from askbot.contracts.time import DAY, iso
from askbot.history import History
from askbot.history.archive.files import write_posts
from askbot.models import load_model
from askbot.models.response.labels import members_asks
from tests.models.community import ALOOF, KEEN, START, made_up_posts
from tests.support import askbot

HISTORY = History(made_up_posts())
LATER = [Outcome(person, START + 38 * DAY) for person in KEEN + ALOOF]


def gap(model):
    p = api.predict(HISTORY, LATER, model=model).p
    return p[:10].mean() - p[10:].mean()


@pytest.fixture
def folder(tmp_path):
    write_posts(tmp_path / "posts.jsonl", HISTORY)
    rows = "".join(f"{ask.person},{iso(ask.asked_at)}\n" for ask in LATER)
    (tmp_path / "asks.csv").write_text("person,asked_at\n" + rows)
    return tmp_path


@pytest.mark.parametrize("options", ["", "--kind svm --features top-4 --quadratic --benefit 3"])
def test_train_then_predict(options, folder):
    askbot("train", ".", "--out", "m", *options.split(), cwd=folder)
    printed = askbot("predict", ".", "--asks", "asks.csv", "--model", "m", "--json", cwd=folder)
    lines = [json.loads(line) for line in printed.stdout.splitlines()]
    assert [line["person"] for line in lines] == KEEN + ALOOF
    assert lines[0].keys() == {"person", "asked_at", "p"}
    chances = np.array([line["p"] for line in lines])
    assert chances[:10].mean() > 0.65 > 0.35 > chances[10:].mean()


def test_asks_without_times_can_train(folder):
    asks = members_asks(HISTORY.everything())
    rows = (f"{a.person},{iso(a.asked_at)},{int(a.replied_after is not None)}\n" for a in asks)
    (folder / "plain.csv").write_text("person,asked_at,replied\n" + "".join(rows))
    assert gap(api.train(HISTORY, folder / "plain.csv")) > 0.4
    assert gap(api.train(HISTORY, folder / "plain.csv", "logistic")) > 0.3


@pytest.mark.parametrize("estimator", [ExtraTreesClassifier(30, random_state=0), RidgeClassifier()])
def test_any_estimator_trains_but_is_not_pickled(estimator, tmp_path):
    model = api.train(HISTORY, kind=estimator)
    assert gap(model) > 0.3
    with pytest.raises(InputError, match="without pickle"):
        model.save(tmp_path / "m")


def test_a_model_keeps_to_its_own_dictionary_and_holds_none_of_it(tmp_path):
    (tmp_path / "own.dic").write_text("lunch 63\n")
    model = api.train(HISTORY, kind="logistic", liwc=tmp_path / "own.dic")
    model.save(tmp_path / "m")
    assert gap(load_model(tmp_path / "m")) == gap(model)
    (tmp_path / "own.dic").write_text("lunch 64\n")
    with pytest.raises(InputError, match=r"own\.dic: changed"):
        load_model(tmp_path / "m")


def test_features_are_a_named_matrix():
    matrix = api.features(HISTORY, LATER)
    assert np.asarray(matrix).shape == (20, 119)
    assert matrix["response_rate"][:10].min() > matrix["response_rate"][10:].max()
    assert len(api.features(HISTORY, feature_set="readiness").names) == 4
    assert "idle" in api.features(HISTORY, LATER, feature_set="behaviour").names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"asks": LATER}, "0 answered and 20 unanswered"),
        ({"asks": [Outcome("x", 1, replied_after=n or None) for n in range(9)]}, "same ids"),
        ({"kind": RidgeClassifier}, "estimator object"),
        ({"kind": "smv"}, "Did you mean 'svm'"),
        ({"kind": "svm", "feature_set": "top10"}, "Did you mean 'top-10'"),
        ({"kind": "svm", "benefit": 1}, "must exceed the cost"),
        ({"kind": "svm", "within": "1s"}, "another --within"),
        ({"quadratic": True}, "svm or logistic"),
    ],
)
def test_what_cannot_be_trained_says_why(options, message):
    with pytest.raises(InputError, match=message):
        api.train(HISTORY, **options)


def test_a_model_never_overwrites_its_history(folder):
    result = askbot("train", "posts.jsonl", "--out", "posts.jsonl", cwd=folder, expect=2)
    assert "overwrite" in result.stderr
