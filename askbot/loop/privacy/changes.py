"""Put a change of consent into effect.

A change may arrive late, twice or out of order: from a platform's backlog, the journal or a
confirmation. The outcome is the same, because the latest choice wins by the time it was made.
"""

from msgspec.structs import replace

from askbot.ledger import Connection, consent_changes, inquiries, outbox, people
from askbot.ledger.rows import ConsentChange

from . import erasure


def fields_set_by(change: ConsentChange) -> dict[str, object]:
    """Its effect on a row of `consents`."""
    at, value = change.at, change.value
    stopped: dict[str, object] = {"stopped_at": at, "opted_in_at": None, "maybe_stopped_at": None}
    match change.kind:
        case "stop":
            return stopped
        case "forget":
            return stopped | {"forgotten": True}
        case "start":
            undone = dict.fromkeys(("stopped_at", "snoozed_until", "maybe_stopped_at"))
            return {**undone, "forgotten": False}
        case "snooze":
            return {"snoozed_until": at + (value or 0)}
        case "limit":
            return {"weekly_limit": value}
        case "programs":
            return {"declines_programs": not value}
        case "allow-reading":
            return {"opted_in_at": at}
        case "maybe-stop":
            return {"maybe_stopped_at": at}
        case "no-stop":
            return {"maybe_stopped_at": None}


def apply(db: Connection, change: ConsentChange, now: float) -> list[ConsentChange]:
    """It holds for every linked identity. Returns a change for each to which it was news."""
    identities = people.identities(db, change.who)
    known = consent_changes.of(db, identities)
    if change in known:
        return []
    new = [mine for who in identities if (mine := replace(change, who=who)) not in known]
    for mine in new:
        consent_changes.add(db, mine)
    fields = fields_set_by(change)
    for later in (other for other in known if other.at > change.at):
        fields |= fields_set_by(later)
    people.change_consent(db, change.who, **fields)
    if change.kind == "forget":
        erasure.erase_person(db, change.who, now)
    elif fields.get("stopped_at") is not None:
        for message in (m for who in identities for m in outbox.where(db, "who", who)):
            is_ask = message.purpose == "ask"
            if is_ask and outbox.withdraw(db, message, "rejected", "they asked the bot to stop"):
                inquiries.wake(db, message.inquiry, now)
    return new
