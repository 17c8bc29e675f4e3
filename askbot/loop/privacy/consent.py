"""Stopping and starting again, whichever way a person says it."""

from askbot.contracts.desk import OPERATOR
from askbot.contracts.records import Who
from askbot.ledger import Connection, inquiries, outbox, people
from askbot.loop.ask import gate
from askbot.loop.context import Loop
from askbot.loop.inquiry import requester


def stop(db: Connection, loop: Loop, who: Who, at: float) -> None:
    identities, now = people.identities(db, who), loop.clock()
    known = people.consent(db, [who]).get(who)
    since = known.stopped_at if known else None
    stopped_at = max(at, since or at)
    people.change_consent(db, who, stopped_at=stopped_at, opted_in_at=None, maybe_stopped_at=None)
    messages = [message for one in identities for message in outbox.where(db, "who", one)]
    for message in messages:
        if outbox.withdraw(db, message, "rejected", "they asked the bot to stop"):
            inquiries.wake(db, message.inquiry, now)
    for request in inquiries.requested_by(db, identities, None):
        requester.cancel(
            db, requester.own_case(db, request.id, OPERATOR), now
        )  # its answer could no longer be brought to them
    if since is None and any(m.purpose == "ask" and m.claimed_at for m in messages):
        gate.note_trouble(db, loop.settings, who.account, "opt-out", now)


def start(db: Connection, who: Who, at: float, certain: bool = False) -> bool:
    """Words from before the stop do not undo it, however late they arrive."""
    consents = people.consent(db, people.identities(db, who)).values()
    if not certain and any((consent.stopped_at or 0.0) > at for consent in consents):
        return False
    undone = {"stopped_at": None, "snoozed_until": None, "forgotten": False}
    people.change_consent(db, who, maybe_stopped_at=None, **undone)
    return True


def suspect_stop(db: Connection, loop: Loop, who: Who, at: float) -> None:
    """They said something that may be a stop. They are not asked until they say whether it is."""
    people.change_consent(db, who, maybe_stopped_at=at)


def clear_suspicion(db: Connection, loop: Loop, who: Who, at: float) -> None:
    """They said that it was no stop. `stop` and `start` end the suspicion too."""
    people.change_consent(db, who, maybe_stopped_at=None)
