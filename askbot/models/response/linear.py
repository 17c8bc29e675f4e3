"""Logistic regression on the hazards, with weights that change smoothly from spell to spell."""

import numpy as np

from askbot.contracts.model import Floats

from .survival import ENDS, sigmoid

_STEP = np.linspace(-1, 1, len(ENDS))
SHAPES = np.array([np.ones(len(ENDS)), _STEP, _STEP**2 - 0.4])
"""A feature's effect over the spells is a sum of these: flat, sloping and bowed."""

# Intercepts are expected to move together, and less so each on its own.
_INTERCEPT_RIDGE = np.linalg.inv(SHAPES.T @ SHAPES + np.eye(len(ENDS)) / 4)


def fit_linear(
    x: Floats, events: Floats, at_risk: Floats, offset: Floats, penalty: float | Floats
) -> tuple[Floats, Floats]:
    """Each spell's weights and intercept that best correct `offset`, by Newton's method.

    All are drawn to zero, so that few asks change little. scikit-learn has no offsets.
    """
    width, spells = x.shape[1], len(ENDS)
    ridge = np.diag(np.append(np.tile(penalty * np.ones(width), len(SHAPES)), np.zeros(spells)))
    ridge[-spells:, -spells:] = _INTERCEPT_RIDGE

    def unpack(free: Floats) -> tuple[Floats, Floats]:
        return free[:-spells].reshape(len(SHAPES), width).T @ SHAPES, free[-spells:]

    def hazards(free: Floats) -> Floats:
        weights, intercepts = unpack(free)
        return offset + x @ weights + intercepts

    def loss(free: Floats) -> float:
        z = hazards(free)
        return float((at_risk * np.logaddexp(0, z) - events * z).sum() + free @ ridge @ free / 2)

    free = np.zeros(len(ridge))
    for _ in range(50):
        hazard = sigmoid(hazards(free))
        slope, bend = at_risk * hazard - events, at_risk * hazard * (1 - hazard)
        gradient = ridge @ free + np.append(SHAPES @ slope.T @ x, slope.sum(axis=0))
        among = np.block([[(x.T * (bend @ (a * b))) @ x for b in SHAPES] for a in SHAPES])
        across = np.vstack([x.T @ (bend * shape) for shape in SHAPES])
        hessian = ridge + np.block([[among, across], [across.T, np.diag(bend.sum(axis=0))]])
        step, before = np.linalg.solve(hessian, gradient), loss(free)
        while loss(free - step) > before + 1e-6:
            step /= 2
        free -= step
        if gradient @ step < 0.05:
            break
    return unpack(free)
