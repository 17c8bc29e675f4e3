"""Take a deleted or expired post, or a whole person, out of everything that the ledger holds."""

import math
import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from askbot.contracts.answers import Answer
from askbot.contracts.messages import Quote, Text
from askbot.contracts.records import Person, Who
from askbot.contracts.views import PENDING, UNDER_WAY
from askbot.ledger import (
    Connection,
    accounts,
    inquiries,
    outbox,
    people,
    posts,
    related,
    replies,
    vectors,
)
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Incoming, Inquiry, Outgoing
from askbot.loop.inquiry.lifecycle import Move, move

from . import unnaming

EXPIRED = "The replies behind this answer have expired."
_QUOTES_A_POST = re.compile(r"{{[^}]*\bpost\b")


def delete_posts(
    db: Connection, account: str, revision: int, ids: Collection[str], now: float
) -> None:
    posts.delete(db, account, revision, ids, now)
    unlist_changed(db, account, revision, now)
    for post in ids:
        gone = replies.of_posts(db, account, [post])
        # What has not been read yet may be a stop, which still counts.
        _retract(db, [reply for reply in gone if reply.intent or not reply.post.to_bot], now)
        for ask in outbox.where(db, "about", post):
            if ask.account == account and ask.purpose == "ask":
                _unquote(db, ask)
                if outbox.withdraw(db, ask, "expired", "their post was deleted"):
                    inquiries.wake(db, ask.inquiry, now)
    for request in inquiries.requests_on(db, account, math.inf):
        if request.brief.origin in ids:
            _erase_question(db, request, now)
            inquiries.wake(db, request.id, now)
        elif request.brief.context_post in ids:
            _erase_context(db, request, now)


def unlist_changed(db: Connection, account: str, revision: int, now: float) -> None:
    """A post that was edited or deleted leaves the cards that list it as related."""
    _redraw_cards(db, related.drop_changed(db, account, revision), now)


def _unlist_request(db: Connection, inquiry: Inquiry, now: float) -> None:
    """Search holds a past request's words too: as vectors, and on later requests' cards."""
    if inquiry.campaign is None:
        vectors.drop_request(db, inquiry.id)
        _redraw_cards(db, related.drop_request(db, inquiry.id), now)


def _redraw_cards(db: Connection, requests: Collection[int], now: float) -> None:
    for request in requests:
        for card in (m for m in outbox.where(db, "inquiry", request) if m.purpose == "progress"):
            if card.state == "queued":
                outbox.remove(db, card)
            _blank(db, card)
        inquiries.wake(db, request, now)


def take_back(db: Connection, theirs: Sequence[Incoming], now: float) -> None:
    """Their author withdraws these replies to one inquiry, which only the operator still sees."""
    for reply in theirs:
        replies.change(db, reply.id, withheld="private", reading=None, referrals=())
    if theirs:
        _redraw(db, theirs[0].inquiry, {reply.ask for reply in theirs}, now)


def _erase_context(db: Connection, request: Inquiry, now: float) -> None:
    _unlist_request(db, request, now)
    context = Quote(request.brief.context, block=True)
    brief = replace(request.brief, context="", context_post=None, attachments=())
    for row in outbox.where(db, "inquiry", request.id):
        parts = tuple(Quote(REMOVED, True) if p == context else p for p in row.message.parts)
        outbox.change(db, row.id, message=replace(row.message, parts=parts, attachments=()))
    inquiries.wake(db, request.id, now, brief=brief)


