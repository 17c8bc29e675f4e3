"""A small group that is likely to know, likely to reply and not redundant, asked in waves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from msgspec import structs
from pydantic import Field

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.strategy import Pick, Plan, Situation
from askbot.contracts.time import DAY
from askbot.contracts.wording import count
from askbot.models.routing.answering import Answerers, likely_answerers
from askbot.models.routing.expertise import POSTS_SHOWN, TELLING
from askbot.models.routing.familiarity import is_foreign
from askbot.models.routing.pacing import InWaves
from askbot.models.routing.pricing import Demand, contenders

from .picking import percent

SHORTLIST = 100  # weighed against one another for redundancy
LONG_SHOT = 1 / 8  # an ask with less than this share of the usual best chance is not sent
LATEST_POSTS = 5  # if all of these are questions, a person only asks
VOLUNTEER = 0.5  # the chance that someone takes up a topic that they asked for, on that alone

UNKNOWN = Plan(shortfall="nobody here shows a sign of knowing about this", nobody_fits="topic")
BUSY = Plan(shortfall="nobody who is likely to know is free for this now", nobody_fits="busy")


class Coverage(InWaves):
    """A few who are likely to know, in waves."""

    spread: float = Field(0.3, ge=0, le=1)  # what a full week's load takes from a person's worth
    variety: float = Field(0.5, ge=0, le=1)  # and what knowing only the same as the others takes

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        """Nobody for a foreign question. It sends nothing, so it spares nobody."""
        if not len(situation.candidates):
            return []
        found = _answerers(situation)
        among = _vouched_for(situation) | (
            not is_foreign(found.evidence.matches, situation.question.text)
        )
        return list(islice(self._best_first(situation, found, found.chance, among, top), top))

    def choose(self, situation: Situation) -> Plan:
        found = _answerers(situation)
        gain, among = found.chance, np.ones(len(found.chance), np.bool_)
        if not situation.pool_grows:  # in a campaign, the watch rules have said who fits
            foreign = is_foreign(found.evidence.matches, situation.question.text)
            fits = _vouched_for(situation) | ~(foreign | _only_asks(situation, found))
            if foreign and not fits.any():
                return UNKNOWN
            gain = found.chance - _prices(situation, found)
            among = fits & ((gain > _long_shot(situation, found)) | situation.candidates.referred)
        best_first = self._best_first(situation, found, gain, among, situation.room)
        picks = list(islice(best_first, situation.room))
        return Plan(picks) if picks else BUSY

    def _best_first(
        self, situation: Situation, found: Answerers, gain: Floats, among: Bools, needed: int
    ) -> Iterator[Pick]:
        """Greedily, whoever adds most to those already chosen."""
        candidates, worth = situation.candidates, self._worth(situation, np.maximum(gain, 0))
        order = np.lexsort((-candidates.chance, candidates.load, -worth, ~candidates.referred))
        order = order[among[order]][: max(needed, SHORTLIST)]

        # A person's share of each term of the question; with no evidence, the question's own.
        facets = found.evidence.facets(found.codes[order])
        shares = (facets + 1e-6) * found.evidence.matches.idf
        shares /= shares.sum(axis=1, keepdims=True)
        covered = _covered_so_far(situation, found)
        left = np.ones(len(order), np.bool_)
        for _ in order:
            adds = worth[order] * (1 - self.variety * shares @ covered)
            best = int(np.argmax(np.where(left, adds + candidates.referred[order], -1)))
            index, left[best] = int(order[best]), False
            covered += (1 - covered) * facets[best] * candidates.chance[index]
            posts = found.evidence.posts_of(found.codes[index])
            score = 1.0 if candidates.referred[index] else float(adds[best])
            reason, grounds = _why(situation, index, len(posts), int(found.joined[index]))
            person, shown = candidates.people[index], posts[:POSTS_SHOWN]
            yield Pick(person, reason, score, shown, grounds=grounds)

    def _worth(self, situation: Situation, gain: Floats) -> Floats:
        """From 0 to 1: takes such questions up, replies when asked, to some use, and is rested."""
        people = situation.candidates
        useful = (people.helpful + 2) / (people.helpful + people.unhelpful + 3)
        rested = 1 - self.spread * np.minimum(people.load / np.maximum(_limits(situation), 1), 1)
        # The root, as both chances reward being around. An undated question has no such moment.
        replies = 1.0 if situation.question.created_at is None else np.sqrt(people.chance)
        worth: Floats = gain * replies * useful * rested
        return worth


def _answerers(situation: Situation) -> Answerers:
    question = situation.question
    if situation.pool_grows:  # a campaign's candidates turn up after its question was put
        question = structs.replace(question, created_at=situation.now)
    found = likely_answerers(situation.history, question, situation.candidates.people)
    offered = VOLUNTEER * _volunteered(situation)
    return replace(found, chance=found.chance + (1 - found.chance) * offered)


def _volunteered(situation: Situation) -> Bools:
    return np.array([p in situation.volunteers for p in situation.candidates.people], np.bool_)


def _vouched_for(situation: Situation) -> Bools:
    return _volunteered(situation) | situation.candidates.referred


def _limits(situation: Situation) -> Ints:
    own, usual = situation.own_limits, situation.weekly_limit
    return np.array([own.get(person, usual) for person in situation.candidates.people], np.intp)


def _only_asks(situation: Situation, found: Answerers) -> Bools:
    """Who stands out only for a question of their own, which is no sign of knowing."""
    evidence, view = found.evidence, situation.history
    latest = view.gather(view.source.by_author, found.codes, limit=LATEST_POSTS)
    asks = (
        view.source.column("question")[latest.rows] & ~view.source.column("is_reply")[latest.rows]
    )
    never_tells = (latest.sizes > 0) & (latest.total(~asks) == 0)
    lately = {r.author for r in situation.requests if (r.created_at or 0) > situation.now - DAY}
    asking = np.array([person in lately for person in situation.candidates.people], np.bool_)
    knows = evidence.per_author(found.codes, evidence.weights * (evidence.weights >= TELLING)) > 0
    only_asks: Bools = (asking | never_tells) & ~knows & (found.joined == 0)
    return only_asks


def _long_shot(situation: Situation, found: Answerers) -> float:
    """The chance below which nobody is asked. It is lower for a question that suits nobody well."""
    if not found.usual_best:
        return 0.0
    ((_, chances),) = contenders(situation.history.source, [situation.question])
    return LONG_SHOT * min(found.usual_best, 2 * float(chances.max(initial=0)))


def _prices(situation: Situation, found: Answerers) -> Floats:
    """Only the likeliest people are priced: the rest are in no demand."""
    prices, top = np.zeros(len(found.chance)), np.argsort(-found.chance)[:SHORTLIST]
    demand = Demand.of(situation.history, situation.requests, found.codes[top])
    used, limits = situation.candidates.load[top], _limits(situation)[top]
    prices[top] = demand.prices(used, limits, LONG_SHOT * found.usual_best)
    return prices


def _covered_so_far(situation: Situation, found: Answerers) -> Floats:
    """For each term of the question, the chance that someone already asked speaks to it."""
    waiting = dict(zip(situation.open_asks.people, situation.open_asks.chance, strict=True))
    answered = min(1, situation.replies / max(len(situation.asked) - len(waiting), 1))
    chances = np.array([waiting.get(person, answered) for person in situation.asked])
    facets = found.evidence.facets(situation.history.source.authors.of(situation.asked))
    covered: Floats = 1 - np.prod(1 - facets * chances[:, None], axis=0)
    return covered


def _why(situation: Situation, index: int, related: int, joined: int) -> tuple[str, str]:
    """The whole reason, and the part of it that a requester may see."""
    people, helpful = situation.candidates, int(situation.candidates.helpful[index])
    seen = {
        "suggested by someone who was asked": people.referred[index],
        situation.volunteers.get(people.people[index], ""): True,
        f"wrote {count(related, 'related post')}": related,
        f"joined {count(joined, 'conversation')} in 30 days": joined,
    }
    judged = {
        f"gave {count(helpful, 'useful reply', 'useful replies')} before": helpful,
        f"{percent(people.chance[index])} likely to reply in time": True,
    }
    whole, grounds = (
        "; ".join(phrase for phrase, applies in phrases.items() if phrase and applies)
        for phrases in (seen | judged, seen)
    )
    return whole, grounds
