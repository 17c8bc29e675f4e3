"""A small group that is likely to know, likely to reply and not redundant, asked in waves."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from pydantic import Field

from askbot.contracts.model import Floats
from askbot.contracts.strategy import Pick, Plan, Situation, Strategy
from askbot.contracts.time import MINUTE
from askbot.contracts.wording import count
from askbot.models.routing.answering import Answerers, likely_answerers
from askbot.models.routing.expertise import POSTS_SHOWN

from .picking import percent, still_to_ask

SHORTLIST = 100  # weighed against one another for redundancy
TOO_LATE = 0.15  # no wave starts in this last share of the time


class Coverage(Strategy):
    patience: float = Field(0.25, gt=0, lt=1)  # the share of the time left that a wave is given
    spread: float = Field(0.3, ge=0, le=1)  # what a full week's load takes from a person's worth
    variety: float = Field(0.5, ge=0, le=1)  # and what knowing only the same as the others takes

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        return [pick for _, pick in islice(self._best_first(situation, top), top)]

    def plan(self, situation: Situation) -> Plan:
        room, now, deadline = still_to_ask(situation, None), situation.now, situation.deadline
        missing = situation.want - situation.replies
        if situation.settled or missing <= 0 or now >= deadline:
            return Plan()
        asked_at = situation.open_asks.asked_at
        last_call = deadline - TOO_LATE * (deadline - asked_at.min(initial=now))
        turns_end = self._turn_ends(asked_at, deadline)
        awaited = turns_end[turns_end > now]

        # A wave has a person for each missing reply, and more until it should bring half of them.
        picks: list[Pick] = []
        expected = float(situation.open_asks.chance.sum())
        if room and len(awaited) < missing and now < last_call:
            for chance, pick in islice(self._best_first(situation, missing), room):
                picks.append(pick)
                expected += chance
                if len(awaited) + len(picks) >= missing and expected >= missing / 2:
                    break

        look_again = float(np.append(awaited, self._turn_ends(np.array([now]), deadline)).min())
        within_reach = len(situation.open_asks.people) + room
        shortfall = None
        if within_reach < missing and not situation.pool_grows:
            needed = count(missing, "more reply", "more replies")
            shortfall = f"{needed} wanted, from {count(within_reach, 'person', 'people')} in reach"
        return Plan(picks, look_again if look_again < last_call else None, shortfall)

    def _turn_ends(self, asked_at: Floats, deadline: float) -> Floats:
        """When silence from someone asked then means that it is the next person's turn."""
        return asked_at + np.maximum(self.patience * (deadline - asked_at), MINUTE)

    def _best_first(self, situation: Situation, needed: int) -> Iterator[tuple[float, Pick]]:
        """Greedily, whoever adds most to those already chosen; each with their chance."""
        candidates = situation.candidates
        if not len(candidates):
            return
        found = likely_answerers(situation.history, situation.question, candidates.people)
        worth = self._worth(situation, found)
        order = np.lexsort((-candidates.chance, candidates.load, -worth, ~candidates.referred))
        order = order[: max(needed, SHORTLIST)]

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
            chance = float(candidates.chance[index])
            covered += (1 - covered) * facets[best] * chance
            posts = found.evidence.posts_of(found.codes[index])
            score = 1.0 if candidates.referred[index] else float(adds[best])
            reason, grounds = _why(situation, index, len(posts), int(found.joined[index]))
            person, shown = candidates.people[index], posts[:POSTS_SHOWN]
            yield chance, Pick(person, reason, score, shown, grounds=grounds)

    def _worth(self, situation: Situation, found: Answerers) -> Floats:
        """From 0 to 1: takes such questions up, replies when asked, to some use, and is rested."""
        people = situation.candidates
        useful = (people.helpful + 2) / (people.helpful + people.unhelpful + 3)
        rested = 1 - self.spread * np.minimum(people.load / max(situation.weekly_limit, 1), 1)
        # The root, as both chances reward being around. An undated question has no such moment.
        replies = 1.0 if situation.question.created_at is None else np.sqrt(people.chance)
        worth: Floats = found.chance * replies * useful * rested
        return worth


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
        f"wrote {count(related, 'related post')}": related,
        f"joined {count(joined, 'conversation')} in 30 days": joined,
    }
    judged = {
        f"gave {count(helpful, 'useful reply', 'useful replies')} before": helpful,
        f"{percent(people.chance[index])} likely to reply in time": True,
    }
    whole, grounds = ("; ".join(filter(phrases.get, phrases)) for phrases in (seen | judged, seen))
    return whole, grounds
