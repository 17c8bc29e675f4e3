"""Change a request: its shortlist before it goes out, and its words whenever they are edited."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from askbot.config.plugins import load_strategy
from askbot.config.settings import MAX_QUESTION
from askbot.contracts.desk import Revision, spec_name
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Post, Who
from askbot.contracts.strategy import Pick
from askbot.contracts.views import PENDING, UNDER_WAY
from askbot.contracts.wording import clip, without_leading_mentions
from askbot.ledger import Connection, inquiries, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Brief, Inquiry
from askbot.loop.ask import compose
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import keep_current, profile
from askbot.loop.context import Loop, digest
from askbot.loop.recommend.eligibility import barred

from . import validation

LONGEST_CONTEXT = 2000


def topic_of(brief: Brief) -> str:
    """Requests with the same words share a topic, and so a cooldown."""
    return digest(*re.findall(r"\w+", f"{brief.question} {brief.context}".casefold()))


def revise(db: Connection, loop: Loop, case: Case, revision: Revision) -> None:
    held = case.inquiry.state == "shortlisted"
    found_nobody = case.inquiry.state == "open" and case.inquiry.nobody_fits and not case.live_asks
    if not (held or found_nobody):
        raise NotAllowed("It is too late to change this request.")
    brief = case.inquiry.brief
    question = (revision.question or brief.question).strip()
    within = brief.within if revision.within is None else revision.within
    brief = replace(brief, question=question, within=within)
    afresh = revision.strategy not in (None, spec_name(brief.strategy))
    if afresh and revision.strategy:
        load_strategy(revision.strategy, "strategy")
        brief = replace(brief, strategy=revision.strategy)
    revised = replace(case.inquiry, brief=brief, topic=topic_of(brief))
    revised = validation.checked(loop, revised)
    listed = [row for row in case.asks if row.state == "proposed"]
    for row in listed:
        if row.who in revision.drop:
            outbox.withdraw(db, row, "rejected", "the requester dropped them")
        elif afresh and row.why != "chosen":
            outbox.remove(db, row)
        else:
            compose.reword(db, loop, revised, row)
    for who in set(revision.add) - {row.who for row in listed}:
        choose(db, loop, revised, who, "chosen by the requester", held=held)
    asks = [row for row in outbox.where(db, "inquiry", revised.id) if row.purpose == "ask"]
    if sum(row.state in PENDING for row in asks) > brief.max_asks:
        raise NotAllowed(f"One request can go to {brief.max_asks} people at most.")
    reworded = revised.nobody_fits and revised.topic != case.inquiry.topic and not asks
    hold_until = None if afresh or reworded else revised.hold_until
    inquiries.wake(
        db,
        revised.id,
        loop.clock(),
        brief=revised.brief,
        topic=revised.topic,
        hold_until=hold_until,
    )


def choose(
    db: Connection,
    loop: Loop,
    inquiry: Inquiry,
    who: Who,
    reason: str,
    *,
    held: bool,
    post: Post | None = None,
    question: str | None = None,
) -> None:
    """A person's own choice of whom to ask passes the same gate as a strategy's."""
    person = profile(db, who)
    if who.account not in inquiry.brief.accounts or who == inquiry.requester:
        raise NotAllowed(f"{person.label} can't be asked this question.")
    gate = Gate(db, loop.settings, who.account, [who.person], loop.clock())
    if why := barred(loop, gate, inquiry, person, post):
        # Whether someone has opted out is no business of a colleague's.
        detail = "" if inquiry.requester and (held or inquiry.nobody_fits) else f": {why}"
        raise NotAllowed(f"{person.label} can't be asked right now{detail}.")
    if dropped := outbox.with_key(db, compose.message_key(inquiry, "ask", *who)):
        outbox.remove(db, dropped)
    recipient = compose.Recipient(
        account=who.account,
        person=person,
        pick=Pick(who.person, reason),
        why="posted" if post else "chosen",
        post=post,
        question=question,
    )
    compose.propose(db, loop, inquiry, recipient, held)


def follow_edits(db: Connection, loop: Loop, account: str, edited: Sequence[Post]) -> None:
    """An edit to the post behind a question or its context holds in every copy of it."""
    by_id = {post.id: post for post in edited}
    for request in inquiries.made_from(db, account, by_id):
        brief = request.brief
        origin, parent = by_id.get(brief.origin or ""), by_id.get(brief.context_post or "")
        if origin and brief.origin_digest not in (None, digest(origin.text)):
            question = clip(without_leading_mentions(origin.text), MAX_QUESTION) or REMOVED
            brief = replace(brief, question=question, origin_digest=digest(origin.text))
        if parent:
            brief = replace(
                brief, context=clip(without_leading_mentions(parent.text), LONGEST_CONTEXT)
            )
        if brief != request.brief and request.state != "waiting":
            _rewrite(db, loop, replace(request, brief=brief))


def _rewrite(db: Connection, loop: Loop, request: Inquiry) -> None:
    messages = outbox.where(db, "inquiry", request.id)
    asks = [row for row in messages if row.purpose == "ask" and row.account in loop.accounts]
    if request.state in UNDER_WAY and all(row.state in PENDING for row in asks):
        request = replace(request, topic=topic_of(request.brief))
    for row in asks:
        message = compose.reword(db, loop, request, row)
        if (
            row.state in ("claimed", "sent", "unknown")
            and loop.accounts[row.account].adapter.rules.editable
        ):
            keep_current(
                db, row.account, request, messages, replace(message, purpose="notice"), row
            )
    inquiries.wake(db, request.id, loop.clock(), brief=request.brief, topic=request.topic)
