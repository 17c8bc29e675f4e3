"""All that a runner calls: `start` once, then what is `due`, and `do` it."""

from askbot.contracts.errors import AskbotError, PlatformError
from askbot.contracts.time import HOUR
from askbot.ledger import (
    Connection,
    LedgerUnavailable,
    accounts,
    agenda,
    inquiries,
    marks,
    recovery,
)
from askbot.ledger.agenda import Step as Step

from . import advance, campaigns, collect, monitor, outbox, upkeep
from .context import Loop, log

_AFTER_A_FAULT = 30.0


async def start(loop: Loop) -> None:
    await loop.ledger.write(_start, loop)


def _start(db: Connection, loop: Loop) -> None:
    """After any downtime the bot catches up with each account before it sends there."""
    now = loop.clock()
    recovery.bring_forward(db, now)
    for name in loop.accounts:
        accounts.ensure(db, name, now)
        accounts.change(db, name, due_at=now, caught_up_at=None, read_problem=None, failures=0)
        marks.put(db, "upkeep", name, now)
    loop.links.restore(db)
    if loop.run_campaigns:
        campaigns.schedule(db, loop)
    inquiries.wake_open(db, now)


async def due(loop: Loop) -> list[Step]:
    """In the order that is best: hear first, then decide, then speak."""
    steps = await loop.ledger.read(agenda.due, loop.clock())
    return [step for step in steps if loop.run_campaigns or step.kind != "campaign"]


async def do(loop: Loop, step: Step) -> bool:
    """False if the step could not be done yet. A failure holds up this one row, and no other."""
    try:
        return await _do(loop, step)
    except LedgerUnavailable:
        raise  # it is no fault of this row's, and there is nowhere to note it
    except Exception as error:
        if loop.simulated and not isinstance(error, PlatformError):
            raise
        problem = loop.describe(error)
        log.error("%s %s failed, and will be tried again: %s", step.kind, step.row, problem)
        if not isinstance(error, AskbotError):
            log.debug("the failure in full", exc_info=True)
        wait = (
            monitor.retry_wait(error, 4, step)
            if isinstance(error, PlatformError)
            else _AFTER_A_FAULT
        )
        await loop.ledger.write(agenda.postpone, step, loop.clock() + wait, problem)
        return True


async def _do(loop: Loop, step: Step) -> bool:
    account = step.row if step.kind == "upkeep" else step.account
    if account and account not in loop.accounts:  # it has left the configuration
        await loop.ledger.write(agenda.postpone, step, loop.clock() + HOUR, "its account is gone")
        return True
    match step.kind:
        case "poll":
            await monitor.poll(loop, step.row)
        case "backfill":
            await monitor.backfill(loop, step.row)
        case "collect":
            await collect.collect(loop, int(step.row))
        case "campaign":
            await loop.ledger.write(campaigns.on_schedule, loop, step.row)
        case "upkeep":
            await upkeep.upkeep(loop, step.row)
        case "advance":
            return await advance.advance(loop, int(step.row))
        case "send":
            await outbox.send(loop, int(step.row))
    return True
