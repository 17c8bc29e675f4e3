"""Rows as people are shown them."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace
from sqlalchemy import Connection

from askbot.contracts.desk import spec_name
from askbot.contracts.records import Person, Who
from askbot.contracts.views import OUT, PENDING, AskView, InquiryView, QuestionBack, ReplyView

from . import inquiries, people, posts, related, replies
from .inquiries import Case
from .rows import BALLOT, Incoming, Inquiry, Outgoing

FORGOTTEN = Who("", "")


def inquiry_view(db: Connection, case: Case) -> InquiryView:
    inquiry, brief = case.inquiry, case.inquiry.brief
    if brief.anonymous:
        case = _without_ties(case)
    whos = {ask.who for ask in case.asks if ask.who} | {reply.who for reply in case.replies}
    whos |= {Who(reply.account, person) for reply in case.replies for person in reply.referrals}
    profiles = people.profiles(db, whos)
    return InquiryView(
        id=inquiry.id,
        campaign=inquiry.campaign,
        subject=inquiry.subject,
        question=brief.question,
        state=inquiry.state,
        requester=inquiry.requester,
        accounts=brief.accounts,
        kind=spec_name(brief.answer),
        strategy=spec_name(brief.strategy),
        want=brief.want,
        within=brief.within,
        opened_at=inquiry.opened_at,
        deadline=inquiry.deadline,
        closed_at=inquiry.closed_at,
        answer=inquiry.answer,
        shortfall=inquiry.shortfall,
        helpful=inquiry.helpful,
        asks=tuple(
            replace(ask_view(ask, profiles), evidence_url=_evidence_url(db, ask))
            for ask in case.asks
        ),
        replies=tuple(reply_view(reply, profiles) for reply in case.replies),
        context=brief.context,
        program=brief.program,
        questions_back=tuple(
            QuestionBack(reply.id, _name(reply.who, profiles), reply.text)
            for reply in case.questions_back
        ),
        follows=brief.follows,
        anonymous=brief.anonymous,
        summary_edited=brief.summary is not None,
        related=related.of(db, inquiry.id) if brief.place else (),
        nobody_fits=inquiry.nobody_fits,
        waits=brief.waits,
        call_in=brief.call_in.name if brief.call_in else None,
        called=any(m.purpose == "call" and m.state in (*PENDING, *OUT) for m in case.messages),
    )


def _without_ties(case: Case) -> Case:
    """An anonymous inquiry shows who was asked, but not who replied, and only ballots."""
    asks = [
        replace(row, replied_at=None, note="" if row.state == "sent" else row.note)
        for row in case.messages
    ]
    ballots = [reply for reply in case.replies if reply.post_id.startswith(BALLOT)]
    return Case(case.inquiry, asks, [ballot for ballot in ballots if ballot.intent == "answer"])


def _evidence_url(db: Connection, ask: Outgoing) -> str | None:
    post = posts.get(db, ask.account, ask.evidence) if ask.state == "proposed" else None
    return post.url if post else None


def _name(who: Who | None, profiles: Mapping[Who, Person]) -> str:
    if who is None:
        return "a forgotten person"
    return profiles[who].label if who in profiles else who.person


def ask_view(ask: Outgoing, profiles: Mapping[Who, Person]) -> AskView:
    return AskView(
        id=ask.id,
        key=ask.key,
        inquiry=ask.inquiry or 0,
        who=ask.who or FORGOTTEN,
        name=_name(ask.who, profiles),
        state=ask.state,
        reason=ask.reason,
        chance=ask.chance,
        at_random=ask.at_random,
        text=ask.message.plain,
        question=ask.question,
        note=ask.note,
        url=ask.receipt.url if ask.receipt else None,
        asked_at=ask.claimed_at,
        replied_at=ask.replied_at,
        expires_at=ask.expires_at,
    )


def reply_view(reply: Incoming, profiles: Mapping[Who, Person]) -> ReplyView:
    is_ballot = reply.post_id.startswith(BALLOT)
    return ReplyView(
        id=reply.id,
        who=FORGOTTEN if is_ballot else reply.who,
        name="Anonymous" if is_ballot else _name(reply.who, profiles),
        at=reply.at,
        text=reply.post.text,
        intent=reply.intent,
        reading=reply.reading,
        url=None if reply.post.direct else reply.post.url,
        audience=reply.post.audience,
        volunteer=reply.ask is None and not (reply.earlier or is_ballot),
        earlier=reply.earlier,
        corrected=reply.corrected,
        excluded=reply.excluded,
        attached=reply.attached,
        withheld=reply.withheld,
        referred={one: _name(Who(reply.account, one), profiles) for one in reply.referrals},
    )


def inquiry_views(db: Connection, rows: Iterable[Inquiry]) -> list[InquiryView]:
    cases = (inquiries.load(db, row.id) for row in rows if row.state != "waiting")
    return [inquiry_view(db, case) for case in cases if case]


def shared_replies(view: InquiryView) -> tuple[ReplyView, ...]:
    """The replies whose words a requester may see."""
    return tuple(
        reply
        for reply in view.replies
        if not (reply.withheld or reply.excluded)
        if reply.intent in ("answer", "question", "referral")
    )


def unplaced_replies(db: Connection) -> list[ReplyView]:
    """Withheld replies that belong to no inquiry yet, oldest first."""
    rows = [reply for reply in replies.withheld(db) if reply.inquiry is None]
    profiles = people.profiles(db, {reply.who for reply in rows})
    return [reply_view(reply, profiles) for reply in rows]
