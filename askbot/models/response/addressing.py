"""Who addressed whom, and whether a reply came: the ground of features and of labels alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.errors import InputError
from askbot.contracts.model import Floats, Ints
from askbot.history import History, HistoryView
from askbot.history.timelines import Runs, Timelines

CATCHING_UP = Lock()  # several threads may read one history


class Addresses:
    """Each person's timeline of the posts that mention them or reply to a post of theirs.

    It catches up with its history on use, at a cost that grows only with what has changed.
    """

    def __init__(self, history: History) -> None:
        self.history = history
        self.timelines = Timelines()
        self.target = np.empty(0, np.int32)  # whom each row addresses first; -1 for nobody
        self._further: dict[int, list[int]] = {}  # whom else, for the few rows that have more
        self._orphans: dict[str, list[int]] = defaultdict(list)  # replies seen before their post
        self._known = self._retired = 0

    @classmethod
    def of(cls, history: History) -> "Addresses":
        with CATCHING_UP:
            index = history.derived(cls)
            index._catch_up()
        return index

    def has_one_target(self, row: int) -> bool:
        """Of a row with a target: it names one person, or replies to one whoever else it names."""
        if row not in self._further:
            return True
        parent = self.history.get(self.history.rows[row].reply_to or "")
        return parent is not None and self.history.authors.get(parent.author) == self.target[row]

    def _catch_up(self) -> None:
        history, known = self.history, self._known
        total, retired = len(history.rows), len(history.rows) - len(history)
        if (total, retired) == (known, self._retired):
            return
        stale = set[int]()
        if self._orphans:
            stale.update(r for p in history.rows[known:] for r in self._orphans.pop(p.id, ()))
        if retired != self._retired:
            gone = ~history.column("alive")[:known] & (self.target[:known] >= 0)
            stale.update(np.flatnonzero(gone).tolist())
        self._known, self._retired, times = total, retired, history.column("time")
        for row in stale:
            for person in (int(self.target[row]), *self._further.pop(row, ())):
                self.timelines.discard(person, times[row], row)
        if len(self.target) < total:
            self.target = np.resize(self.target, total + known)
        self.target[known:total] = -1
        speaks = history.column("is_reply")[known:] | (history.column("mention_count")[known:] > 0)
        changed = [*stale, *(known + np.flatnonzero(speaks)).tolist()]
        self.target[changed] = [self._read(row) for row in changed]
        further = [(person, row) for row in changed for person in self._further.get(row, ())]
        people, rows = np.array(further, dtype=np.intp).reshape(-1, 2).T
        rows = np.append(np.array(changed, dtype=np.intp), rows)
        self.timelines.extend(np.append(self.target[changed], people), times[rows], rows)

    def _read(self, row: int) -> int:
        history = self.history
        post = history.rows[row]
        names = post.mentions
        if post.reply_to:
            if (parent := history.get(post.reply_to)) is None:
                self._orphans[post.reply_to].append(row)
            elif parent.created_at <= post.created_at:
                names = (parent.author, *names)
        if len(names) > 1 or post.author in names:
            names = tuple(name for name in dict.fromkeys(names) if name != post.author)
        if not names or post.repost:
            return -1
        if len(names) > 1:
            self._further[row] = [history.authors.get(name) for name in names[1:]]
        return history.authors.get(names[0])


@dataclass(frozen=True)
class Trail:
    """Some posts for each of several asks, oldest first, seen from the time of the ask."""

    history: History
    runs: Runs
    asked_at: Floats

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.history.column(column)[self.runs.rows]

    @cached_property
    def time(self) -> Floats:
        return self["time"]

    @cached_property
    def age(self) -> Floats:
        asked_at: Floats = self.spread(self.asked_at)
        return asked_at - self.time

    @cached_property
    def starts(self) -> Ints:
        return self.runs.ends - self.runs.sizes

    @cached_property
    def gap(self) -> Floats:
        """The time since the post before; infinite for the first."""
        gap = np.empty(len(self.time))
        gap[1:] = self.time[1:] - self.time[:-1]
        gap[self._filled_starts] = np.inf
        return gap

    @cached_property
    def _filled(self) -> Ints:
        return self.runs.sizes.nonzero()[0]

    @cached_property
    def _filled_starts(self) -> Ints:
        return self.starts[self._filled]

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """One value an ask, repeated for each of its posts."""
        return values.repeat(self.runs.sizes)

    def total(self, values: NDArray[Any]) -> Floats:
        """The sum over each ask's posts."""
        shape = (len(self.asked_at), *values.shape[1:])
        if not len(values):
            return np.zeros(shape)
        sums: Floats = np.add.reduceat(values, self._filled_starts, dtype=np.float64)
        if len(sums) == len(self.asked_at):
            return sums
        totals = np.zeros(shape)
        totals[self._filled] = sums
        return totals

    def last(self, values: NDArray[Any], otherwise: Any, back: int = 1) -> NDArray[Any]:
        """The value at each ask's latest post, or at the one so many `back`."""
        if not len(values):
            return np.full(len(self.asked_at), otherwise)
        at = np.maximum(self.runs.ends - back, 0)
        return np.where(self.runs.sizes >= back, values[at], otherwise)

    def where(self, keep: NDArray[np.bool_]) -> "Trail":
        kept = Runs(self.runs.rows[keep], self.total(keep).astype(np.intp))
        return Trail(self.history, kept, self.asked_at)

    def following(self, others: "Trail") -> Ints:
        """For each of the others' posts, the position here of the same ask's next post."""
        # Complex numbers sort by their real part first: by ask, then by time.
        ours, theirs = (trail.runs.owner + 1j * trail.time for trail in (self, others))
        return ours.searchsorted(theirs, side="right")

    def delay(self, others: "Trail", at: Ints) -> Floats:
        """From each of the others' posts to the post `at`; infinite if that is another ask's."""
        ours = at < others.spread(self.runs.ends)
        return np.where(ours, np.append(self.time, 0)[at] - others.time, np.inf)


