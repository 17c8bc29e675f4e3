"""A linear classifier over named features. scikit-learn fits it; numpy alone predicts."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from askbot.contracts.errors import AskbotError

Features = Mapping[str, float]
WEIGHTS = Path(__file__).with_name("weights")


class Classifier:
    def __init__(self, path: Path) -> None:
        try:
            with np.load(path, allow_pickle=False) as file:
                self.labels: list[str] = file["labels"].tolist()
                names = file["names"].tobytes().decode().split("\n")
                self._weights = file["weights"].astype(float)  # a row a feature
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise AskbotError(f"{path}: missing or damaged; reinstall askbot") from error
        self._rows = {name: row for row, name in enumerate(names)}

    def chances(self, features: Features) -> dict[str, float]:
        known = {self._rows[name]: value for name, value in features.items() if name in self._rows}
        scores = np.array(list(known.values())) @ self._weights[list(known)]
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


load_classifier = cache(Classifier)


def bag(prefix: str, names: list[str], weight: float = 1.0) -> dict[str, float]:
    """Features that are present or not, scaled so that a long text weighs no more than a short."""
    distinct = dict.fromkeys(names)
    return {prefix + name: weight / len(distinct) ** 0.5 for name in distinct}
