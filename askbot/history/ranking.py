"""Rank a history's threads for a question, by meaning and by words together.

A post that the view does not show has no effect on any score.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from askbot.contracts.encoder import Encoder, Vectors
from askbot.contracts.model import Bools, Floats, Ints

from .retrieval import K1, MAX_QUERY_TERMS, B, occurrences
from .store import HistoryView
from .terms import terms
from .threads import Threads, embed, threads_of

CANDIDATES = 60  # by meaning, and as many by words, that are scored in full
_TERMS = 40  # the weightiest of a long question's
_TITLE = 1 / 3  # the share of a question's weight that its first line gets to itself
_OPENER = 0.55  # a long opening post's share of its thread's meaning
_LONG_OPENER = 300  # characters; a shorter one is already whole in its first reply's vector
_WORDS_AS_MEANING = 0.7  # stands in for meaning, in a thread that has no vectors
_CROWD = 20
_WORDS, _AGE, _SIZE = 0.72, 0.22, 0.07


@dataclass(frozen=True)
class Ranking:
    """Threads, best first."""

    threads: Ints  # numbers in `threads_of(history)`
    openers: Ints  # the row of each one's first post
    closeness: Floats  # about 0.1 if unrelated, 0.4 on the same topic, 0.8 for the same question
    words: Floats  # about the share of the question's words that it holds, the rare ones first
    scores: Floats
    by_meaning: Bools  # if not, its closeness is estimated from its words
    searched: int  # how many threads the view shows


def rank_threads(view: HistoryView, question: str) -> Ranking:
    """The closest threads, however far they are. It uses `view.source.encoder`, if there is one."""
    threads, shown, encoder = threads_of(view.source), view.shown(), view.source.encoder
    visible = threads.opener >= 0
    visible[visible] = shown[threads.opener[visible]]
    parts = _parts(question)
    words = _by_words(view, threads, shown, parts) * visible
    chosen = _top(words, words > 0)
    embedded = visible & threads.have_vectors(shown) & (encoder is not None)
    closeness = _WORDS_AS_MEANING * np.minimum(words, 1)
    if encoder and embedded.any():
        asked = np.array(list(parts.values()), np.float32) @ embed(encoder, list(parts))
        cosines = np.zeros(len(words), np.float32)
        cosines[: len(threads.openings)] = threads.openings[: len(words)] @ asked
        chosen = np.union1d(chosen, _top(cosines, embedded))
        known = chosen[embedded[chosen]]
        closeness[known] = _by_meaning(view, threads, shown, encoder, asked, known)

    # Words, age and size matter as much as there are threads that mean about the same.
    closeness, times = closeness[chosen], view.source.column("time")
    crowd = max(np.sort(closeness)[-_CROWD], 0.05) if len(chosen) >= _CROWD else 0.05
    members = [rows[shown[rows]] for rows in map(threads.rows, chosen.tolist())]
    opened = np.sort(times[threads.opener[visible]])
    opened_since = len(opened) - opened.searchsorted([times[r[-1]] for r in members], "right")
    scores = closeness + crowd * (
        _WORDS * words[chosen]
        - _AGE * np.log1p(opened_since / 100)
        + _SIZE * np.log([len(rows) for rows in members])
    )
    order = np.lexsort((-times[threads.opener[chosen]], -scores))
    best = chosen[order]
    return Ranking(
        best,
        threads.opener[best],
        closeness[order],
        words[best],
        scores[order],
        embedded[best],
        len(opened),
    )


def _parts(question: str) -> dict[str, float]:
    """The texts to search by, and their weights. A first line is often a title."""
    whole = question.strip()
    title = whole.partition("\n")[0]
    if title == whole or not len(terms(title)):
        return {whole: 1.0}
    return {whole: 1 - _TITLE, title: _TITLE}


def _top(scores: Floats | Vectors, allowed: Bools) -> Ints:
    places = np.flatnonzero(allowed)
    if len(places) > CANDIDATES:
        places = places[np.argpartition(-scores[places], CANDIDATES)[:CANDIDATES]]
    return places


def _by_words(view: HistoryView, threads: Threads, shown: Bools, parts: dict[str, float]) -> Floats:
    """BM25 of each whole thread, scaled so that holding each term once scores about 1."""
    size = len(threads.opener)
    counted = [Counter(terms(text).tolist()) for text in parts]
    wanted = list(counted[0])[:MAX_QUERY_TERMS]
    found = occurrences(view, shown, np.array(wanted, np.uint32))
    if not len(found.rows):
        return np.zeros(size)
    asked = np.array([[counts[term] for term in wanted] for counts in counted]) * found.idf
    weights = np.array(list(parts.values())) @ _shares(asked)
    weights[np.argsort(-weights, kind="stable")[_TERMS:]] = 0
    keep = (weights > 0)[found.term]
    keys = found.term[keep] * size + threads.of_row[found.rows[keep]]
    pairs, back = np.unique(keys, return_inverse=True)
    term, thread = np.divmod(pairs, size)
    counts = np.bincount(back, found.counts[keep])
    lengths = np.bincount(threads.of_row, found.lengths * shown, size)
    damping = K1 * (1 - B + B * lengths[thread] * np.count_nonzero(lengths) / lengths.sum())
    gains = weights[term] * (K1 + 1) * counts / (counts + damping)
    scores: Floats = np.bincount(thread, gains, size) / weights.sum()
    return scores


def _shares(weights: Floats) -> Floats:
    shares: Floats = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return shares


def _by_meaning(
    view: HistoryView,
    threads: Threads,
    shown: Bools,
    encoder: Encoder,
    asked: Vectors,
    chosen: Ints,
) -> Vectors:
    """Closeness to each thread's opening post, blended with that to the sum of its replies."""
    cosines = threads.openings[chosen] @ asked
    lengths = view.source.column("length")[threads.opener[chosen]]
    for place, thread in enumerate(chosen.tolist()):
        if thread not in threads.replies:
            continue
        rows, vectors = threads.replies[thread]
        weights = shown[rows].astype(np.float32)
        weights[0] *= 2  # the first reply's vector holds the question too
        total = weights @ vectors.astype(np.float32)
        if norm := np.sqrt(total @ total):
            share = _OPENER * min(lengths[place] / _LONG_OPENER, 1)
            cosines[place] = share * cosines[place] + (1 - share) * (total @ asked) / norm
    return encoder.similarity(cosines)
