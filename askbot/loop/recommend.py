"""Step 2, recommend: find who could be asked, and let the inquiry's strategy choose among them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import PlatformError
from askbot.contracts.messages import Why
from askbot.contracts.model import Floats, ResponseModel
from askbot.contracts.records import Person, Post, Who
from askbot.contracts.strategy import Candidates, OpenAsks, Plan, Situation
from askbot.contracts.views import OUT, PENDING
from askbot.history import History, HistoryView
from askbot.ledger import Connection, accounts, people, posts
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Inquiry, Outgoing

from . import monitor
from .ask import Choice
from .context import Loop, log
from .earlier import view_for
from .gate import About, Gate, asks_left_today
from .synthesize import Progress

MOST_CANDIDATES = 10_000  # the most recently active
ROUNDS = 4  # of choosing again because a fresh profile ruled someone out
TIMELINES_A_STEP, THIN_HISTORY = 5, 5


@dataclass
class Recommendation:
    choices: list[Choice] = field(default_factory=list)
    look_again: float | None = None
    shortfall: str | None = None
    spare: int = 0  # candidates who could have been asked, and were not chosen


async def recommend(loop: Loop, case: Case, progress: Progress) -> Recommendation:
    """Plan on each of the inquiry's accounts, and take the best of all their picks."""
    room = case.inquiry.brief.max_asks - len(live_asks(case))
    found = [
        await _on_account(loop, case, progress, account, room)
        for account in case.inquiry.brief.accounts
        if account in loop.accounts and room > 0
    ]
    if len(found) == 1:
        return found[0]
    choices = sorted((c for one in found for c in one.choices), key=lambda c: -c.pick.score)
    shortfalls = [one.shortfall for one in found]
    return Recommendation(
        choices[: max((len(one.choices) for one in found), default=0)],
        min((one.look_again for one in found if one.look_again), default=None),
        shortfalls[0] if found and all(shortfalls) else None,
        sum(one.spare for one in found),
    )


def live_asks(case: Case) -> list[Outgoing]:
    return [ask for ask in case.asks if ask.state in (*PENDING, *OUT)]


async def _on_account(
    loop: Loop, case: Case, progress: Progress, account: str, room: int
) -> Recommendation:
    """Profiles are fetched only for those chosen, and may rule them out; then choose again."""
    rules = loop.accounts[account].adapter.rules
    if not (rules.unprompted or case.inquiry.campaign):
        return Recommendation()
    if case.inquiry.campaign and not loop.simulated:
        await _fetch_timelines(loop, case, account)
    checked: set[str] = set()
    for _ in range(ROUNDS):
        found = await _plan(loop, case, progress, account, room)
        if unchecked := [c.person.id for c in found.choices if c.person.id not in checked]:
            await monitor.refresh_profiles(loop, account, unchecked)
            checked.update(unchecked)
        chosen = len(found.choices)
        if chosen:
            found.choices = await loop.ledger.read(
                _still_eligible, loop, case, account, found.choices
            )
        if len(found.choices) == chosen:
            return found
    found.look_again = loop.clock() + 1
    return found


def _still_eligible(
    db: Connection, loop: Loop, case: Case, account: str, choices: Sequence[Choice]
) -> list[Choice]:
    ids = [choice.person.id for choice in choices]
    gate = Gate(db, loop.settings, account, ids, loop.clock())
    profiles = people.profiles(db, [Who(account, person) for person in ids])
    for choice in choices:
        choice.person = profiles.get(Who(account, choice.person.id), choice.person)
        choice.asked_before = any(a.claimed_at for a in gate.standing(choice.person.id).asks)
        choice.local_hour = gate.local_time(choice.person).hour if choice.person.timezone else None
    return [c for c in choices if not barred(loop, gate, case.inquiry, c.person, c.post)]


def barred(
    loop: Loop, gate: Gate, inquiry: Inquiry, person: Person, post: Post | None
) -> str | None:
    """Why this person cannot be picked for this inquiry now."""
    about = About(inquiry.id, inquiry.topic, post.id if post and inquiry.campaign else None)
    if inquiry.requester:
        if person.guest and not loop.settings.requests.allow_guests:
            return "they are guests"  # a member's question does not leave the organisation
        if inquiry.requester in gate.standing(person.id).aliases:
            return "they made the request"
    barrier = gate.bars_asking(person, about, planning=True)
    return barrier.reason if barrier else None


