"""The default model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askbot.contracts.model import Bools, Floats
from askbot.contracts.records import Outcome
from askbot.contracts.time import say_span
from askbot.history import HistoryView

from .behaviour import behaviour_features
from .linear import fit_linear
from .matrix import Features
from .survival import Waits, chance


@dataclass(frozen=True)
class HazardForecast:
    hazards: Floats
    features: Features

    def within(self, seconds: float | Floats) -> Floats:
        return chance(self.hazards, seconds)

    def reasons(self, index: int) -> list[str]:
        idle = np.exp(self.features["idle"][index]) - 10
        posts = np.expm1(self.features["posts_1w"][index])
        return [f"posted {say_span(idle)} ago", f"about {posts:.0f} posts a week"]


@dataclass(frozen=True)
class DefaultModel:
    weights: Floats
    intercepts: Floats
    held_hazards: Floats
    held_after: Floats

    def forecast(
        self,
        history: HistoryView,
        people: Sequence[str],
        asked_at: float | Floats,
        channels: Sequence[str] | None = None,
    ) -> HazardForecast:
        features = behaviour_features(history, people, asked_at, channels)
        return HazardForecast(features.values @ self.weights + self.intercepts, features)

    def held_out(self, within: float) -> tuple[Floats, Bools]:
        return chance(self.held_hazards, within), self.held_after <= within

    def learn(self, history: HistoryView, outcomes: Sequence[Outcome]) -> "DefaultModel":
        if not outcomes:
            return self
        at = np.array([o.asked_at for o in outcomes])
        people, channels = [o.person for o in outcomes], [o.channel for o in outcomes]
        hazards = self.forecast(history, people, at, channels).hazards
        spells = Waits.of(outcomes).spells(hazards)
        _, shift = fit_linear(np.empty((len(at), 0)), *spells, hazards, 1.0, 3.0)
        return replace(self, intercepts=self.intercepts + shift)
