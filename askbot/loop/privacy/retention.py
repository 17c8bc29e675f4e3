"""Each hour or day, for each account: expire old posts, and look for edits and deletions."""

import numpy as np

from askbot.contracts.errors import PlatformError
from askbot.contracts.time import DAY, HOUR, WEEK
from askbot.history.retrieval import warm
from askbot.ledger import Connection, accounts, people, posts, replies, timers
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import ingest

from . import erasure

KEEP_MATCHES = WEEK  # beyond their use, for the console's funnel


async def expire_and_audit(loop: Loop, name: str) -> None:
    await loop.ledger.write(_expire, loop, name)
    if not loop.accounts[name].audits:
        return
    account, now = loop.accounts[name], loop.clock()
    rng = np.random.default_rng([loop.seed, int(now)])
    # Half are posts that answers cite, and the rest are from the last week.
    audits = account.adapter.rules.audits_per_hour
    cited = await loop.ledger.read(replies.latest_posts, name, now - 30 * DAY, 10 * audits)
    sample = [cited[i] for i in rng.permutation(len(cited))[: audits // 2]]
    async with account.cache.history(now) as history:
        await loop.compute(lambda: warm(history))
        view = history.everything()
        sample += view.posts(rng.permutation(view.recent(now - WEEK))[: audits - len(sample)])
    account.cache.looked_up.clear()
    try:
        if sample:
            batch = await loop.call(account.adapter.audit(list({p.id: p for p in sample}.values())))
            await loop.ledger.write(ingest, loop, name, batch, False)
    except PlatformError as error:
        log.info("%s: could not look for edits and deletions: %s", name, loop.describe(error))


def _expire(db: Connection, loop: Loop, account: str) -> None:
    now = loop.clock()
    hourly = loop.accounts[account].audits or loop.keep_for(account) < WEEK
    timers.put(db, "retention", account, now + (HOUR if hourly else DAY))
    erasure.expire(db, account, now - loop.keep_for(account), now)
    if not loop.accounts[account].adapter.rules.profiling:
        revision = accounts.next_revision(db, account)
        for who in people.without_posts(db, account):
            people.erase(db, who, revision)
    for name, campaign in loop.settings.campaigns.items():
        if campaign.account == account:
            before = now - max(KEEP_MATCHES, campaign.fresh_for)
            posts.expire_matches(db, name, campaign.subjects, before)
