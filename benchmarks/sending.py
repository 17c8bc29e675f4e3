"""Sends through the loop, against two bare commits a send. Both sides sync each commit to disk."""

import asyncio
import time
from tempfile import TemporaryDirectory

from sqlalchemy import Column, Integer, MetaData, Table, Text, bindparam, create_engine

from askbot.testing.stage import Stage

from .harness import report

SENDS, EACH = 2000, 20


def bare(folder: str) -> float:
    engine = create_engine(f"sqlite:///{folder}/bare.db")
    asks = Table("asks", MetaData(), Column("id", Integer, primary_key=True), Column("state", Text))
    asks.create(engine)
    claim, record = asks.insert(), asks.update().where(asks.c.id == bindparam("row"))
    with engine.connect() as db:
        db.exec_driver_sql("PRAGMA journal_mode = WAL")
        db.exec_driver_sql("PRAGMA synchronous = FULL")
    start = time.perf_counter()
    for row in range(SENDS):
        with engine.begin() as db:
            db.execute(claim, {"id": row, "state": "claimed"})
        with engine.begin() as db:
            db.execute(record, {"row": row, "state": "sent"})
    return (time.perf_counter() - start) / SENDS


async def through_the_loop(folder: str) -> tuple[float, float]:
    """The time a send from the outbox, and from the post: with choosing and wording it too."""
    stage = Stage(f"sqlite:///{folder}/askbot.db")
    chat, subjects = stage.platform("chat"), [f"topic{n}" for n in range(SENDS // EACH)]
    campaign = {
        "account": "chat",
        "question": "What do you know of {{ subject }}?",
        "strategy": {"name": "top-k", "k": EACH},
        "watch": {"subjects": {subject: [] for subject in subjects}},
    }
    await stage.start(campaigns={"bench": campaign}, limits={"asks_per_day": SENDS})
    for number in range(SENDS):
        chat.post(f"person{number}", subjects[number // EACH])
    send, first_send = stage.bot.loop.accounts["chat"].adapter.send, []

    async def timed_send(message):  # type: ignore[no-untyped-def]
        first_send.append(time.perf_counter())
        return await send(message)

    stage.bot.loop.accounts["chat"].adapter.send = timed_send  # type: ignore[method-assign]
    start = time.perf_counter()
    await stage.wait()
    end = time.perf_counter()
    await stage.stop()
    assert len(chat.asks) == SENDS
    return (end - first_send[0]) / SENDS, (end - start) / SENDS


def main() -> None:
    with TemporaryDirectory(dir=".") as folder:
        floor, (sending, whole) = bare(folder), asyncio.run(through_the_loop(folder))
    against = f"two commits {floor * 1000:.2f} ms"
    report(
        (work, f"{seconds * 1000:.2f} ms", against, f"{seconds / floor:.1f} times as long")
        for work, seconds in (("A send", sending), ("A send, choosing and wording included", whole))
    )


if __name__ == "__main__":
    main()
