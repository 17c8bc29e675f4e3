"""The other requests on an account, which compete for the same people's few asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from askbot.contracts.records import Question
from askbot.contracts.time import HOUR, WEEK
from askbot.ledger import Connection, demand
from askbot.ledger.rows import Inquiry
from askbot.loop.ask.gate import Gate

RECENT, MOST_RECENT = 4 * WEEK, 100  # the requests that stand for those to come
SHORTLIST_HOLDS = HOUR  # after this, a shortlist that is not sent keeps nobody off another


@dataclass(frozen=True)
class OtherRequests:
    recent: Sequence[Question] = ()
    shortlisted: Mapping[str, int] = field(default_factory=dict)  # places on fresh shortlists

    def load(self, gate: Gate, person: str) -> int:
        """Their asks this week, if those shortlists are sent."""
        standing = gate.standing(person)
        return (standing.load(gate.now) if standing.asks else 0) + self.shortlisted.get(person, 0)

    def hold(self, gate: Gate, person: str) -> str | None:
        """Why they should not be put on one more shortlist."""
        if person in self.shortlisted and self.load(gate, person) >= gate.weekly_limit(person):
            return "they are on other shortlists"
        return None


def other_requests(db: Connection, inquiry: Inquiry, account: str, now: float) -> OtherRequests:
    """A shortlist may never be sent, so it counts only against other shortlists."""
    if inquiry.campaign:
        return OtherRequests()
    recent = demand.recent_requests(db, account, now - RECENT, MOST_RECENT, inquiry.id)
    if inquiry.state != "shortlisted":
        return OtherRequests(recent)
    places = demand.shortlist_places(db, account, now - SHORTLIST_HOLDS, inquiry.topic)
    return OtherRequests(recent, places)
