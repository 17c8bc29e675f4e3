"""Rankings to compare with: Soulier et al.'s five (section 5.4), BM25 votes and most active."""

import re
from functools import cached_property

import numpy as np

from askbot.contracts.model import Floats
from askbot.contracts.strategy import Situation
from askbot.history.retrieval import match
from askbot.history.terms import terms
from askbot.models.soulier.features import profiles
from askbot.plugins.strategies.craq import Craq

_LINK = re.compile(r"(?:https?://|www\.)\S+")


class Baselines:
    """Each method ranks people for one question, best first."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.view = situation, situation.history
        self.matches = match(self.view, situation.question.text)
        rows, self.scores = Craq().retrieve(situation, self.matches)
        self.posts = self.view.posts(rows)
        self.authors = list(dict.fromkeys(post.author for post in self.posts))

    def craq_tr(self) -> list[str]:
        """CRAQ's retrieval, without its elimination."""
        return self.authors

    def u(self) -> list[str]:
        """The first of those, alone."""
        return self.authors[:1]

    def mmr(self, balance: float = 0.7) -> list[str]:
        """The authors of posts chosen for relevance and for difference from those before."""
        words = [set(terms(post.text).tolist()) for post in self.posts]
        relevance = self.scores / self.scores.max(initial=1e-9)
        likeness, chosen = np.zeros(len(words)), list[int]()
        for _ in words:
            marginal = balance * relevance - (1 - balance) * likeness
            marginal[chosen] = -np.inf
            chosen.append(int(marginal.argmax()))
            last = words[chosen[-1]]
            cosines = [len(last & other) / (len(last) * len(other)) ** 0.5 for other in words]
            likeness = np.maximum(likeness, cosines)
        return list(dict.fromkeys(self.posts[index].author for index in chosen))

    def sm(self) -> list[str]:
        """The most cohesive community of people who share links, or, as few do, threads."""
        shared = [
            {*(link for post in posts for link in _LINK.findall(post.text))}
            | {post.thread for post in posts if post.thread}
            for posts in map(self.view.posts_by, self.authors)
        ]
        ties = np.array([[len(a & b) * (a is not b) for b in shared] for a in shared], np.float64)
        labels = np.arange(len(shared))
        for _ in range(10):  # label propagation
            for person in np.flatnonzero(ties.any(axis=-1)):
                labels[person] = np.bincount(labels, ties[person]).argmax()

        def cohesion(inside: Floats) -> float:
            """Bock and Husain's B coefficient: mean ties within, over mean ties outwards."""
            size, outside = inside.sum(), 1 - inside
            within = inside @ ties @ inside / max(size * (size - 1), 1)
            return float(within / (inside @ ties @ outside / max(size * outside.sum(), 1) + 1e-3))

        best = max(
            np.unique(labels), key=lambda label: cohesion(1.0 * (labels == label)), default=0
        )
        return [self.authors[index] for index in np.flatnonzero(labels == best)]

    def stm(self, damping: float = 0.85) -> list[str]:
        """Topic-sensitive PageRank over mentions and replies, restarting by topical likeness."""
        if not self.authors:
            return []
        place = {author: index for index, author in enumerate(self.authors)}
        edges = np.zeros((len(place), len(place)))
        for author in place:
            for post in self.view.posts_by(author):
                parent = self.view.post(post.reply_to or post.thread or "")
                for other in {*post.mentions, parent.author if parent else author} - {author}:
                    if other in place:
                        edges[place[author], place[other]] += 1
        restart = profiles(self.matches, self.view.source.authors.of(place)).cosine + 1e-9
        edges += np.outer(~edges.any(axis=1), restart)
        walk = edges / edges.sum(axis=1, keepdims=True)
        rank = np.linalg.solve(np.eye(len(place)) - damping * walk.T, restart)
        return [self.authors[index] for index in np.argsort(-rank, kind="stable")]

    def bm25_votes(self) -> list[str]:
        rows, scores = self.matches.best(100)
        votes: dict[str, float] = {}
        for post, score in zip(self.view.posts(rows), scores.tolist(), strict=True):
            votes[post.author] = votes.get(post.author, 0) + score
        return sorted(votes.keys() & self._eligible, key=lambda person: (-votes[person], person))

    @cached_property
    def _eligible(self) -> set[str]:
        return set(self.situation.candidates.people)
