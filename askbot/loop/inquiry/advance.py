"""Move one inquiry on: synthesize what has come, and recommend more people if still unsure."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from msgspec import structs

from askbot.contracts.errors import NotAllowed
from askbot.contracts.time import HOUR, MINUTE
from askbot.contracts.views import PENDING, UNDER_WAY
from askbot.ledger import Connection, accounts, inquiries, outbox, people, posts, replies
from askbot.ledger.inquiries import Case, Changes
from askbot.ledger.rows import REMOVED, Inquiry
from askbot.loop.ask import compose
from askbot.loop.chat.overview import with_overview
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.privacy import anonymity
from askbot.loop.recommend import audience
from askbot.loop.recommend.named import named_people
from askbot.loop.recommend.planning import BUSY_POOL, recommend
from askbot.loop.synthesize import report
from askbot.loop.synthesize.acknowledge import acknowledge
from askbot.loop.synthesize.combine import Progress, synthesize
from askbot.loop.synthesize.deliver import deliver, to_program
from askbot.loop.synthesize.release import needs_release

from . import earlier, lifecycle, nobody_fits, requests
from .campaigns import once_key
from .lifecycle import Move

_PROMISED_MORE = 10 * MINUTE  # after "one moment" from someone who has begun to answer
_LONGEST_HOLD = 4 * HOUR


@dataclass
class Update:
    """What `advance` would write, if the inquiry has not changed in the meantime."""

    changes: Changes
    move: Move | None = None
    recipients: list[compose.Recipient] = field(default_factory=list)
    findings: earlier.Findings | None = None
    progress: Progress | None = None
    matches: int | None = None  # the campaign's matching posts, before the plan was made


async def advance(loop: Loop, inquiry_id: int) -> bool:
    """False if it is not this process's to do, or not yet."""
    if (loaded := await loop.ledger.read(_load, loop, inquiry_id)) is None:
        return False
    case, humans, matches = loaded
    if case.inquiry.state == "waiting":
        await _pick_up(loop, case.inquiry)
        return True
    if case.inquiry.state == "new":
        update = await _look_first(loop, case.inquiry)
    else:
        kind = loop.kind(case.inquiry)
        progress = await loop.compute(
            lambda: synthesize(case, kind, humans), case.inquiry.brief.answer
        )
        expired = any((reply.intent, reply.text) == ("answer", REMOVED) for reply in case.replies)
        if expired and not progress.voices:  # it was answered, though the words are gone
            await loop.ledger.write(_commit, loop, case.inquiry, Update({"due_at": None}))
            return True
        update = await _decide(loop, case, progress)
        if (update.move.target if update.move else case.inquiry.state) not in UNDER_WAY:
            progress = await with_overview(loop, case, progress)
        ends = (update.move.target if update.move else case.inquiry.state) not in UNDER_WAY
        if ends and case.inquiry.brief.anonymous and not case.inquiry.brief.sealed:
            await loop.ledger.write(anonymity.seal, case.inquiry, progress.voices, loop.clock())
            await loop.ledger.scrub()
            return True
        if case.inquiry.brief.anonymous and not ends:
            progress = replace(progress, answer=anonymity.HIDDEN)
        update.progress, update.matches = progress, matches
        update.changes["answer"] = progress.answer
    await loop.ledger.write(_commit, loop, case.inquiry, update)
    return True


def _load(
    db: Connection, loop: Loop, inquiry_id: int
) -> tuple[Case, dict[str, str], int | None] | None:
    """The case, the one name of each linked replier, and a campaign's count of matching posts."""
    case, now = inquiries.load(db, inquiry_id), loop.clock()
    if case is None or case.inquiry.due_at is None or case.inquiry.due_at > now:
        return None
    inquiry = case.inquiry
    if inquiry.campaign and not loop.run_campaigns:
        return None
    if inquiry.state in ("open", "waiting"):
        # After downtime, replies may be waiting: hear them before asking more or giving up.
        for row in (accounts.get(db, a) for a in inquiry.brief.accounts if a in loop.accounts):
            behind = row.caught_up_at is None and row.read_problem is None
            if behind or replies.any_due(db, row.name, now):
                return None
    linked = people.aliases(db, {reply.who for reply in case.replies}) if case.replies else {}
    humans = {str(who): str(min(who, *others)) for who, others in linked.items()}
    planning = inquiry.campaign and inquiry.state == "open"
    return case, humans, _matches(db, inquiry) if planning else None


