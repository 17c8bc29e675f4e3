"""Is a question of a kind that this community talks about at all?"""

import math

import numpy as np

from askbot.contracts.model import Floats
from askbot.history import HistoryView
from askbot.history.retrieval import Matches, match

from .refitting import FEWEST_QUESTIONS, fitted, open_questions

STRANGEST = 0.03  # the share of a community's own questions that it would call foreign
COMPARED = 500  # of its own questions, the latest


def is_foreign(matches: Matches) -> bool:
    """True if it is stranger than nearly all of the community's own questions were in their day.

    This is a conformal test, so the community sets its own bar. One that is small, or only
    repeats itself, has shown too few new questions to set it by, and finds nothing foreign.
    """
    own = fitted(matches.view.source, matches.view.now, _own_familiarity)
    if own is None or np.count_nonzero(np.isfinite(own)) < FEWEST_QUESTIONS:
        return False
    as_strange = np.count_nonzero(own <= _familiarity(matches))
    return bool(as_strange + 1 <= STRANGEST * (len(own) + 1))


def _own_familiarity(view: HistoryView) -> Floats:
    posts = view.posts(open_questions(view)[:COMPARED])
    return np.array([_familiarity(match(view.source.as_of(p.created_at), p.text)) for p in posts])


def _familiarity(matches: Matches) -> float:
    """How common its words are here. Rare ones count as known if a post holds most of them."""
    covered = matches.held_by(matches.best(50)[0]) @ matches.idf
    if not len(matches.terms) or covered.max(initial=0) > matches.idf.sum() / 2:
        return math.inf
    return -float(matches.idf.mean())
