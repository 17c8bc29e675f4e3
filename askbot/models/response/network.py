"""Hazards from features: a linear part plus one hidden layer. Blends of these are one too."""

from dataclasses import dataclass, replace

import numpy as np

from askbot.contracts.model import Floats

from .linear import SHAPES
from .survival import ENDS

HIDDEN, BATCH, EPOCHS, DROPOUT, DECAY, STEP = 32, 128, 50, 0.3, 70.0, 3e-3


@dataclass(frozen=True)
class Network:
    direct: Floats  # feature by spell
    intercepts: Floats
    inner: Floats  # feature by hidden unit
    biases: Floats
    outer: Floats  # hidden unit by spell

    @classmethod
    def linear(cls, weights: Floats, intercepts: Floats) -> "Network":
        return cls(weights, intercepts, weights[:, :0], np.empty(0), weights[:0])

    def __call__(self, x: Floats) -> Floats:
        """Each spell's hazard, in log odds."""
        hidden = np.maximum(x @ self.inner + self.biases, 0)
        return x @ self.direct + self.intercepts + hidden @ self.outer

    def __add__(self, other: "Network") -> "Network":
        return Network(
            self.direct + other.direct,
            self.intercepts + other.intercepts,
            np.hstack((self.inner, other.inner)),
            np.append(self.biases, other.biases),
            np.vstack((self.outer, other.outer)),
        )

    def __mul__(self, factor: float) -> "Network":
        return self.then(factor * np.eye(len(ENDS)))

    def then(self, mix: Floats) -> "Network":
        """The network that gives `self(x) @ mix`."""
        direct, intercepts, outer = self.direct @ mix, self.intercepts @ mix, self.outer @ mix
        return replace(self, direct=direct, intercepts=intercepts, outer=outer)

    def unscaled(self, center: Floats, gain: Floats) -> "Network":
        """The network that gives `self((x - center) * gain)`, with any further inputs at zero."""
        direct, inner = (part[: len(gain)] * gain[:, None] for part in (self.direct, self.inner))
        intercepts, biases = self.intercepts - center @ direct, self.biases - center @ inner
        return Network(direct, intercepts, inner, biases, self.outer)


def fit_network(x: Floats, events: Floats, at_risk: Floats, offset: Floats, seed: int) -> Network:
    """The hidden layer that best corrects `offset`: Adam, with dropout and weight decay.

    scikit-learn's networks know neither offsets nor censoring.
    """
    random, (count, width) = np.random.default_rng(seed), x.shape
    inner, biases = random.normal(0, 0.5 / width**0.5, (width, HIDDEN)), np.zeros(HIDDEN)
    outer, intercepts = np.zeros((HIDDEN, len(SHAPES))), np.zeros(len(ENDS))
    parts = (inner, biases, outer, intercepts)
    means, squares = ([np.zeros_like(part) for part in parts] for _ in range(2))
    decay, steps = DECAY / count, max(EPOCHS * count // BATCH, 300)
    for step in range(1, steps + 1):
        rows = random.integers(count, size=BATCH)
        inputs = x[rows] * (random.random((BATCH, width), np.float32) > DROPOUT) / (1 - DROPOUT)
        hidden = np.maximum(inputs @ inner + biases, 0)
        hazards = offset[rows] + hidden @ outer @ SHAPES + intercepts
        error = (at_risk[rows] * (1 + np.tanh(hazards / 2)) / 2 - events[rows]) / BATCH
        at_outer = error @ SHAPES.T
        at_inner = at_outer @ outer.T * (hidden > 0)
        gradients = (
            inputs.T @ at_inner + decay * inner,
            at_inner.sum(axis=0),
            hidden.T @ at_outer + decay * outer,
            error.sum(axis=0),
        )
        pace = STEP * (1 - step / steps) * (1 - 0.99**step) ** 0.5
        for part, mean, square, gradient in zip(parts, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= pace * mean / (np.sqrt(square) + 1e-7)
    return Network(np.zeros((width, len(ENDS))), intercepts, inner, biases, outer @ SHAPES)
