"""Step 2, recommend: find who could be asked, and let the inquiry's strategy choose among them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from askbot.contracts.messages import NobodyFits, Why
from askbot.contracts.records import Post, Who
from askbot.contracts.strategy import Plan, Situation
from askbot.ledger import Connection, accounts, pauses, people
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Channel, Inquiry
from askbot.loop.ask.compose import Recipient
from askbot.loop.ask.gate import Gate, asks_left_today
from askbot.loop.context import Loop
from askbot.loop.inquiry.earlier import view_for
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.privacy.visibility import still_visible
from askbot.loop.synthesize.combine import Progress

from .eligibility import barred
from .open_call import call_channel
from .other_requests import other_requests
from .pool import fetch_timelines, gather, without_profiling
from .sharing import share_of
from .situation import situation_of
from .volunteers import volunteers

ROUNDS = 4  # of choosing again because a fresh profile ruled someone out
BUSY_POOL = 20  # from this size on, one more candidate is not worth a plan of its own


@dataclass
class Recommendation:
    recipients: list[Recipient] = field(default_factory=list)
    look_again: float | None = None
    shortfall: str | None = None
    spare: int = 0  # candidates who could have been asked, and were not chosen
    pool: int = 0  # all who were considered
    nobody_fits: NobodyFits | None = None
    call_in: Channel | None = None  # where to offer an open call, if nobody fits


async def recommend(loop: Loop, case: Case, progress: Progress) -> Recommendation:
    """Plan on each of the inquiry's accounts, and take the best of all their picks."""
    room = case.inquiry.brief.max_asks - len(case.live_asks)
    found = [
        await _on_account(loop, case, progress, account, room)
        for account in case.inquiry.brief.accounts
        if account in loop.accounts and room > 0
    ]
    if len(found) == 1:
        return found[0]
    recipients = sorted((c for one in found for c in one.recipients), key=lambda c: -c.pick.score)
    shortfalls = [one.shortfall for one in found]
    return Recommendation(
        recipients[: max((len(one.recipients) for one in found), default=0)],
        min((one.look_again for one in found if one.look_again), default=None),
        shortfalls[0] if found and all(shortfalls) else None,
        sum(one.spare for one in found),
        sum(one.pool for one in found),
        None if recipients else min(filter(None, (one.nobody_fits for one in found)), default=None),
        next((one.call_in for one in found if one.call_in), None),
    )


async def _on_account(
    loop: Loop, case: Case, progress: Progress, account: str, room: int
) -> Recommendation:
    """Profiles are fetched only for those chosen, and may rule them out; then choose again."""
    rules = loop.accounts[account].adapter.rules
    if not (rules.recruits or case.inquiry.campaign):
        return Recommendation()
    if case.inquiry.campaign:
        await fetch_timelines(loop, case, account)
    checked: set[str] = set()
    for _ in range(ROUNDS):
        found = await _plan(loop, case, progress, account, room)
        if unchecked := [c.person.id for c in found.recipients if c.person.id not in checked]:
            await refresh_profiles(loop, account, unchecked)
            checked.update(unchecked)
        chosen = len(found.recipients)
        if chosen:
            found.recipients = await loop.ledger.read(
                _still_eligible, loop, case, account, found.recipients
            )
        if len(found.recipients) == chosen:
            break
    else:
        found.look_again = loop.clock() + 1
    await _confirm_grounds(loop, account, found.recipients)
    return found


async def _confirm_grounds(loop: Loop, account: str, recipients: Sequence[Recipient]) -> None:
    """A post that the platform no longer shows is not given as a reason. Its author stays."""
    knowing = [(r, r.post) for r in recipients if r.why == "knows" and r.post]
    visible = await still_visible(loop, account, [post for _, post in knowing])
    current = {post.id: post for post in visible}
    for recipient, post in knowing:
        recipient.post = current.get(post.id)
        if recipient.post is None:
            recipient.why, recipient.pick = "active", replace(recipient.pick, posts=(), grounds="")


def _still_eligible(
    db: Connection, loop: Loop, case: Case, account: str, recipients: Sequence[Recipient]
) -> list[Recipient]:
    ids = [recipient.person.id for recipient in recipients]
    gate = Gate(db, loop.settings, account, ids, loop.clock())
    profiles = people.profiles(db, [Who(account, person) for person in ids])
    for recipient in recipients:
        recipient.person = profiles.get(Who(account, recipient.person.id), recipient.person)
        recipient.asked_before = any(a.claimed_at for a in gate.standing(recipient.person.id).asks)
        recipient.local_hour = (
            gate.local_time(recipient.person).hour if recipient.person.timezone else None
        )
    return [c for c in recipients if not barred(loop, gate, case.inquiry, c.person, c.post)]