def expire(db: Connection, account: str, before: float, now: float) -> None:
    """Posts from before then go, with every copy. An inquiry under way keeps what it needs."""
    posts.expire(db, account, before)
    _redraw_cards(db, related.expire(db, account, before), now)
    for ask in outbox.orphaned(db, account):
        if ask.state not in PENDING:
            _unquote(db, ask)
    for request in inquiries.requests_on(db, account, before):
        if request.state not in UNDER_WAY:
            _erase_question(db, request, now, place=None)
    old = replies.older(db, account, before)
    _blank_questions_about(db, old)
    replies.remove(db, [reply for reply in old if reply.inquiry is None])
    for inquiry in {reply.inquiry for reply in old if reply.inquiry}:
        if (case := inquiries.load(db, inquiry)) and case.inquiry.state not in UNDER_WAY:
            _keep_figures(db, case, [reply for reply in old if reply.inquiry == inquiry], now)


def _keep_figures(db: Connection, case: Case, old: Sequence[Incoming], now: float) -> None:
    """A number or a category is nobody's words, so a campaign's series outlives its replies."""
    answer = case.inquiry.answer or Answer(value=None, summary="")
    readings = {reply.id: reply.reading for reply in case.replies}
    for reply in old:
        value = reply.reading.value if reply.reading else None
        if isinstance(value, str) and value not in answer.shares:
            readings[reply.id] = None
        post = replace(reply.post, text=REMOVED, mentions=(), attachments=())
        replies.change(db, reply.id, post=post, text=REMOVED, reading=readings[reply.id])
    _unlist_request(db, case.inquiry, now)
    _drop_copies(db, case, {reply.ask for reply in old}, EXPIRED if answer.voices else "")
    if any(readings.values()) or not answer.voices:
        inquiries.wake(db, case.inquiry.id, now)


def erase_person(db: Connection, who: Who, now: float) -> None:
    """All that stays is their id, with their choices and the confirmations of them."""
    identities = people.identities(db, who)
    people.change_consent(db, who, topics=(), unwanted_topics=())
    for one in identities:
        if one.account in {row.name for row in accounts.everyone(db)}:
            revision = accounts.next_revision(db, one.account)
            delete_posts(db, one.account, revision, set(posts.written_by(db, one)), now)
            for request in inquiries.requests_on(db, one.account, math.inf):
                if request.brief.author == one.person:  # perhaps passed on by someone else
                    _erase_question(db, request, now)
                    inquiries.wake(db, request.id, now)
            profile = people.profiles(db, [one]).get(one)
            if profile:
                people.erase(db, one, revision)
            unnamed = [
                replace(post, mentions=tuple(p for p in post.mentions if p != one.person))
                for post in posts.mentioning(db, one)
            ]
            posts.store(db, one.account, revision, unnamed)
            for inquiry in unnaming.unname(db, one, profile or Person(one.person), revision):
                _redraw(db, inquiry, (), now)
            unlist_changed(db, one.account, revision, now)
        _retract(db, replies.by(db, one), now)
        for message in (m for m in outbox.where(db, "who", one) if not m.is_confirmation):
            outbox.withdraw(db, message, "rejected", "they have been forgotten")
            _blank(db, message, who=None, reason="", evidence=None, about=None, receipt=None)
            _redraw(db, message.inquiry, [message.id], now)
    for request in inquiries.requested_by(db, identities, None):
        _erase_question(db, request, now, place=None)
        inquiries.wake(db, request.id, now, requester=None)


def _erase_question(db: Connection, request: Inquiry, now: float, **brief: None) -> None:
    """That ends a request, and nothing more is made of its answer."""
    if request.state == "waiting":
        return inquiries.remove(db, request.id)
    _unlist_request(db, request, now)
    related.store(db, request.id, ())
    inquiries.change(
        db,
        request.id,
        brief=replace(
            request.brief, question=REMOVED, author=None, context="", attachments=(), **brief
        ),
        audience=REMOVED,
    )
    if request.state in UNDER_WAY:
        move(db, request, Move.CANCEL, now)
    for message in outbox.where(db, "inquiry", request.id):
        outbox.withdraw(db, message, "rejected", "the question was removed")
        _blank(db, message)
        for other in outbox.where(db, "who", message.who) if message.purpose == "ask" else ():
            buttons = other.message.actions if other.purpose == "notice" else ()
            if len(kept := [b for b in buttons if not b.value.endswith(message.key)]) < len(
                buttons
            ):
                # It asked which question a reply was for, and its words may list this one.
                blank = replace(other.message, parts=(Text(REMOVED),), actions=tuple(kept))
                outbox.change(db, other.id, message=replace(blank, numbered=False))
    return None


