"""The chance that a person takes up a question, learned from who took up the earlier ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import Question
from askbot.contracts.time import DAY, HOUR, WEEK
from askbot.history import History, HistoryView
from askbot.history.retrieval import match
from askbot.models.response.addressing import Addresses

from .answering_features import PRIOR, habits, latest_rows, recent_people
from .expertise import Evidence, find_evidence

FEWEST_QUESTIONS, MOST_QUESTIONS = 30, 500
POOL = 250  # the last people to post before a question, who stand for those who let it pass
PRIOR_WEIGHTS = np.array([*PRIOR.values(), -4.0])  # the last is the intercept
BUSY = 100  # posts a month
_IS_HABIT = np.array([name not in ("knows", "named") for name in PRIOR] + [False])


@dataclass(frozen=True)
class Answerers:
    """Some people's prospects for one question. The arrays line up with the people."""

    codes: Ints
    chance: Floats  # that they are the one to take it up, unasked
    joined: Floats  # other people's conversations, in the last 30 days
    evidence: Evidence


def likely_answerers(view: HistoryView, question: Question, people: Sequence[str]) -> Answerers:
    codes, evidence = view.source.authors.of(people), find_evidence(match(view, question.text))
    seen = habits(evidence, question, codes)
    asked_at = view.now if question.created_at is None else min(view.now, question.created_at)
    weights = view.source.derived(_Fits).before(asked_at)
    if weights is None:  # the prior, whose habits mean little if hardly anyone has posted lately
        busy = len(latest_rows(view, BUSY, since=view.now - 30 * DAY)) / BUSY
        weights = np.where(_IS_HABIT, busy**2, 1) * PRIOR_WEIGHTS
    chance = expit(seen.features @ weights[:-1] + weights[-1])
    return Answerers(codes, chance, seen.joined, evidence)


class _Fits:
    """Weights fitted to the public posts before a cut-off, which moves on as the history grows."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._fits: dict[tuple[float, int], Floats | None] = {}

    def before(self, moment: float) -> Floats | None:
        column = self._history.column
        times = column("time")[column("alive") & (column("audience") == 0)]
        if len(times) <= FEWEST_QUESTIONS:
            return None
        # Not from the very first post: one with a wrong date would hold the cut-off back for years.
        span = moment - np.partition(times, FEWEST_QUESTIONS)[FEWEST_QUESTIONS]
        if not HOUR < span < math.inf:
            return None
        period = 2.0 ** round(math.log2(span / 4))
        cutoff = moment // period * period
        key = cutoff, int(np.count_nonzero(times < cutoff)).bit_length()  # an import counts too
        if key not in self._fits:
            self._fits[key] = _fit(self._history.as_of(cutoff))
        return self._fits[key]


def _answered_questions(view: HistoryView) -> list[tuple[Question, Ints]]:
    """The latest questions put to nobody in particular, each with the people who responded."""
    source, column = view.source, view.source.column
    addresses, rows = Addresses.of(source), view.recent()
    rows = rows[column("question")[rows] & ~column("is_reply")[rows] & ~column("repost")[rows]]
    rows = rows[(addresses.target[rows] < 0) | (column("thread")[rows] >= 0)]
    answered: list[tuple[Question, Ints]] = []
    for post in view.posts(rows[: -10 * MOST_QUESTIONS : -1]):
        at, asker = post.created_at, source.authors.of([post.author])
        thread = source.threads.of([post.id])
        replies = view.gather(source.by_thread, thread, since=at, before=at + WEEK).rows
        if len(replies) < 2:
            replies = view.gather(addresses.timelines, asker, since=at, before=at + HOUR).rows
            replies = replies[column("thread")[replies] < 0]
            replies = replies[column("channel")[replies] == source.channels.get(post.channel)]
        if len(people := np.setdiff1d(column("author")[replies], asker)):
            answered.append((Question(post.id, post.text, post.author, at, post.channel), people))
        if len(answered) == MOST_QUESTIONS:
            break
    return answered


def _fit(view: HistoryView) -> Floats | None:
    answered = _answered_questions(view)
    if len(answered) < FEWEST_QUESTIONS:
        return None
    features, labels, counts = [], [], []
    for question, answerers in answered:
        then = view.source.as_of(question.created_at or 0.0)
        pool = recent_people(then, POOL)
        pool = pool[pool != view.source.authors.get(question.author)]
        # Past the latest 30, one silent person in eight stands for the rest.
        place, label = np.arange(len(pool)), np.isin(pool, answerers)
        count = np.where(place < 30, 1.0, 8 * (place % 8 == 0))
        count[label] = 1 / max(label.sum(), 1)  # a crowded thread teaches no more than another
        evidence = find_evidence(match(then, question.text))
        features.append(habits(evidence, question, pool[count > 0]).features)
        labels.append(label[count > 0])
        counts.append(count[count > 0])
    return logistic(np.vstack(features), np.hstack(labels), PRIOR_WEIGHTS, np.hstack(counts))


def logistic(features: Floats, labels: Bools, prior: Floats, counts: Floats | float = 1) -> Floats:
    """Logistic regression by Newton's method, under a Gaussian prior. The intercept comes last."""
    design = np.column_stack((features, np.ones(len(features))))
    precision = np.append(np.full(features.shape[1], 2.0), 0.01)
    weights = np.zeros(len(prior))
    for _ in range(50):
        chance = expit(design @ weights)
        slope = design.T @ (counts * (labels - chance)) - precision * (weights - prior)
        curvature = (design.T * (counts * chance * (1 - chance))) @ design + np.diag(precision)
        step = np.linalg.solve(curvature, slope)
        weights += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    return weights