def _why_nobody(reasons: Iterable[str | None]) -> str:
    commonest = Counter(reasons).most_common(1)
    return (
        f"nobody can be asked now: {commonest[0][0]}"
        if commonest
        else "no candidate is left to ask"
    )


async def _pool(loop: Loop, case: Case, account: str, view: HistoryView) -> dict[str, Post | None]:
    """Everyone who might be asked, with the post that qualifies them."""
    inquiry, history = case.inquiry, view.source
    since = loop.clock() - inquiry.brief.fresh
    pool: dict[str, Post | None] = {}
    if inquiry.campaign:
        topic, watcher = (inquiry.campaign, inquiry.subject), loop.accounts[account].watcher
        for post_id in await loop.ledger.read(posts.matched, *topic, since):
            if (post := history.get(post_id)) and topic in watcher.match(post):
                pool[post.author] = post
        # Whoever responds to a public call without giving an answer has offered to be asked.
        pool |= {r.who.person: r.post for r in case.replies if r.intent in ("chatter", "question")}
    else:
        latest = await loop.think(lambda: sorted(view.active(since).values()))
        pool = {history.rows[row].author: history.rows[row] for row in latest[-MOST_CANDIDATES:]}
    for person in _referred(case, account):
        pool.setdefault(person, None)

    answered = [r.who for r in case.replies if r.intent in ("answer", "pass") and not r.earlier]
    for who in (*answered, *(row.who for row in case.asks), inquiry.requester):
        if who and who.account == account:
            pool.pop(who.person, None)
    if inquiry.account in (account, ""):
        pool.pop(inquiry.brief.author or "", None)
    return dict(list(pool.items())[-MOST_CANDIDATES:])


def _referred(case: Case, account: str) -> list[str]:
    heard = [reply for reply in case.replies if reply.account == account and not reply.excluded]
    return [person for reply in heard for person in reply.referrals]


async def _plan(loop: Loop, case: Case, progress: Progress, name: str, room: int) -> Recommendation:
    account, inquiry, now = loop.accounts[name], case.inquiry, loop.clock()
    rules = account.adapter.rules
    async with account.memory.history(now) as history:
        view = view_for(history, inquiry, name, now)
        pool = await _pool(loop, case, name, view)

        def consult(db: Connection) -> tuple[Gate, int, str | None]:
            left = asks_left_today(db, loop.settings, name, now)
            return Gate(db, loop.settings, name, pool, now), left, accounts.get(db, name).paused

        gate, left_today, paused = await loop.ledger.read(consult)
        if paused or left_today <= 0:
            return Recommendation(shortfall=f"{name}: {paused or 'the daily limit is reached'}")
        if rules.trainable:
            await account.memory.learn(history, now)

        def decide() -> Recommendation:
            why_not = {
                p: barred(loop, gate, case.inquiry, view.person(p), post)
                for p, post in pool.items()
            }
            eligible = {person: post for person, post in pool.items() if not why_not[person]}
            if not eligible:
                return Recommendation(shortfall=_why_nobody(why_not.values()))
            seen = view if rules.profiling else without_profiling(view, eligible, gate)
            situation = _situation(
                loop,
                case,
                progress,
                gate,
                seen,
                account.memory.model,
                eligible,
                min(room, left_today),
            )
            plan = loop.strategy(inquiry.brief).plan(situation)
            return _recommendation(plan, situation, eligible, case, name)

        return await loop.think(decide, inquiry.brief.strategy)


def without_profiling(
    view: HistoryView, pool: Mapping[str, Post | None], gate: Gate
) -> HistoryView:
    """The matched post alone, for everyone who has not opted in."""
    known = [post for p in pool if gate.standing(p).opted_in for post in view.posts_by(p)]
    return History([*filter(None, pool.values()), *known]).as_of(view.now)


