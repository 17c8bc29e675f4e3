"""All that a strategy is told, as arrays."""

from collections.abc import Mapping

import numpy as np

from askbot.contracts.model import Floats, ResponseModel
from askbot.contracts.records import Post
from askbot.contracts.strategy import Candidates, OpenAsks, Situation
from askbot.history import HistoryView
from askbot.ledger.inquiries import Case
from askbot.loop.ask.gate import Gate
from askbot.loop.context import Loop
from askbot.loop.synthesize.combine import Progress

from .other_requests import OtherRequests
from .pool import referred


def situation_of(
    loop: Loop,
    case: Case,
    progress: Progress,
    gate: Gate,
    others: OtherRequests,
    view: HistoryView,
    model: ResponseModel,
    pool: Mapping[str, Post | None],
    room: int,
) -> Situation:
    inquiry, now, ids = case.inquiry, gate.now, list(pool)
    deadline = inquiry.deadline if inquiry.state == "open" else now + inquiry.brief.within
    channels = [inquiry.brief.channel or (post.channel if post else "") for post in pool.values()]
    forecast = model.forecast(view, ids, now, channels)
    standings, suggested = [gate.standing(p) for p in ids], set(referred(case, gate.account))

    def counts(useful: bool) -> list[int]:
        return [sum(a.useful is useful for a in s.asks) if s.asks else 0 for s in standings]

    candidates = Candidates(
        people=ids,
        chance=forecast.within(deadline - now),
        forecast=forecast,
        qualified_at=np.array([post.created_at if post else now for post in pool.values()], float),
        load=np.array([others.load(gate, person) for person in ids], np.intp),
        helpful=np.array(counts(True), np.intp),
        unhelpful=np.array(counts(False), np.intp),
        referred=np.array([person in suggested for person in ids], np.bool_),
    )
    return Situation(
        question=inquiry.question,
        now=now,
        deadline=deadline,
        want=inquiry.brief.want,
        room=room,
        candidates=candidates,
        model=model,
        history=view,
        rng=np.random.default_rng([loop.seed, inquiry.id, inquiry.version]),
        asked=[ask.who.person for ask in case.live_asks if ask.who],
        open_asks=_open_asks(case, view, model, now, deadline),
        replies=progress.replies,
        settled=progress.settled,
        pool_grows=inquiry.campaign is not None,
        weekly_limit=loop.settings.limits.asks_per_person_per_week,
        own_limits={p: gate.weekly_limit(p) for p in ids if gate.standing(p).consents},
        requests=others.recent,
        ask_price=loop.accounts[gate.account].adapter.rules.ask_price,
    )


def _open_asks(
    case: Case, view: HistoryView, model: ResponseModel, now: float, deadline: float
) -> OpenAsks:
    """Each one's chance of a reply by the deadline, given that none has come so far."""
    waiting = [ask for ask in case.live_asks if ask.who and ask.replied_at is None]
    if not waiting:
        return OpenAsks()
    ids = [ask.who.person for ask in waiting if ask.who]
    asked_at: Floats = np.array([min(ask.claimed_at or now, now) for ask in waiting])
    forecast = model.forecast(view, ids, asked_at)
    by_now, in_time = forecast.within(now - asked_at), forecast.within(deadline - asked_at)
    return OpenAsks(people=ids, asked_at=asked_at, chance=(in_time - by_now) / (1 - by_now + 1e-9))
