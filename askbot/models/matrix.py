"""A matrix of features whose columns have names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.model import Floats


@dataclass(frozen=True)
class Features:
    """A row for each ask. `features["idle"]` is a column, and `numpy.asarray` gives them all."""

    names: tuple[str, ...]
    values: Floats

    @classmethod
    def from_blocks(cls, blocks: Iterable[Mapping[str, NDArray[Any]]]) -> "Features":
        names: tuple[str, ...] = ()
        parts = []
        for block in blocks:
            names = tuple(block)
            parts.append(np.array(list(block.values()), dtype=np.float64).T)
        return cls(names, np.concatenate(parts))

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self._position(name)]

    def _position(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"There is no feature '{name}'. {suggest(name, self.names)}")
        return self.names.index(name)

    def columns(self, names: Sequence[str]) -> Floats:
        if names == self.names:
            return self.values
        return self.values[:, [self._position(name) for name in names]]

    def rows(self, which: NDArray[Any] | slice) -> "Features":
        return Features(self.names, self.values[which])