def next_match(keys: NDArray[Any], wanted: NDArray[Any], start: Ints) -> Ints:
    """The first position from each `start` that holds the `wanted` key, or else `len(keys)`.

    Keys below zero match nothing.
    """
    size = len(keys) + 1
    keyed = (keys >= 0).nonzero()[0]
    ordered = np.append(np.sort(keys[keyed].astype(np.int64) * size + keyed), 2**62)
    base = wanted.astype(np.int64) * size
    found: Ints = np.minimum(ordered[ordered.searchsorted(base + start)] - base, len(keys))
    return found


def reply_delays(own: Trail, heard: Trail, targets: NDArray[Any], following: Ints) -> Floats:
    """How long each post `heard` waited for an `own` post to its author or in its thread."""
    to_author = next_match(targets, heard["author"], following)
    in_thread = next_match(own["thread"], heard["thread"], following)
    return own.delay(heard, np.minimum(to_author, in_thread))


@dataclass(frozen=True)
class Asks:
    """People to be asked, as codes, each at a time and in a channel (-1 if it is not known)."""

    view: HistoryView
    ids: Sequence[str]
    people: Ints
    at: Floats
    channels: Ints

    @classmethod
    def blocks(
        cls,
        view: HistoryView,
        people: Sequence[str],
        asked_at: float | Floats,
        channels: Sequence[str] | None = None,
        size: int = 256,
    ) -> Iterator["Asks"]:
        """At least one block, each small enough that its posts stay in the processor's cache."""
        who = view.source.authors.of(people)
        at = np.full(len(who), asked_at, dtype=np.float64)
        if not np.isfinite(at).all():
            raise InputError("asked_at must be a moment, in seconds since 1970")
        where = np.full(len(who), -1) if channels is None else view.source.channels.of(channels)
        for start in range(0, max(len(who), 1), size):
            block = slice(start, start + size)
            yield cls(view, people[block], who[block], at[block], where[block])

    def trail(self, timelines: Timelines, keys: Ints, limit: int) -> Trail:
        """The features' only way in to posts. It stops strictly before each ask."""
        runs = self.view.gather(timelines, keys, before=self.at, limit=limit)
        return Trail(self.view.source, runs, self.at)
