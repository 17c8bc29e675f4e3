"""Word the question for each chosen person, and put it in the outbox."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from askbot.contracts.desk import spec_name
from askbot.contracts.errors import InputError
from askbot.contracts.messages import Action, Message, Part, Quote, Text, Why, plain
from askbot.contracts.records import PUBLIC, Person, Post, Who
from askbot.contracts.strategy import Pick
from askbot.ledger import Connection, outbox, posts, replies
from askbot.ledger.rows import Inquiry, Outgoing
from askbot.loop.context import Loop, digest
from askbot.writing.asks import SeenBy, Wording, campaign_question, write_ask
from askbot.writing.long_text import beginning

from .notes import passable, profile

_BUTTONS = {"pass": "I don't know", "suggest": "Suggest someone", "stop": "Stop asking me"}
# A shortlist is read by colleagues, so it never says how likely someone is to reply.
_GROUNDS: dict[Why, str] = {
    "knows": "has written about this",
    "topic": "this is one of their topics",
    "active": "has been active here lately",
    "referred": "suggested by someone who was asked",
    "answered": "answered your earlier question",
    "chosen": "added by hand",
}
_LONGEST_REMINDER = 500
_LONGEST_NAME = Person("0" * 19, name="W" * 30, handle="w" * 15)


@dataclass(kw_only=True)
class Recipient:
    """A person to ask, and what the wording depends on."""

    account: str
    person: Person
    pick: Pick
    why: Why
    post: Post | None = None  # theirs, which is why they are asked
    chance: float | None = None
    asked_before: bool = False
    local_hour: int | None = None
    question: str | None = None  # the operator's own wording, for this one person


class Background(NamedTuple):
    """What an ask says besides its question."""

    requester: str | None = None
    context: str = ""
    their_answer: str = ""  # to the request that this one follows up


def message_key(inquiry: Inquiry, purpose: str, *about: object) -> str:
    return f"{purpose}-{inquiry.fingerprint}{digest(inquiry.opened_at, *about)[:12]}"


def needs_approval(loop: Loop, inquiry: Inquiry) -> bool:
    """Turning review on holds back an inquiry that is already open, too."""
    campaign = loop.settings.campaigns.get(inquiry.campaign or "")
    review = {*inquiry.brief.review, *(campaign.review if campaign else ())}
    return inquiry.state == "shortlisted" or not review.isdisjoint(("people", "question"))


def compose(
    db: Connection, loop: Loop, inquiry: Inquiry, recipient: Recipient
) -> tuple[str, Message]:
    """The question as this person would be asked it, and the whole message around it."""
    question = _question(loop, inquiry, recipient)
    return plain(question), _write(
        loop, inquiry, recipient, question, _background(db, loop, inquiry, recipient)
    )


def propose(db: Connection, loop: Loop, inquiry: Inquiry, recipient: Recipient, held: bool) -> bool:
    """The key is the inquiry and the person, so that the ledger itself refuses a second ask."""
    who = Who(recipient.account, recipient.person.id)
    if held:
        recipient.local_hour = None  # it may be another time of day when it leaves
    question, message = compose(db, loop, inquiry, recipient)
    grounds = recipient.pick.grounds or _GROUNDS.get(recipient.why, "")
    row = Outgoing(
        key=message.key,
        account=recipient.account,
        purpose="ask",
        inquiry=inquiry.id,
        who=who,
        state="proposed" if held else "queued",
        message=message,
        about=recipient.post.id if recipient.post and inquiry.campaign else None,
        due_at=None if held else loop.clock(),
        expires_at=inquiry.deadline,
        thread=message.thread,
        topic=inquiry.topic,
        question=question,
        why=recipient.why,
        evidence=recipient.post.id if recipient.post else None,
        reason=grounds if inquiry.requester else recipient.pick.reason,
        chance=recipient.chance,
        at_random=recipient.pick.at_random and not inquiry.brief.anonymous,
        anonymous=inquiry.brief.anonymous,
    )
    return outbox.add(db, row)


def reword(
    db: Connection, loop: Loop, inquiry: Inquiry, row: Outgoing, question: str | None = None
) -> Message:
    """Write a message again: with the operator's question, or the inquiry's as it now is."""
    question, message = reworded(db, loop, inquiry, row, question)
    outbox.change(db, row.id, message=message, question=question, topic=inquiry.topic)
    return message


def reworded(
    db: Connection, loop: Loop, inquiry: Inquiry, row: Outgoing, question: str | None
) -> tuple[str, Message]:
    """The question and the message that `reword` would store."""
    recipient = Recipient(
        account=row.account,
        person=profile(db, row.who) if row.who else Person(""),
        pick=Pick("", row.reason),
        why=row.why,
        post=posts.get(db, row.account, row.evidence),
        question=question,
    )
    parts = _question(loop, inquiry, recipient)
    wording = _wording(loop, inquiry, recipient, parts, _background(db, loop, inquiry, recipient))
    return plain(parts), write_ask(row.message, wording, loop.accounts[row.account].fits)


def call(db: Connection, loop: Loop, inquiry: Inquiry, channel: str) -> None:
    """Post the question for anyone to answer."""
    recipient = Recipient(account=inquiry.account, person=Person(""), pick=Pick("", ""), why="call")
    now, key = loop.clock(), message_key(inquiry, "call")
    envelope = Message(
        key, "call", (), now, channel=channel, title=inquiry.brief.question[:100], **_about(inquiry)
    )
    context = inquiry.brief.context if inquiry.audience == PUBLIC else ""
    background = Background(requester_name(db, inquiry), context)
    wording = _wording(loop, inquiry, recipient, _question(loop, inquiry, recipient), background)
    held = needs_approval(loop, inquiry)
    row = Outgoing(
        key=key,
        account=inquiry.account,
        purpose="call",
        inquiry=inquiry.id,
        state="proposed" if held else "queued",
        message=write_ask(envelope, wording, loop.accounts[inquiry.account].fits),
        due_at=None if held else now,
        expires_at=inquiry.deadline,
        question=inquiry.brief.question,
        reason="a public call",
    )
    outbox.add(db, row)


def check_length(loop: Loop, inquiry: Inquiry) -> None:
    """Refuse a question that would not fit, before anything is opened."""
    for account in inquiry.brief.accounts:
        if loop.accounts[account].adapter.rules.recruits or inquiry.campaign:
            post = Post("1", _LONGEST_NAME.id, 0.0, "word " * 100)
            pick = Pick(post.author, "")
            recipient = Recipient(
                account=account, person=_LONGEST_NAME, pick=pick, why="posted", post=post
            )
            requester = _LONGEST_NAME.name if inquiry.requester else inquiry.brief.program or None
            try:
                _write(
                    loop,
                    inquiry,
                    recipient,
                    _question(loop, inquiry, recipient),
                    Background(requester),
                )
            except InputError as error:
                raise InputError(f"on {account}, {error}") from None


def seen_by(inquiry: Inquiry) -> SeenBy:
    if inquiry.requester is None:
        return "program" if inquiry.brief.program else "operator"
    if inquiry.audience == PUBLIC:
        return "everyone"
    return "requester" if inquiry.audience.startswith("direct/") else "channel"


def takes_referrals(inquiry: Inquiry) -> bool:
    return not (inquiry.brief.audience or inquiry.brief.anonymous)


def vote_actions(inquiry: Inquiry, ask_key: str) -> list[Action]:
    labels = inquiry.brief.options
    return [Action("vote", f"{ask_key}:{n}", label) for n, label in enumerate(labels, 1)]


def _background(db: Connection, loop: Loop, inquiry: Inquiry, recipient: Recipient) -> Background:
    """Someone else's post is shown only to people who may read its account."""
    brief, who = inquiry.brief, Who(recipient.account, recipient.person.id)
    parent = posts.get(db, inquiry.account, brief.context_post)
    own_words = parent is None or Who(inquiry.account, parent.author) == inquiry.requester
    readable = own_words or loop.may_read(recipient.account, inquiry.account)
    answered = inquiry.id if brief.recheck else brief.follows
    earlier = replies.by(db, who) if answered else []
    said = [r.text for r in earlier if r.inquiry == answered and r.reading and r.intent == "answer"]
    return Background(
        requester_name(db, inquiry),
        brief.context if readable else "",
        beginning("\n".join(said), _LONGEST_REMINDER),
    )


