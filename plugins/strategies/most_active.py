"""What a member would try first: ask whoever joins the most conversations, whatever the topic."""

from collections.abc import Sequence

import numpy as np

from askbot.contracts.strategy import Pick, Plan, Situation
from askbot.contracts.wording import count
from askbot.models.routing.answering_features import conversations_joined
from askbot.models.routing.pacing import InWaves


class MostActive(InWaves):
    """The most talkative, whatever the topic."""

    def choose(self, situation: Situation) -> Plan:
        return Plan(self.rank(situation, situation.room))

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        view, candidates = situation.history, situation.candidates
        joined = conversations_joined(view, view.source.authors.of(candidates.people))
        picks = []
        for index in np.lexsort((-candidates.qualified_at, -joined))[:top].tolist():
            reason = f"joined {count(int(joined[index]), 'conversation')} in 30 days"
            score = float(joined[index] / (joined[index] + 10))
            picks.append(Pick(candidates.people[index], reason, score, grounds=reason))
        return picks
