"""Features, training and prediction on a history."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.model import Floats, Forecast, ResponseModel
from askbot.contracts.records import Outcome
from askbot.contracts.time import given_span
from askbot.history import HistoryView
from askbot.history.archive.files import HistorySource, load_history, read_asks
from askbot.models import built_in, load_model
from askbot.models.mahmud.classifiers import BEHAVIOUR, LEARNERS, Recipe, train_paper
from askbot.models.mahmud.feature_selection import select
from askbot.models.mahmud.lexicon import read_dic
from askbot.models.matrix import Features
from askbot.models.response.default import FOLDS, train_default
from askbot.models.response.labels import members_asks
from askbot.models.response.model import Model, describe_asks
from askbot.models.response.survival import Waits

AskSource = str | Path | Iterable[Outcome]

MOST_ASKS = 50_000  # to learn from; the latest are kept


def features(
    history: HistorySource,
    asks: AskSource | None = None,
    *,
    feature_set: str = "all",
    liwc: str | Path | None = None,
) -> Features:
    """A named matrix with a row for each ask, or else for each question between members.

    `feature_set` is the paper's 119, one of its Table 11 subsets, or the default model's
    `behaviour`. `liwc` is a `.dic` file to use in place of the open word lists.
    """
    recipe = Recipe(feature_set=feature_set, lexicon=read_dic(Path(liwc)) if liwc else None)
    view = load_history(history).everything()
    rows = members_asks(view) if asks is None else load_asks(asks)
    matrix = describe_asks(recipe.describe, view, rows)
    if feature_set in (BEHAVIOUR, "all"):
        return matrix
    chosen = select(feature_set, matrix, Waits.of(rows).by(recipe.within)[0])
    names = tuple(name for name in matrix.names if name in chosen)
    return Features(names, matrix.columns(names))


def train(
    history: HistorySource,
    asks: AskSource | None = None,
    kind: Any = "default",
    *,
    feature_set: str | None = None,
    quadratic: bool = False,
    benefit: float | None = None,
    cost: float | None = None,
    within: str | float | None = None,
    liwc: str | Path | None = None,
    seed: int = 0,
) -> Model:
    """Fit a response model. Without `asks`, it learns from members' questions to each other.

    `kind` is `default`, the paper's `svm` or `logistic`, or a scikit-learn estimator. The other
    options are for all but the default. An estimator sees `behaviour` unless told otherwise, and
    its model cannot be saved, since that would take pickle.
    """
    options: dict[str, Any] = {
        "feature_set": feature_set,
        "quadratic": quadratic or None,
        "benefit": benefit,
        "cost": cost,
        "within": None if within is None else given_span(within, "within"),
        "lexicon": read_dic(Path(liwc)) if liwc else None,
    }
    options = {name: value for name, value in options.items() if value is not None}
    if not isinstance(kind, str):
        if isinstance(kind, type) or not (hasattr(kind, "fit") and hasattr(kind, "predict")):
            raise InputError("kind is a name or an estimator object, such as LogisticRegression()")
        options.setdefault("feature_set", BEHAVIOUR)
    elif kind not in (known := ("default", *LEARNERS)):
        raise InputError(f"There is no kind of response model '{kind}'. {suggest(kind, known)}")
    elif kind == "default" and options:
        raise InputError(
            "the default model serves every deadline and chooses its own features; to set the "
            "features, costs, deadline or dictionary, train the kind svm or logistic"
        )
    recipe = Recipe(kind, **options)
    view = load_history(history).everything()
    return fit(recipe, view, training_asks(view, asks), seed)


def fit(recipe: Recipe, view: HistoryView, asks: list[Outcome], seed: int) -> Model:
    prior = built_in()
    if recipe.learner == "default":
        return train_default(view, asks, prior, seed)
    matrix = describe_asks(recipe.describe, view, asks)
    return train_paper(recipe, matrix, Waits.of(asks), prior.held_hazards.mean(axis=0), seed)


@dataclass(frozen=True)
class Predictions:
    """`p` is each ask's chance of a reply in time; `forecast` has other deadlines, and reasons."""

    asks: list[Outcome]
    p: Floats
    forecast: Forecast


def predict(
    history: HistorySource,
    asks: AskSource,
    *,
    model: str | Path | ResponseModel | None = None,
    within: str | float = "1h",
) -> Predictions:
    """Each ask is judged only on posts from strictly before it."""
    deadline, chosen, rows = given_span(within, "within"), load_model(model), load_asks(asks)
    forecast = forecast_asks(chosen, load_history(history).everything(), rows)
    return Predictions(rows, forecast.within(deadline), forecast)


def forecast_asks(model: ResponseModel, view: HistoryView, asks: list[Outcome]) -> Forecast:
    times = np.array([ask.asked_at for ask in asks])
    return model.forecast(view, [ask.person for ask in asks], times, [ask.channel for ask in asks])


def load_asks(source: AskSource) -> list[Outcome]:
    if isinstance(source, str | Path):
        return read_asks(source)
    asks = list(source)
    if not all(isinstance(ask, Outcome) for ask in asks):
        raise InputError("asks are a CSV file or a list of askbot.contracts.records.Outcome")
    return asks


def training_asks(view: HistoryView, source: AskSource | None) -> list[Outcome]:
    """Asks with known outcomes, oldest first, if a model can be learned from them."""
    if source is None:
        name, asks = "the history's questions between members", members_asks(view)
        cure = "Give a longer history with `mentions` or `reply_to`, or --asks"
    else:
        name, asks = str(source) if isinstance(source, str | Path) else "asks", load_asks(source)
        cure = "Give more asks, with the column `replied_after_s` or `replied`"
    asks = [ask for ask in asks if ask.replied_after is not None or ask.watched > 0]
    answered = sum(ask.replied_after is not None for ask in asks)
    if len(asks) < FOLDS or answered in (0, len(asks)):
        raise InputError(
            f"{name}: {answered} answered and {len(asks) - answered} unanswered. Training needs "
            f"both, and {FOLDS} in all. {cure}; until then the built-in model serves."
        )
    if not any(view.posts_by(person, 1) for person in {ask.person for ask in asks}):
        raise InputError(f"{name}: nobody in `person` has a post in the history; use the same ids")
    return sorted(asks, key=lambda ask: ask.asked_at)[-MOST_ASKS:]
