"""Each account's cursor, health, rate limits, spending and troubles."""

from secrets import token_hex

from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, func, select

from askbot.contracts.time import DAY

from . import sql
from .rows import AccountRow, Indexing
from .schema import account_secrets, accounts, paces, spending, troubles

_NEXT_REVISION = (
    accounts.update()
    .where(accounts.c.name == bindparam("account"))
    .values(revision=accounts.c.revision + 1)
    .returning(accounts.c.revision)
)
_SENDS_AGAIN = (
    accounts.update()
    .where(accounts.c.name == bindparam("account"), accounts.c.send_problem.is_not(None))
    .values(send_problem=None)
)
_PACE = select(paces.c.free_at, paces.c.held_until).where(
    paces.c.account == bindparam("account"), paces.c.endpoint == bindparam("endpoint")
)


def ensure(db: Connection, name: str, now: float) -> None:
    sql.insert_new(db, accounts, [asdict(AccountRow(name, now, backfill_due_at=now))])


def get(db: Connection, name: str) -> AccountRow:
    return sql.find(db, accounts, AccountRow, "name", name)[0]


def everyone(db: Connection) -> list[AccountRow]:
    return sql.records(AccountRow, db.execute(accounts.select().order_by(accounts.c.name)))


def change(db: Connection, name: str, /, **values: object) -> None:
    sql.change(db, accounts, name, **values)


def report_indexing(db: Connection, name: str, progress: Indexing) -> None:
    change(db, name, indexing=progress)


def clear_send_problem(db: Connection, account: str) -> None:
    db.execute(_SENDS_AGAIN, {"account": account})


def next_revision(db: Connection, account: str) -> int:
    return int(db.execute(_NEXT_REVISION, {"account": account}).scalar_one())


def secret(db: Connection, account: str) -> str:
    """Made at first use, and never changed."""
    sql.insert_new(db, account_secrets, [{"account": account, "secret": token_hex(32)}])
    return str(db.scalar(select(account_secrets.c.secret).filter_by(account=account)))


def take_turn(
    db: Connection, account: str, endpoint: str, gap: float, burst: int, now: float, patience: float
) -> float:
    """Seconds until the caller's turn, by the cell rate algorithm. Past `patience`, not taken."""
    key = {"account": account, "endpoint": endpoint}
    free_at, held_until = db.execute(_PACE, key).first() or (0.0, 0.0)
    free_at = min(free_at, now + patience + gap * burst)  # further off, the clock was set back
    start = max(now, free_at - gap * (burst - 1), held_until)
    if start - now <= patience:
        turn = {"free_at": max(free_at, start) + gap, "held_until": held_until}
        sql.upsert(db, paces, [key | turn])
    return float(start - now)


def hold(db: Connection, account: str, endpoint: str, until: float) -> None:
    key = {"account": account, "endpoint": endpoint}
    free_at, held_until = db.execute(_PACE, key).first() or (0.0, 0.0)
    sql.upsert(db, paces, [key | {"free_at": free_at, "held_until": max(held_until, until)}])


def spent(db: Connection, account: str, since: float = 0.0) -> float:
    """Dollars from the start of that day, in UTC."""
    days = spending.c.account == account, spending.c.day >= int(since // DAY)
    return float(db.scalar(select(func.sum(spending.c.dollars)).where(*days)) or 0.0)


def spend(db: Connection, account: str, dollars: float, now: float) -> None:
    day = int(now // DAY)
    today = select(spending.c.dollars).filter_by(account=account, day=day)
    total = (db.scalar(today) or 0.0) + dollars
    sql.upsert(db, spending, [{"account": account, "day": day, "dollars": total}])


def note_trouble(db: Connection, account: str, kind: str, now: float, times: int = 1) -> None:
    db.execute(troubles.insert(), [{"account": account, "kind": kind, "at": now}] * times)


def troubles_since(db: Connection, account: str, since: float) -> dict[str, int]:
    recent = troubles.c.account == account, troubles.c.at > since
    counts = select(troubles.c.kind, func.count()).where(*recent).group_by(troubles.c.kind)
    return dict(db.execute(counts).all())


def exists(db: Connection, name: str) -> bool:
    """False until the bot has run with it."""
    return bool(sql.find(db, accounts, AccountRow, "name", name))
