"""Soulier, Tamine and Nguyen's CRAQ: a small group whose members complement one another."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, InstanceOf, field_validator

from askbot.contracts.errors import InputError
from askbot.contracts.model import Floats, Ints
from askbot.contracts.options import Span
from askbot.contracts.strategy import Pick, Plan, Situation, Strategy
from askbot.contracts.time import DAY
from askbot.contracts.wording import count
from askbot.history.retrieval import Matches, match
from askbot.models.routing.expertise import POSTS_SHOWN
from askbot.models.soulier.collaboration import CollaborationModel, built_in, load_collaboration
from askbot.models.soulier.features import profiles

from .craq_elimination import Prior, best_group
from .picking import likeliest, picks_of, still_to_ask


class Craq(Strategy):
    """A few whose knowledge is complementary."""

    asks_at_once: ClassVar[bool] = True

    model: InstanceOf[CollaborationModel] = Field(default_factory=built_in)  # or its path
    posts: int = Field(100, ge=1, le=500)  # retrieved; their authors are the first group
    half_life: Annotated[Span, Field(gt=0)] = 30 * DAY  # of the extra weight of a fresh post
    prior: Prior = "inverse"  # p(u) in equation 4, which the paper leaves undefined

    @field_validator("model", mode="before")
    @classmethod
    def _load(cls, source: object) -> object:
        try:
            return load_collaboration(Path(source)) if isinstance(source, str | Path) else source
        except InputError as error:
            raise ValueError(str(error)) from None

    def plan(self, situation: Situation) -> Plan:
        """Ask the whole group at once, and another only if too few are left who may reply."""
        room = still_to_ask(situation, None)
        missing = situation.want - situation.replies - len(situation.open_asks.people)
        if not room or missing <= 0:
            return Plan()
        ranked, size = self.group(situation)
        wanted = min(room, max(size, missing))
        return Plan(ranked[:wanted] or _without_topic(situation, wanted))

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        return self.group(situation)[0][:top] or _without_topic(situation, top)

    def retrieve(self, situation: Situation, matches: Matches) -> tuple[Ints, Floats]:
        """Algorithm 1, line 3: the candidates' best posts. A fresh one counts up to double."""
        source = situation.history.source
        eligible = np.zeros(len(source.authors) + 1)  # the spare cell takes unknown people, -1
        eligible[source.authors.of(situation.candidates.people)] = 1
        rows = np.flatnonzero(matches.scores > 0)
        weights = eligible[source.column("author")[rows]]
        # The paper first removes uninformative tweets. Asking or passing on shows little knowledge.
        weights[source.column("question")[rows] | source.column("repost")[rows]] *= 0.25
        if situation.question.created_at is not None:
            weights *= 1 + np.exp2((source.column("time")[rows] - situation.now) / self.half_life)
        scores = matches.scores.copy()
        scores[rows] *= weights
        return replace(matches, scores=scores).best(self.posts)

    def group(self, situation: Situation) -> tuple[list[Pick], int]:
        """The retrieved authors, members of the group first, and how many are members."""
        view, source = situation.history, situation.history.source
        matches = match(view, situation.question.text)
        rows, scores = self.retrieve(situation, matches)
        if not len(rows):
            return [], 0
        authors = source.column("author")[rows]
        best_post = np.sort(np.unique(authors, return_index=True)[1])
        codes = authors[best_post].astype(np.intp)  # line 4, by their best post
        people = profiles(matches, codes)
        likelihood = self.model.likelihood(people)
        # Whoever only asked about the topic has P(u|q) = 0, adds no entropy, and comes last.
        relevance = people.cosine if people.cosine.any() else np.ones(len(codes))
        pool = np.flatnonzero(relevance)
        members = pool[best_group(relevance[pool], likelihood[np.ix_(pool, pool)], self.prior)]

        picks, size = [], len(members)
        order = [*members, *np.setdiff1d(pool, members), *np.flatnonzero(relevance == 0)]
        for place, index in enumerate(order):
            own = view.posts(rows[authors == codes[index]])
            reason = grounds = f"wrote {count(len(own), 'matching post')}"
            if place >= size:
                reason += "; next in line after the group"
            elif size > 1:
                fit = likelihood[members[members != index], index].mean()
                reason += f"; in a group of {size}, {fit:.0%} likely to collaborate with the rest"
            score = (float(scores[best_post[index]] / scores[0]) + (place < size)) / 2
            shown = tuple(post.id for post in own[:POSTS_SHOWN])
            person = source.authors.names[codes[index]]
            picks.append(Pick(person, reason, score, shown, grounds=grounds))
        return picks, size


def _without_topic(situation: Situation, size: int) -> list[Pick]:
    chosen = likeliest(situation.candidates, size)
    return picks_of(situation.candidates, chosen, "no candidate has written on this")
