"""Ask all of a known group, or a rotating random sample of it.

No strategy chooses: asking the likeliest to reply would bias a poll.
"""

from collections import Counter
from collections.abc import Sequence

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import Refused
from askbot.contracts.messages import Why
from askbot.contracts.records import Person, Who
from askbot.contracts.strategy import Pick
from askbot.contracts.views import PENDING
from askbot.ledger import Connection, competition, people
from askbot.ledger.inquiries import Case
from askbot.loop.ask.compose import Recipient
from askbot.loop.ask.gate import About, Gate
from askbot.loop.context import Loop, digest
from askbot.loop.monitor.store import ingest

from .members import members
from .planning import Recommendation, allowance
from .sharing import share_of


def is_complete(case: Case) -> bool:
    """All who are to be asked have been, and each has answered or passed."""
    brief, asks = case.inquiry.brief, case.live_asks
    reached = 0 < min(brief.members, brief.max_asks) <= len(asks)
    return reached and not brief.anonymous and all(ask.useful is not None for ask in asks)


def why_unsent(case: Case) -> str | None:
    """At the close: what became of the asks that were still waiting to go."""
    waiting = [ask for ask in case.asks if ask.state in (*PENDING, "expired")]
    causes = Counter(ask.note or "they were not approved in time" for ask in waiting)
    return f"{len(waiting)} could not be asked: {_commonest(causes)}" if waiting else None


def _commonest(reasons: Counter[str]) -> str:
    return "; ".join(reason for reason, _ in reasons.most_common(3))


async def recommend_members(loop: Loop, case: Case) -> Recommendation:
    """Those asked longest ago go first, in random order. `pool` is the size of the audience."""
    inquiry, brief, now = case.inquiry, case.inquiry.brief, loop.clock()
    name, account = inquiry.campaign or "", inquiry.account
    live = {ask.who.person for ask in case.live_asks if ask.who}
    if len(live) >= min(brief.members, brief.max_asks) > 0 or name not in loop.settings.campaigns:
        return Recommendation(pool=brief.members)
    try:
        everyone = {person.id: person for person in await members(loop, name)}
    except Refused as refusal:
        return Recommendation(shortfall=loop.describe(refusal), pool=brief.members)
    size = len(everyone.keys() | live)
    goal, tried = min(size, brief.max_asks), {a.who.person: a for a in case.asks if a.who}
    untried = [person for person in everyone if person not in tried]
    gate = await loop.ledger.read(Gate, loop.settings, account, everyone, now)
    share = await share_of(loop, case, gate, dict.fromkeys(everyone))
    room, hold_up = await loop.ledger.read(allowance, loop, inquiry, account)
    last = await loop.ledger.read(competition.last_asked, name)
    untried.sort(key=lambda person: (last.get(person, 0.0), digest(inquiry.key, person)))

    chosen: list[Person] = []
    reasons = Counter(ask.note or ask.state for person, ask in tried.items() if person not in live)
    about = About(inquiry.id, inquiry.topic, question=brief.question)
    for person in untried:
        if len(live) + len(chosen) >= goal:
            break
        # Someone who is asleep or busy keeps their place, and the ask waits for them.
        barrier = gate.bars_asking(everyone[person], about, planning=True)
        waits = barrier and barrier.retry_in and now + barrier.retry_in < inquiry.deadline
        why_not = barrier.reason if barrier and not waits else hold_up or share.why_not(person)
        if why_not or len(chosen) >= room:
            reasons[why_not or "the daily limit is reached"] += 1
        elif share.take(person):
            chosen.append(everyone[person])
    await loop.ledger.write(_store_new, loop, account, chosen)

    why: Why = "sampled" if goal < size else "member"
    reason = f"{'picked at random from' if goal < size else 'a member of'} {brief.audience}"
    found = Recommendation(pool=size, look_again=gate.next_free())
    found.recipients = [
        Recipient(
            account=account,
            person=person,
            pick=Pick(person.id, reason),
            why=why,
            asked_before=person.id in last,
        )
        for person in chosen
    ]
    if not size:
        found.shortfall = f"{brief.audience} has no members who can be asked"
    elif (missing := goal - len(live) - len(chosen)) > 0:
        found.shortfall = f"{missing} of {goal} could not be asked: {_commonest(reasons)}"
    return found


def _store_new(db: Connection, loop: Loop, account: str, chosen: Sequence[Person]) -> None:
    """A stored profile may say more than a list of members does, so it is kept."""
    known = people.profiles(db, [Who(account, person.id) for person in chosen])
    new = [person for person in chosen if Who(account, person.id) not in known]
    ingest(db, loop, account, Batch(people=new))
