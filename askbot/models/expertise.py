"""Who knows: the posts that answered questions like this one, or spoke to its topic."""

from dataclasses import dataclass

import numpy as np

from askbot.contracts.model import Floats, Ints
from askbot.history import Runs
from askbot.history.retrieval import Matches

RETRIEVED = 100
THREADS = 30
THREAD_POSTS = 100


@dataclass(frozen=True)
class Evidence:
    """Posts that suggest that their authors know the answer, strongest first."""

    rows: Ints
    weights: Floats  # from 0 to 1
    authors: Ints
    conversations: Ints  # equal for posts of one thread

    def per_author(self, authors: Ints, weights: Floats | None = None) -> Floats:
        return total_by(self.authors, self.weights if weights is None else weights, authors)


def total_by(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The sum of the values under each wanted key; 0 for the key -1, which stands for none."""
    return np.bincount(keys, values, wanted.max(initial=0) + 2).astype(np.float64)[wanted] * (
        wanted >= 0
    )


def find_evidence(matches: Matches) -> Evidence:
    """Weigh each post by how relevant its conversation is, and how much it looks like an answer.

    An answer seldom repeats the question's words, so a reply inherits its thread's relevance.
    """
    view, column = matches.view, matches.view.source.column
    hits, scores = matches.best(RETRIEVED)
    threads = column("thread")[hits]
    alone = hits[threads < 0]
    chosen = np.array(list(dict.fromkeys(threads[threads >= 0].tolist()))[:THREADS], np.intp)
    whole = view.gather(view.source.by_thread, chosen, limit=THREAD_POSTS)
    runs = Runs(np.append(whole.rows, alone), np.append(whole.sizes, np.ones_like(alone)))
    rows, owner = runs.rows, runs.owner
    first = rows[runs.ends - runs.sizes]

    own = matches.scores[rows] / scores.max(initial=1e-9)
    opening = _scaled(matches.scores[first])
    throughout = _scaled(runs.total(own) / (runs.sizes + 2))
    relevance = (own + (opening + throughout)[owner]) / 3

    authors, length = column("author")[rows].astype(np.intp), column("length")[rows]
    asker = np.where(column("question")[first], column("author")[first], -1)
    place = runs.sizes[owner] - 1 - runs.from_end
    answers = length / (length + 100) / (1 + 0.05 * place)
    answers *= np.where(authors == asker[owner], 0.1, np.where(column("question")[rows], 0.5, 1))

    weights = relevance**2 * answers
    order = np.argsort(-weights, kind="stable")
    return Evidence(rows[order], weights[order], authors[order], owner[order])


def _scaled(values: Floats) -> Floats:
    return values / values.max(initial=1e-9)
