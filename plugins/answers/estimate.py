"""The typical value of a few noisy reports, some of which may be jokes."""

import math
from collections.abc import Sequence
from itertools import accumulate, compress
from statistics import median, median_low

from msgspec import Struct
from scipy.special import stdtrit

CONFIDENCE = 0.9
_LEAST_WEIGHT = 0.1  # old reports fade, but a slow inquiry still uses them all
_OUTLYING_DEVIATIONS = 4.0
_OUTLYING_RATIO = 3.5
_SIGMA_PER_MAD = 1.4826


class Estimate(Struct, frozen=True):
    value: float
    interval: tuple[float, float] | None  # one report says nothing of the spread
    kept: tuple[bool, ...]  # False for a report far from the rest


def recency(times: Sequence[float], half_life: float) -> list[float]:
    """Weights that halve with age. Among three or more, the latest never outweighs the next."""
    latest = sorted(times)[-2 if len(times) > 2 else -1]
    return [max(0.5 ** (max(latest - at, 0) / half_life), _LEAST_WEIGHT) for at in times]


def weighted_median(values: Sequence[float], weights: Sequence[float]) -> float:
    """Where the weights balance, give or take, between two values, it is their midpoint."""
    ranked = sorted(zip(values, weights, strict=True))
    totals = list(accumulate(weight for _, weight in ranked))
    half = totals[-1] / 2
    place = next(place for place, total in enumerate(totals) if total >= 0.98 * half)
    balanced = totals[place] <= 1.02 * half
    return (ranked[place][0] + ranked[place + 1][0]) / 2 if balanced else ranked[place][0]


def mean_and_margin(values: Sequence[float], weights: Sequence[float]) -> tuple[float, float]:
    """The weighted mean, and half the width of Student's interval for it.

    margin = t(n - 1) * s / sqrt(n_eff), where n_eff = (sum w)^2 / sum w^2 (Kish 1965).
    """
    total = sum(weights)
    pairs = list(zip(values, weights, strict=True))
    mean = sum(value * weight for value, weight in pairs) / total
    effective = total**2 / sum(weight**2 for weight in weights)
    spread = sum(weight * (value - mean) ** 2 for value, weight in pairs) / total
    quantile = float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2))
    return mean, quantile * math.sqrt(spread / (effective - 1))


def estimate(values: Sequence[float], weights: Sequence[float], grain: float = 1.0) -> Estimate:
    """The weighted median of the reports that are not outliers. People round to `grain`s."""
    if len(values) == 1:
        return Estimate(values[0], None, (True,))
    # People err by ratios. asinh is a logarithm that also takes zero and less.
    knee = median_low(map(abs, values)) / 4 or 5 * grain
    scaled = [math.asinh(value / knee) for value in values]
    centre = weighted_median(scaled, weights)
    distances = [abs(value - centre) for value in scaled]
    reach = _OUTLYING_DEVIATIONS * _SIGMA_PER_MAD * median(distances)
    kept = tuple(distance <= max(reach, math.log(_OUTLYING_RATIO)) for distance in distances)
    values, scaled, weights = (list(compress(items, kept)) for items in (values, scaled, weights))
    value = weighted_median(values, weights)
    mean, margin = mean_and_margin(scaled, weights)
    low, high = (knee * math.sinh(max(-50, min(mean + side * margin, 50))) for side in (-1, 1))
    blur = _rounding(values, grain) / 2  # five people who say "20" have not measured 20.0
    low, high = min(low, value - blur), max(high, value + blur)
    return Estimate(value, (max(low, 0) if min(values) >= 0 else low, high), kept)


def _rounding(values: Sequence[float], grain: float) -> float:
    """The step that all the values look rounded to."""
    steps = (grain * step for step in (1000, 500, 100, 50, 10, 5, 1))
    largest = max(grain, max(map(abs, values)) / 3)
    return next((s for s in steps if s <= largest and all(v % s == 0 for v in values)), 0.0)
