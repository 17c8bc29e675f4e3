"""Send a campaign's answer to its channels and webhooks, and keep what was sent true."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from askbot.config.settings import Delivery
from askbot.contracts.desk import Place
from askbot.contracts.messages import Message, Text
from askbot.contracts.time import HOUR, MINUTE
from askbot.contracts.views import OUT, UNDER_WAY, InquiryView
from askbot.ledger import Connection, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Outgoing
from askbot.ledger.views import inquiry_view
from askbot.loop.ask import webhooks
from askbot.loop.ask.compose import message_key
from askbot.loop.ask.notes import envelope, queue
from askbot.loop.context import Loop, digest
from askbot.writing.notes import write_note

IN_PUBLIC = "a public post"  # what people are told of a delivery that outsiders can read
FIRST_LULL, LATER_LULL = 10 * MINUTE, HOUR  # with no change, before a correction is posted

Write = Callable[[str, int], Message]
"""The result under a key. The number is of the corrections so far, with this one."""


class Result(NamedTuple):
    """An answer as one destination gets it."""

    account: str  # empty for a webhook
    place: str  # as the operator is told of it
    message: Message
    says: str  # a digest of its content, which outlasts the erasure of its words
    earlier: list[Outgoing]  # the results that this destination has had, or may have
    untried: Outgoing | None  # one that is still waiting to go there


def deliver(db: Connection, loop: Loop, case: Case, in_words: bool) -> None:
    """Post each result, edit it, or follow it with a correction once it has stopped changing."""
    expired = was_published(case) and any(reply.text == REMOVED for reply in case.replies)
    if case.inquiry.state in ("review", "cancelled") or expired:
        return
    for account, _, message, says, earlier, untried in results(db, loop, case, in_words):
        if untried and untried.topic == says:
            continue
        if untried:
            outbox.remove(db, untried)
        if not earlier:
            queue(db, account, message, inquiry=case.inquiry.id, topic=says)
        elif earlier[-1].topic != says:
            anew = not _edits(loop, account)
            lull = anew * (FIRST_LULL if len(earlier) == 1 else LATER_LULL)
            columns = {"inquiry": case.inquiry.id, "follows": earlier[0].id, "anew": anew}
            queue(db, account, message, lull, topic=says, **columns)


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
            key = message_key(inquiry, "answer", address, False)
            write = partial(_webhook, loop, view, address)
            found.append(_result(loop, case, "", "a webhook", key, write))
        elif target.account and target.channel and _were_told(case, target):
            key = message_key(inquiry, "answer", target.account, target.channel)
            if (view.answer and view.answer.voices) or outbox.with_key(db, key):
                write = partial(_post, loop, view, in_words, target.account, target.channel)
                found.append(_result(loop, case, target.account, place_of(target, ""), key, write))
    return found


def was_published(case: Case) -> bool:
    """Some result of it has gone out, so the next one is a correction."""
    return any(row.purpose == "answer" and row.state in OUT for row in case.messages)


def place_of(target: Delivery, home: str) -> str:
    """A channel that an answer goes to, as people on the account `home` are told of it."""
    channel = f"#{(target.channel or '').lstrip('#')}"
    return channel if target.account == home else f"{channel} on {target.account}"


def _result(loop: Loop, case: Case, account: str, place: str, key: str, write: Write) -> Result:
    """After a try a message may have arrived, so new words never go out under its key."""
    earlier = [row for row in case.messages if row.key == key]
    earlier += [row for row in case.messages if earlier and row.follows == earlier[0].id]
    waits = earlier and earlier[-1].state == "queued" and not earlier[-1].attempts
    untried = earlier.pop() if waits else None
    message = unmarked = write(key, 0)
    if earlier:
        correction = 0 if _edits(loop, account) else len(earlier)
        message = write(f"answer-{digest(key, earlier[-1].id)}", correction)
    return Result(account, place, message, digest(unmarked.plain), earlier, untried)


def _edits(loop: Loop, account: str) -> bool:
    return bool(account) and loop.accounts[account].adapter.rules.editable


def _webhook(loop: Loop, view: InquiryView, address: str, key: str, correction: int) -> Message:
    body = (Text(webhooks.payload(view, correction)),)
    return Message(key, "answer", body, loop.clock(), channel=address)


def _post(
    loop: Loop,
    view: InquiryView,
    in_words: bool,
    account: str,
    channel: str,
    key: str,
    correction: int,
) -> Message:
    blank = envelope(loop, key, "answer", None, Place(channel=channel))
    return write_note(
        replace(blank, title=f"{'Correction: ' * bool(correction)}{view.question}"[:200]),
        loop.accounts[account].fits,
        "delivery",
        view=view,
        question=view.question,
        in_words=in_words,
        correction=bool(correction),
        stands=bool(view.answer and view.answer.voices),
    )


def _were_told(case: Case, target: Delivery) -> bool:
    """A result goes only where those who replied were told that it would."""
    places = {IN_PUBLIC, place_of(target, case.inquiry.account)}
    return not places.isdisjoint(case.inquiry.brief.delivered_to)


def to_program(db: Connection, loop: Loop, case: Case) -> None:
    """Post each question back, the end, and any later change to the answer."""
    inquiry = case.inquiry
    if inquiry.brief.webhook is None or (inquiry.state in UNDER_WAY and not case.questions_back):
        return
    news = [question.id for question in case.questions_back] or (inquiry.state, inquiry.answer)
    body = (Text(webhooks.payload(inquiry_view(db, case))),)
    key, address = message_key(inquiry, "answer", news), inquiry.brief.webhook
    message = Message(
        key, "answer", body, loop.clock(), channel=address, subject=inquiry.brief.program
    )
    queue(db, "", message, inquiry=inquiry.id)
