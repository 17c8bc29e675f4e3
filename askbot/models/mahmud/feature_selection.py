"""Which features tell repliers apart (section 6.6), and the feature sets of Table 11."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.model import Bools, Floats
from askbot.models.matrix import Features

ALPHA = 0.05
MOST_PAIRED = 20  # a quadratic model multiplies at most this many features, the most significant

_BY_PREFIX = {
    "all": ("",),
    "no-words": ("response_", "proactiveness", "posts", "repost_", "likelihood_", "stead", "inact"),
    "personality": ("words_", "trait_"),
    "responsiveness": ("response_", "proactiveness"),
    "readiness": ("likelihood_", "steadiness", "inactivity"),
}
_LISTED = {
    "consistent": (  # Table 6
        "words_posemo words_posfeel words_comm words_incl words_senses trait_friendliness "
        "trait_activity_level trait_gregariousness trait_trust trait_morality "
        "trait_excitement_seeking trait_extraversion trait_agreeableness response_rate steadiness "
        "likelihood_day words_self words_i words_negemo words_anx response_time_mean inactivity"
    ),
    "top-4": "words_comm response_rate inactivity likelihood_day",
}
FEATURE_SETS = (*_BY_PREFIX, "significant", "top-10", *_LISTED)


@dataclass(frozen=True)
class Significance:
    ranked: dict[str, float]  # p-values, least first

    @classmethod
    def of(cls, features: Features, replied: Bools) -> "Significance":
        values = [chi_square(column, replied) for column in features.values.T]
        return cls({features.names[i]: values[i] for i in np.argsort(values, kind="stable")})

    @property
    def significant(self) -> list[str]:
        """With Bonferroni's correction."""
        return [name for name, p in self.ranked.items() if p < ALPHA / len(self.ranked)]

    @property
    def false_discovery_rate(self) -> float | None:
        """How many features would pass by chance, over how many did."""
        return ALPHA / len(self.significant) if self.significant else None


def chi_square(values: Floats, replied: Bools) -> float:
    """The p-value of Pearson's test of replying against the quarters of a feature."""
    if replied.all() or not replied.any():
        return 1.0
    cuts = np.unique(np.quantile(values, [0.25, 0.5, 0.75], method="lower"))
    if cuts[-1] == values.max():  # most sit at the top: cut just under them instead
        cuts[-1] = np.nextafter(cuts[-1], -np.inf)
    table = np.bincount(cuts.searchsorted(values) * 2 + replied, minlength=8).reshape(4, 2)
    table = table[table.any(axis=1)]
    if len(table) < 2:
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(values)
    return float(chdtrc(len(table) - 1, ((table - expected) ** 2 / expected).sum()))


def check_feature_set(name: str, *others: str) -> None:
    if name not in (known := (*others, *FEATURE_SETS)):
        raise InputError(f"There is no feature set '{name}'. {suggest(name, known)}")


def select(feature_set: str, features: Features, replied: Bools) -> list[str]:
    """The names in a set, most significant first. If none is significant, the top ten stand in."""
    tests = Significance.of(features, replied)
    if feature_set in _BY_PREFIX:
        return [name for name in tests.ranked if name.startswith(_BY_PREFIX[feature_set])]
    if feature_set in _LISTED:
        return [name for name in tests.ranked if name in _LISTED[feature_set].split()]
    return (tests.significant if feature_set == "significant" else []) or list(tests.ranked)[:10]
