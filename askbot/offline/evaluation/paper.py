"""The experiments of Mahmud et al., section 8, by five-fold cross-validation.

Each interval is chosen on out-of-fold scores from four folds and then tried on the fifth.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from askbot.contracts.model import Bools, Floats, Ints
from askbot.models import metrics
from askbot.models.mahmud.classifiers import (
    LEARNERS,
    Recipe,
    cross_scores,
    fit_scorer,
    random_folds,
)
from askbot.models.mahmud.feature_selection import Significance
from askbot.models.mahmud.intervals import Interval, best_interval, profitable_interval
from askbot.models.matrix import Features
from askbot.models.response.default import FOLDS

Row = dict[str, Any]
Labelled = tuple[Features, Bools]

MINIMUMS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
USUAL_MINIMUM = 0.05
DOMAIN_SAMPLE = 500
SIGNIFICANT = Recipe(feature_set="significant")
TABLE_11 = {
    "All": Recipe(),
    "Personality": Recipe(feature_set="personality"),
    "Responsiveness": Recipe(feature_set="responsiveness"),
    "Readiness": Recipe(feature_set="readiness"),
    "Significant": SIGNIFICANT,
    "Top-10 significant": Recipe(feature_set="top-10"),
    "Top-10 significant and their products": Recipe(feature_set="top-10", quadratic=True),
    "Consistent": Recipe(feature_set="consistent"),
    "Top-4 features and their products": Recipe(feature_set="top-4", quadratic=True),
}


def _at_least(share: float, scores: Floats, replied: Bools, exactly: bool = False) -> Interval:
    size = max(math.ceil(share * len(scores)), 1)
    return best_interval(scores, replied, size, size if exactly else None)


@dataclass(frozen=True)
class Trials:
    scores: Floats
    replied: Bools
    folds: Ints

    def of(self, choose: Callable[[Floats, Bools], Interval]) -> Row:
        """What came of asking the chosen interval, as means over the folds."""
        rows = []
        for fold in range(FOLDS):
            out = self.folds == fold
            interval = choose(self.scores[~out], self.replied[~out])
            asked = self.replied[out][interval.select(self.scores[out])]
            rows.append(
                {
                    "size": interval.size / interval.total,
                    "start": interval.start / interval.total,
                    "end": interval.stop / interval.total,
                    "training_rate": interval.rate,
                    "test_rate": asked.mean(),
                    "recall": asked.sum() / self.replied[out].sum(),
                    "asked": len(asked),
                    "answers": asked.sum(),
                }
            )
        return {key: _mean(rows, key) for key in rows[0]}

    def at_least(self, share: float = USUAL_MINIMUM) -> Row:
        return {"minimum": share} | self.of(partial(_at_least, share))

    def by_minimum(self) -> list[Row]:
        return [self.at_least(share) for share in MINIMUMS]


def _mean(rows: Sequence[Row], key: str) -> float:
    return float(np.mean([row[key] for row in rows]))


def paper_tables(
    features: Features, replied: Bools, other: Labelled | None, seed: int
) -> Iterator[tuple[str, Any]]:
    """Each table and figure under its number. Rows are in order of time."""
    folds, base = random_folds(replied, seed), float(replied.mean())
    done: dict[Recipe, Trials] = {}

    def trials(recipe: Recipe) -> Trials:
        if recipe not in done:
            done[recipe] = Trials(cross_scores(recipe, features, replied, folds), replied, folds)
        return done[recipe]

    tests = Significance.of(features, replied)
    yield (
        "table_5",
        {
            "top": dict(list(tests.ranked.items())[:10]),
            "significant": len(tests.significant),
            "false_discovery_rate": tests.false_discovery_rate,
        },
    )
    yield "table_6", _consistent(features, replied, other, list(tests.ranked))
    plain = {learner: trials(Recipe(learner)) for learner in LEARNERS}
    svm = plain["svm"]
    yield "table_7", {name: metrics.classification(t.scores, replied) for name, t in plain.items()}
    yield "figure_4", _rank_curve(fit_scorer(Recipe(), features, replied).score(features), replied)
    yield "figure_5", _rank_curve(svm.scores, replied)
    by_minimum = {name: each.by_minimum() for name, each in plain.items()}
    yield "table_8", by_minimum["svm"]
    yield "figure_6", {name: _rates(rows) for name, rows in by_minimum.items()}
    yield "table_9", _approaches(svm, by_minimum["svm"][1:])
    sizes = (0.25, 0.5, 0.75, 1.0)
    yield "table_10", [svm.of(partial(_at_least, size, exactly=True)) for size in sizes]
    yield "table_11", {name: trials(r).at_least()["test_rate"] for name, r in TABLE_11.items()}
    yield "figure_7", {"baseline": base, "significant": _rates(trials(SIGNIFICANT).by_minimum())}
    weighted = {ratio: trials(replace(SIGNIFICANT, benefit=ratio)) for ratio in (2, 5, 10, 100)}
    yield "table_12", [{"ratio": ratio} | each.at_least() for ratio, each in weighted.items()]
    yield "table_13", net_benefit(svm, 10)
    yield "table_14", [net_benefit(svm, ratio) for ratio in (1, 2, 5, 10, 100, 1000)]


def _rates(rows: Sequence[Row]) -> list[tuple[float, float]]:
    return [(row["minimum"], row["test_rate"]) for row in rows if row["minimum"]]


def _consistent(
    features: Features, replied: Bools, other: Labelled | None, order: list[str]
) -> Row:
    """Table 6. The paper's three data sets become three periods, and any other community."""
    periods = np.array_split(np.arange(len(replied)), 3)
    sets = [(features.rows(rows), replied[rows]) for rows in periods] + ([other] if other else [])
    gaps = [
        x.columns(order)[y].mean(axis=0) - x.columns(order)[~y].mean(axis=0)
        for x, y in sets
        if y.any() and not y.all()
    ]
    steady = {"higher": np.greater(gaps, 1e-12), "lower": np.less(gaps, -1e-12)}
    return {
        side: [order[at] for at in np.flatnonzero(held.all(axis=0))] if len(gaps) > 1 else []
        for side, held in steady.items()
    }


