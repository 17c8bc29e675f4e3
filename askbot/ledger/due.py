"""What is due: every due time in the ledger, in one query."""

from typing import Any, NamedTuple

from sqlalchemy import (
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

from .schema import accounts, inquiries, marks, outbox, replies

MOST_OF_A_KIND = 200


class Job(NamedTuple):
    """One short piece of work on one row. It is safe to do twice."""

    kind: str
    row: str
    account: str = ""


def _due(kind: Any, row: Any, account: Any, at: Any, *where: ColumnElement[bool]) -> Any:
    kind = literal_column(f"'{kind}'") if isinstance(kind, str) else kind
    columns = kind.label("kind"), cast(row, Text).label("row"), account.label("account")
    query = select(*columns, at.label("at")).where(at <= bindparam("now"), *where)
    return select(query.order_by(at, row).limit(literal_column(str(MOST_OF_A_KIND))).subquery())


_NONE = literal_column("''", Text)
_RECURRING = marks.c.kind != literal_column("'paused'")
_DUE = union_all(
    _due("poll", accounts.c.name, accounts.c.name, accounts.c.due_at),
    _due("backfill", accounts.c.name, accounts.c.name, accounts.c.backfill_due_at),
    _due("collect", replies.c.id, replies.c.account, replies.c.due_at),
    _due(marks.c.kind, marks.c.name, _NONE, marks.c.at, _RECURRING),
    _due("advance", inquiries.c.id, _NONE, inquiries.c.due_at),
    _due("send", outbox.c.id, outbox.c.account, outbox.c.due_at),
)
_NEXT = union_all(
    *(
        select(func.min(at)).where(at.is_not(None))
        for at in (
            accounts.c.backfill_due_at,
            replies.c.due_at,
            inquiries.c.due_at,
            outbox.c.due_at,
        )
    ),
    select(func.min(marks.c.at)).where(_RECURRING),
)
_WATCH_FROM = select(func.min(inquiries.c.watch_from)).where(inquiries.c.watch_from.is_not(None))


def jobs(db: Connection, now: float) -> list[Job]:
    return [Job(kind, row, account) for kind, row, account, _ in db.execute(_DUE, {"now": now})]


def next_due(db: Connection) -> float:
    """When anything but a poll is next due."""
    return min((at for at in db.scalars(_NEXT) if at is not None), default=float("inf"))


def next_watched(db: Connection) -> float:
    """From when some inquiry would act on a new candidate."""
    return db.scalar(_WATCH_FROM) or float("inf")


def postpone(db: Connection, job: Job, until: float, problem: str) -> None:
    """Keep a job that failed from being tried again at once, and say why where users look."""
    if job.kind in ("campaign", "upkeep"):
        db.execute(marks.update().filter_by(kind=job.kind, name=job.row).values(at=until))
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