async def _plan(loop: Loop, case: Case, progress: Progress, name: str, room: int) -> Recommendation:
    account, inquiry, now = loop.accounts[name], case.inquiry, loop.clock()
    rules = account.adapter.rules
    left_today, paused = await loop.ledger.read(allowance, loop, inquiry, name)
    if paused or left_today <= 0:
        shortfall = f"{name}: {paused or 'the daily limit is reached'}"
        return Recommendation(shortfall=shortfall, pool=BUSY_POOL)
    offered: Mapping[str, str] = {}
    if not inquiry.campaign:  # whose candidates are those who match its watch rules
        offered = await volunteers(loop, name, inquiry.brief.question)
    async with account.cache.history(now) as history:
        view = view_for(history, inquiry, name, now)
        pool = await gather(loop, case, name, view, offered)
        gate = await loop.ledger.read(Gate, loop.settings, name, pool, now)
        others = await loop.ledger.read(other_requests, inquiry, name, now)
        prompts = {person: post.id if post else None for person, post in pool.items()}
        share = await share_of(loop, case, gate, prompts)
        if rules.trainable:
            await account.cache.learn(history, now)

        def decide() -> Recommendation:
            why_not = {
                p: barred(loop, gate, inquiry, view.person(p), post)
                or others.hold(gate, p)
                or share.why_not(p)
                for p, post in pool.items()
            }
            eligible = {person: post for person, post in pool.items() if not why_not[person]}
            if not eligible:
                shortfall = _why_nobody(why_not.values())
                return Recommendation(shortfall=shortfall, nobody_fits="busy" if pool else "topic")
            seen = view if rules.profiling else without_profiling(view, eligible, gate)
            situation = situation_of(
                loop,
                case,
                progress,
                gate,
                others,
                seen,
                account.cache.model,
                eligible,
                int(min(room, left_today, share.room)),
            )
            situation = replace(situation, volunteers=offered)
            plan = loop.strategy(inquiry).plan(situation)
            found = _recommendation(plan, situation, eligible, case, name)
            if len(fair := [r for r in found.recipients if share.take(r.person.id)]) < len(
                found.recipients
            ):
                found.recipients, found.look_again = fair, now + 1
            return found

        found = await loop.compute(decide, inquiry.brief.strategy)
        if found.nobody_fits and inquiry.brief.place and name == inquiry.account:
            found.call_in = call_channel(view, inquiry, loop.settings.requests.call_in)
    found.pool = len(pool)
    free_at = gate.next_free() if inquiry.campaign and not found.spare else None
    if free_at and free_at < min(found.look_again or math.inf, now + inquiry.brief.within / 10):
        found.look_again = free_at  # or a weekly campaign would start later each week
    return found


def allowance(db: Connection, loop: Loop, inquiry: Inquiry, account: str) -> tuple[int, str | None]:
    """The account's asks left today, and why none may be planned now, if that is so."""
    left = asks_left_today(db, loop.settings, account, loop.clock())
    if inquiry.campaign and inquiry.campaign in pauses.names(db):
        return left, "the campaign is paused"
    return left, accounts.get(db, account).paused


def _why_nobody(reasons: Iterable[str | None]) -> str:
    commonest = "; ".join(str(reason) for reason, _ in Counter(reasons).most_common(2))
    return f"nobody can be asked now: {commonest}" if commonest else "no candidate is left to ask"


def _recommendation(
    plan: Plan, situation: Situation, pool: Mapping[str, Post | None], case: Case, account: str
) -> Recommendation:
    """A strategy can choose only among those it was offered, each once, and within its room."""
    picks = list({pick.person: pick for pick in plan.picks if pick.person in pool}.values())
    position = {person: index for index, person in enumerate(pool)}
    recipients = []
    for pick in picks[: situation.room]:
        index, post = position[pick.person], pool[pick.person]
        why: Why = "posted"
        if not case.inquiry.campaign:
            post = situation.history.post(pick.posts[0]) if pick.posts else None
            why = "knows" if post and post.author == pick.person else "active"
            why = "topic" if why == "active" and pick.person in situation.volunteers else why
        recipients.append(
            Recipient(
                account=account,
                person=situation.history.person(pick.person),
                pick=pick,
                why="referred" if situation.candidates.referred[index] else why,
                post=None if why in ("active", "topic") else post,
                chance=float(situation.candidates.chance[index]),
            )
        )
    spare = len(pool) - len(recipients)
    return Recommendation(
        recipients, plan.look_again, plan.shortfall, spare, nobody_fits=plan.nobody_fits
    )
