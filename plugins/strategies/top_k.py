"""Mahmud et al., section 7.5: ask the k people who are likeliest to reply."""

from pydantic import PositiveInt

from askbot.contracts.strategy import Plan, Situation

from .picking import ByChance, likeliest, picks_of, still_to_ask


class TopK(ByChance):
    """Those who are likeliest to reply."""

    k: PositiveInt | None = None  # asks in all; unset, as many as the inquiry has room for

    def plan(self, situation: Situation) -> Plan:
        chosen = likeliest(situation.candidates, still_to_ask(situation, self.k))
        return Plan(picks_of(situation.candidates, chosen))
