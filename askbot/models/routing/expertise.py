"""Who knows: the posts that answered questions like this one, or spoke to its topic."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from askbot.contracts.model import Floats, Ints
from askbot.contracts.records import Post
from askbot.history import HistoryView, Runs
from askbot.history.retrieval import Matches
from askbot.history.terms import terms_of_each

RETRIEVED = 100  # posts
THREADS, THREAD_POSTS = 30, 100  # their threads, and how much of the start of each is read
TELLING = 0.08  # the least weight of a post that is worth showing
POSTS_SHOWN = 3

_ADVICE = re.compile(
    r"\b(?:you (?:can|could|should|need|have to|may|might|will|must)|try|use|check|go to|recommend"
    r"|suggest|call|contact|visit|look (?:at|for|into)|there (?:is|are)|best|advi[cs]e"
    r"|i (?:used|got|did|went|had|bought))\b|https?://|www\.|\d\d"
)
_CHATTER = re.compile(
    r"\b(?:lol+|lmao|ha(?:ha)+|he(?:he)+|thanks?|thx|me too|same (?:here|problem|question))\b"
    r"|[:;]-?[)(dp](?!\w)|!!"
)
_TITLE_END = re.compile(r"[.?!\n]")


@dataclass(frozen=True)
class Evidence:
    """Posts that suggest that their authors know the answer, strongest first."""

    matches: Matches
    rows: Ints
    weights: Floats  # about 1 for a full answer to the closest question
    authors: Ints
    openings: Ints  # the first row of each one's thread, or its own

    def per_author(self, authors: Ints, weights: Floats | None = None) -> Floats:
        """The sum of each author's weights. An unknown author, -1, reads the spare last cell."""
        size = len(self.matches.view.source.authors) + 1
        totals = np.bincount(self.authors, self.weights if weights is None else weights, size)
        return totals[authors].astype(np.float64)

    def posts_of(self, author: int) -> tuple[str, ...]:
        """The ids of the posts that say something for an author, best first."""
        best = self.rows[(self.authors == author) & (self.weights >= TELLING)]
        return tuple(post.id for post in self.matches.view.posts(best))

    def facets(self, authors: Ints) -> Floats:
        """How far each author speaks to each term of the question; 1 for their strongest."""
        held = self.matches.held_by(np.append(self.rows, self.openings))
        spoken = (held[: len(self.rows)] | held[len(self.rows) :]) * self.weights[:, None]
        facets: Floats = (authors[:, None] == self.authors) @ spoken
        facets /= facets.max(axis=1, initial=1e-9, keepdims=True)
        return facets


def find_evidence(matches: Matches) -> Evidence:
    """Weigh each post by how relevant its conversation is, and how much it looks like an answer.

    An answer seldom repeats the question's words, so a reply inherits its thread's relevance.
    """
    view, column = matches.view, matches.view.source.column
    hits, scores = matches.best(RETRIEVED)
    threads = column("thread")[hits]
    # In chat a post is written outside any thread, and opens one only when someone replies to it.
    threads[threads < 0] = view.source.threads.of(p.id for p in view.posts(hits[threads < 0]))
    alone = hits[threads < 0]
    chosen = np.array(list(dict.fromkeys(threads[threads >= 0].tolist()))[:THREADS], np.intp)
    whole = _with_openers(view, chosen)
    early = whole.sizes[whole.owner] - whole.from_end <= THREAD_POSTS
    whole = whole.where(early | np.isin(whole.rows, hits))
    runs = Runs(np.append(whole.rows, alone), np.append(whole.sizes, np.ones_like(alone)))
    rows, owner = runs.rows, runs.owner
    first = rows[runs.ends - runs.sizes]

    own = matches.scores[rows] / scores.max(initial=1e-9)
    opening = _scaled(matches.scores[first])
    throughout = _scaled(runs.total(own) / (runs.sizes + 2))
    title = _scaled(_title_match(matches, first))
    relevance = (own / 2 + (opening + throughout + title / 2)[owner]) / 3

    authors, length = column("author")[rows].astype(np.intp), column("length")[rows]
    asker = np.where(column("question")[first], column("author")[first], -1)
    opener = np.where(runs.sizes > 1, column("author")[first], -1)
    place = runs.sizes[owner] - 1 - runs.from_end
    answers = length / (length + 60) / (1 + 0.08 * place)
    answers *= [0.0 if _is_request(post) else _tone(post.text) for post in view.posts(rows)]
    answers[column("question")[rows]] *= 0.35
    answers[authors == asker[owner]] *= 0.15
    answers[(authors == opener[owner]) & (asker[owner] < 0)] *= 0.4
    answers[column("repost")[rows]] *= 0.15

    weights = relevance**1.5 * answers
    order = np.argsort(-weights, kind="stable")
    return Evidence(matches, rows[order], weights[order], authors[order], first[owner[order]])


def _with_openers(view: HistoryView, threads: Ints) -> Runs:
    """Each thread's rows, from its first post, even where that post does not name the thread."""
    source, runs = view.source, view.gather(view.source.by_thread, threads)
    openers = np.array([source.row_of.get(source.threads.names[t], -1) for t in threads], np.intp)
    apart = (openers >= 0) & (source.column("thread")[openers] < 0) & view.visible(openers)
    rows = np.insert(runs.rows, (runs.ends - runs.sizes)[apart], openers[apart])
    return Runs(rows, runs.sizes + apart)


def _is_request(post: Post) -> bool:
    """Whoever starts a conversation with the bot wants to know, with a question mark or without."""
    return post.to_bot and not post.reply_to and post.thread in (None, post.id)


def _scaled(values: Floats) -> Floats:
    return values / float(values.max(initial=1e-9))


def _title_match(matches: Matches, rows: Ints) -> Floats:
    """The share of each post's first sentence that is the question's terms."""
    titles = (_TITLE_END.split(post.text[:200], maxsplit=1)[0] for post in matches.view.posts(rows))
    found, sizes = terms_of_each(titles)
    return Runs(found.astype(np.intp), sizes).total(np.isin(found, matches.terms)) / (sizes + 1)


@lru_cache(maxsize=2**16)
def _tone(text: str) -> float:
    """More for a post that gives advice or particulars, less for chatter."""
    opening = text[:1000].lower()
    return (1.7 if _ADVICE.search(opening) else 1) * (0.7 if _CHATTER.search(opening) else 1)
