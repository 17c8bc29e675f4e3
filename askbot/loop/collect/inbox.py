"""Step 4, collect: read what a person said to the bot, and act on it."""

import re
from contextlib import suppress

from askbot.contracts.errors import InputError, NotAllowed, PlatformError
from askbot.contracts.messages import READ_PHRASE
from askbot.contracts.records import Who
from askbot.contracts.time import DAY, HOUR, WEEK, parse_span
from askbot.contracts.views import UNDER_WAY
from askbot.ledger import Connection, accounts, inquiries, outbox, people, posts, replies
from askbot.ledger.rows import Incoming
from askbot.loop.ask.notes import under
from askbot.loop.ask.sending import look_for
from askbot.loop.context import Loop, log
from askbot.loop.inquiry import requests
from askbot.loop.monitor.store import refresh_profiles
from askbot.loop.privacy import consent
from askbot.reading import Understood, classify, understand, wants_to_start

from . import conversation
from .matching import Target, find_target, is_question

_LEADING_MENTIONS = re.compile(r"^(?:\s*@[\w.-]+[,:]?)+\s*")
_COMMAND = re.compile(
    r"(?:[/@][\w.-]+[,:]? )?(?:help|status|(snooze)(?: for)?(?: (\d{1,3} ?[a-z]{1,7}))?)[.!]?",
    re.IGNORECASE,
)
_WELCOME = re.compile(
    r"(?:(?:you(?:['’]?re| are) (?:very )?welcome|(?:happy|glad) (?:to|I could) help|any ?time"
    r"|my pleasure|no (?:problem|worries)|hope (?:it|that) helps|good luck|sure|thanks)\W*)+",
    re.IGNORECASE,
)
_NOT_BEFORE_FIRST_START = HOUR / 4


async def collect(loop: Loop, reply_id: int) -> None:
    def load(db: Connection) -> tuple[Incoming, Target] | None:
        reply = replies.get(db, reply_id)
        return (reply, find_target(db, reply)) if reply and reply.due_at is not None else None

    loaded = await loop.ledger.read(load)
    # Where an unconfirmed ask landed may be all that tells which question this answers.
    if loaded and (in_doubt := [ask for ask in loaded[1].rivals if ask.post is None]):
        for ask in in_doubt:
            await look_for(loop, ask)
        loaded = await loop.ledger.read(load)
    if loaded is None:
        return
    reply, target = loaded
    heard = await _understand(loop, reply, target)
    if heard.intent == "stop":
        await _note_who_stops(loop, reply)
    if target.case is None and heard.intent == "question":
        await refresh_profiles(loop, reply.account, [reply.who.person])  # a guest, or a bot?
    await loop.ledger.write(_act, loop, reply, target, heard)


async def _note_who_stops(loop: Loop, reply: Incoming) -> None:
    """A profile links a person to their other identities. The stop is stored with or without."""
    with suppress(PlatformError):
        await refresh_profiles(loop, reply.account, [reply.who.person])


async def _understand(loop: Loop, reply: Incoming, target: Target) -> Understood:
    """A stop is heard even if the answer kind fails, and the words are kept either way."""
    text, asked = reply.post.text, target.ask.message.plain if target.ask else ""
    if target.case:
        inquiry = target.case.inquiry
        try:
            kind, mentions = loop.kind(inquiry), reply.post.mentions
            return await loop.compute(
                lambda: understand(
                    text, inquiry.question, kind, asked=asked, mentions=mentions, reader=loop.reader
                ),
                inquiry.brief.answer,
            )
        except Exception as error:
            loop.on_fault(error)
            log.error("reply %d is kept, but could not be read: %s", reply.id, loop.describe(error))
    if await loop.compute(lambda: classify(text, asked, reader=loop.reader)) == "stop":
        return Understood(intent="stop", text=text)
    asks = target.case is None and is_question(text)
    return Understood(intent="question" if asks else "chatter", text=text)


