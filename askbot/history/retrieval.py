"""BM25 search of a history. A post that the view does not show has no effect on any score."""

import threading
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import Post

from .store import History, HistoryView
from .terms import Terms, terms, terms_of_each

K1, B = 1.2, 0.75
MAX_QUERY_TERMS = 200  # a longer question is searched by its opening
SEGMENT_POSTS = 2**16  # so that a post's place in its segment takes two bytes

_INDEXING = threading.Lock()


def _spans(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each pair, laid end to end."""
    shifts: Ints = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.arange(len(shifts)) + shifts


class _Segment:
    """An inverted index of consecutive rows. It is replaced, never changed."""

    def __init__(self, first: int, posts: list[Post]) -> None:
        self.first, self.size = first, len(posts)
        found, lengths = terms_of_each(post.text for post in posts)
        places = np.repeat(np.arange(self.size), lengths)
        pairs, counts = np.unique(found.astype(np.int64) << 16 | places, return_counts=True)
        starts = np.flatnonzero(np.diff(pairs >> 16, prepend=-1))
        self.lengths = lengths.astype(np.int32)
        self.terms = (pairs[starts] >> 16).astype(np.uint32)
        self.bounds = np.append(starts, len(pairs)).astype(np.int32)
        self.places = pairs.astype(np.uint16)
        self.counts = np.minimum(counts, 255).astype(np.uint8)

    def postings(self, query: Terms) -> tuple[Ints, Ints, NDArray[np.uint8]]:
        """Each occurrence of a query's terms: which term, in which row, how many times."""
        starts = self.bounds[self.terms.searchsorted(query)].astype(np.intp)
        sizes = self.bounds[self.terms.searchsorted(query, "right")] - starts
        at = _spans(starts, sizes)
        rows = self.places[at].astype(np.intp) + self.first
        return np.repeat(np.arange(len(query)), sizes), rows, self.counts[at]


class _Index:
    def __init__(self, history: History) -> None:
        self._rows = history.rows
        self._indexed = 0
        self.segments = [_Segment(0, [])]
        self.lengths = np.empty(0, np.int32)

    def catch_up(self) -> "_Index":
        """Index new rows. A segment absorbs those of like size, so each row is read log n times."""
        with _INDEXING:
            while self._indexed < len(self._rows):
                first = self._indexed
                end = min(len(self._rows), first + SEGMENT_POSTS)
                while self.segments and self.segments[-1].size <= min(
                    2 * (end - first), SEGMENT_POSTS - (end - first)
                ):
                    first = self.segments.pop().first
                self.segments.append(_Segment(first, self._rows[first:end]))
                if len(self.lengths) < end:
                    self.lengths = np.resize(self.lengths, len(self._rows) + first)
                self.lengths[first:end] = self.segments[-1].lengths
                self._indexed = end
        return self


def warm(history: History) -> None:
    """Build the index now, so that the first question does not wait for it."""
    history.derived(_Index).catch_up()


@dataclass(frozen=True)
class Matches:
    """How well each of a history's rows matches one query."""

    view: HistoryView
    posts: int  # that the view shows
    terms: Terms  # the query's, each once
    idf: Floats  # of each term
    scores: Floats  # for every row; 0 where it shares no term or the view does not show it
    postings: tuple[Ints, Ints]  # which term, in which row

    def held_by(self, rows: Ints) -> Bools:
        """Which of the query's terms each of these rows holds."""
        distinct, back = np.unique(rows, return_inverse=True)
        place = np.full(len(self.scores), -1, np.int32)
        place[distinct] = np.arange(len(distinct))
        held = np.zeros((len(distinct) + 1, len(self.terms)), np.bool_)
        held[place[self.postings[1]], self.postings[0]] = True
        return held[back]

    def best(self, limit: int) -> tuple[Ints, Floats]:
        """Rows and their scores, best first; of equal ones, the latest first."""
        rows = np.flatnonzero(self.scores > 0)
        if len(rows) > limit > 0:
            rows = rows[self.scores[rows] >= np.partition(self.scores[rows], -limit)[-limit]]
        rows = rows[np.lexsort((-self.view.source.column("time")[rows], -self.scores[rows]))]
        return rows[:limit], self.scores[rows[:limit]]


@dataclass(frozen=True)
class Occurrences:
    """Where some terms stand in the rows that a view shows: which term, which row, how often."""

    term: Ints
    rows: Ints
    counts: NDArray[np.uint8]
    idf: Floats  # of each term
    lengths: NDArray[np.int32]  # of every row, in terms


def occurrences(view: HistoryView, shown: Bools, wanted: Terms) -> Occurrences:
    index = view.source.derived(_Index).catch_up()
    found = [segment.postings(wanted) for segment in index.segments]
    term, rows, counts = map(np.concatenate, zip(*found, strict=True))
    if not (keep := shown[rows]).all():
        term, rows, counts = term[keep], rows[keep], counts[keep]
    frequency = np.bincount(term, minlength=len(wanted))
    idf = np.log1p((np.count_nonzero(shown) - frequency + 0.5) / (frequency + 0.5))
    return Occurrences(term, rows, counts, idf, index.lengths[: len(shown)])


def match(view: HistoryView, query: str) -> Matches:
    """Okapi BM25, with document frequencies and lengths counted over the view alone."""
    shown = view.shown()
    wanted = np.array(list(dict.fromkeys(terms(query).tolist()))[:MAX_QUERY_TERMS], np.uint32)
    found = occurrences(view, shown, wanted)
    posts, total_length = int(np.count_nonzero(shown)), int(found.lengths.sum(where=shown))
    damping = K1 * (1 - B) + found.lengths[found.rows] * (K1 * B * posts / max(total_length, 1))
    weights = (found.idf * (K1 + 1))[found.term] * found.counts / (found.counts + damping)
    scores = np.bincount(found.rows, weights, len(shown)).astype(np.float64, copy=False)
    return Matches(view, posts, wanted, found.idf, scores, (found.term, found.rows))


def search(view: HistoryView, query: str, limit: int = 100) -> tuple[Ints, Floats]:
    """The rows of the posts that match best, and their scores."""
    return match(view, query).best(limit)
