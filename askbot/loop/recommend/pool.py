"""Who might be asked for an inquiry."""

from collections.abc import Collection, Mapping

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import PlatformError
from askbot.contracts.records import Post
from askbot.history import History, HistoryView
from askbot.ledger import posts
from askbot.ledger.inquiries import Case
from askbot.loop.ask.gate import Gate
from askbot.loop.context import Loop, log
from askbot.loop.inquiry.earlier import view_for
from askbot.loop.monitor.store import ingest

MOST_CANDIDATES = 10_000  # the most recently active
TIMELINES_A_STEP, THIN_HISTORY = 5, 5


async def gather(
    loop: Loop, case: Case, account: str, view: HistoryView, volunteers: Collection[str] = ()
) -> dict[str, Post | None]:
    """Everyone who might be asked, with the post that qualifies them."""
    inquiry, history = case.inquiry, view.source
    since = loop.clock() - inquiry.brief.fresh
    pool: dict[str, Post | None] = {}
    if inquiry.campaign:
        topic, watcher = (inquiry.campaign, inquiry.subject), loop.accounts[account].watcher
        for post_id in reversed(await loop.ledger.read(posts.matched, *topic, since)):
            post = history.get(post_id)
            if post and post.author not in pool and topic in watcher.match(post):  # if edited
                pool[post.author] = post
        pool = dict(reversed(pool.items()))
        # Whoever responds to a public call without giving an answer has offered to be asked.
        pool |= {r.who.person: r.post for r in case.replies if r.intent in ("chatter", "question")}
    else:
        latest = await loop.compute(lambda: sorted(view.active(since).values()))
        pool = {history.rows[row].author: history.rows[row] for row in latest[-MOST_CANDIDATES:]}
    for person in (*volunteers, *referred(case, account)):
        pool.setdefault(person, None)

    answered = [r.who for r in case.replies if r.intent in ("answer", "pass") and not r.earlier]
    for who in (*answered, *(row.who for row in case.asks), inquiry.requester):
        if who and who.account == account:
            pool.pop(who.person, None)
    if inquiry.account in (account, ""):
        pool.pop(inquiry.brief.author or "", None)
    return dict(list(pool.items())[-MOST_CANDIDATES:])


def referred(case: Case, account: str) -> list[str]:
    heard = [reply for reply in case.replies if reply.account == account and not reply.excluded]
    return [person for reply in heard for person in reply.referrals]


def without_profiling(
    view: HistoryView, pool: Mapping[str, Post | None], gate: Gate
) -> HistoryView:
    """The matched post alone, for everyone who has not opted in."""
    known = [post for p in pool if gate.standing(p).opted_in for post in view.posts_by(p)]
    return History([*filter(None, pool.values()), *known]).as_of(view.now)


async def fetch_timelines(loop: Loop, case: Case, name: str) -> None:
    """Read the history of a few candidates who are new to the bot, where the platform allows."""
    account, now = loop.accounts[name], loop.clock()
    async with account.cache.history(now) as history:
        view = view_for(history, case.inquiry, name, now)
        pool = [p for p in await gather(loop, case, name, view) if p not in account.cache.looked_up]
        strangers = [p for p in pool if len(view.posts_by(p, THIN_HISTORY)) < THIN_HISTORY]
    if not strangers:
        return
    gate = await loop.ledger.read(Gate, loop.settings, name, strangers, now)
    allowed = [
        person
        for person in strangers
        if gate.standing(person).stopped_at is None
        and (account.adapter.rules.profiling or gate.standing(person).opted_in)
    ]
    for person in allowed[-TIMELINES_A_STEP:]:
        account.cache.looked_up.add(person)
        try:
            timeline = await loop.call(account.adapter.history(person))
        except PlatformError as error:
            log.info("%s: a timeline could not be read: %s", name, loop.describe(error))
            return
        await loop.ledger.write(ingest, loop, name, Batch(posts=timeline), False)