def requester_name(db: Connection, inquiry: Inquiry) -> str | None:
    if inquiry.requester:
        return profile(db, inquiry.requester).label[:80]
    return inquiry.brief.program or None


def _question(loop: Loop, inquiry: Inquiry, recipient: Recipient) -> tuple[Part, ...]:
    brief = inquiry.brief
    if recipient.question is not None:
        return (Text(recipient.question),)
    if brief.template is None:
        return (Quote(brief.question, block=True),)
    person = recipient.person if recipient.why != "call" else None
    return campaign_question(
        brief.template,
        loop.settings.operator,
        inquiry.subject,
        brief.choices,
        person,
        recipient.post,
    )


def _about(inquiry: Inquiry) -> dict[str, Any]:
    return {
        "campaign": inquiry.campaign or "",
        "subject": inquiry.subject,
        "origin": inquiry.brief.origin,
        "answer": spec_name(inquiry.brief.answer),
    }


def _write(
    loop: Loop,
    inquiry: Inquiry,
    recipient: Recipient,
    question: tuple[Part, ...],
    background: Background,
) -> Message:
    account, place, post = loop.accounts[recipient.account], inquiry.brief.place, recipient.post
    rules, key = (
        account.adapter.rules,
        message_key(inquiry, "ask", recipient.account, recipient.person.id),
    )
    where: dict[str, Any] = {"direct": True}
    if not (rules.ask_directly or inquiry.brief.anonymous):
        public_request = inquiry.account == recipient.account and inquiry.audience == PUBLIC
        if inquiry.campaign and post and not post.direct:
            where = {"channel": post.channel, "thread": post.thread or post.id, "reply_to": post.id}
        elif place and place.thread and public_request:
            where = {"channel": place.channel, "thread": place.thread, "reply_to": place.reply_to}
    envelope = Message(
        key,
        "ask",
        (),
        loop.clock(),
        to=recipient.person.id,
        title=f"A question from {background.requester or loop.settings.operator}",
        actions=(
            *vote_actions(inquiry, key),
            *(
                Action(name, key, label)
                for name, label in _BUTTONS.items()
                if name != "suggest" or takes_referrals(inquiry)
            ),
        ),
        attachments=passable(loop, inquiry.account, recipient.account, inquiry.brief.attachments),
        **where,
        **_about(inquiry),
    )
    return write_ask(
        envelope, _wording(loop, inquiry, recipient, question, background), account.fits
    )


def _wording(
    loop: Loop,
    inquiry: Inquiry,
    recipient: Recipient,
    question: tuple[Part, ...],
    background: Background,
) -> Wording:
    rules = loop.accounts[recipient.account].adapter.rules
    return Wording(
        question=question,
        operator=loop.settings.operator,
        why=recipient.why,
        seen_by=seen_by(inquiry),
        person=recipient.person if recipient.why != "call" else None,
        post=recipient.post,
        subject=inquiry.subject,
        requester=background.requester,
        context=background.context,
        follows_up=inquiry.brief.follows is not None,
        their_answer=background.their_answer,
        recheck=inquiry.brief.recheck and recipient.why == "answered",
        buttons=rules.buttons,
        chat_model=inquiry.brief.chat_model,
        program_owner=inquiry.brief.program_owner,
        delivered_to=inquiry.brief.delivered_to,
        shared=inquiry.brief.thank
        and rules.thanks
        and rules.editable
        and not inquiry.brief.anonymous,
        audience=inquiry.brief.audience,
        anonymous=inquiry.brief.anonymous,
        options=inquiry.brief.options,
        choices=inquiry.brief.choices,
        asked_before=recipient.asked_before,
        local_hour=recipient.local_hour,
    )