async def _decide(loop: Loop, case: Case, progress: Progress) -> Update:
    inquiry, now = case.inquiry, loop.clock()
    enough = progress.replies >= inquiry.brief.want or progress.settled
    enough = enough or bool(inquiry.helpful and progress.replies)
    if inquiry.state not in UNDER_WAY:
        return Update({"due_at": None}, _after_late_news(case, progress, enough))
    if inquiry.brief.audience:
        return await _poll_audience(loop, case, progress, enough)
    if inquiry.state != "open" and any(ask.claimed_at for ask in case.asks):
        # A restored ledger has learned from the platform that the request went out.
        return Update({"deadline": now + inquiry.brief.within, "hold_until": None}, Move.START)
    if inquiry.state == "offered" and not progress.voices and now < inquiry.deadline:
        # The earlier answers have been deleted since.
        if inquiry.brief.confirm:
            return Update({}, Move.SHORTLIST)
        return Update({"deadline": now + inquiry.brief.within}, Move.START)
    if enough and now < inquiry.deadline and (more := _more_may_come(loop, case, progress)):
        return Update({"due_at": min(more, inquiry.deadline)})
    if enough or now >= inquiry.deadline:
        shortfall = None if enough else inquiry.shortfall
        return Update({"due_at": None, "shortfall": shortfall}, _ending(inquiry, progress, enough))
    if inquiry.state != "offered" and (named := await named_people(loop, case)):
        first = not case.asks  # those who were named get their chance before a strategy picks
        wait = inquiry.brief.within / 6 if inquiry.state == "open" else inquiry.deadline - now
        hold_until = min(now + wait, inquiry.deadline) if first else inquiry.hold_until
        due_at = hold_until if first else now + 1
        return Update({"due_at": due_at, "hold_until": hold_until}, recipients=named)
    if inquiry.brief.recheck:  # only the authors of the earlier answer are asked
        return Update({"due_at": inquiry.deadline})
    if _must_not_plan(loop, case, now):
        return Update({"due_at": min(inquiry.hold_until or inquiry.deadline, inquiry.deadline)})
    held = _places_held(case, now)
    progress = replace(progress, replies=progress.replies + len(held))
    if progress.replies >= inquiry.brief.want:
        return Update({"due_at": min(*held, inquiry.deadline)})

    found = await recommend(loop, case, progress)
    asks, within = case.live_asks, inquiry.brief.within
    has_room = len(asks) + len(found.recipients) < inquiry.brief.max_asks
    waiting = found.recipients or any(ask.replied_at is None for ask in asks)
    look_again = found.look_again
    if look_again is None and has_room and not (waiting and found.spare):
        look_again = now + max(within / 10, MINUTE)  # quiet hours end, and limits free up
    if look_again is None or inquiry.state != "open":
        look_again = inquiry.deadline
    watch_from = None
    if has_room and inquiry.campaign:
        patient = found.spare or found.pool >= BUSY_POOL
        watch_from = now + min(within / 10, 10 * MINUTE) if patient else now
    changes: Changes = {
        "due_at": min(max(look_again, now + 1), inquiry.deadline, *held),
        "watch_from": watch_from,
        "hold_until": inquiry.deadline if inquiry.state == "shortlisted" else None,
        "shortfall": found.shortfall,
    }
    if not (inquiry.campaign or asks):
        changes |= nobody_fits.record(inquiry, found, now, changes["due_at"])
    return Update(changes, recipients=found.recipients)