def _act(db: Connection, loop: Loop, reply: Incoming, target: Target, heard: Understood) -> None:
    if replies.get(db, reply.id) != reply:
        return  # edited, deleted or read in the meantime
    post, who, first_reading = reply.post, reply.who, reply.intent is None
    replies.change(db, reply.id, due_at=None, intent=heard.intent, text=heard.text)
    to_bot = (post.to_bot or target.ask is not None) and not reply.earlier
    if to_bot and heard.intent == "stop":
        consent.stop(db, loop, who, reply.at if first_reading else None, under(post))
    elif to_bot and wants_to_start(post.text):
        replies.change(db, reply.id, intent="chatter")
        consent.start(db, loop, who, reply.at, under(post))
        return
    profile = people.profiles(db, [who]).get(who)
    deleted = posts.known(db, reply.account, [post.id]).get(post.id, post) is None
    news = first_reading and heard.intent != "stop"
    if deleted or who in people.forgotten(db) or (profile and profile.is_bot):
        replies.remove(db, [reply])
    elif news and (_has_moved_on(reply, target) or _obey(db, loop, reply)):
        replies.change(db, reply.id, intent="chatter")
    elif target.case is None:
        if news:
            _unprompted(db, loop, reply, heard)
    elif who == target.case.inquiry.requester and not reply.earlier:
        relayed = news and conversation.relay_response(db, loop, target.case, reply)
        if news and not relayed and post.to_bot and is_question(heard.text):
            _unprompted(db, loop, reply, Understood("question", heard.text))
    elif target.rivals and heard.intent != "stop" and _has_buttons(loop, reply.account):
        conversation.ask_which(db, loop, reply, target.rivals)
    else:
        _file(db, loop, reply, target, heard)


def _has_moved_on(reply: Incoming, target: Target) -> bool:
    """They have had their say. This is a courtesy, or talk with others after the close."""
    if target.case is None or target.ask is None or target.ask.useful is None:
        return False
    with_others = not reply.post.to_bot and target.case.inquiry.state not in UNDER_WAY
    return with_others or bool(_WELCOME.fullmatch(reply.post.text[:200]))


def _obey(db: Connection, loop: Loop, reply: Incoming) -> bool:
    """A command that was typed as a message is not an answer. In a thread, "status" may be."""
    post = reply.post
    command = _COMMAND.fullmatch(post.text.strip()) if post.to_bot else None
    if post.to_bot and _LEADING_MENTIONS.sub("", post.text).strip(" .!").lower() == READ_PHRASE:
        consent.allow_reading(db, loop, reply.who, reply.at)
        return True
    if command is None or (not command[1] and post.thread not in (None, post.id)):
        return False
    if command[1]:
        span = WEEK
        with suppress(ValueError):
            span = parse_span(command[2] or "")
        consent.snooze(db, loop, reply.who, span, reply.at, under(post))
    else:
        conversation.respond(db, loop, reply, "help", once_a_day=True)
    return True


def _has_buttons(loop: Loop, account: str) -> bool:
    return loop.accounts[account].adapter.rules.buttons


def _file(db: Connection, loop: Loop, reply: Incoming, target: Target, heard: Understood) -> None:
    assert target.case
    inquiry, ask = target.case.inquiry, target.ask
    closed = (inquiries.get(db, inquiry.id) or inquiry).state not in UNDER_WAY
    replies.change(
        db,
        reply.id,
        inquiry=inquiry.id,
        ask=ask.id if ask else None,
        reading=heard.reading,
        late=reply.late if reply.reading else closed,
        referrals=_referred(db, reply, heard),
    )
    if ask and heard.intent == "question" and inquiry.requester:
        conversation.relay_question(db, loop, target.case, reply, ask)
    elif ask:
        passed = False if heard.intent == "pass" else None
        useful = True if heard.reading or ask.useful else passed
        outbox.change(db, ask.id, replied_at=ask.replied_at or reply.at, useful=useful)
    if ask and ask.state == "drafted":
        outbox.change(db, ask.id, state="sent", due_at=None, note="")
    inquiries.wake(db, inquiry.id, loop.clock())


def _referred(db: Connection, reply: Incoming, heard: Understood) -> tuple[str, ...]:
    if not heard.referrals:
        return ()
    named = [who for name in heard.referrals for who in people.with_handle(db, reply.account, name)]
    whos = dict.fromkeys([*named, *(Who(reply.account, person) for person in reply.post.mentions)])
    return tuple(who.person for who in whos if who != reply.who)[:3]


def _unprompted(db: Connection, loop: Loop, reply: Incoming, heard: Understood) -> None:
    """A question to the bot is a request. What was said long ago is left in peace."""
    started_at = accounts.get(db, reply.account).started_at
    if reply.at < max(loop.clock() - DAY, started_at - _NOT_BEFORE_FIRST_START):
        return
    if heard.intent != "question":
        called = reply.post.to_bot and not reply.post.reply_to and _has_buttons(loop, reply.account)
        if reply.post.direct or called:
            conversation.respond(db, loop, reply, "help", once_a_day=True)
        return
    request = requests.request_in(reply.account, reply.post, _LEADING_MENTIONS.sub("", heard.text))
    try:
        requests.open_request(db, loop, request)
    except (NotAllowed, InputError) as refusal:
        conversation.respond(db, loop, reply, "refusal", once_a_day=True, text=str(refusal))
