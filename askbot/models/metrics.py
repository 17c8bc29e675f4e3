"""How good some predictions are. A measure that is undefined for them is None, never NaN."""

from typing import Any

import numpy as np

from askbot.contracts.model import Bools, Floats, Ints

BINS, RESAMPLES = 10, 500


def auc(scores: Floats, replied: Bools) -> float | None:
    """The chance that a replier outscores a silent person. A tie counts for half."""
    return _auc(np.unique(scores, return_inverse=True)[1], replied, np.ones(len(scores)))


def _auc(ranks: Ints, replied: Bools, weights: Floats | Ints) -> float | None:
    hits, misses = np.bincount(ranks, weights * replied), np.bincount(ranks, weights * ~replied)
    pairs = hits.sum() * misses.sum()
    return float(hits @ (misses.cumsum() - misses / 2) / pairs) if pairs else None


def auc_interval(scores: Floats, replied: Bools, people: Ints, seed: int) -> list[float] | None:
    """A 95% bootstrap interval. People are drawn whole, since one person's asks are alike."""
    random, ranks = np.random.default_rng(seed), np.unique(scores, return_inverse=True)[1]
    count = int(people.max()) + 1
    draws = (np.bincount(random.integers(count, size=count), None, count) for _ in range(RESAMPLES))
    areas = [area for drawn in draws if (area := _auc(ranks, replied, drawn[people])) is not None]
    return np.quantile(areas, [0.025, 0.975]).tolist() if areas else None


def calibration(chances: Floats, replied: Bools) -> list[dict[str, Any]]:
    """The predicted and observed reply rate in each tenth of the scale that holds any asks."""
    bins = np.minimum((chances * BINS).astype(np.intp), BINS - 1)
    return [
        {"predicted": mean(chances[rows]), "observed": mean(replied[rows]), "asks": int(rows.sum())}
        for rows in (bins == number for number in np.unique(bins))
    ]


def calibration_error(chances: Floats, replied: Bools) -> float:
    bins = calibration(chances, replied)
    return float(sum(abs(b["predicted"] - b["observed"]) * b["asks"] for b in bins) / len(chances))


def top_rate(scores: Floats, replied: Bools, share: float) -> float:
    """The reply rate of the best-scored share. People tied at the cut count as their average."""
    size = max(round(share * len(scores)), 1)
    cut = np.sort(scores)[-size]
    above = scores > cut
    return float(
        (replied[above].sum() + (size - above.sum()) * replied[scores == cut].mean()) / size
    )


def classification(scores: Floats, replied: Bools) -> dict[str, float | None]:
    """Table 7's measures, where a score above zero predicts a reply."""
    chosen = scores > 0
    return {
        "precision": mean(replied[chosen]),
        "recall": mean(chosen[replied]),
        "f1": float(2 * (chosen & replied).sum() / (chosen.sum() + replied.sum())),
        "auc": auc(scores, replied),
    }


def mean(values: Floats | Bools) -> float | None:
    return float(values.mean()) if len(values) else None