def _rank_curve(scores: Floats, replied: Bools) -> list[tuple[float, float]]:
    """Figures 4 and 5: the response rate of everyone from each rank upward."""
    return [(rank / 100, metrics.top_rate(scores, replied, 1 - rank / 100)) for rank in range(100)]


def _approaches(svm: Trials, intervals: Sequence[Row]) -> Row:
    """Table 9, with section 8.2.2's recall. The last two are means over the minimum sizes."""
    base, classifier = float(svm.replied.mean()), metrics.classification(svm.scores, svm.replied)
    shares = np.array([row["minimum"] for row in intervals])
    tops = np.array([metrics.top_rate(svm.scores, svm.replied, share) for share in shares])
    return {
        "Baseline": {"rate": base, "recall": 1.0},
        "Binary classification": {"rate": classifier["precision"], "recall": classifier["recall"]},
        "Top-K selection": {
            "rate": float(tops.mean()),
            "recall": float((tops * shares).mean() / base),
        },
        "Optimal interval": {
            "rate": _mean(intervals, "test_rate"),
            "recall": _mean(intervals, "recall"),
        },
    }


def net_benefit(trials: Trials, ratio: float) -> Row:
    """Section 8.3, with C = 1: S(sB - C) for the interval against M(rB - C) for everyone."""
    row = trials.of(partial(profitable_interval, benefit=ratio, cost=1))
    everyone = (float(trials.replied.sum()) * ratio - len(trials.replied)) / FOLDS
    return row | {
        "ratio": ratio,
        "with": row["answers"] * ratio - row["asked"],
        "without": everyone,
    }


def cross_domain(source: Labelled, target: Labelled, seed: int) -> Row:
    """Section 8.2.5: significant features, 500 asks from each side, an interval of 5% or more."""
    (x, y), (new_x, new_y) = (_sample(*side, seed) for side in (source, target))
    interval = _at_least(USUAL_MINIMUM, cross_scores(SIGNIFICANT, x, y, random_folds(y, seed)), y)
    scores = fit_scorer(SIGNIFICANT, x, y).score(new_x)
    return {
        "baseline": metrics.mean(new_y),
        "rate": metrics.mean(new_y[interval.select(scores)]),
        "auc": metrics.auc(scores, new_y),
    }


def _sample(features: Features, replied: Bools, seed: int) -> Labelled:
    """At random, but with enough of the rarer fate to fill the folds."""
    order = np.random.default_rng(seed).permutation(len(replied))
    rare = (order[replied[order] == fate][:FOLDS] for fate in (True, False))
    rows = np.unique(np.concatenate((order[:DOMAIN_SAMPLE], *rare)))
    return features.rows(rows), replied[rows]
