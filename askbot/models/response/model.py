"""A trained response model of any kind: inputs, then a network that gives the hazards."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from askbot.contracts.model import Bools, Floats
from askbot.contracts.records import Outcome
from askbot.history import HistoryView
from askbot.models import files
from askbot.models.matrix import Features

from .linear import fit_linear
from .network import Network
from .reasons import explain
from .survival import ENDS, Waits, chance, sigmoid

INPUT_PENALTY, SLOPE_PENALTY, PERSON_PENALTY = 1000.0, 20.0, 2.0
HELD_OUT_ASKS = 5000  # the most that a model keeps
EARLY = (np.arange(len(ENDS)) < 5) / 5
"""The mean hazard of the spells up to four hours stands for a model's whole opinion."""


class Describe(Protocol):
    def __call__(
        self,
        history: HistoryView,
        people: Sequence[str],
        asked_at: float | Floats,
        channels: Sequence[str] | None = None,
    ) -> Features: ...


class Inputs(Protocol):
    """What a kind of model looks at."""

    @property
    def kind(self) -> str: ...

    @property
    def describe(self) -> Describe: ...

    def encode(self, features: Features) -> Floats:
        """The network's inputs."""

    def saved(self) -> tuple[dict[str, Any], files.Arrays]: ...


def describe_asks(describe: Describe, history: HistoryView, asks: Sequence[Outcome]) -> Features:
    times = np.array([ask.asked_at for ask in asks])
    return describe(history, [ask.person for ask in asks], times, [ask.channel for ask in asks])


@dataclass(frozen=True)
class Correction:
    """A linear change to a network's level, to its sureness and to the weight of each input."""

    mix: Floats
    added: Network

    @classmethod
    def fit(
        cls, hazards: Floats, x: Floats, spread: Floats, waits: Waits, penalty: float
    ) -> "Correction":
        columns = np.column_stack((x, hazards @ EARLY))
        center, gain = columns.mean(axis=0), 1 / np.append(spread, 1)
        ridge = np.append(np.full(len(spread), penalty), SLOPE_PENALTY)
        fitted = fit_linear((columns - center) * gain, *waits.spells(hazards), hazards, ridge)
        whole = Network.linear(*fitted).unscaled(center, gain)
        mix = np.eye(len(ENDS)) + np.outer(EARLY, whole.direct[-1])
        return cls(mix, Network.linear(whole.direct[:-1], whole.intercepts))

    def __call__(self, hazards: Floats, x: Floats) -> Floats:
        return hazards @ self.mix + self.added(x)

    def of(self, network: Network) -> Network:
        return network.then(self.mix) + self.added


@dataclass(frozen=True)
class Forecast:
    model: "Model"
    features: Features
    hazards: Floats

    def within(self, seconds: float | Floats) -> Floats:
        return chance(self.hazards, seconds)

    def reasons(self, index: int) -> list[str]:
        person, model = self.features.values[index], self.model
        return explain(self.features.names, person, model.typical, lambda x: model(x) @ EARLY)


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    inputs: Inputs
    network: Network
    typical: Floats  # the mean of each feature in training
    spread: Floats  # the scale of each input
    held_hazards: Floats  # out of fold
    held_waits: Waits
    asks: int  # how many it was trained on
    leanings: Mapping[str, float] = field(default_factory=dict)  # towards the bot; never saved
    trained: "Model | None" = None  # as it was before `learn`

    def __repr__(self) -> str:
        return f"<{self.inputs.kind} response model, trained on {self.asks:,} asks>"

    def __call__(self, features: Features) -> Floats:
        """Each spell's hazard, in log odds."""
        return self.network(self.inputs.encode(features))

    def forecast(
        self,
        history: HistoryView,
        people: Sequence[str],
        asked_at: float | Floats,
        channels: Sequence[str] | None = None,
    ) -> Forecast:
        features = self.inputs.describe(history, people, asked_at, channels)
        hazards = self(features)
        if self.leanings:
            hazards += np.array([self.leanings.get(person, 0.0) for person in people])[:, None]
        return Forecast(self, features, hazards)

    def held_out(self, within: float) -> tuple[Floats, Bools]:
        replied, known = self.held_waits.by(within)
        return chance(self.held_hazards[known], within), replied[known]

    def learn(self, history: HistoryView, outcomes: Sequence[Outcome]) -> "Model":
        trained = self.trained or self
        if not outcomes:
            return trained
        x = trained.inputs.encode(describe_asks(trained.inputs.describe, history, outcomes))
        before, waits = trained.network(x), Waits.of(outcomes)
        correction = Correction.fit(before, x, trained.spread, waits, INPUT_PENALTY)
        after = correction(before, x)
        # What is left over for each person: one Newton step towards an intercept of their own.
        events, at_risk = waits.spells(before)
        hazard = sigmoid(after)
        people, who = np.unique([outcome.person for outcome in outcomes], return_inverse=True)
        surprise = np.bincount(who, (events - at_risk * hazard).sum(axis=1))
        weight = np.bincount(who, (at_risk * hazard * (1 - hazard)).sum(axis=1)) + PERSON_PENALTY
        return replace(
            trained,
            trained=trained,
            network=correction.of(trained.network),
            held_hazards=trained.held_hazards + (after - before).mean(axis=0),
            leanings=dict(zip(people.tolist(), (surprise / weight).tolist(), strict=True)),
        )

    def save(self, path: str | Path) -> None:
        about, arrays = self.inputs.saved()
        kept = np.linspace(0, len(self.held_waits) - 1, HELD_OUT_ASKS).round().astype(np.intp)
        kept = np.unique(kept)
        own = asdict(self.network) | asdict(self.held_waits.rows(kept))
        own |= {"typical": self.typical, "spread": self.spread}
        own["held_hazards"] = self.held_hazards[kept].astype(np.float32)
        files.save(Path(path), self.inputs.kind, {**about, "asks": self.asks}, {**own, **arrays})

    @classmethod
    def restore(cls, inputs: Inputs, about: Mapping[str, Any], arrays: files.Arrays) -> "Model":
        network = Network(*(arrays[name] for name in Network.__dataclass_fields__))
        waits = Waits(*(arrays[name] for name in Waits.__dataclass_fields__))
        held = arrays["held_hazards"].astype(np.float64)
        return cls(inputs, network, arrays["typical"], arrays["spread"], held, waits, about["asks"])
