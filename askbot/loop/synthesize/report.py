"""Tell those who are waiting: the requester, the campaign's channels and webhooks, the helpers."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from askbot.config.settings import Delivery
from askbot.contracts.desk import Place
from askbot.contracts.messages import Message, Text
from askbot.contracts.records import PUBLIC
from askbot.contracts.views import UNDER_WAY, InquiryView
from askbot.ledger import Connection
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Inquiry
from askbot.ledger.views import inquiry_view
from askbot.loop.ask import webhooks
from askbot.loop.ask.compose import message_key
from askbot.loop.ask.notes import envelope, profile, queue, queue_note, requesters_place, under
from askbot.loop.context import Loop
from askbot.writing.reports import write_note, write_progress

from .combine import Progress

IN_PUBLIC = "a public post"  # what people are told of a delivery that outsiders can read


def to_requester(db: Connection, loop: Loop, case: Case, cited: Collection[str] = ()) -> None:
    """Keep one message up to date. Where messages cannot be edited: one receipt, one answer."""
    inquiry, place = case.inquiry, case.inquiry.brief.place
    if place is None or inquiry.requester is None or inquiry.account not in loop.accounts:
        return
    account, under_way = loop.accounts[inquiry.account], inquiry.state in UNDER_WAY
    rules = account.adapter.rules
    cards = [message for message in case.messages if message.purpose == "progress"]
    if inquiry.audience == REMOVED and not (rules.editable and cards and cards[0].post):
        return  # nothing new is posted under a question that was deleted
    if rules.editable:
        unsent = cards and cards[-1].state == "queued"
        key = cards[-1].key if unsent else message_key(inquiry, "progress", len(cards))
    elif not under_way or (inquiry.state == "new" and rules.unprompted):
        key = message_key(inquiry, "progress", under_way)
    else:
        return
    message = write_progress(
        envelope(loop, key, "progress", inquiry.requester, place),
        account.fits,
        inquiry_view(db, case),
        cited,
        may_read=lambda other: loop.may_read(inquiry.account, other),
        terse=not rules.unprompted,
    )
    last = cards[-1].message if cards else None
    if last is None or (last.parts, last.actions) != (message.parts, message.actions):
        edits = cards[0].id if cards and rules.editable and key != cards[0].key else None
        queue(db, inquiry.account, message, inquiry=inquiry.id, follows=edits)


def results(db: Connection, loop: Loop, case: Case, before: Inquiry, progress: Progress) -> None:
    """Runs again on each late reply, edit or deletion; the keys see that each is told once."""
    if case.inquiry.state == "review":
        return
    _call_requester(db, loop, case, before, progress)
    if case.inquiry.state != "cancelled":
        _deliver(db, loop, case)
    if case.inquiry.brief.thank:
        _thank(db, loop, case, progress)


def _call_requester(
    db: Connection, loop: Loop, case: Case, before: Inquiry, progress: Progress
) -> None:
    """An edit notifies nobody, so the end, and each late reply, gets a line of its own."""
    inquiry, place = case.inquiry, requesters_place(case)
    if inquiry.requester is None or place is None or inquiry.account not in loop.accounts:
        return

    def tell(about: object, note: str, **values: Any) -> None:
        assert inquiry.requester and place
        key = message_key(inquiry, "notice", about)
        queue_note(
            db, loop, key, "notice", inquiry.requester, place, note, inquiry=inquiry.id, **values
        )

    if before.state == "open" and loop.accounts[inquiry.account].adapter.rules.editable:
        tell("finished", "finished", answered=bool(progress.replies))
    if before.state not in UNDER_WAY and inquiry.state != "cancelled":
        for reply in case.replies:
            if reply.late and (str(reply.id) in progress.cited or reply.intent == "foreign"):
                tell(reply.id, "late", name=profile(db, reply.who).label, text=reply.text)


def _deliver(db: Connection, loop: Loop, case: Case) -> None:
    inquiry = case.inquiry
    campaign = loop.settings.campaigns.get(inquiry.campaign or "")
    if campaign is None or not campaign.deliver:
        return
    view = inquiry_view(db, case)
    for target in campaign.deliver:
        if target.webhook:
            address = webhooks.address_of(target.webhook)
            key = message_key(inquiry, "answer", address, inquiry.state == "unanswered")
            body = (Text(webhooks.payload(view)),)
            queue(
                db,
                "",
                Message(key, "answer", body, loop.clock(), channel=address),
                inquiry=inquiry.id,
            )
        elif target.account and target.channel and _may_publish(case, view, target):
            key = message_key(inquiry, "answer", target.account, target.channel)
            blank = envelope(loop, key, "answer", None, Place(channel=target.channel))
            blank = replace(blank, title=view.question[:200])
            fits = loop.accounts[target.account].fits
            message = write_note(blank, fits, "delivery", view=view, question=view.question)
            queue(db, target.account, message, inquiry=inquiry.id)


def place_of(target: Delivery, home: str) -> str:
    """A channel that an answer goes to, as people on the account `home` are told of it."""
    channel = f"#{(target.channel or '').lstrip('#')}"
    return channel if target.account == home else f"{channel} on {target.account}"


def _may_publish(case: Case, view: InquiryView, target: Delivery) -> bool:
    """Only where those who replied were told, and only if there is something to say."""
    places = {IN_PUBLIC, place_of(target, case.inquiry.account)}
    told = not places.isdisjoint(case.inquiry.brief.delivered_to)
    return told and bool(view.answer and view.answer.voices)


def _thank(db: Connection, loop: Loop, case: Case, progress: Progress) -> None:
    inquiry, by_id = case.inquiry, {str(reply.id): reply for reply in case.replies}
    helpers = [by_id[voice.cites[-1]] for voice in progress.voices if not voice.earlier]
    sources = [by_id[cite] for voice in progress.voices for cite in voice.cites]
    all_public = all(r.post.audience == PUBLIC and not r.post.direct for r in sources)
    for reply in helpers:
        account = loop.accounts.get(reply.account)
        if account is None or not account.adapter.rules.thanks:
            continue
        if reply.ask is None and not reply.post.to_bot:
            continue  # they were talking to the requester, who sees their name in the answer
        # The result holds the others' words, so it goes only where they were told it might.
        for_operator = inquiry.campaign or not inquiry.account
        told = for_operator or (inquiry.audience, inquiry.account) == (PUBLIC, reply.account)
        readable = all(loop.may_read(reply.account, r.account) for r in sources if r.earlier)
        same_place = all_public and {r.account for r in sources} == {reply.account}
        share = told and readable and (reply.post.direct or same_place) and len(progress.voices) > 1
        queue_note(
            db,
            loop,
            message_key(inquiry, "thanks", reply.who),
            "thanks",
            reply.who,
            under(reply.post),
            "thanks",
            inquiry=inquiry.id,
            summary=progress.answer.summary if share and inquiry.state != "cancelled" else "",
        )
