"""The models of Mahmud et al., sections 7.1 to 7.3, and any scikit-learn estimator in their place.

Each gives one score. Scores made out of fold are then calibrated into hazards, so that these
models too give the chance of a reply by any deadline.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from askbot.contracts.errors import InputError
from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.time import HOUR, say_span
from askbot.models import files
from askbot.models.matrix import Features
from askbot.models.response.behaviour import behaviour_features
from askbot.models.response.default import FOLDS
from askbot.models.response.linear import fit_linear
from askbot.models.response.model import Describe, Model
from askbot.models.response.network import Network
from askbot.models.response.survival import Waits

from .feature_selection import MOST_PAIRED, check_feature_set, select
from .features import paper_features
from .lexicon import Lexicon, read_dic

LEARNERS = ("svm", "logistic")
BEHAVIOUR = "behaviour"  # the default model's features, as a feature set
_PENALTY_SCALE = 0.03  # the paper's c, on standardised features
_LOGGED = ("response_time", "posts_daily", "repost_ratio_daily", "inactivity")


@dataclass(frozen=True)
class Recipe:
    learner: Any = "svm"  # one of `LEARNERS`, or an estimator
    feature_set: str = "all"
    quadratic: bool = False
    benefit: float = 2.0  # B, of an answer
    cost: float = 1.0  # C, of a question
    within: float = HOUR  # a later reply counts as none
    lexicon: Lexicon | None = None

    def __post_init__(self) -> None:
        check_feature_set(self.feature_set, BEHAVIOUR)
        if not 0 < self.cost < self.benefit < math.inf:
            raise InputError("the benefit of an answer must exceed the cost, and the cost zero")

    @property
    def describe(self) -> Describe:
        if self.feature_set == BEHAVIOUR:
            return behaviour_features
        return partial(paper_features, lexicon=self.lexicon)


@dataclass(frozen=True)
class Terms:
    """The chosen features, standardised, and then the products of pairs among the first few."""

    names: tuple[str, ...]
    center: Floats
    spread: Floats
    paired: int

    def __call__(self, features: Features) -> Floats:
        x = ((_tamed(features, self.names) - self.center) / self.spread).clip(-5, 5)
        first, second = np.triu_indices(self.paired, 1)  # section 7.4: Q has a zero diagonal
        return np.hstack((x, x[:, first] * x[:, second]))


def _tamed(features: Features, names: tuple[str, ...]) -> Floats:
    """Times and counts span many orders of magnitude, so they enter as logarithms."""
    x = features.columns(names).copy()
    if "inactivity" in features.names:
        for column, name in zip(x.T, names, strict=True):
            if name == "steadiness":
                column[:] = np.log(column + 1e-8)
            elif name == "posts" or name.startswith(_LOGGED):
                column[:] = np.log1p(column)
    return x


@dataclass(frozen=True)
class Scorer:
    recipe: Recipe
    terms: Terms
    weights: Floats | Callable[[Floats], Floats]  # w and then b; or an estimator's own scoring

    @property
    def kind(self) -> str:
        learner = self.recipe.learner
        return learner if isinstance(learner, str) else type(learner).__name__

    @property
    def describe(self) -> Describe:
        return self.recipe.describe

    def score(self, features: Features) -> Floats:
        """Section 7.4's s(x). Above zero, the classifier expects a reply."""
        x = self.terms(features)
        if callable(self.weights):
            return self.weights(x) if len(x) else np.empty(0)
        scores: Floats = x @ self.weights[:-1] + self.weights[-1]
        return scores

    def encode(self, features: Features) -> Floats:
        return self.score(features)[:, None]

    def saved(self) -> tuple[dict[str, Any], files.Arrays]:
        if callable(self.weights):
            raise InputError(
                f"a {self.kind} cannot be saved without pickle, which askbot never loads; pass "
                "the model itself wherever one is taken, or train the kind default, svm or logistic"
            )
        recipe, terms = self.recipe, self.terms
        about = {"features": terms.names, "paired": terms.paired, "set": recipe.feature_set}
        about["dictionary"] = recipe.lexicon.source if recipe.lexicon else {}
        return about, {"weights": self.weights, "center": terms.center, "scale": terms.spread}

    @classmethod
    def restore(cls, about: Mapping[str, Any], arrays: files.Arrays) -> "Scorer":
        lexicon = None
        if source := about["dictionary"]:  # its words are licensed, so the model holds none of them
            lexicon = read_dic(Path(source["path"]))
            if lexicon.source["sha256"] != source["sha256"]:
                raise InputError(f"{source['path']}: changed since the model was trained on it")
        paired = min(about["paired"], MOST_PAIRED)
        terms = Terms(tuple(about["features"]), arrays["center"], arrays["scale"], paired)
        return cls(Recipe(about["kind"], about["set"], lexicon=lexicon), terms, arrays["weights"])