async def _poll_audience(loop: Loop, case: Case, progress: Progress, enough: bool) -> Update:
    """It ends when its time is up or everyone has replied, however soon there are enough."""
    inquiry, now = case.inquiry, loop.clock()
    if now >= inquiry.deadline:
        shortfall = inquiry.shortfall or audience.why_unsent(case)
        return Update({"due_at": None, "shortfall": shortfall}, _ending(inquiry, progress, enough))
    if audience.is_complete(case):
        more = _more_may_come(loop, case, progress)
        return Update({"due_at": more}, None if more else _ending(inquiry, progress, enough))
    found = await audience.recommend_members(loop, case)
    due_at = inquiry.deadline
    if found.shortfall:  # limits free up, and members join
        due_at = min(
            due_at, found.look_again or due_at, now + max(inquiry.brief.within / 10, MINUTE)
        )
    brief = structs.replace(inquiry.brief, members=found.pool)
    changes: Changes = {"due_at": due_at, "shortfall": found.shortfall, "brief": brief}
    return Update(changes, recipients=found.recipients)


def _more_may_come(loop: Loop, case: Case, progress: Progress) -> float | None:
    """Until when someone who has answered may still be typing, if that is after now."""
    now, cited = loop.clock(), progress.cited
    answered = {reply.who for reply in case.replies if str(reply.id) in cited and not reply.earlier}
    last = max((r for r in case.replies if r.who in answered), key=lambda r: r.at, default=None)
    if last is None or not progress.in_words or case.inquiry.state != "open":
        return None
    wait = _PROMISED_MORE if last.intent == "later" else loop.settings.requests.wait_for_more
    account = loop.accounts.get(last.account)
    if wait and account and not account.adapter.rules.editable:
        # Words cannot be added to the answer later, so wait for a poll to confirm the pause.
        wait += loop.settings.accounts[last.account].poll_every
    return max(last.at + wait, now + 1) if abs(now - last.at) < wait else None


def _places_held(case: Case, now: float) -> list[float]:
    """For each person who will check, or has been asked what they meant: when we stop waiting."""
    patience = min(case.inquiry.brief.within / 4, _LONGEST_HOLD)
    asks = {ask.id for ask in case.live_asks}
    latest = {r.who: r for r in case.replies if r.ask in asks and r.intent != "chatter"}
    answered = {reply.who for reply in case.replies if reply.reading}
    return [
        reply.at + patience
        for who, reply in latest.items()
        if who not in answered and now < reply.at + patience
        if reply.intent == "later" or reply.withheld in ("unsure", "unreadable", "foreign")
    ]


def _must_not_plan(loop: Loop, case: Case, now: float) -> bool:
    """True while the requester is deciding, or those whom they approved may still reply."""
    inquiry = case.inquiry
    if inquiry.campaign:
        return inquiry.campaign not in loop.settings.campaigns
    on_hold = (inquiry.hold_until or now) > now
    if inquiry.state != "open":
        return inquiry.state == "offered" or on_hold
    return on_hold and all(
        ask.replied_at is None and ask.state not in ("refused", "absent") for ask in case.asks
    )


def _ending(inquiry: Inquiry, progress: Progress, enough: bool) -> Move:
    if not progress.voices:
        return Move.CANCEL if inquiry.state == "shortlisted" else Move.GIVE_UP
    if "answer" in inquiry.brief.review:
        return Move.HOLD
    return Move.ANSWER if enough or inquiry.state == "offered" else Move.FALL_SHORT


def _after_late_news(case: Case, progress: Progress, enough: bool) -> Move | None:
    """A closed inquiry's state follows its evidence, as replies come, go or are corrected."""
    inquiry = case.inquiry
    grown = len(progress.voices) - (inquiry.answer.voices if inquiry.answer else 0)
    if not progress.voices:
        move = Move.GIVE_UP
    elif needs_release(case, progress.answer):
        move = Move.HOLD
    elif enough or (inquiry.state == "answered" and grown >= 0):
        move = Move.ANSWER
    else:
        move = Move.FALL_SHORT
    return move if inquiry.state in move.sources else None


