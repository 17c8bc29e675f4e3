"""Who knows about a question, on public grounds, without asking anyone."""

import dataclasses

from askbot.contracts.records import Who
from askbot.contracts.strategy import Pick
from askbot.contracts.views import Expert
from askbot.ledger.inquiries import Case
from askbot.loop.ask.gate import Gate
from askbot.loop.context import Loop
from askbot.loop.privacy.visibility import still_visible
from askbot.loop.synthesize.combine import synthesize

from .other_requests import other_requests
from .pool import gather
from .situation import situation_of
from .volunteers import volunteers

MOST_EXPERTS = 5


async def experts(loop: Loop, case: Case) -> list[Expert]:
    """`case` is the request as it would be opened. Whoever may never be asked is left out."""
    found = [
        scored
        for account in case.inquiry.brief.accounts
        if loop.accounts[account].adapter.rules.profiling
        for scored in await _on_account(loop, case, account)
    ]
    return [expert for _, expert in sorted(found, key=lambda one: -one[0])[:MOST_EXPERTS]]


async def _on_account(loop: Loop, case: Case, name: str) -> list[tuple[float, Expert]]:
    account, inquiry, now = loop.accounts[name], case.inquiry, loop.clock()
    offered = await volunteers(loop, name, inquiry.brief.question)
    async with account.cache.history(now) as history:
        view = history.as_of(now)
        pool = await gather(loop, case, name, view, offered)
        gate = await loop.ledger.read(Gate, loop.settings, name, pool, now)
        others = await loop.ledger.read(other_requests, inquiry, name, now)

        def rank() -> list[Pick]:
            barriers = {person: gate.bars_approach(view.person(person)) for person in pool}
            willing = {
                person: post
                for person, post in pool.items()
                if (barrier := barriers[person]) is None or barrier.retry_in is not None
                if not gate.standing(person).declines_programs
            }
            if not willing:
                return []
            progress, model = synthesize(case, loop.kind(inquiry), {}), account.cache.model
            situation = situation_of(
                loop, case, progress, gate, others, view, model, willing, MOST_EXPERTS
            )
            situation = dataclasses.replace(situation, volunteers=offered)
            return list(loop.strategy(inquiry).rank(situation, MOST_EXPERTS))

        picks = await loop.compute(rank, inquiry.brief.strategy)
        posts = {pick.person: view.post(pick.posts[0]) for pick in picks if pick.posts}
        names = {pick.person: view.person(pick.person).label for pick in picks}
    visible = await still_visible(loop, name, [post for post in posts.values() if post])
    urls = {post.author: post.url for post in visible}
    return [
        (pick.score, Expert(Who(name, person), names[person], pick.grounds, urls.get(person)))
        for pick in picks
        if (person := pick.person) in urls or not pick.posts  # else its grounds are gone
        if pick.grounds
    ]