def fit_scorer(recipe: Recipe, features: Features, replied: Bools) -> Scorer:
    from sklearn.base import clone
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC
    from sklearn.utils.validation import has_fit_parameter

    feature_set = "all" if recipe.feature_set == BEHAVIOUR else recipe.feature_set
    names = tuple(select(feature_set, features, replied))
    x = _tamed(features, names)
    spread = np.where(x.std(axis=0) > 1e-9, x.std(axis=0), 1)
    terms = Terms(names, x.mean(axis=0), spread, min(len(names), MOST_PAIRED) * recipe.quadratic)
    weights = np.where(replied, recipe.benefit - recipe.cost, recipe.cost)  # section 7.1
    weighted = {"sample_weight": weights / weights.min()}
    if isinstance(recipe.learner, str):
        learner = {
            "svm": LinearSVC(loss="hinge", C=_PENALTY_SCALE, tol=0.05, random_state=0),  # 7.2
            "logistic": LogisticRegression(C=_PENALTY_SCALE, max_iter=300),  # 7.3
        }[recipe.learner]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            learner.fit(terms(features), replied, **weighted)
        return Scorer(recipe, terms, np.append(learner.coef_, learner.intercept_))
    learner = clone(recipe.learner)
    if weights.min() == weights.max():
        weighted = {}
    elif not has_fit_parameter(learner, "sample_weight"):
        raise InputError(f"{type(learner).__name__} takes no weights; leave benefit and cost out")
    learner.fit(terms(features), replied.astype(np.intp), **weighted)
    return Scorer(recipe, terms, partial(_estimate, learner))


def _estimate(learner: Any, x: Floats) -> Floats:
    if hasattr(learner, "predict_proba"):
        chances = learner.predict_proba(x)[:, 1].clip(0.005, 0.995)
        return np.asarray(np.log(chances / (1 - chances)))
    if hasattr(learner, "decision_function"):
        return np.asarray(learner.decision_function(x))
    return np.asarray(learner.predict(x) - 0.5)


def random_folds(replied: Bools, seed: int) -> Ints:
    """Section 7.1's random partition, with repliers spread evenly."""
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(replied)), replied))
    return shuffled.argsort() % FOLDS


def cross_scores(recipe: Recipe, features: Features, replied: Bools, folds: Ints) -> Floats:
    """Each row's score from a model, and a choice of features, made without its fold."""
    scores = np.empty(len(replied))
    for fold in range(FOLDS):
        out = folds == fold
        scorer = fit_scorer(recipe, features.rows(~out), replied[~out])
        scores[out] = scorer.score(features.rows(out))
    return scores


def labelled(features: Features, waits: Waits, within: float) -> tuple[Features, Waits, Bools]:
    """The asks whose fate by the deadline is known, if there are enough of both fates."""
    replied, known = waits.by(within)
    answered, silent = int(replied.sum()), int((known & ~replied).sum())
    if min(answered, silent) < FOLDS:
        raise InputError(
            f"{answered} asks were answered within {say_span(within)} and {silent} were not; "
            f"this needs {FOLDS} of each. Give more asks, or another --within"
        )
    return features.rows(known), waits.rows(known), replied[known]


def train_paper(
    recipe: Recipe, features: Features, waits: Waits, usual: Floats, seed: int
) -> Model:
    """`usual` is the hazards of a typical ask, which say when an untimed reply may have come."""
    features, waits, replied = labelled(features, waits, recipe.within)
    scores = cross_scores(recipe, features, replied, random_folds(replied, seed))[:, None]
    center, spread = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-3)
    offset = np.tile(usual, (len(scores), 1))
    weights, shift = fit_linear((scores - center) / spread, *waits.spells(offset), offset, 2.0)
    network = Network.linear(weights, usual + shift).unscaled(center, 1 / spread)
    scorer, typical = fit_scorer(recipe, features, replied), np.median(features.values, axis=0)
    return Model(scorer, network, typical, spread, network(scores), waits, len(scores))
