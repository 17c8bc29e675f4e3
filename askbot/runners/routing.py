"""Whom to ask about each of some questions, and how well each strategy guesses who answered."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from askbot.config.plugins import installed, load_strategy
from askbot.contracts.errors import InputError
from askbot.contracts.model import ResponseModel
from askbot.contracts.records import Question
from askbot.contracts.strategy import Candidates, Pick, Situation, Strategy
from askbot.contracts.time import DAY, WEEK
from askbot.history import History
from askbot.history.archive import load_history, read_answerers, read_questions
from askbot.history.questions import real_replies
from askbot.history.retrieval import match
from askbot.models import files, load_model
from askbot.models.answering import POOL
from askbot.models.answering_features import recent_people
from askbot.models.expertise import find_evidence

WITHIN = DAY  # the span for which a route states the chance of a reply

StrategySpec = str | Mapping[str, Any] | Strategy
ModelSource = Any


@dataclass(frozen=True)
class Route:
    """Whom to ask about one question, best first."""

    id: str
    people: Sequence[Pick]


def with_model(strategy: StrategySpec, model_source: ModelSource) -> tuple[Strategy, ResponseModel]:
    return load_strategy(strategy), load_model(model_source)


def situation_for(
    history: History, question: Question, model: ResponseModel, top: int, seed: int = 0
) -> Situation:
    """The question as the loop would open it. With no date, it follows the history's last post.

    The candidates are the last people to post, however long ago, and those who wrote on its topic.
    """
    now = question.created_at
    if now is None:
        latest = history.as_of(math.inf).gather(history.by_time, np.zeros(1, np.intp), limit=1)
        now = float(history.column("time")[latest.rows].sum()) + 1
    view = history.as_of(now)
    on_topic = find_evidence(match(view, question.text)).authors
    codes = np.union1d(recent_people(view, max(POOL, top + 1)), on_topic).tolist()
    people = sorted(
        person.id
        for person in (view.person(history.authors.names[code]) for code in codes)
        if person.id != question.author
        and not (person.is_bot or person.deactivated or "#nobot" in person.bio.lower())
    )
    channels = [question.channel] * len(people) if question.channel else None
    forecast = model.forecast(view, people, now, channels)
    last_posts = view.gather(history.by_author, history.authors.of(people), limit=1).rows
    none = np.zeros(len(people), np.intp)
    candidates = Candidates(
        people=people,
        chance=forecast.within(WITHIN),
        forecast=forecast,
        qualified_at=history.column("time")[last_posts],
        load=none,
        helpful=none,
        unhelpful=none,
        referred=none.astype(np.bool_),
    )
    return Situation(
        question=question,
        now=now,
        deadline=now + WITHIN,
        want=1,
        room=top,
        candidates=candidates,
        model=model,
        history=view,
        rng=np.random.default_rng([seed, *question.id.encode()]),
    )


def route(history, questions, *, strategy="coverage", top=10, model=None, seed=0):
    s, m = with_model(strategy, model)
    return [Route(q.id, s.rank(situation_for(history, q, m, top, seed), top)) for q in questions]
