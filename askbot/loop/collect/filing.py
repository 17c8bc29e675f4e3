"""Put a reply with its inquiry, shared only if it plainly answers that ask."""

import re

from msgspec.structs import replace

from askbot.contracts.answers import AnswerKind, Reader, Reading
from askbot.contracts.records import Who
from askbot.contracts.time import MINUTE
from askbot.contracts.views import UNDER_WAY, Withheld
from askbot.ledger import Connection, inquiries, outbox, people, replies
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop.ask.compose import takes_referrals
from askbot.loop.ask.notes import respond
from askbot.loop.context import Loop
from askbot.loop.privacy import anonymity
from askbot.reading import Understood

from . import clarify, relay, unprompted
from .matching import OVERDUE, Target, is_about, is_question, suggests

BURST = 5 * MINUTE  # messages this close together are one reply
_UNCLEAR = ("unsure", "foreign", "request", "maybe-stop")
_BARE_PASS = re.compile(r"(?:pass|skip|n/?a|idk|dunno)\W*", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"(?:np|yw|hth|no (?:prob(?:lem|s)?|worries)|you['’]?re welcome|hope (?:that|this|it) helps"
    r"|(?:answered|replied) (?:in (?:the )?(?:thread|channel)|there|above))\W*",
    re.IGNORECASE,
)
_IN_THE_FIRST_PERSON = re.compile(r"\b(?:I|my|me)\b", re.IGNORECASE)


def in_context(
    heard: Understood, reply: Incoming, target: Target, kind: AnswerKind, reader: Reader
) -> Understood:
    """What the reader cannot know: the author's word, their other messages, and their files."""
    assert target.case
    question, text = target.case.inquiry.question, heard.text

    def as_answer() -> Understood:
        reading = kind.read_with(reader, text, question) or (
            Reading(text) if kind.in_words else None
        )
        return Understood("answer" if reading else "unsure", text, reading, likely="answer")

    if heard.intent == "stop" and (target.rivals or _is_late(reply, target)):
        return replace(heard, reading=None)  # they are not to be asked what it was for
    if kind.in_words and not (
        reply.confirmed_at or reply.post.attachments or heard.intent == "stop"
    ):
        if _BARE_PASS.fullmatch(text):
            return Understood("pass", text)
        if heard.intent != "maybe-stop" and not any(map(str.isalnum, text)):
            return Understood("chatter", text)  # an emoji explains nothing
    if _is_a_comment(heard, reply, target):
        return Understood("answer", text)  # with no value of its own
    answered = [r for r in target.case.replies if r.who == reply.who and _is_shared(r, reply)]
    if answered and kind.in_words and heard.intent != "stop" and _SIGN_OFF.fullmatch(text):
        return Understood("chatter", text)
    if heard.intent in ("answer", "stop"):
        return heard
    if kind.in_words and reply.post.attachments and heard.intent in ("chatter", "unsure"):
        files = ", ".join(attachment.name for attachment in reply.post.attachments)
        text = f"{text}\n(Attached: {files})".strip()
        return as_answer() if target.in_thread or reply.confirmed_at else Understood("unsure", text)
    if reply.confirmed_at and (heard.intent in (*_UNCLEAR, "chatter") or not target.rivals):
        if text.endswith("?") and heard.intent in ("question", "request"):
            return Understood("question", text)
        return heard if heard.intent in ("pass", "later", "away", "referral") else as_answer()
    if answered:
        goes_on = kind.in_words and any(abs(reply.at - r.at) < BURST for r in answered)
        if goes_on and _continues(heard, target):
            return as_answer()
        if heard.intent == "unsure" and heard.likely not in ("answer", "maybe-stop", "request"):
            return Understood("chatter", text)
    elif heard.intent == "chatter" and target.ask and _has_substance(text):
        return Understood("unsure", text)  # better to ask than to lose an answer in silence
    return heard


