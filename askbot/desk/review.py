"""The review queue: what waits for the operator, and their decisions on it, singly or in bulk."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from askbot.contracts.answers import Answer
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Post
from askbot.ledger import Connection, accounts, listings, pauses, posts
from askbot.ledger.rows import Outgoing
from askbot.loop.ask.gate import About, Gate, asks_left_today
from askbot.loop.ask.notes import profile
from askbot.loop.context import Loop, digest

from .operating import Operating

Verdict = Literal["approve", "edit", "reject", "sent"]
DONE: dict[Verdict, str] = {
    "approve": "Approved",
    "edit": "Saved",
    "reject": "Rejected",
    "sent": "Marked as sent",
}


class HeldAsk(Struct, frozen=True, kw_only=True):
    """An ask or a public call, proposed or drafted."""

    item: str
    inquiry: int
    campaign: str
    subject: str
    account: str
    name: str | None  # None in a public call
    reason: str
    chance: float | None
    post: Post | None
    question: str
    text: str
    expires_at: float
    obstacle: str | None  # why it would not leave now
    url: str | None  # the page that sends a draft, unless there is an obstacle


class HeldAnswer(Struct, frozen=True, kw_only=True):
    item: str
    inquiry: int
    campaign: str
    subject: str
    question: str
    answer: Answer
    seen: str  # to send back with a decision, so that it is made on these words


class Queue(Struct, frozen=True):
    asks: list[HeldAsk]
    drafts: list[HeldAsk]
    answers: list[HeldAnswer]
    unlisted: int


class Decision(NamedTuple):
    verdict: Verdict
    item: str  # `ask-12` or `answer-7`
    text: str | None = None  # another question or summary
    seen: str | None = None


def queue(
    db: Connection, loop: Loop, campaign: str | None = None, limit: int | None = None
) -> Queue:
    now = loop.clock()
    rows = listings.held_asks(db, now, campaign, limit)
    answers = [
        HeldAnswer(
            item=f"answer-{row.id}",
            inquiry=row.id,
            campaign=row.campaign or "",
            subject=row.subject,
            question=row.brief.question,
            answer=row.answer,
            seen=digest(row.answer.summary),
        )
        for row in listings.held_answers(db, campaign, limit)
        if row.answer
    ]
    held: dict[str, list[HeldAsk]] = {"proposed": [], "drafted": []}
    for account in loop.accounts:
        if theirs := [row for row in rows if row.account == account]:
            gate = Gate(db, loop.settings, account, [r.who.person for r in theirs if r.who], now)
            for row in theirs:
                held[row.state].append(_held_ask(db, loop, gate, row))
    unlisted = listings.count_held(db, now, campaign) - len(rows) - len(answers)
    return Queue(held["proposed"], held["drafted"], answers, unlisted)


def _held_ask(db: Connection, loop: Loop, gate: Gate, row: Outgoing) -> HeldAsk:
    person, barrier = row.who and profile(db, row.who), None
    if person and row.state == "drafted":  # it counts against the limits already
        barrier = gate.bars_approach(person)
    elif person:
        barrier = gate.bars_asking(
            person, About(row.inquiry, row.topic, row.about, question=row.question), planning=False
        )
    campaign, counted = row.message.campaign, row.state == "drafted" or person is None
    obstacle = barrier.reason if barrier else hold_up(db, loop, row.account, campaign, counted)
    return HeldAsk(
        item=f"ask-{row.id}",
        inquiry=row.inquiry or 0,
        campaign=campaign,
        subject=row.message.subject,
        account=row.account,
        name=person.label if person else None,
        reason=row.reason,
        chance=row.chance,
        post=posts.get(db, row.account, row.evidence),
        question=row.question,
        text=row.message.plain,
        expires_at=row.expires_at,
        obstacle=obstacle,
        url=row.receipt.url if row.receipt and not obstacle else None,
    )


def hold_up(
    db: Connection, loop: Loop, account: str, campaign: str, counted: bool = False
) -> str | None:
    """What would keep any ask from leaving now, whoever it is for."""
    paused = pauses.names(db)
    if pauses.EVERYTHING in paused:
        return "all sending is stopped"
    if campaign in paused:
        return "the campaign is paused"
    if accounts.get(db, account).paused:
        return "the account is paused"
    if not counted and asks_left_today(db, loop.settings, account, loop.clock()) <= 0:
        return "the account's daily limit is reached"
    return None


async def decide(desk: Operating, decisions: Sequence[Decision]) -> dict[str, str]:
    """Each stands alone. Returns the items that were turned down, each with the reason."""
    targets, refusals = [*_targets(decision.item for decision in decisions)], {}
    for (kind, number), (verdict, item, text, seen) in zip(targets, decisions, strict=True):
        try:
            match kind, verdict:
                case "ask", "approve":
                    await desk.approve(number, text)
                case "ask", "edit":
                    await desk.reword(number, text or "")
                case "ask", "reject":
                    await desk.reject(number)
                case "ask", "sent":
                    await desk.mark_sent(number)
                case "answer", "approve":
                    await desk.release(number, text, seen)
                case "answer", "edit":
                    await desk.summarize(number, text or "", seen)
                case "answer", "reject":
                    await desk.withhold(number)
                case _:
                    raise NotAllowed("Only a draft can be marked as sent.")
        except (NotAllowed, InputError) as refusal:
            refusals[item] = str(refusal)
    return refusals


def _targets(items: Iterable[str]) -> Iterable[tuple[str, int]]:
    for item in items:
        if not (named := re.fullmatch(r"(ask|answer)-([0-9]{1,9})", item)):
            raise InputError(
                f"'{item[:40]}' is no item; write it as listed, like ask-12 or answer-7"
            )
        yield named[1], int(named[2])
