"""Is a question of a kind that this community talks about at all?"""

import math

import numpy as np

from askbot.contracts.encoder import Vectors
from askbot.contracts.model import Floats, Ints
from askbot.history import HistoryView
from askbot.history.retrieval import Matches, match
from askbot.history.threads import embed, threads_of

from .refitting import FEWEST_QUESTIONS, fitted, open_questions

STRANGEST = 0.02  # the share of a community's own questions that it would call foreign
COMPARED = 500  # of its own questions, the latest
CLOSEST = 10  # threads
LATEST_THREADS = 20_000  # that its own questions are compared with


def is_foreign(matches: Matches, question: str) -> bool:
    """True if it is stranger than nearly all of the community's own questions were in their day.

    This is a conformal test, so the community sets its own bar. One that is small, or only repeats
    itself, has shown too few new questions to set it by, and finds nothing foreign.
    It goes by meaning where the history has vectors, and else by words.
    """
    view, history = matches.view, matches.view.source
    if (familiarity := _by_words(matches)) == math.inf:
        return False
    own = fitted(history, view.now, _own_by_words)
    if own is None or np.count_nonzero(np.isfinite(own)) < FEWEST_QUESTIONS:
        return False
    if history.encoder and len(threads := _embedded_threads(view)):
        by_meaning = fitted(history, view.now, _own_by_meaning, len(threads).bit_length())
        if by_meaning is not None and len(by_meaning) >= len(own) / 2:
            cosines = threads_of(history).openings @ embed(history.encoder, [question])[0]
            own, familiarity = by_meaning, _mean_of_closest(cosines[threads])
    as_strange = np.count_nonzero(own <= familiarity)
    return bool(as_strange + 1 <= STRANGEST * (len(own) + 1))


def _by_words(matches: Matches) -> float:
    """Higher if its words are common here, and turn up together. The weights were set by trial.

    Infinite if one post holds most of them: somebody has then spoken of it, however rare it is.
    """
    held = np.sort(matches.held_by(matches.best(50)[0]) @ matches.idf)[-CLOSEST:]
    if not len(matches.terms) or held.max(initial=0) > matches.idf.sum() / 2:
        return math.inf
    together = 2 * math.log1p(held.sum() / CLOSEST) - 0.6 * math.log(len(matches.terms))
    return together - float(matches.idf.mean())


def _own_by_words(view: HistoryView) -> Floats:
    posts = view.posts(open_questions(view)[:COMPARED])
    return np.array([_by_words(match(view.source.as_of(p.created_at), p.text)) for p in posts])


def _own_by_meaning(view: HistoryView) -> Floats:
    """For each question that has a vector, its closeness to the threads before it."""
    index, times = threads_of(view.source), view.source.column("time")
    threads = _embedded_threads(view)
    threads = threads[np.argsort(times[index.opener[threads]])][-LATEST_THREADS:]
    own = np.flatnonzero(np.isin(index.opener[threads], open_questions(view)[:COMPARED]))
    own = own[own >= FEWEST_QUESTIONS]  # the very first had nothing to be close to
    vectors = index.openings[threads]
    cosines = vectors[own] @ vectors.T
    return np.array(
        [_mean_of_closest(row[:place]) for row, place in zip(cosines, own, strict=True)]
    )


def _embedded_threads(view: HistoryView) -> Ints:
    index = threads_of(view.source)
    threads = np.flatnonzero((index.embedded >= 0) & (index.embedded == index.opener))
    return threads[view.visible(index.opener[threads])]


def _mean_of_closest(cosines: Vectors) -> float:
    return float(np.sort(cosines)[-CLOSEST:].sum() / CLOSEST)
