"""When a model that learns from a community's own past is fitted again, and to which posts."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from askbot.contracts.model import Ints
from askbot.contracts.records import Post, Question
from askbot.contracts.time import HOUR
from askbot.history import History, HistoryView
from askbot.models.response.addressing import Addresses

T = TypeVar("T")

FEWEST_QUESTIONS = 30  # to learn anything from


def fitted(
    history: History, moment: float, fit: Callable[[HistoryView], T], version: int = 0
) -> T | None:
    """`fit` of the public posts before a cut-off; None while the history is too short.

    The cut-off moves on when the history has aged by about a quarter. The result is kept till
    then, or until the caller gives another `version`.
    """
    column = history.column
    times = column("time")[column("alive") & (column("audience") == 0)]
    if len(times) <= FEWEST_QUESTIONS:
        return None
    # Not from the very first post: one with a wrong date would hold the cut-off back for years.
    span = moment - np.partition(times, FEWEST_QUESTIONS)[FEWEST_QUESTIONS]
    if not HOUR < span < math.inf:
        return None
    period = 2.0 ** round(math.log2(span / 4))
    cutoff = moment // period * period
    size = int(np.count_nonzero(times < cutoff)).bit_length()  # so that an import refits it too
    fits = history.derived(_kept_fits)
    if (key := (fit, cutoff, size, version)) not in fits:
        fits[key] = fit(history.as_of(cutoff))
    result: T = fits[key]
    return result


def _kept_fits(history: History) -> dict[tuple[object, float, int, int], Any]:
    return {}


def open_questions(view: HistoryView) -> Ints:
    """The rows of the questions put to nobody in particular, the latest first."""
    column, rows = view.source.column, view.recent()
    rows = rows[column("question")[rows] & ~column("is_reply")[rows] & ~column("repost")[rows]]
    unaddressed = Addresses.of(view.source).target[rows] < 0
    latest_first: Ints = rows[unaddressed | (column("thread")[rows] >= 0)][::-1]
    return latest_first


def as_question(post: Post) -> Question:
    return Question(post.id, post.text, post.author, post.created_at, post.channel)
