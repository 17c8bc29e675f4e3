"""Move one inquiry on: synthesize what has come, and recommend more people if still unsure."""

from dataclasses import dataclass, field
from typing import Any

from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Post
from askbot.contracts.time import MINUTE
from askbot.contracts.views import PENDING, UNDER_WAY, InquiryState
from askbot.ledger import Connection, accounts, inquiries, outbox, people, posts, replies
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Inquiry
from askbot.loop.ask import compose
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.recommend.planning import BUSY_POOL, recommend
from askbot.loop.synthesize import report
from askbot.loop.synthesize.combine import Progress, synthesize
from askbot.reading import Understood, understand

from . import earlier, requests
from .campaigns import once_key


@dataclass
class Decision:
    """What a step would write, if the inquiry has not changed in the meantime."""

    changes: dict[str, Any]
    recipients: list[compose.Recipient] = field(default_factory=list)
    evidence: list[tuple[str, Post, Understood]] = field(default_factory=list)
    progress: Progress | None = None
    matches: int | None = None  # the campaign's matching posts, before the plan was made


async def advance(loop: Loop, inquiry_id: int) -> bool:
    """False if it is not this process's to do, or not yet."""
    if (loaded := await loop.ledger.read(_load, loop, inquiry_id)) is None:
        return False
    case, humans = loaded
    if case.inquiry.state == "waiting":
        await _pick_up(loop, case.inquiry)
        return True
    if case.inquiry.state == "new":
        decision = await _look_first(loop, case.inquiry)
    else:
        kind = loop.kind(case.inquiry.brief)
        progress = await loop.compute(
            lambda: synthesize(case, kind, humans), case.inquiry.brief.answer
        )
        expired = any((reply.intent, reply.text) == ("answer", REMOVED) for reply in case.replies)
        if expired and not progress.voices:  # it was answered, though the words are gone
            await loop.ledger.write(_commit, loop, case.inquiry, Decision({"due_at": None}))
            return True
        racing = case.inquiry.campaign and not loop.simulated
        matches = await loop.ledger.read(_matches, case.inquiry) if racing else None
        decision = await _decide(loop, case, progress)
        decision.progress, decision.matches = progress, matches
        decision.changes["answer"] = progress.answer
    await loop.ledger.write(_commit, loop, case.inquiry, decision)
    return True


def _load(db: Connection, loop: Loop, inquiry_id: int) -> tuple[Case, dict[str, str]] | None:
    case, now = inquiries.load(db, inquiry_id), loop.clock()
    if case is None or case.inquiry.due_at is None or case.inquiry.due_at > now:
        return None
    if case.inquiry.campaign and not loop.run_campaigns:
        return None
    if not loop.simulated and case.inquiry.state in ("open", "waiting"):
        # After downtime, replies may be waiting: hear them before asking more or giving up.
        for row in (accounts.get(db, a) for a in case.inquiry.brief.accounts if a in loop.accounts):
            behind = row.caught_up_at is None and row.read_problem is None
            if behind or replies.any_due(db, row.name, now):
                return None
    linked = people.aliases(db, {reply.who for reply in case.replies}) if case.replies else {}
    return case, {str(who): str(min(who, *others)) for who, others in linked.items()}


async def _decide(loop: Loop, case: Case, progress: Progress) -> Decision:
    inquiry, now = case.inquiry, loop.clock()
    enough = progress.replies >= inquiry.brief.want or progress.settled
    if inquiry.state not in UNDER_WAY:
        return Decision({"state": _after_late_news(inquiry, progress), "due_at": None})
    if enough or now >= inquiry.deadline:
        state = _ending(inquiry, progress, enough)
        shortfall = None if enough else inquiry.shortfall
        return Decision({"state": state, "closed_at": now, "due_at": None, "shortfall": shortfall})
    if _is_holding(loop, case, now):
        return Decision({"due_at": min(inquiry.hungry_at or inquiry.deadline, inquiry.deadline)})

    found = await recommend(loop, case, progress)
    asks, within = case.live_asks, inquiry.brief.within
    has_room = len(asks) + len(found.recipients) < inquiry.brief.max_asks
    waiting = found.recipients or any(ask.replied_at is None for ask in asks)
    look_again = found.look_again
    if look_again is None and has_room and not (waiting and found.spare):
        look_again = now + max(within / 10, MINUTE)  # quiet hours end, and limits free up
    if look_again is None or inquiry.state != "open":
        look_again = inquiry.deadline
    hungry_at = inquiry.deadline if inquiry.state == "shortlisted" else None
    if has_room and inquiry.campaign:
        patient = found.spare or found.pool >= BUSY_POOL
        hungry_at = now + min(within / 10, 10 * MINUTE) if patient else now
    due_at = min(max(look_again, now + 1), inquiry.deadline)
    changes = {"due_at": due_at, "hungry_at": hungry_at, "shortfall": found.shortfall}
    return Decision(changes, found.recipients)