def _is_a_comment(heard: Understood, reply: Incoming, target: Target) -> bool:
    """It follows a vote for an option. Only words that name an option change such a vote."""
    assert target.case
    options = [option.casefold() for option in target.case.inquiry.brief.options]
    votes = [
        other
        for other in target.case.replies
        if other.who == reply.who and _is_shared(other, reply) and other.at <= reply.at
        if other.text.casefold() in options or other.text.isdecimal()
    ]
    follows = any(target.in_thread or reply.at - vote.at < BURST for vote in votes)
    if not (options and follows) or target.rivals or relay.is_thanks(heard.text):
        return False
    if heard.reading is None:
        return (heard.intent, heard.likely) == ("unsure", "answer")
    named = re.search(rf"\d|(?<!\w)(?:{'|'.join(map(re.escape, options))})(?!\w)", heard.text, re.I)
    return heard.intent == "answer" and not named and len(heard.text.split()) > 2


def _has_substance(text: str) -> bool:
    telling = len(text.split()) > 5 or any(map(str.isdigit, text)) or suggests(text)
    return telling and not relay.is_thanks(text)


def _continues(heard: Understood, target: Target) -> bool:
    """Just after an answer, a step such as "then ask Dana" or "check it tomorrow" is part of it."""
    if heard.intent == "unsure" and target.in_thread:
        return heard.likely in ("answer", "later", "referral", "pass")
    if heard.intent == "later":
        return len(heard.text.split()) > 4 and not _IN_THE_FIRST_PERSON.search(heard.text)
    return heard.intent == "referral" or (heard.intent, heard.likely) == ("unsure", "answer")


def _is_shared(other: Incoming, reply: Incoming) -> bool:
    return other.id != reply.id and other.reading is not None and not other.earlier


def file(db: Connection, loop: Loop, reply: Incoming, target: Target, heard: Understood) -> None:
    assert target.case
    inquiry, ask = inquiries.get(db, target.case.inquiry.id) or target.case.inquiry, target.ask
    closed = inquiry.state not in UNDER_WAY
    if reply.withheld == "private" or _is_talking_to_others(reply, target, heard, closed):
        replies.change(db, reply.id, intent=reply.intent or "chatter")
        return
    if heard.intent == "request" and _is_plainly_their_own(loop, reply, target):
        unprompted.handle(db, loop, reply, heard, None)
        return

    if inquiry.brief.sealed:
        _turn_away(db, loop, reply, heard)
        return

    doubt = _doubt(db, reply, target, heard)
    if doubt != "two asks":
        replies.change(
            db,
            reply.id,
            inquiry=inquiry.id,
            ask=ask.id if ask else None,
            reading=None if doubt else heard.reading,
            late=reply.late if reply.reading else closed,
            referrals=() if doubt or not takes_referrals(inquiry) else _referred(db, reply, heard),
            withheld=None,
            corrected=False,
        )
        inquiries.wake(db, inquiry.id, loop.clock())
    if doubt:
        asks = target.rivals or ([ask] if ask else [])
        clarify.withhold(db, loop, replace(reply, text=heard.text), doubt, asks)
    elif heard.reading:
        clarify.read_again(db, loop, reply.who, near=reply)
    if ask and not doubt and heard.intent == "question":
        relay.to_requester(db, loop, target.case, reply, ask)
    if doubt not in ("two asks", "own question", "late"):
        away_from = target.rivals if heard.intent == "away" else ()
        for one in away_from or ([ask] if ask else []):
            _note_reply(db, loop, one, reply, heard if not doubt else Understood("unsure", ""))


def _turn_away(db: Connection, loop: Loop, reply: Incoming, heard: Understood) -> None:
    """It came after an anonymous inquiry closed, so it is not kept."""
    if heard.intent == "maybe-stop":
        clarify.withhold(db, loop, replace(reply, text=heard.text), "maybe-stop", ())
        reply = replace(reply, withheld="maybe-stop")
    elif heard.intent not in ("stop", "chatter", "pass", "away"):
        said = f"{anonymity.CLOSED} I haven't counted or kept your message."
        respond(db, loop, reply, said, once_a_day=True)
    anonymity.discard(db, reply, loop.clock())


