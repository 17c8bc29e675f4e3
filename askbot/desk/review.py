"""The review queue: what waits for the operator, as each destination would get it."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import replace

from askbot.config.settings import MAX_QUESTION
from askbot.contracts.answers import Answer
from askbot.contracts.errors import InputError
from askbot.contracts.messages import Message
from askbot.contracts.records import Post
from askbot.contracts.views import ReplyView
from askbot.ledger import Connection, accounts, inquiries, listings, pauses, posts
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Inquiry, Outgoing
from askbot.ledger.views import inquiry_view
from askbot.loop.ask import compose
from askbot.loop.ask.gate import About, Gate, asks_left_today
from askbot.loop.ask.notes import profile
from askbot.loop.context import Loop, digest
from askbot.loop.inquiry.lifecycle import Move
from askbot.loop.inquiry.validation import check_question
from askbot.loop.synthesize.deliver import results, was_published
from askbot.loop.synthesize.release import evidence_marks, rewritten


class HeldAsk(Struct, frozen=True, kw_only=True):
    """An ask or a public call, proposed or drafted."""

    item: str
    seen: str  # to send back with a decision, so that it is made on this very content
    inquiry: int
    campaign: str
    subject: str
    account: str
    name: str | None  # None in a public call
    reason: str
    chance: float | None
    post: Post | None
    question: str
    text: str  # the whole message, with any unsaved edit
    problem: str | None  # with that edit
    expires_at: float
    obstacle: str | None  # why it would not leave now
    url: str | None  # the page that sends a draft, unless there is an obstacle


class Delivery(NamedTuple):
    place: str
    text: str


class HeldAnswer(Struct, frozen=True, kw_only=True):
    item: str
    seen: str
    inquiry: int
    campaign: str
    subject: str
    question: str
    answer: Answer
    replies: list[ReplyView]  # that it rests on
    edited: bool  # the summary is the operator's
    correction: bool  # an earlier answer was released
    deliveries: list[Delivery]  # with any unsaved edit
    problem: str | None  # with that edit


class Queue(Struct, frozen=True):
    asks: list[HeldAsk]
    drafts: list[HeldAsk]
    answers: list[HeldAnswer]
    unlisted: int


def queue(
    db: Connection,
    loop: Loop,
    campaign: str | None = None,
    limit: int | None = None,
    edits: Mapping[str, str] | None = None,
) -> Queue:
    """`edits` are questions and summaries that have been typed and not saved, by item."""
    now, edits = loop.clock(), edits or {}
    rows = listings.held_asks(db, now, campaign, limit)
    cases = (inquiries.load(db, row.id) for row in listings.held_answers(db, campaign, limit))
    answers = [
        held_answer(db, loop, case, edits.get(f"answer-{case.inquiry.id}"))
        for case in cases
        if case and case.inquiry.answer
    ]
    held: dict[str, list[HeldAsk]] = {"proposed": [], "drafted": []}
    for account in loop.accounts:
        if theirs := [row for row in rows if row.account == account]:
            gate = Gate(db, loop.settings, account, [r.who.person for r in theirs if r.who], now)
            for row in theirs:
                held[row.state].append(_held_ask(db, loop, gate, row, edits.get(f"ask-{row.id}")))
    unlisted = listings.count_held(db, now, campaign) - len(rows) - len(answers)
    return Queue(held["proposed"], held["drafted"], answers, unlisted)


def content_digest(*shown: object) -> str:
    """Short enough to type after an item's name."""
    return digest(*shown)[:10]


def ask_digest(message: Message) -> str:
    """Its key stands for the inquiry and the person."""
    return content_digest(message.key, message.plain)


def _held_ask(db: Connection, loop: Loop, gate: Gate, row: Outgoing, edit: str | None) -> HeldAsk:
    message, problem = row.message, None
    if edit is not None and (inquiry := inquiries.get(db, row.inquiry or 0)):
        try:
            _, message = compose.reworded(db, loop, inquiry, row, check_question(edit))
        except InputError as error:
            problem = str(error)
    obstacle = obstacle_to(db, loop, gate, row)
    return HeldAsk(
        item=f"ask-{row.id}",
        seen=ask_digest(row.message),
        inquiry=row.inquiry or 0,
        campaign=row.message.campaign,
        subject=row.message.subject,
        account=row.account,
        name=profile(db, row.who).label if row.who else None,
        reason=row.reason,
        chance=row.chance,
        post=posts.get(db, row.account, row.evidence),
        question=row.question,
        text=message.plain,
        problem=problem,
        expires_at=row.expires_at,
        obstacle=obstacle,
        url=row.receipt.url if row.receipt and not obstacle else None,
    )


def obstacle_to(db: Connection, loop: Loop, gate: Gate, row: Outgoing) -> str | None:
    """Why a held ask would not leave now."""
    person, barrier = row.who and profile(db, row.who), None
    if person and row.state == "drafted":  # it counts against the limits already
        barrier = gate.bars_approach(person)
    elif person:
        barrier = gate.bars_asking(
            person, About(row.inquiry, row.topic, row.about, question=row.question), planning=False
        )
    campaign, counted = row.message.campaign, row.state == "drafted" or person is None
    return barrier.reason if barrier else hold_up(db, loop, row.account, campaign, counted)


def hold_up(
    db: Connection, loop: Loop, account: str, campaign: str | None, counted: bool = False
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


def held_answer(db: Connection, loop: Loop, case: Case, edit: str | None = None) -> HeldAnswer:
    inquiry, problem = case.inquiry, None
    assert inquiry.answer
    shown = stored = _deliveries(db, loop, case, inquiry)
    if edit is not None:
        try:
            shown = _deliveries(db, loop, case, with_summary(loop, inquiry, edit))
        except InputError as error:
            problem = str(error)
    replies = inquiry_view(db, case).replies
    return HeldAnswer(
        item=f"answer-{inquiry.id}",
        seen=content_digest(inquiry.id, encode(inquiry.answer), stored, evidence_marks(case)),
        inquiry=inquiry.id,
        campaign=inquiry.campaign or "",
        subject=inquiry.subject,
        question=inquiry.brief.question,
        answer=inquiry.answer,
        replies=[reply for reply in replies if reply.reading and not reply.excluded],
        edited=inquiry.brief.summary is not None,
        correction=bool(inquiry.brief.released) or was_published(case),
        deliveries=shown,
        problem=problem,
    )


def _deliveries(db: Connection, loop: Loop, case: Case, inquiry: Inquiry) -> list[Delivery]:
    released = replace(inquiry, state=release_move(inquiry).target)
    found = results(
        db, loop, Case(released, case.messages, case.replies), loop.kind(inquiry).in_words
    )
    return [Delivery(result.place, result.message.plain) for result in found]


def with_summary(loop: Loop, inquiry: Inquiry, summary: str) -> Inquiry:
    assert inquiry.answer
    if (summary := summary.strip()) == inquiry.answer.summary.strip():
        return inquiry
    if not 0 < len(summary) <= MAX_QUESTION:
        raise InputError(f"a summary has from 1 to {MAX_QUESTION:,} characters")
    answer = rewritten(inquiry.answer, summary, loop.kind(inquiry).in_words)
    return replace(inquiry, brief=replace(inquiry.brief, summary=summary), answer=answer)


def release_move(held: Inquiry) -> Move:
    settled_early = (held.closed_at or held.deadline) < held.deadline
    enough = held.answer is not None and held.answer.voices >= held.brief.want
    return Move.ANSWER if enough or settled_early else Move.FALL_SHORT
