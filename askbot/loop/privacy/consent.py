"""Every change of consent goes through here: it is applied, journalled and confirmed once.

For a typed message, `at` is when it was written and `place` is where to respond. A button or a
command gives neither: it takes effect now, and is confirmed by direct message. What the operator
does for someone is not confirmed.
"""

from askbot.contracts.desk import Place
from askbot.contracts.errors import InputError
from askbot.contracts.records import Who
from askbot.contracts.time import DAY
from askbot.ledger import Connection, consent_changes, outbox, people
from askbot.ledger.rows import ConsentChange, ConsentKind
from askbot.loop.ask import gate
from askbot.loop.context import Loop

from . import changes, confirmations, journal

LONGEST_SNOOZE = 3650 * DAY
HIGHEST_LIMIT = 1000


def stop(
    db: Connection,
    loop: Loop,
    who: Who,
    at: float | None = None,
    place: Place | None = None,
    confirm: bool = True,
) -> None:
    """Never ask them again. They can still ask questions of their own."""
    before = people.consent(db, [who]).get(who)
    _change(db, loop, who, "stop", at, place=place, confirm=confirm)
    messages = (m for one in people.identities(db, who) for m in outbox.where(db, "who", one))
    is_news = before is None or before.stopped_at is None
    if is_news and any(m.purpose == "ask" and m.claimed_at for m in messages):
        gate.note_trouble(db, loop.settings, who.account, "opt-out", loop.clock())


def start(
    db: Connection,
    loop: Loop,
    who: Who,
    at: float | None = None,
    place: Place | None = None,
    confirm: bool = True,
) -> None:
    """Undo a stop, a snooze or a forgetting. Words from before the stop do not undo it."""
    _change(db, loop, who, "start", at, place=place, confirm=confirm)


def forget(
    db: Connection,
    loop: Loop,
    who: Who,
    at: float | None = None,
    place: Place | None = None,
    confirm: bool = True,
) -> None:
    """Erase them, and neither ask them nor store their posts again."""
    _change(db, loop, who, "forget", at, place=place, confirm=confirm)


def snooze(
    db: Connection,
    loop: Loop,
    who: Who,
    seconds: float,
    at: float | None = None,
    place: Place | None = None,
) -> None:
    span = round(min(max(seconds, 0), LONGEST_SNOOZE))
    _change(db, loop, who, "snooze", at, span, place, confirm=True)


def set_limit(
    db: Connection,
    loop: Loop,
    who: Who,
    asks_per_week: int | None,
    at: float | None = None,
    place: Place | None = None,
) -> None:
    """None lifts their own limit. The operator's still holds."""
    if asks_per_week is not None and not 0 <= asks_per_week <= HIGHEST_LIMIT:
        raise InputError(f"a limit is a number of asks a week, from 0 to {HIGHEST_LIMIT:,}")
    _change(db, loop, who, "limit", at, asks_per_week, place, confirm=True)


def allow_programs(
    db: Connection,
    loop: Loop,
    who: Who,
    allowed: bool,
    at: float | None = None,
    place: Place | None = None,
) -> None:
    """Whether programs' questions may come to them. Colleagues' and campaigns' still do."""
    _change(db, loop, who, "programs", at, int(allowed), place, confirm=True)


def allow_reading(db: Connection, loop: Loop, who: Who, at: float) -> None:
    """They agree to have their history read, on a platform that requires that."""
    _change(db, loop, who, "allow-reading", at)


def suspect_stop(db: Connection, loop: Loop, who: Who, at: float | None = None) -> None:
    """They said something that may be a stop. They are not asked until they say whether it is."""
    _change(db, loop, who, "maybe-stop", at)


def clear_suspicion(db: Connection, loop: Loop, who: Who, at: float | None = None) -> None:
    """They said that it was no stop. `stop` and `start` end the suspicion too."""
    _change(db, loop, who, "no-stop", at)


def _change(
    db: Connection,
    loop: Loop,
    who: Who,
    kind: ConsentKind,
    at: float | None,
    value: int | None = None,
    place: Place | None = None,
    confirm: bool = False,
) -> None:
    now = loop.clock()
    change = dated(db, who, kind, now, at, value)
    new = changes.apply(db, change, now)
    if not loop.rehearse:
        journal.append(loop.settings.journal_file, new)
    if confirm:
        confirmations.queue_confirmation(db, loop, change, place or Place(direct=True))


def dated(
    db: Connection,
    who: Who,
    kind: ConsentKind,
    now: float,
    at: float | None = None,
    value: int | None = None,
) -> ConsentChange:
    """Dated to the millisecond, as a confirmation's key holds it.

    Without `at` it is dated after all their other choices, even if the clocks disagree.
    """
    if at is None:
        earlier = consent_changes.of(db, people.identities(db, who))
        at = max(now, earlier[-1].at + 0.001) if earlier else now
    return ConsentChange(who, kind, round(at * 1000) / 1000, value)
