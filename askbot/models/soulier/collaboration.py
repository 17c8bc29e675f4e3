"""Soulier et al., section 4.2: how likely two people are to collaborate."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit

from askbot.contracts.errors import InputError
from askbot.contracts.model import Bools, Floats
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.history.retrieval import match
from askbot.models import files
from askbot.models.response.addressing import Addresses
from askbot.models.routing.answering import logistic

from .features import FEATURES, Profiles, pair_features, profiles

BUILT_IN = Path(__file__).with_name("collaboration.npz")
FEWEST_OF_EACH, MOST_MENTIONS = 5, 2000
FEEDBACK_WITHIN = DAY


@dataclass(frozen=True, eq=False)
class CollaborationModel:
    """A logistic regression on Table 2's features."""

    weights: Floats  # one for each of `FEATURES`, then the intercept

    def likelihood(self, people: Profiles) -> Floats:
        """L(j, k) for every pair."""
        return self.chance(pair_features(people))

    def chance(self, features: Floats) -> Floats:
        chance: Floats = expit(np.clip(features @ self.weights[:-1] + self.weights[-1], -12, 12))
        return chance

    def save(self, path: str | Path) -> None:
        files.save(
            Path(path), files.COLLABORATION, {"features": FEATURES}, {"weights": self.weights}
        )

    @classmethod
    def restore(cls, path: Path, about: dict[str, Any], arrays: files.Arrays) -> Self:
        weights = arrays.get("weights", np.empty(0))
        whole = weights.shape == (len(FEATURES) + 1,) and weights.dtype.kind == "f"
        if about.get("kind") != files.COLLABORATION or not whole or not np.isfinite(weights).all():
            cure = "`askbot train --kind collaboration` makes one"
            raise InputError(f"{path}: not a collaboration model; {cure}")
        return cls(weights)


def load_collaboration(path: Path) -> CollaborationModel:
    return CollaborationModel.restore(path, *files.load(path))


@cache
def built_in() -> CollaborationModel:
    """Trained on freeCodeCamp's Gitter history (BSD-3-Clause); docs/routing.md has the command."""
    return load_collaboration(BUILT_IN)


def mention_pairs(history: History, before: float = np.inf) -> tuple[Floats, Bools]:
    """Features of mentions spread over a history, oldest first, and whether each got feedback.

    Feedback is a reply or a mention back within a day. The mention's text stands for the topic,
    and its features see only earlier posts.
    """
    public, addresses, column = history.as_of(before), Addresses.of(history), history.column
    rows = public.recent()
    rows = rows[(addresses.target[rows] >= 0) & ~column("repost")[rows]]
    rows = rows[:: len(rows) // MOST_MENTIONS + 1]
    features, answered = [], []
    for row, post in zip(rows.tolist(), public.posts(rows), strict=True):
        pair = np.array([column("author")[row], addresses.target[row]], np.intp)
        at = post.created_at
        back = public.gather(addresses.timelines, pair[:1], since=at, before=at + FEEDBACK_WITHIN)
        answered.append(pair[1] in column("author")[back.rows])
        matches = match(history.as_of(at), post.text)
        others = np.setdiff1d(column("author")[matches.best(10)[0]], pair)  # LDA needs company
        features.append(pair_features(profiles(matches, np.append(pair, others)))[0, 1])
    return np.array(features).reshape(-1, len(FEATURES)), np.array(answered, np.bool_)


def fit_collaboration(features: Floats, answered: Bools) -> CollaborationModel:
    yes, no = np.count_nonzero(answered), np.count_nonzero(~answered)
    if min(yes, no) < FEWEST_OF_EACH:
        raise InputError(
            f"the history has {yes} answered and {no} unanswered mentions, and a collaboration "
            f"model needs {FEWEST_OF_EACH} of each; use a longer history, or craq's built-in model"
        )
    return CollaborationModel(logistic(features, answered, np.zeros(len(FEATURES) + 1)))


def train_collaboration(history: History, before: float = np.inf) -> CollaborationModel:
    """Learn who collaborates from which of a community's mentions were answered."""
    return fit_collaboration(*mention_pairs(history, before))
