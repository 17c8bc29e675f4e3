"""Logistic regression on the hazards, with weights that change smoothly from spell to spell."""

import numpy as np

from askbot.contracts.model import Floats

from .survival import ENDS, sigmoid

_STEP = np.linspace(-1, 1, len(ENDS))
SHAPES = np.array([np.ones(len(ENDS)), _STEP, _STEP**2 - 0.4])


def fit_linear(
    x: Floats, events: Floats, at_risk: Floats, offset: Floats, penalty: float, level: float = 1.0
) -> tuple[Floats, Floats]:
    """The weights and intercepts that best correct `offset`, by Newton's method.

    Both are drawn to zero, by `penalty` and by `level`, so that few asks change little.
    scikit-learn has no offsets.
    """
    spells, width = len(ENDS), x.shape[1]
    x = np.column_stack((x, np.ones(len(x))))
    # `expand` turns the free parameters into each spell's weights and intercept.
    expand = np.zeros((spells, width + 1, (width + 1) * len(SHAPES) + spells))
    expand[:, :, :-spells] = np.kron(SHAPES.T[:, None, :], np.eye(width + 1))
    expand[:, -1, -spells:] = 0.5 * np.eye(spells)
    ridge = np.append(np.tile([*[penalty] * width, level], len(SHAPES)), [level] * spells)

    def loss(free: Floats) -> float:
        z = offset + x @ (expand @ free).T
        return float((at_risk * np.logaddexp(0, z) - events * z).sum() + ridge @ free**2 / 2)

    free = np.zeros(len(ridge))
    for _ in range(50):
        hazard = sigmoid(offset + x @ (expand @ free).T)
        slope, bend = at_risk * hazard - events, at_risk * hazard * (1 - hazard)
        gradient, hessian = ridge * free, np.diag(ridge)
        for spell, part in enumerate(expand):
            gradient += slope[:, spell] @ x @ part
            hessian += part.T @ ((x.T * bend[:, spell]) @ x) @ part
        step, before = np.linalg.solve(hessian, gradient), loss(free)
        while loss(free - step) > before + 1e-9:
            step /= 2
        free -= step
        if gradient @ step < 1e-3:
            break
    fitted = (expand @ free).T
    return fitted[:-1], fitted[-1]
