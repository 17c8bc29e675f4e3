"""Training the default model: a blend of hazard models on behaviour, drawn to the built-in one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from askbot.contracts.model import Floats, Ints
from askbot.contracts.records import Outcome
from askbot.history import HistoryView
from askbot.models import files
from askbot.models.matrix import Features

from .behaviour import behaviour_features
from .labels import members_asks, rule_behind
from .linear import fit_linear
from .model import Correction, Describe, Model, describe_asks
from .network import Network, fit_network
from .survival import ENDS, Waits

FOLDS = 5
MOST_EXTRAS = 20_000  # of each sort; the latest are kept
PRIOR_WORTH = 1000  # with this many local rows, the built-in model counts for half
LINEAR_SHARE, LINEAR_PENALTY, FINAL_PENALTY = 0.25, 400.0, 10_000.0
# Members address someone who has long been silent mostly when they know that person is around. A
# bot does not know, so this slope in log odds is assumed, and only the bot's own asks change it.
ABSENCE, _AWAY = -0.5, "idle_fortnights"
ASK, QUESTION, REMARK = range(3)
_WEIGHTS = np.array([1.0, 1.0, 0.7])


@dataclass(frozen=True)
class Behaviour:
    names: tuple[str, ...]
    kind: str = "default"
    describe: Describe = behaviour_features

    def encode(self, features: Features) -> Floats:
        return features.columns(self.names)

    def saved(self) -> tuple[dict[str, Any], files.Arrays]:
        return {"features": self.names}, {}


@dataclass(frozen=True)
class Examples:
    """Rows to learn from. Those of the sort `ASK` are what the model is to predict."""

    features: Features
    waits: Waits
    times: Floats
    sorts: Ints


def gather_examples(history: HistoryView, asks: Sequence[Outcome]) -> Examples:
    """The asks, and whatever else members said to each other before the last of them.

    A remark is answered less often than a question, but by the same people at the same hours, and
    there are several for each question. That is what lets a few hundred asks go far. They are
    labelled by the rule that the asks seem to follow, or else they would teach something else.
    """
    past = replace(history, now=min(history.now, max(ask.asked_at for ask in asks)))
    given = {(ask.person, ask.asked_at) for ask in asks}
    groups, rule = [list(asks)], rule_behind(past, asks)
    for questions in (True, False):
        found = members_asks(past, questions, rule)
        groups.append([o for o in found if (o.person, o.asked_at) not in given][-MOST_EXTRAS:])
    rows = [outcome for group in groups for outcome in group]
    return Examples(
        describe_asks(behaviour_features, history, rows),
        Waits.of(rows),
        np.array([outcome.asked_at for outcome in rows]),
        np.repeat([ASK, QUESTION, REMARK], [len(group) for group in groups]),
    )


def train_default(history: HistoryView, asks: Sequence[Outcome], prior: Model, seed: int) -> Model:
    return fit_default(gather_examples(history, asks), prior, seed)


def fit_default(
    examples: Examples, prior: Model | None, seed: int, ignored: tuple[str, ...] = ()
) -> Model:
    """The mean of five fits that each leave out one stretch of time, calibrated on what they left.

    Features whose names start as `ignored` get no weight.
    """
    names, x = examples.features.names, examples.features.values
    asked = examples.sorts == ASK
    center, spread = x[asked].mean(axis=0), np.maximum(x[asked].std(axis=0), 0.25)
    absence = np.outer(np.equal(names, _AWAY), np.full(len(ENDS), ABSENCE))
    start = Network.linear(absence, np.zeros(len(ENDS)))
    events, at_risk = examples.waits.spells(prior.network(x) if prior else start(x))
    weights = _WEIGHTS[examples.sorts][:, None]
    events, at_risk = events * weights, at_risk * weights
    if prior:
        trust = PRIOR_WORTH / (PRIOR_WORTH + len(x))
        start = prior.network * trust + start * (1 - trust)
        spread = (spread + prior.spread) / 2
    start += Network.linear(
        np.zeros_like(start.direct), fit_linear(x[:, :0], events, at_risk, start(x), 1.0)[1]
    )
    spread = np.where([name.startswith((*ignored, _AWAY)) for name in names], np.inf, spread)
    sort_flags = 3.0 * np.column_stack((~asked, examples.sorts == REMARK))
    scaled, offset = np.hstack(((x - center) / spread, sort_flags)), start(x)

    # Whole stretches are left out, since asks in one conversation share their fate.
    cuts = np.quantile(examples.times[asked], np.arange(1, FOLDS) / FOLDS)
    folds = cuts.searchsorted(examples.times, side="right")
    if len(np.unique(folds[asked])) < FOLDS:  # many were asked at one moment
        folds = np.arange(len(x)) % FOLDS
    fits, hazards = [], offset.copy()
    for fold in range(FOLDS):
        kept = folds != fold
        rows = scaled[kept], events[kept], at_risk[kept], offset[kept]
        linear = Network.linear(*fit_linear(*rows, LINEAR_PENALTY))
        blend = linear * LINEAR_SHARE + fit_network(*rows, seed + fold) * (1 - LINEAR_SHARE)
        fits.append(blend.unscaled(center, 1 / spread))
        hazards[folds == fold] += fits[-1](x[folds == fold])

    x, hazards, folds, waits = x[asked], hazards[asked], folds[asked], examples.waits.rows(asked)
    held = np.empty_like(hazards)
    for fold in range(FOLDS):
        out = folds == fold
        correction = Correction.fit(hazards[~out], x[~out], spread, waits.rows(~out), FINAL_PENALTY)
        held[out] = correction(hazards[out], x[out])
    network = start + reduce(add, fits) * (1 / FOLDS)
    network = Correction.fit(hazards, x, spread, waits, FINAL_PENALTY).of(network)
    spread = np.where(np.isinf(spread), 1.0, spread)
    return Model(Behaviour(names), network, center, spread, held, waits, len(x))
