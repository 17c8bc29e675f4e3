"""Rows in order of time under each key, gathered for many keys at once."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askbot.contracts.model import Bools, Floats, Ints


@dataclass(frozen=True)
class Runs:
    """Several lists of rows laid end to end, each oldest first."""

    rows: Ints
    sizes: Ints

    @cached_property
    def ends(self) -> Ints:
        return np.cumsum(self.sizes)

    @cached_property
    def owner(self) -> Ints:
        """Which list each row is in."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def from_end(self) -> Ints:
        """0 for the latest row of a list, 1 for the one before, and so on."""
        return self.ends[self.owner] - 1 - np.arange(len(self.rows))

    def where(self, keep: Bools) -> "Runs":
        if keep.all():
            return self
        return Runs(self.rows[keep], np.bincount(self.owner[keep], minlength=len(self.sizes)))

    def total(self, values: Floats | Bools) -> Floats:
        """The sum of one value a row, for each list."""
        return np.bincount(self.owner, values, len(self.sizes)).astype(np.float64)


class Timelines:
    """Appending costs nothing that grows with the history, in or out of order."""

    def __init__(self) -> None:
        self._lines: dict[int, tuple[array[float], array[int]]] = {}

    def extend(self, keys: Ints, times: Floats, rows: Ints) -> None:
        """File each row under its key. Keys below zero stand for none."""
        order = np.lexsort((rows, times, keys))
        order = order[keys[order] >= 0]
        keys, times, rows = keys[order], times[order], rows[order].astype(np.int32)
        starts = np.flatnonzero(np.diff(keys, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(keys)], strict=False):
            key = int(keys[start])
            if key not in self._lines:
                self._lines[key] = (array("d"), array("i"))
            line_times, line_rows = self._lines[key]
            new_times, new_rows = times[start:end], rows[start:end]
            if line_times and new_times[0] < line_times[-1]:
                late = bisect_right(line_times, new_times[0])
                new_times = np.concatenate((line_times[late:], new_times))
                by_time = np.argsort(new_times, kind="stable")
                new_times = new_times[by_time]
                new_rows = np.concatenate((line_rows[late:], new_rows))[by_time]
                del line_times[late:], line_rows[late:]
            line_times.frombytes(new_times.tobytes())
            line_rows.frombytes(new_rows.tobytes())

    def discard(self, key: int, time: float, row: int) -> None:
        if key >= 0:
            times, rows = self._lines[key]
            position = rows.index(row, bisect_left(times, time))
            del times[position], rows[position]

    def all(self, key: int) -> Sequence[int]:
        """A key's rows, oldest first. Use them before anything is added or discarded."""
        return self._lines[key][1] if key in self._lines else ()

    def gather(
        self, keys: Iterable[int], since: Iterable[float], before: Iterable[float], limit: int
    ) -> Runs:
        """For each key, its last `limit` rows from `since` until strictly before `before`."""
        found, sizes = array("i"), []
        for key, earliest, latest in zip(keys, since, before, strict=True):
            start = end = 0
            if line := self._lines.get(key):
                end = bisect_left(line[0], latest)
                start = bisect_left(line[0], earliest, max(end - limit, 0), end)
                found += line[1][start:end]
            sizes.append(end - start)
        return Runs(np.array(found, dtype=np.intp), np.array(sizes, dtype=np.intp))
