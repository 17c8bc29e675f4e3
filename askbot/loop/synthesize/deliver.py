"""Send a campaign's answer to its channels and webhooks."""

from typing import NamedTuple

from msgspec.structs import replace

from askbot.config.settings import Delivery
from askbot.contracts.desk import Place
from askbot.contracts.messages import Message, Text
from askbot.contracts.views import InquiryView
from askbot.ledger import Connection
from askbot.ledger.inquiries import Case
from askbot.ledger.views import inquiry_view
from askbot.loop.ask import webhooks
from askbot.loop.ask.compose import message_key
from askbot.loop.ask.notes import envelope, queue
from askbot.loop.context import Loop
from askbot.writing.notes import write_note

IN_PUBLIC = "a public post"  # what people are told of a delivery that outsiders can read


class Result(NamedTuple):
    """An answer as one destination gets it."""

    account: str  # empty for a webhook
    place: str  # as the operator is told of it
    message: Message


def deliver(db: Connection, loop: Loop, case: Case, in_words: bool) -> None:
    if case.inquiry.state not in ("review", "cancelled"):
        for result in results(db, loop, case, in_words):
            queue(db, result.account, result.message, inquiry=case.inquiry.id)


def results(db: Connection, loop: Loop, case: Case, in_words: bool) -> list[Result]:
    """What `deliver` would send. It writes nothing, so that review can show these very messages."""
    inquiry = case.inquiry
    campaign = loop.settings.campaigns.get(inquiry.campaign or "")
    if campaign is None or not campaign.deliver:
        return []
    view, found = inquiry_view(db, case), []
    for target in campaign.deliver:
        if target.webhook:
            address = webhooks.address_of(target.webhook)
            key = message_key(inquiry, "answer", address, inquiry.state == "unanswered")
            body = (Text(webhooks.payload(view)),)
            message = Message(key, "answer", body, loop.clock(), channel=address)
            found.append(Result("", "a webhook", message))
        elif target.account and target.channel and _may_publish(case, view, target):
            key = message_key(inquiry, "answer", target.account, target.channel)
            blank = envelope(loop, key, "answer", None, Place(channel=target.channel))
            blank = replace(blank, title=view.question[:200])
            fits = loop.accounts[target.account].fits
            message = write_note(
                blank, fits, "delivery", view=view, question=view.question, in_words=in_words
            )
            found.append(Result(target.account, place_of(target, ""), message))
    return found


def place_of(target: Delivery, home: str) -> str:
    """A channel that an answer goes to, as people on the account `home` are told of it."""
    channel = f"#{(target.channel or '').lstrip('#')}"
    return channel if target.account == home else f"{channel} on {target.account}"


def _may_publish(case: Case, view: InquiryView, target: Delivery) -> bool:
    """Only where those who replied were told, and only if there is something to say."""
    places = {IN_PUBLIC, place_of(target, case.inquiry.account)}
    told = not places.isdisjoint(case.inquiry.brief.delivered_to)
    return told and bool(view.answer and view.answer.voices)
