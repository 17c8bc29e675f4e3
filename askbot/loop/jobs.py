"""All that a runner calls: `start` once, then what is `due`, and `do` it."""

from askbot.contracts.errors import AskbotError, PlatformError
from askbot.contracts.time import HOUR
from askbot.ledger import (
    Connection,
    LedgerUnavailable,
    accounts,
    due,
    inquiries,
    recovery,
    timers,
)
from askbot.ledger.due import Job as Job
from askbot.loop.retries import retry_wait

from .ask import sending
from .collect import inbox
from .context import Loop, log
from .inquiry import advance, campaigns
from .monitor import polling, reconcile
from .privacy import journal, retention
from .privacy.scrubbing import scrub_secrets

_AFTER_A_FAULT = 30.0


async def start(loop: Loop) -> None:
    """Also after a jump of the clock, and whenever a worker takes the lead."""
    if not loop.rehearse:
        journal.check_writable(loop.settings.journal_file)
        await loop.ledger.read(journal.copy_from_ledger, loop.settings.journal_file)
    await scrub_secrets(loop)
    await loop.ledger.write(_start, loop)


def _start(db: Connection, loop: Loop) -> None:
    """After any downtime the bot catches up with each account before it sends there."""
    now = loop.clock()
    reconcile.begin(db, loop)
    recovery.bring_forward(db, now)
    for name in loop.accounts:
        accounts.change(db, name, due_at=now, caught_up_at=None, read_problem=None, failures=0)
        timers.put(db, "retention", name, now)
    loop.links.restore(db)
    if loop.run_campaigns:
        campaigns.schedule(db, loop)
    inquiries.wake_open(db, now)


async def due_now(loop: Loop) -> list[Job]:
    """In the order that is best: hear first, then decide, then speak."""
    return await loop.ledger.read(due.jobs, loop.clock(), loop.run_campaigns)


async def do(loop: Loop, job: Job) -> bool:
    """False if the job could not be done yet. A failure holds up this one row, and no other."""
    try:
        return await _do(loop, job)
    except LedgerUnavailable:
        raise  # it is no fault of this row's, and there is nowhere to note it
    except Exception as error:
        if not isinstance(error, PlatformError):
            loop.on_fault(error)
        problem = loop.describe(error)
        log.error("%s %s failed, and will be tried again: %s", job.kind, job.row, problem)
        if not isinstance(error, AskbotError):
            loop.log_in_full(error)
        wait = retry_wait(error, 4, job) if isinstance(error, PlatformError) else _AFTER_A_FAULT
        await loop.ledger.write(due.postpone, job, loop.clock() + wait, problem)
        return True


async def _do(loop: Loop, job: Job) -> bool:
    if job.account and job.account not in loop.accounts:  # it has left the configuration
        await loop.ledger.write(due.postpone, job, loop.clock() + HOUR, "its account is gone")
        return True
    match job.kind:
        case "poll":
            await polling.poll(loop, job.row)
        case "backfill":
            await polling.backfill(loop, job.row)
        case "collect":
            await inbox.collect(loop, int(job.row))
        case "campaign":
            await loop.ledger.write(campaigns.on_schedule, loop, job.row)
        case "retention":
            await retention.expire_and_audit(loop, job.row)
        case "advance":
            return await advance.advance(loop, int(job.row))
        case "send":
            await sending.send(loop, int(job.row))
    return True
