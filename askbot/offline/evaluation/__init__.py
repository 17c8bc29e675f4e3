"""How well each model predicts replies in a community, and how well each strategy routes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from askbot.contracts.errors import InputError
from askbot.contracts.model import Bools, Floats, ResponseModel
from askbot.contracts.records import Outcome
from askbot.contracts.time import given_span, iso, say_span
from askbot.history import HistoryView
from askbot.history.archive.files import HistorySource, load_history
from askbot.models import built_in, metrics
from askbot.models.mahmud.classifiers import Recipe, labelled
from askbot.models.mahmud.lexicon import read_dic
from askbot.models.response.labels import between_strangers, known_at
from askbot.models.response.model import describe_asks
from askbot.models.response.survival import HORIZON, Waits
from askbot.offline.training import AskSource, fit, forecast_asks, training_asks

from .paper import Labelled, Row, cross_domain, paper_tables

MOST_ASKS = 10_000  # the latest are kept
TRAINING_SHARE = 0.6
_STEPS = 16
CONTENDERS: dict[str, dict[str, Any]] = {
    "default": {"learner": "default"},
    "svm": {},
    "logistic": {"learner": "logistic"},
    "svm, no words": {"feature_set": "no-words"},
    "svm, quadratic": {"feature_set": "top-10", "quadratic": True},
}
NOT_THE_PAPERS_DATA = (
    "Tables and figures are numbered as in Mahmud et al., whose own data is not public: these "
    "repeat their experiments on yours, and do not reproduce their numbers."
)


@dataclass(frozen=True)
class Community:
    view: HistoryView
    asks: list[Outcome]  # oldest first
    rows: Labelled  # the paper's features, where the fate by the deadline is known

    @classmethod
    def of(cls, view: HistoryView, asks: list[Outcome], recipe: Recipe) -> "Community":
        matrix = describe_asks(recipe.describe, view, asks)
        matrix, _, replied = labelled(matrix, Waits.of(asks), recipe.within)
        return cls(view, asks, (matrix, replied))


def evaluate(
    history: HistorySource,
    asks: AskSource | None = None,
    *,
    questions: str | Path | None = None,
    test_on: HistorySource | None = None,
    within: str | float = "1h",
    liwc: str | Path | None = None,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> dict[str, Any]:
    """Every table and curve as plain data, which docs/models.md lays out."""
    recipe = Recipe(
        within=given_span(within, "within"), lexicon=read_dic(Path(liwc)) if liwc else None
    )
    posts = load_history(history)
    view, notes = posts.everything(), list[str]()
    results: dict[str, Any] = {"notes": notes}
    if questions is not None:
        from .routing import score_routing

        results["routing"] = score_routing(posts, questions, seed=seed)
    try:
        rows = training_asks(view, asks)[-MOST_ASKS:]
        if not all(ask.timed for ask in rows):
            recipe = replace(recipe, within=HORIZON)
            notes.append("The asks give no reply times, so the deadline is 48 hours.")
        home = Community.of(view, rows, recipe)
    except InputError as error:
        if questions is None or asks is not None:
            raise
        notes.append(f"Response models were left out. {error}")
        return results
    away = None
    if test_on is not None:
        other = load_history(test_on).everything()
        try:
            away = Community.of(other, training_asks(other, None)[-MOST_ASKS:], recipe)
        except InputError as error:
            raise InputError(f"--test-on: {error}") from None

    replied = home.rows[1]
    results |= {"within": recipe.within, "asks": len(replied), "replied": float(replied.mean())}
    source = "given asks" if asks is not None else "questions that members put to each other"
    notes.append(
        f"Of {len(replied):,} {source}, {replied.mean():.0%} were answered within "
        f"{say_span(recipe.within)}."
        + " Expect a bot to be answered less often than a member."
        * (asks is None)
    )
    parts = chain(
        _across_time(home, recipe, seed, notes),
        paper_tables(*home.rows, away.rows if away else None, seed),
        _across_communities(home, away, recipe.within, seed) if away else (),
    )
    for step, (name, part) in enumerate(parts, 1):
        results[name] = part
        progress(min(step / _STEPS, 1))
    notes.append(NOT_THE_PAPERS_DATA)
    return results


def _across_time(
    home: Community, recipe: Recipe, seed: int, notes: list[str]
) -> Iterator[tuple[str, Row]]:
    """Train on the earlier asks, as they stood at the split, and test on the later ones."""
    split = home.asks[int(TRAINING_SHARE * len(home.asks))].asked_at
    earlier, later = known_at(home.asks, split), [a for a in home.asks if a.asked_at >= split]
    models: dict[str, ResponseModel] = {"built-in": built_in()}
    past = replace(home.view, now=split)
    try:
        earlier = training_asks(past, earlier)
        for name, changes in CONTENDERS.items():
            models[name] = fit(replace(recipe, **changes), past, earlier, seed)
    except InputError:
        notes.append("The earlier asks are too few to train every model for the comparison.")
    scores = score_models(models, home.view, earlier, later, recipe.within, seed)
    yield "comparison", {"split_at": iso(split), "training_asks": len(earlier)} | scores


def score_models(
    models: dict[str, ResponseModel],
    view: HistoryView,
    trained_on: list[Outcome],
    asks: list[Outcome],
    within: float,
    seed: int,
) -> Row:
    """On all the asks, on those between strangers, and on those to people not `trained_on`."""
    replied, known = Waits.of(asks).by(within)
    asks, replied = [asks[at] for at in np.flatnonzero(known)], replied[known]
    seen = {ask.person for ask in trained_on}
    groups = {
        "strangers": between_strangers(view, asks),
        "unseen": np.array([ask.person not in seen for ask in asks], dtype=np.bool_),
    }
    people = np.unique([ask.person for ask in asks], return_inverse=True)[1]
    rows = {}
    for name, model in models.items() if asks else ():
        chances = forecast_asks(model, view, asks).within(within)
        rows[name] = _quality(chances, replied) | {
            "auc_interval": metrics.auc_interval(chances, replied, people, seed),
            "top_fifth": metrics.top_rate(chances, replied, 0.2),
            "calibration": metrics.calibration(chances, replied),
            **{group: _quality(chances[who], replied[who]) for group, who in groups.items()},
        }
    sizes = {group: int(who.sum()) for group, who in groups.items()}
    return {"test_asks": len(asks), "replied": metrics.mean(replied), **sizes, "models": rows}


def _quality(chances: Floats, replied: Bools) -> Row:
    error = metrics.calibration_error(chances, replied) if len(chances) else None
    return {"auc": metrics.auc(chances, replied), "calibration_error": error}


def _across_communities(
    home: Community, away: Community, within: float, seed: int
) -> Iterator[tuple[str, Row]]:
    rows = {}
    for name, source, target in (("here to there", home, away), ("there to here", away, home)):
        default = fit(Recipe("default"), source.view, source.asks, seed)
        replied, known = Waits.of(target.asks).by(within)
        chances = forecast_asks(default, target.view, target.asks).within(within)
        default_auc = metrics.auc(chances[known], replied[known])
        rows[name] = cross_domain(source.rows, target.rows, seed) | {"default_auc": default_auc}
    yield "cross_domain", rows
