"""The chance that a person takes up a question, learned from who took up the earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import Question
from askbot.contracts.time import DAY, HOUR, WEEK
from askbot.history import HistoryView
from askbot.history.retrieval import match
from askbot.models.response.addressing import Addresses

from .answering_features import PRIOR, habits, latest_rows, recent_people
from .expertise import Evidence, find_evidence
from .refitting import FEWEST_QUESTIONS, as_question, fitted, open_questions

MOST_QUESTIONS = 500  # to learn from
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
    usual_best: float  # the likeliest person's chance for a usual question; 0 until it is learned


@dataclass(frozen=True)
class _Fit:
    weights: Floats
    usual_best: float


def likely_answerers(view: HistoryView, question: Question, people: Sequence[str]) -> Answerers:
    """Learned weights read people's habits as of the question's time, as they did in training.

    So the chance does not drift while a question waits, and compares with other questions'.
    """
    codes, evidence = view.source.authors.of(people), find_evidence(match(view, question.text))
    asked_at = view.now if question.created_at is None else min(view.now, question.created_at)
    if fit := fitted(view.source, asked_at, _fit):
        view = replace(view, now=asked_at)
    else:  # the prior, whose habits mean little if hardly anyone has posted lately
        busy = len(latest_rows(view, BUSY, since=view.now - 30 * DAY)) / BUSY
        fit = _Fit(np.where(_IS_HABIT, busy**2, 1) * PRIOR_WEIGHTS, 0.0)
    seen = habits(view, evidence, question, codes)
    return Answerers(
        codes, _chance(seen.features, fit.weights), seen.joined, evidence, fit.usual_best
    )


def _chance(features: Floats, weights: Floats) -> Floats:
    chance: Floats = expit(features @ weights[:-1] + weights[-1])
    return chance


def _answered_questions(view: HistoryView) -> list[tuple[Question, Ints]]:
    """The latest questions put to nobody in particular, each with the people who responded."""
    source, column, addresses = view.source, view.source.column, Addresses.of(view.source)
    answered: list[tuple[Question, Ints]] = []
    for post in view.posts(open_questions(view)[: 10 * MOST_QUESTIONS]):
        at, asker = post.created_at, source.authors.of([post.author])
        thread = source.threads.of([post.id])
        replies = view.gather(source.by_thread, thread, since=at, before=at + WEEK).rows
        if len(replies) < 2:
            replies = view.gather(addresses.timelines, asker, since=at, before=at + HOUR).rows
            replies = replies[column("thread")[replies] < 0]
            replies = replies[column("channel")[replies] == source.channels.get(post.channel)]
        if len(people := np.setdiff1d(column("author")[replies], asker)):
            answered.append((as_question(post), people))
        if len(answered) == MOST_QUESTIONS:
            break
    return answered


def _fit(view: HistoryView) -> _Fit | None:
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
        features.append(habits(then, evidence, question, pool[count > 0]).features)
        labels.append(label[count > 0])
        counts.append(count[count > 0])
    weights = logistic(np.vstack(features), np.hstack(labels), PRIOR_WEIGHTS, np.hstack(counts))
    return _Fit(weights, float(np.mean([_chance(x, weights).max(initial=0) for x in features])))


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
