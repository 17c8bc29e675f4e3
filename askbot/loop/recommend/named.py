"""People who are asked before any strategy chooses: those named, and those referred to."""

from askbot.contracts.messages import Why
from askbot.contracts.records import Who
from askbot.contracts.strategy import Pick
from askbot.ledger import Connection
from askbot.ledger.inquiries import Case
from askbot.loop.ask.compose import Recipient
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import profile
from askbot.loop.context import Loop
from askbot.loop.monitor.store import refresh_profiles

from .eligibility import barred

_REASONS: dict[Why, str] = {
    "chosen": "named in the request",
    "answered": "answered the question before",
    "referred": "suggested by someone who was asked",
}


async def named_people(loop: Loop, case: Case) -> list[Recipient]:
    """Those of them who can be asked now and have not been, within the inquiry's ceiling."""
    brief = case.inquiry.brief
    named: dict[Who, Why] = dict.fromkeys(
        brief.people, "answered" if brief.follows or brief.recheck else "chosen"
    )
    for reply in (reply for reply in case.replies if not reply.excluded):
        for person in reply.referrals:
            named.setdefault(Who(reply.account, person), "referred")
    known = {case.inquiry.requester, *brief.not_asked, *(ask.who for ask in case.asks)}
    known |= {reply.who for reply in case.replies if reply.reading and not reply.earlier}
    wanted = {
        who: why
        for who, why in named.items()
        if who not in known and who.account in brief.accounts and who.account in loop.accounts
        if who != (case.inquiry.account, brief.author)
    }
    room = brief.max_asks - len(case.live_asks)
    if room <= 0 or not wanted:
        return []
    for who in wanted:
        await refresh_profiles(loop, who.account, [who.person])
    return (await loop.ledger.read(_eligible, loop, case, wanted))[:room]


def _eligible(db: Connection, loop: Loop, case: Case, wanted: dict[Who, Why]) -> list[Recipient]:
    found = []
    for who, why in wanted.items():
        person, pick = profile(db, who), Pick(who.person, _REASONS[why])
        gate = Gate(db, loop.settings, who.account, [who.person], loop.clock())
        if not barred(loop, gate, case.inquiry, person, None):
            found.append(Recipient(account=who.account, person=person, pick=pick, why=why))
    return found
