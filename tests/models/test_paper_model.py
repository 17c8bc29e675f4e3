import csv
import statistics

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score

from askbot.contracts.errors import InputError
from askbot.contracts.records import Person, Post
from askbot.contracts.time import DAY, HOUR
from askbot.history import History
from askbot.models import metrics
from askbot.models.mahmud.classifiers import Recipe, fit_scorer
from askbot.models.mahmud.feature_selection import Significance, chi_square, select
from askbot.models.mahmud.features import paper_features, trait_weights
from askbot.models.mahmud.lexicon import CATEGORIES, open_lexicon, read_dic
from askbot.models.matrix import Features
from tests.support import shared


def counted(lexicon, text):
    return {name: n for name, n in zip(CATEGORIES, lexicon.count(text), strict=False) if n}


def test_the_119_features_by_hand():
    posts = [
        Post("q1", "bob", 0, "why?", mentions=("ann",)),
        Post("a1", "ann", 70, "we talk", reply_to="q1"),
        Post("q2", "bob", 1000, "how?", mentions=("ann",)),
        Post("a2", "ann", 1100, "I said so", reply_to="q2"),
        Post("q3", "bob", 4000, "when?", mentions=("ann",)),
        Post("a3", "ann", 4400, "now", reply_to="q3"),
        Post("q4", "cy", 5000, "you?", mentions=("ann",)),
        Post("open1", "di", 6000, "anyone?"),
        Post("open2", "ed", 6500, "anyone else?"),
        Post("a4", "ann", 7000, "yes yes", reply_to="open1"),
        Post("r", "ann", DAY, "talk talk talk", repost=True),
    ]
    view = History(posts, [Person("ann", bio="Talking, tweeting and cats")]).everything()
    found = paper_features(view, ["ann"], 7 * DAY + 70)
    expected = {
        "response_time_mean": 190,
        "response_time_median": 100,
        "response_time_mode": 60,
        "response_time_max": 400,
        "response_time_min": 70,
        "response_rate": 3 / 4,
        "proactiveness": 1 / 2,
        "profile_social_words": 2,
        "words_comm": 2 / 8,
        "words_self": 2 / 8,
        "posts": 5,
        "posts_daily": 5 / 7,
        "repost_ratio": 1 / 5,
        "repost_ratio_daily": 1 / (5 / 7),
        "likelihood_day": 4 / 5,
        "likelihood_hour": 3 / 5,
        "steadiness": 1 / statistics.pstdev([1030, 3300, 2600, DAY - 7000]),
        "inactivity": 6 * DAY + 70,
    }
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)
    assert len(set(found.names)) == 119
    shares = [found[f"words_{name}"][0] for name in CATEGORIES]
    assert found["trait_trust"][0] == pytest.approx(trait_weights()["trust"] @ shares)


def test_categories_and_traits_are_the_published_ones():
    folder = shared("data/personality")
    with (folder / "liwc2001_categories.csv").open() as file:
        assert tuple(row["category"].lower() for row in csv.DictReader(file)) == CATEGORIES
    with (folder / "yarkoni.csv").open() as file:
        published = {
            (r["trait"], r["category"].lower()): float(r["r"]) for r in csv.DictReader(file)
        }
    ours = {
        (trait, CATEGORIES[at]): weights[at]
        for trait, weights in trait_weights().items()
        for at in np.flatnonzero(weights)
    }
    assert ours == published


def test_a_word_counts_once_for_each_parent_and_code_does_not_count():
    found = counted(open_lexicon(), "Worried! `happy` @love")
    assert found == {"anx": 1, "negemo": 1, "affect": 1}


DIC = "%\n01 pronoun\n02\tassent\n125\tposemo\n131 tentat\n900 other_thing\n%\n"
DIC += "i\t01\nlike\t(01 900)125/02\nkind <of>131/125\nglad*\t125 900\ngladiator\t900\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I like", {"pronoun": 1, "posemo": 1}),
        ("like", {"assent": 1}),
        ("kind of", {"tentat": 1}),
        ("kind", {"posemo": 1}),
        ("gladly gladiator", {"posemo": 1}),
    ],
)
def test_a_liwc_file(text, expected, tmp_path):
    (tmp_path / "own.dic").write_text(DIC)
    assert counted(read_dic(tmp_path / "own.dic"), text) == expected


def test_a_liwc_file_without_a_header_goes_by_number(tmp_path):
    (tmp_path / "own.dic").write_text("yes 08 99\n")
    assert counted(read_dic(tmp_path / "own.dic"), "yes") == {"assent": 1}


@pytest.mark.parametrize(("text", "message"), [("a 1\nb 2 c\n", "line 2"), ("", "no word")])
def test_a_bad_liwc_file(text, message, tmp_path):
    (tmp_path / "own.dic").write_text(text)
    with pytest.raises(InputError, match=message):
        read_dic(tmp_path / "own.dic")


def noise(columns, rows=600):
    x = np.random.default_rng(0).normal(size=(rows, columns))
    return Features(tuple(f"x{n}" for n in range(columns)), x)


def test_chi_square_agrees_with_scipy():
    x, y = noise(2).values.T > 0.3
    table = [[np.sum((x == a) & (y == b)) for b in (0, 1)] for a in (0, 1)]
    expected = chi2_contingency(table, correction=False).pvalue
    assert chi_square(x * 1.0, y) == pytest.approx(expected)
    assert chi_square(np.ones(600), y) == 1
    rare = np.arange(600) < 60
    assert chi_square(rare * 1.0, rare) == chi_square(rare * -1.0, rare) < 1e-100


def test_bonferroni_keeps_only_the_real_feature():
    features = noise(119)
    tests = Significance.of(features, features["x7"] > 0)
    assert tests.significant == ["x7"]
    assert sum(p < 0.05 for p in tests.ranked.values()) > 1


def test_the_named_sets_have_the_papers_sizes(view):
    features = paper_features(view, ["keen0", "aloof0"], 2e9)
    sizes = {"personality": 103, "responsiveness": 7, "readiness": 4, "consistent": 22}
    sizes |= {"top-4": 4, "top-10": 10, "no-words": 15, "all": 119}
    assert {s: len(select(s, features, np.array([True, False]))) for s in sizes} == sizes


@pytest.mark.parametrize("learner", ["svm", "logistic"])
def test_only_a_quadratic_model_sees_a_product(learner):
    features = noise(3)
    replied = features["x0"] * features["x1"] > 0
    linear, quadratic = (
        metrics.auc(fit_scorer(recipe, features, replied).score(features), replied)
        for recipe in (Recipe(learner), Recipe(learner, quadratic=True))
    )
    assert linear < 0.6 < 0.95 < quadratic


@pytest.mark.parametrize("learner", ["svm", "logistic"])
def test_a_higher_benefit_misses_fewer_repliers(learner):
    features = noise(2)
    replied = features["x0"] + np.random.default_rng(1).normal(size=600) > 0.5
    even, eager = (
        metrics.classification(fit_scorer(r, features, replied).score(features), replied)["recall"]
        for r in (Recipe(learner, within=HOUR), Recipe(learner, benefit=10))
    )
    assert even < 0.75 < 0.9 < eager


def test_measures():
    scores, replied = noise(1)["x0"].round(), np.arange(600) % 3 == 0
    assert metrics.auc(scores, replied) == pytest.approx(roc_auc_score(replied, scores))
    assert metrics.auc(scores, np.ones(600, bool)) is None
    chances, replied = np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False])
    assert metrics.top_rate(chances, replied, 0.5) == 0.75
    assert metrics.calibration_error(chances, replied) == pytest.approx(0.05)
