"""The chance of a reply within a given time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from .records import Outcome

if TYPE_CHECKING:
    from askbot.history import HistoryView

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


class Forecast(Protocol):
    """Predictions for some people, each asked at a stated time."""

    def within(self, seconds: float | Floats) -> Floats:
        """Each one's chance of replying within so long of the ask. It never falls with time."""

    def reasons(self, index: int) -> list[str]:
        """Two or three plain phrases on one person, such as `posted 4 minutes ago`."""


class ResponseModel(Protocol):
    def forecast(
        self,
        history: "HistoryView",
        people: Sequence[str],
        asked_at: float | Floats,
        channels: Sequence[str] | None = None,
    ) -> Forecast:
        """Each prediction uses only what the view shows from before its own `asked_at`."""

    def held_out(self, within: float) -> tuple[Floats, Bools]:
        """Out-of-fold chances from training, and who really replied in that time."""

    def learn(self, history: "HistoryView", outcomes: Sequence[Outcome]) -> "ResponseModel":
        """A copy adjusted to the bot's own asks. Each call starts from the trained model."""
