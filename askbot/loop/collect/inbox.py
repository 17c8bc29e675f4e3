"""Read one message that a person sent to the bot, and hand it to whatever it is for."""

import re
from contextlib import suppress

from msgspec.structs import replace

from askbot.contracts.errors import PlatformError
from askbot.contracts.time import DAY, MINUTE
from askbot.ledger import Connection, people, posts, replies
from askbot.ledger.rows import Incoming
from askbot.loop.ask.notes import under
from askbot.loop.ask.sending import look_for
from askbot.loop.chat.judging import second_opinion
from askbot.loop.context import Loop
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.privacy import consent
from askbot.reading import Understood, classify, is_stop_phrase, understand

from . import clarify, filing, relay, typed, unprompted
from .matching import Target, find_target, is_question

_DIGITS = re.compile(r"\d+")
_SHORTEST_AUTO_REPLY = 30  # characters


async def collect(loop: Loop, reply_id: int) -> None:
    def load(db: Connection) -> tuple[Incoming, Target, typed.Order | None] | None:
        if (reply := replies.get(db, reply_id)) is None or reply.due_at is None:
            return None
        target = find_target(db, reply)
        return reply, target, typed.find_order(db, reply, target)

    loaded = await loop.ledger.read(load)
    # Where an unconfirmed ask landed may be all that tells which question this answers.
    if loaded and (in_doubt := [ask for ask in loaded[1].rivals if ask.post is None]):
        for ask in in_doubt:
            await look_for(loop, ask)
        loaded = await loop.ledger.read(load)
    if loaded is None:
        return
    reply, target, order = loaded
    heard = Understood("chatter", reply.post.text) if order else await read(loop, reply, target)
    if order or heard.intent == "stop":
        # A profile links a person to their other identities. A stop is stored with or without.
        with suppress(PlatformError):
            await refresh_profiles(loop, reply.account, [reply.who.person])
    elif heard.intent == "request" or (target.case is None and is_question(heard.text)):
        await refresh_profiles(loop, reply.account, [reply.who.person])  # a guest may not ask
    await loop.ledger.write(_act, loop, reply, target, heard, order)
    if isinstance(order, typed.Typed) and order.command.erases:
        await loop.ledger.scrub()


async def read(loop: Loop, reply: Incoming, target: Target) -> Understood:
    """If the answer kind fails, a stop is still heard. Anything else is read again later."""
    text, asked = reply.post.text, target.ask.message.plain if target.ask else ""
    if target.case is None or (reply.who == target.case.inquiry.requester and not reply.earlier):
        return Understood(await loop.compute(lambda: classify(text, reader=loop.reader)), text)
    inquiry = target.case.inquiry

    def in_context() -> Understood:
        kind, question = loop.kind(inquiry), inquiry.question
        if inquiry.brief.recheck and target.ask and target.ask.why == "answered":
            question = replace(question, text="Is your answer still right?")
        heard = understand(
            text, question, kind, asked=asked, mentions=reply.post.mentions, reader=loop.reader
        )
        return filing.in_context(heard, reply, target, kind, loop.reader)

    try:
        heard = await loop.compute(in_context, inquiry.brief.answer)
    except Exception:
        if (
            is_stop_phrase(text)
            or await loop.compute(lambda: classify(text, asked, reader=loop.reader)) == "stop"
        ):
            return Understood("stop", text)
        raise
    placed = target.ask and not target.rivals and heard.likely != "request"
    if inquiry.brief.chat_model and placed and not reply.confirmed_at:
        return await second_opinion(loop, heard, inquiry.question, loop.kind(inquiry))
    return heard


def _act(
    db: Connection,
    loop: Loop,
    reply: Incoming,
    target: Target,
    heard: Understood,
    order: typed.Order | None,
) -> None:
    if replies.get(db, reply.id) != reply:
        return  # edited, deleted or read in the meantime
    post, who, is_news = reply.post, reply.who, reply.intent is None
    if is_news and not target.in_thread and _repeats_itself(db, reply):
        replies.change(db, reply.id, due_at=None, intent="chatter", text=heard.text)
        return
    replies.change(db, reply.id, due_at=None, intent=heard.intent, text=heard.text)
    to_bot = (post.to_bot or target.ask is not None) and not reply.earlier
    profile = people.profiles(db, [who]).get(who)
    if profile and profile.is_bot:
        replies.remove(db, [reply])
        return
    if order:
        typed.obey(db, loop, reply, order)
    elif to_bot and heard.intent == "stop":
        consent.stop(db, loop, who, reply.at if is_news else None, under(post))

    deleted = posts.known(db, reply.account, [post.id]).get(post.id, post) is None
    if deleted or who in people.forgotten(db):
        replies.remove(db, [reply])
    elif order:
        return
    elif target.case and (who != target.case.inquiry.requester or reply.earlier):
        filing.file(db, loop, reply, target, heard)
    elif not is_news or heard.intent == "stop":
        return
    elif heard.intent == "maybe-stop" and to_bot and target.case is None:
        clarify.withhold(db, loop, replace(reply, text=heard.text), "maybe-stop", ())
    elif not (target.case and relay.from_requester(db, loop, target.case, reply)):
        unprompted.handle(db, loop, reply, heard, target.case)


def _repeats_itself(db: Connection, reply: Incoming) -> bool:
    """An auto-responder sends the same words each time, but for a date or a ticket's number."""
    if len(reply.post.text) < _SHORTEST_AUTO_REPLY:
        return False
    before = [r for r in replies.by(db, reply.who) if r.id < reply.id and not r.earlier]
    if not before or reply.at - before[-1].at > DAY:
        return False
    last, words = before[-1], _DIGITS.sub("", reply.post.text)
    if last.reading and last.post.text != reply.post.text:
        return False  # a correction of the number
    if last.post.channel != reply.post.channel and not (last.post.direct and reply.post.direct):
        return False  # a person trying somewhere else
    soon = reply.at - last.at < 10 * MINUTE
    return soon and last.intent != "stop" and _DIGITS.sub("", last.post.text) == words
