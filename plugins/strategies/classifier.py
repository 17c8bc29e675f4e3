"""Mahmud et al., section 7.5: ask everyone whom the model classes as a responder."""

from pydantic import Field

from askbot.contracts.strategy import Plan, Situation

from .picking import ByChance, likeliest, percent, picks_of, still_to_ask


class Classifier(ByChance):
    """Everyone who is expected to reply."""

    threshold: float = Field(0.5, ge=0, le=1)  # the paper's weights B - C and C come to C/B

    def plan(self, situation: Situation) -> Plan:
        candidates = situation.candidates
        best = likeliest(candidates, still_to_ask(situation, None))
        chosen = best[candidates.chance[best] >= self.threshold]
        if len(best) and not len(chosen) and not situation.asked:
            return Plan(
                shortfall=f"nobody reaches the threshold of {percent(self.threshold)}; "
                f"the best chance of a reply is {percent(candidates.chance[best[0]])}"
            )
        return Plan(picks_of(candidates, chosen, "classed as a responder"))