async def _look_first(loop: Loop, inquiry: Inquiry) -> Update:
    found, brief = await earlier.find(loop, inquiry), inquiry.brief
    now, home = loop.clock(), loop.accounts.get(inquiry.account)
    if home and not home.adapter.rules.recruits:  # only what is already written can answer
        move = Move.OFFER if found.evidence else Move.START
        return Update({"deadline": now}, move, findings=replace(found, related=()))
    if found.evidence and not (brief.place or brief.people):  # the caller waits for the answer
        return Update({"deadline": now}, Move.OFFER, findings=found)
    if found.evidence and brief.place and home and home.adapter.rules.shows_shortlist:
        deadline = now + requests.TIME_TO_DECIDE
        return Update({"deadline": deadline}, Move.OFFER, findings=found.offered())
    return Update({}, Move.SHORTLIST if brief.confirm else Move.START, findings=found)


async def _pick_up(loop: Loop, inquiry: Inquiry) -> None:
    """A question in a channel has waited its time. If still unanswered it becomes a request."""
    now, requester = loop.clock(), inquiry.requester
    wanted = requester is not None and inquiry.account in loop.accounts and now < inquiry.deadline
    if wanted and requester:
        await refresh_profiles(loop, inquiry.account, [requester.person])
        async with loop.accounts[inquiry.account].cache.history(now) as history:
            wanted = await loop.compute(lambda: requests.still_needs_help(history, inquiry, now))

    def settle(db: Connection) -> None:
        if inquiries.get(db, inquiry.id) != inquiry:
            return
        with suppress(NotAllowed):
            if wanted and requester:
                requests.check_requester(db, loop, requester)
                lifecycle.move(db, inquiry, Move.PICK_UP, now)
                return
        inquiries.remove(db, inquiry.id)

    await loop.ledger.write(settle)


def _matches(db: Connection, inquiry: Inquiry) -> int:
    since = inquiry.opened_at - inquiry.brief.fresh
    return len(posts.matched(db, inquiry.campaign or "", inquiry.subject, since))


def _commit(db: Connection, loop: Loop, before: Inquiry, update: Update) -> None:
    current = inquiries.get(db, before.id)
    if current is None or current.version != before.version:
        return  # it is due again, or another worker has done this job
    if update.move:
        lifecycle.move(db, before, update.move, loop.clock(), **update.changes)
    else:
        inquiries.commit(db, before, update.changes)
    closing = (update.move.target if update.move else before.state) not in UNDER_WAY
    if update.matches is not None and _matches(db, before) > update.matches:
        inquiries.wake_for_candidates(db, [(before.campaign or "", before.subject)], loop.clock())
    if update.findings is not None:
        earlier.store(db, loop, before, update.findings)
        if update.move is Move.START:
            report.receipt(db, loop, before)
    for recipient in update.recipients:
        compose.propose(db, loop, before, recipient, compose.needs_approval(loop, before))
    if update.progress is None:
        return
    if not (
        closing
        or before.brief.place
        or before.brief.webhook
        or before.brief.anonymous
        or update.progress.answer != before.answer
    ):
        return
    case = inquiries.load(db, before.id)
    assert case
    if closing:
        _close(db, before, case)
        deliver(db, loop, case, update.progress.in_words)
    report.to_requester(db, loop, case, update.progress, before)
    to_program(db, loop, case)
    acknowledge(db, loop, case, update.progress)


def _close(db: Connection, before: Inquiry, case: Case) -> None:
    inquiry = case.inquiry
    for message in case.messages:
        if message.purpose in ("ask", "call") and message.state in (*PENDING, "drafted"):
            outbox.withdraw(db, message, "expired", "the inquiry closed first")
    if before.state in UNDER_WAY:
        log.info("inquiry %d closed: %s", inquiry.id, inquiry.state)
    only_chance = inquiry.campaign and inquiry.key == once_key(inquiry.campaign, inquiry.subject)
    untried = inquiry.state != "cancelled" and not any(row.claimed_at for row in case.messages)
    if only_chance and untried:
        # Nobody could be asked, so the subject has not had its one turn: the next post reopens it.
        inquiries.change(db, inquiry.id, key=f"{inquiry.key}/{inquiry.id}")
