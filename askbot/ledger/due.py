"""What is due: every due time in the ledger, in one query."""

from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Text,
    bindparam,
    cast,
    func,
    literal_column,
    select,
    union_all,
)

from .schema import accounts, inquiries, outbox, replies, timers

MOST_OF_A_SHARE = 200


class Job(NamedTuple):
    """One short piece of work on one row. It is safe to do twice."""

    kind: str
    row: str
    account: str = ""


def _due(
    kind: str,
    row: Any,
    at: Any,
    *where: ColumnElement[bool],
    account: Any = None,
    share: Any = None,
) -> Any:
    """`share` names the rows that wait for the same thing. It is their account unless given."""
    account = literal_column("''", Text) if account is None else account
    columns: tuple[ColumnElement[Any], ...] = (
        literal_column(f"'{kind}'").label("kind"),
        cast(row, Text).label("row"),
        account.label("account"),
        (account if share is None else share).label("share"),
    )
    return select(
        select(*columns).where(at <= bindparam("now"), *where).order_by(at, row).subquery()
    )


_CAMPAIGNS = bindparam("campaigns", type_=Boolean)
_COMPARING = select(accounts.c.name).where(accounts.c.compare_from.is_not(None))
_timer = timers.c.name, timers.c.due_at
_DUE = union_all(
    _due("poll", accounts.c.name, accounts.c.due_at, account=accounts.c.name),
    _due("backfill", accounts.c.name, accounts.c.backfill_due_at, account=accounts.c.name),
    # A reply may be to an ask that the ledger has yet to learn of.
    _due(
        "collect",
        *(replies.c.id, replies.c.due_at, replies.c.account.not_in(_COMPARING)),
        account=replies.c.account,
    ),
    _due("retention", *_timer, timers.c.kind == "retention", account=timers.c.name),
    _due("campaign", *_timer, timers.c.kind == "campaign", _CAMPAIGNS),
    _due(
        "advance",
        *(inquiries.c.id, inquiries.c.due_at, inquiries.c.campaign.is_(None) | _CAMPAIGNS),
        share=inquiries.c.account + "/" + func.coalesce(inquiries.c.campaign, ""),
    ),
    _due("send", outbox.c.id, outbox.c.due_at, account=outbox.c.account),
)
_NEXT = union_all(
    *(
        select(func.min(at)).where(at.is_not(None))
        for at in (
            accounts.c.backfill_due_at,
            replies.c.due_at,
            inquiries.c.due_at,
            outbox.c.due_at,
            timers.c.due_at,
        )
    ),
)
_WATCH_FROM = select(func.min(inquiries.c.watch_from)).where(inquiries.c.watch_from.is_not(None))


def jobs(db: Connection, now: float, campaigns: bool = True) -> list[Job]:
    """The oldest of each share, so that one account's or campaign's backlog holds up no other."""
    found, taken = [], Counter[tuple[str, str]]()
    for kind, row, account, share in db.execute(_DUE, {"now": now, "campaigns": campaigns}):
        taken[kind, share] += 1
        if taken[kind, share] <= MOST_OF_A_SHARE:
            found.append(Job(kind, row, account))
    return found


def next_due(db: Connection) -> float:
    """When anything but a poll is next due."""
    return min((at for at in db.scalars(_NEXT) if at is not None), default=float("inf"))


def next_watched(db: Connection) -> float:
    """From when some inquiry would act on a new candidate."""
    return db.scalar(_WATCH_FROM) or float("inf")


def postpone(db: Connection, job: Job, until: float, problem: str) -> None:
    """Keep a job that failed from being tried again at once, and say why where users look."""
    if job.kind in ("campaign", "retention"):
        db.execute(timers.update().filter_by(kind=job.kind, name=job.row).values(due_at=until))
    elif job.kind in ("poll", "backfill"):
        column = "due_at" if job.kind == "poll" else "backfill_due_at"
        db.execute(
            accounts.update()
            .filter_by(name=job.row)
            .values({column: until, "read_problem": problem})
        )
    else:
        table = {"collect": replies, "advance": inquiries, "send": outbox}[job.kind]
        still_due = table.c.id == int(job.row), table.c.due_at < until
        why = {"advance": {"shortfall": problem}, "send": {"note": problem}}.get(job.kind, {})
        db.execute(table.update().where(*still_due).values(due_at=until, **why))