def _note_reply(
    db: Connection, loop: Loop, ask: Outgoing, reply: Incoming, heard: Understood
) -> None:
    """Record on the ask that its person replied, and whether that helped."""
    if heard.intent not in ("question", "chatter") or ask.state == "drafted":
        useful = True if heard.reading or ask.useful else False if heard.intent == "pass" else None
        outbox.change(db, ask.id, replied_at=ask.replied_at or reply.at, useful=useful)
        inquiries.wake(db, ask.inquiry, loop.clock())
    if ask.state == "drafted":
        outbox.change(db, ask.id, state="sent", due_at=None, note="")


def _is_talking_to_others(reply: Incoming, target: Target, heard: Understood, closed: bool) -> bool:
    """Someone who has answered goes on posting in a shared thread after the close."""
    answered = target.ask is not None and target.ask.useful is not None
    is_news = reply.intent is None and heard.intent != "stop"
    return is_news and answered and closed and not reply.post.to_bot


def _is_plainly_their_own(loop: Loop, reply: Incoming, target: Target) -> bool:
    """A request opens with no question if no ask is waiting, or if it goes nowhere before Send."""
    if not reply.post.to_bot or reply.intent is not None:
        return False
    asks = target.rivals or ([target.ask] if target.ask else [])
    if not any(ask.useful is None and ask.expires_at >= reply.at for ask in asks):
        return True
    shortlists = loop.accounts[reply.account].adapter.rules.shows_shortlist
    unrelated = not target.in_thread and not any(is_about(reply.post.text, ask) for ask in asks)
    return (
        shortlists and loop.settings.requests.confirm and unrelated and is_question(reply.post.text)
    )


def _doubt(db: Connection, reply: Incoming, target: Target, heard: Understood) -> Withheld | None:
    """Why these words may not be shown without their author's say, if there is a reason."""
    ask, intent = target.ask, heard.intent
    if reply.earlier or (ask is None and not reply.post.to_bot):
        return None  # said in the open, to the requester: it counts only if it plainly answers
    if reply.confirmed_at:
        return "unreadable" if intent == "unsure" else None
    if intent not in ("answer", "question", "referral", *_UNCLEAR):
        return None  # its words are never shown
    consents = people.consent(db, [reply.who]).values()
    if intent == "maybe-stop" or any(consent.maybe_stopped_at for consent in consents):
        return "maybe-stop"
    if target.rivals:
        return "two asks"
    if intent == "foreign":
        return "foreign"
    if intent == "request" or (intent == "question" and not _asks_back(heard.text, target)):
        return "own question"
    if _is_late(reply, target):
        return "late"
    return "unsure" if intent == "unsure" or clarify.in_confidence(heard.text) else None


def _is_late(reply: Incoming, target: Target) -> bool:
    unplaced = target.ask and not target.in_thread and not reply.reading
    return bool(unplaced and target.ask and reply.at > target.ask.expires_at + OVERDUE)


def _asks_back(text: str, target: Target) -> bool:
    """Outside the ask's thread, a question must show that it is about the ask."""
    if target.in_thread or target.ask is None or is_about(text, target.ask):
        return True
    return len(text.split()) <= 8 and not _IN_THE_FIRST_PERSON.search(text)


def _referred(db: Connection, reply: Incoming, heard: Understood) -> tuple[str, ...]:
    if not heard.referrals or heard.intent not in ("referral", "pass"):
        return ()
    named = [who for name in heard.referrals for who in people.with_handle(db, reply.account, name)]
    whos = dict.fromkeys([*named, *(Who(reply.account, person) for person in reply.post.mentions)])
    return tuple(who.person for who in whos if who != reply.who)[:3]