def _is_holding(loop: Loop, case: Case, now: float) -> bool:
    """Is it someone else's turn?"""
    inquiry = case.inquiry
    if inquiry.campaign:
        return inquiry.campaign not in loop.settings.campaigns
    if inquiry.state != "open":
        return inquiry.state == "offered" or (inquiry.hungry_at or now) > now
    # The people whom the requester approved get their chance before others are tried.
    unheard = all(ask.replied_at is None and ask.state != "refused" for ask in case.asks)
    return (inquiry.hungry_at or now) > now and unheard


def _ending(inquiry: Inquiry, progress: Progress, enough: bool) -> InquiryState:
    if not progress.voices:
        return "cancelled" if inquiry.state == "shortlisted" else "unanswered"
    if "answer" in inquiry.brief.review:
        return "review"
    return "answered" if enough or inquiry.state == "offered" else "partial"


def _after_late_news(inquiry: Inquiry, progress: Progress) -> InquiryState:
    if inquiry.state == "cancelled":
        return "cancelled"
    if not progress.voices:
        return "unanswered"
    grew = len(progress.voices) > (inquiry.answer.voices if inquiry.answer else 0)
    if grew and "answer" in inquiry.brief.review:
        return "review"
    return "partial" if inquiry.state == "unanswered" else inquiry.state


async def _look_first(loop: Loop, inquiry: Inquiry) -> Decision:
    found, kind = await earlier.find(loop, inquiry), loop.kind(inquiry.brief)
    read = await loop.compute(
        lambda: [(a, post, understand(post.text, inquiry.question, kind)) for a, post in found],
        inquiry.brief.answer,
    )
    evidence = [item for item in read if item[2].reading]
    now, home = loop.clock(), loop.accounts.get(inquiry.account)
    changes: dict[str, Any] = {"state": requests.first_state(inquiry.brief), "due_at": now}
    if home and not home.adapter.rules.unprompted:  # one reply, from what is already written
        changes |= {"state": "offered" if evidence else "open", "deadline": now}
    elif home and home.adapter.rules.buttons and inquiry.brief.place and evidence:
        changes |= {"state": "offered", "deadline": now + requests.TIME_TO_DECIDE}
    return Decision(changes, evidence=evidence)


async def _pick_up(loop: Loop, inquiry: Inquiry) -> None:
    """A question in a channel has waited its time. If still unanswered it becomes a request."""
    now, requester = loop.clock(), inquiry.requester
    wanted = requester is not None and inquiry.account in loop.accounts and now < inquiry.deadline
    if wanted and requester:
        await refresh_profiles(loop, inquiry.account, [requester.person])
        async with loop.accounts[inquiry.account].cache.history(now) as history:
            wanted = not requests.was_taken_up(history, inquiry, now)

    def settle(db: Connection) -> None:
        if inquiries.get(db, inquiry.id) != inquiry:
            return None
        try:
            if wanted and requester:
                requests.check_requester(db, loop, requester)
                return inquiries.wake(db, inquiry.id, now, state="new")
        except NotAllowed:
            pass
        return inquiries.remove(db, inquiry.id)

    await loop.ledger.write(settle)


def _matches(db: Connection, inquiry: Inquiry) -> int:
    since = inquiry.opened_at - inquiry.brief.fresh
    return len(posts.matched(db, inquiry.campaign or "", inquiry.subject, since))


def _commit(db: Connection, loop: Loop, before: Inquiry, decision: Decision) -> None:
    current = inquiries.get(db, before.id)
    if current is None or current.version != before.version:
        return  # it is due again, or another worker has done this step
    closing = decision.changes.get("state", before.state) not in UNDER_WAY
    changes = decision.changes | ({"hungry_at": None} if closing else {})
    inquiries.change(db, before.id, version=before.version + 1, **changes)
    if decision.matches is not None and _matches(db, before) > decision.matches:
        inquiries.wake_for_candidates(db, [(before.campaign or "", before.subject)], loop.clock())
    for account, post, heard in decision.evidence:
        read = {"text": heard.text, "intent": "answer", "reading": heard.reading}
        if all(
            r.inquiry not in (None, before.id) for r in replies.of_posts(db, account, [post.id])
        ):
            replies.add(db, account, post, inquiry=before.id, earlier=True, **read)
    for recipient in decision.recipients:
        compose.propose(db, loop, before, recipient, compose.needs_approval(loop, before))
    if decision.progress is None or not (closing or before.brief.place):
        return
    case = inquiries.load(db, before.id)
    assert case
    if closing:
        _close(db, before, case)
        report.results(db, loop, case, before, decision.progress)
    report.to_requester(db, loop, case, decision.progress.cited)


def _close(db: Connection, before: Inquiry, case: Case) -> None:
    inquiry = case.inquiry
    for message in case.messages:
        if message.purpose in ("ask", "call") and message.state in (*PENDING, "drafted"):
            outbox.withdraw(db, message, "expired", "the inquiry closed first")
    if before.state in UNDER_WAY:
        log.info("inquiry %d closed: %s", inquiry.id, inquiry.state)
    only_chance = inquiry.campaign and inquiry.key == once_key(inquiry.campaign, inquiry.subject)
    if only_chance and not any(message.claimed_at for message in case.messages):
        # Nobody could be asked, so the subject has not had its one turn: the next post reopens it.
        inquiries.change(db, inquiry.id, key=f"{inquiry.key}/{inquiry.id}")