def _unquote(db: Connection, ask: Outgoing) -> None:
    """Its own words stay, so that a reply which repeats them is still told from a stop."""
    inquiry = inquiries.get(db, ask.inquiry or 0)
    if inquiry and _QUOTES_A_POST.search(inquiry.brief.template or ""):
        parts = tuple(Quote(REMOVED) if isinstance(p, Quote) else p for p in ask.message.parts)
        message = replace(ask.message, parts=parts)
        outbox.change(db, ask.id, message=message, question=inquiry.brief.question)
        if ask.receipt and ask.post is None:  # a draft's link holds the whole message
            outbox.withdraw(db, ask, "expired", "their post is gone")
            outbox.change(db, ask.id, receipt=None)
    outbox.change(db, ask.id, evidence=None)


def _drop_reminder(db: Connection, ask: Outgoing, said: Sequence[str]) -> None:
    """A follow-up reminds people of what they said."""
    parts = tuple(
        Quote(REMOVED, part.block)
        if isinstance(part, Quote) and any(text[:50] in part.text for text in said if text)
        else part
        for part in ask.message.parts
    )
    outbox.change(db, ask.id, message=replace(ask.message, parts=parts))


def _retract(db: Connection, gone: Sequence[Incoming], now: float) -> None:
    replies.remove(db, gone)
    _blank_questions_about(db, gone)
    for who in {reply.who for reply in gone if reply.reading}:
        for ask in (m for m in outbox.where(db, "who", who) if m.why == "answered"):
            _drop_reminder(db, ask, [reply.text for reply in gone if reply.who == who])
    for inquiry in {reply.inquiry for reply in gone}:
        _redraw(db, inquiry, {reply.ask for reply in gone}, now)


def _blank_questions_about(db: Connection, gone: Sequence[Incoming]) -> None:
    """A question about what someone meant quotes their first words."""
    for reply in (reply for reply in gone if reply.withheld or reply.confirmed_at):
        for note in outbox.where(db, "about", reply.post_id):
            if note.who == reply.who and note.message.actions and note.purpose == "notice":
                outbox.withdraw(db, note, "expired", "the reply is gone")
                _blank(db, note)


def _redraw(db: Connection, inquiry: int | None, asks: Collection[int | None], now: float) -> None:
    """The next step makes the answer anew."""
    if inquiry is not None and (case := inquiries.load(db, inquiry)):
        _unlist_request(db, case.inquiry, now)
        _drop_copies(db, case, asks, "")
        inquiries.wake(db, inquiry, now)


def _drop_copies(db: Connection, case: Case, asks: Collection[int | None], summary: str) -> None:
    """Of an inquiry's evidence: its answer, and the messages that hold it."""
    inquiry = case.inquiry
    blank = Answer(
        value=None, summary=summary, voices=inquiry.answer.voices if inquiry.answer else 0
    )
    inquiries.change(db, inquiry.id, answer=blank, brief=replace(inquiry.brief, summary=None))
    for message in case.messages:
        someone_elses = message.purpose == "relay" and message.follows not in asks
        if message.purpose not in ("ask", "call") and not someone_elses:
            if message.state == "queued":
                outbox.remove(db, message)  # it is queued again if still called for
            _blank(db, message)


def _blank(db: Connection, row: Outgoing, **columns: object) -> None:
    message = replace(row.message, parts=(Text(REMOVED),), actions=(), title="", attachments=())
    if "who" in columns:
        message = replace(message, to=REMOVED, channel="", thread=None, reply_to=None)
    outbox.change(db, row.id, message=message, question="", **columns)
