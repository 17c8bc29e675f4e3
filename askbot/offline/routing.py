"""Whom to ask about each of some questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from askbot.contracts.errors import InputError
from askbot.contracts.model import ResponseModel
from askbot.contracts.records import Question
from askbot.contracts.strategy import Candidates, Pick, Situation, Strategy, StrategySpec
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.history.archive.files import HistorySource, load_history
from askbot.history.retrieval import match
from askbot.models import load_any_model
from askbot.models.routing.answering import POOL
from askbot.models.routing.answering_features import latest_rows, recent_people
from askbot.models.routing.expertise import find_evidence
from askbot.models.soulier.collaboration import CollaborationModel

from .model_option import ModelSource, collaborates, with_model
from .searching import EncoderSource, Questions, as_questions, open_encoder, prepare

WITHIN = DAY  # the span for which a route states the chance of a reply


@dataclass(frozen=True)
class Route:
    """Whom to ask about one question, best first. Nobody, if nobody fits."""

    id: str
    people: Sequence[Pick]


def route(
    history: HistorySource,
    questions: Questions,
    *,
    strategy: StrategySpec = "coverage",
    top: int = 10,
    model: ModelSource = None,
    seed: int = 0,
    encoder: EncoderSource = "none",
) -> list[Route]:
    """Whom to ask about each question: those in a file, or a list of records or plain texts.

    An encoder tells better than words alone when nobody fits, but must first embed the history.
    """
    router = Router.of(strategy, top, model, seed)
    asked, chosen, posts = as_questions(questions), open_encoder(encoder), load_history(history)
    if chosen:
        prepare(posts, chosen)
    return [Route(question.id, router.rank(posts, question)) for question in asked]


@dataclass(frozen=True)
class Router:
    strategy: Strategy
    model: ResponseModel
    top: int
    seed: int

    @classmethod
    def of(cls, strategy: StrategySpec, top: int, source: ModelSource, seed: int) -> "Router":
        if top < 1 or seed < 0:
            raise InputError("top must be 1 or more, and seed 0 or more")
        model = load_any_model(source)
        chosen, response_model = with_model(strategy, model)
        if isinstance(model, CollaborationModel) and not collaborates(chosen):
            raise InputError(f"{source}: this is a collaboration model; add --strategy craq")
        return cls(chosen, response_model, top, seed)

    def rank(self, history: History, question: Question) -> Sequence[Pick]:
        situation = situation_for(history, question, self.model, self.top, self.seed)
        return self.strategy.rank(situation, self.top)


def situation_for(
    history: History, question: Question, model: ResponseModel, top: int, seed: int = 0
) -> Situation:
    """The question as the loop would open it. With no date, it follows the history's last post.

    The candidates are the last people to post, however long ago, and those who wrote on its topic.
    """
    posted = history.get(question.id)
    if posted and posted.text == question.text:  # the archive knows what the file leaves out
        at = posted.created_at if question.created_at is None else question.created_at
        author, channel = question.author or posted.author, question.channel or posted.channel
        question = replace(question, author=author, created_at=at, channel=channel)
    now = question.created_at
    if now is None:
        last = latest_rows(history.as_of(math.inf), 1)
        now = float(history.column("time")[last].sum()) + 1
    view = history.as_of(now)
    on_topic = find_evidence(match(view, question.text)).authors
    codes = np.union1d(recent_people(view, max(POOL, top + 1)), on_topic).tolist()
    people = sorted(
        person.id
        for person in (view.person(history.authors.names[code]) for code in codes)
        if person.id != question.author
        and not (person.is_bot or person.deactivated or person.shuns_bots)
    )
    channels = [question.channel] * len(people) if question.channel else None
    forecast = model.forecast(view, people, now, channels)
    last_posts = view.gather(history.by_author, history.authors.of(people), limit=1).rows
    candidates = Candidates.never_asked(
        people=people,
        chance=forecast.within(WITHIN),
        forecast=forecast,
        qualified_at=history.column("time")[last_posts],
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
