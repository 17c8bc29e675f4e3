"""What turns text into vectors, so that search can go by meaning. A plugin may supply another."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .options import Options

Vectors = NDArray[np.float32]


class Encoder(Options):
    """Its fields are its options under `[search]`. Methods may be called from any thread."""

    @abstractmethod
    def load(self) -> str:
        """Get ready, fetching the model if need be, and return the id that vectors are kept under.

        The id must change whenever the same text would get another vector.
        Raises AskbotError, with the cause and the cure, if the model cannot be had.
        """

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, of any length. It is called only after `load`."""

    def similarity(self, cosines: Vectors) -> Vectors:
        """Put cosines on search's scale: about 0.1 for unrelated texts, 0.8 for one reworded."""
        return cosines