def _situation(
    loop: Loop,
    case: Case,
    progress: Progress,
    gate: Gate,
    view: HistoryView,
    model: ResponseModel,
    pool: Mapping[str, Post | None],
    room: int,
) -> Situation:
    inquiry, now, ids = case.inquiry, gate.now, list(pool)
    deadline = inquiry.deadline if inquiry.state == "open" else now + inquiry.brief.within
    channels = [inquiry.brief.channel or (post.channel if post else "") for post in pool.values()]
    forecast = model.forecast(view, ids, now, channels)
    standings, referred = [gate.standing(p) for p in ids], set(_referred(case, gate.account))

    def counts(useful: bool) -> list[int]:
        return [sum(a.useful is useful for a in s.asks) if s.asks else 0 for s in standings]

    candidates = Candidates(
        people=ids,
        chance=forecast.within(deadline - now),
        forecast=forecast,
        qualified_at=np.array([post.created_at if post else now for post in pool.values()], float),
        load=np.array([s.load(now) if s.asks else 0 for s in standings], np.intp),
        helpful=np.array(counts(True), np.intp),
        unhelpful=np.array(counts(False), np.intp),
        referred=np.array([person in referred for person in ids], np.bool_),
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
        asked=[ask.who.person for ask in live_asks(case) if ask.who],
        open_asks=_open_asks(case, view, model, now, deadline),
        replies=progress.replies,
        settled=progress.settled,
        pool_grows=inquiry.campaign is not None,
        weekly_limit=loop.settings.limits.asks_per_person_per_week,
        ask_price=loop.accounts[gate.account].adapter.rules.ask_price,
    )


def _open_asks(
    case: Case, view: HistoryView, model: ResponseModel, now: float, deadline: float
) -> OpenAsks:
    """Each one's chance of a reply by the deadline, given that none has come so far."""
    waiting = [ask for ask in live_asks(case) if ask.who and ask.replied_at is None]
    if not waiting:
        return OpenAsks()
    ids = [ask.who.person for ask in waiting if ask.who]
    asked_at: Floats = np.array([min(ask.claimed_at or now, now) for ask in waiting])
    forecast = model.forecast(view, ids, asked_at)
    by_now, in_time = forecast.within(now - asked_at), forecast.within(deadline - asked_at)
    return OpenAsks(people=ids, asked_at=asked_at, chance=(in_time - by_now) / (1 - by_now + 1e-9))


def _recommendation(
    plan: Plan, situation: Situation, pool: Mapping[str, Post | None], case: Case, account: str
) -> Recommendation:
    """A strategy can choose only among those it was offered, each once, and within its room."""
    picks = list({pick.person: pick for pick in plan.picks if pick.person in pool}.values())
    position = {person: index for index, person in enumerate(pool)}
    choices = []
    for pick in picks[: situation.room]:
        index, post = position[pick.person], pool[pick.person]
        why: Why = "posted"
        if not case.inquiry.campaign:
            post = situation.history.post(pick.posts[0]) if pick.posts else None
            why = "knows" if post and post.author == pick.person else "active"
        choices.append(
            Choice(
                account=account,
                person=situation.history.person(pick.person),
                pick=pick,
                why="referred" if situation.candidates.referred[index] else why,
                post=None if why == "active" else post,
                chance=float(situation.candidates.chance[index]),
            )
        )
    return Recommendation(choices, plan.look_again, plan.shortfall, len(pool) - len(choices))


async def _fetch_timelines(loop: Loop, case: Case, name: str) -> None:
    """Read the history of a few candidates who are new to the bot, where the platform allows."""
    account, now = loop.accounts[name], loop.clock()
    async with account.memory.history(now) as history:
        view = view_for(history, case.inquiry, name, now)
        pool = [p for p in await _pool(loop, case, name, view) if p not in account.memory.looked_up]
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
        account.memory.looked_up.add(person)
        try:
            timeline = await loop.call(account.adapter.history(person))
        except PlatformError as error:
            log.info("%s: a timeline could not be read: %s", name, loop.describe(error))
            return
        await loop.ledger.write(monitor.ingest, loop, name, Batch(posts=timeline), False)
