"""What each button does. A press and its typed equivalent both end here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from askbot.contracts.answers import Intent
from askbot.contracts.desk import Place
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import PRESSED, Post, Who
from askbot.ledger import Connection, inquiries, outbox, replies
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop.context import Loop
from askbot.loop.inquiry import nobody_fits, requester, requests
from askbot.loop.privacy import anonymity, consent, erasure

from . import clarify

_SETTLED = "You have told me about that one already."


@dataclass(frozen=True)
class Press:
    """A button's value is an ask's key, or a row's id with perhaps a colon and a detail."""

    db: Connection
    loop: Loop
    by: Who
    value: str
    place: Place | None = None  # where it was typed, if it was

    @property
    def now(self) -> float:
        return self.loop.clock()

    @property
    def row(self) -> int:
        number = self.value.partition(":")[0]
        return int(number) if number.isdecimal() and len(number) < 10 else 0

    @property
    def detail(self) -> str:
        return self.value.partition(":")[2]

    def own_request(self) -> Case:
        return requester.own_case(self.db, self.row, self.by)

    def own_ask(self, key: str) -> Outgoing:
        ask = outbox.with_key(self.db, key)
        if ask is None or ask.who != self.by or ask.purpose != "ask" or ask.claimed_at is None:
            raise NotAllowed("That question was put to someone else.")
        return ask

    def withheld_reply(self) -> Incoming | None:
        """None if its author has already said what it is for."""
        reply = replies.get(self.db, self.row)
        if reply is None or reply.who != self.by:
            raise NotAllowed("That reply is not yours, or has been deleted.")
        unmatched = reply.inquiry is None and reply.withheld is None and reply.intent != "request"
        return reply if unmatched or reply.withheld not in (None, "private") else None


def press(
    db: Connection, loop: Loop, by: Who, name: str, value: str, place: Place | None = None
) -> str:
    """Returns a line to show to `by` alone, or nothing."""
    if name not in BUTTONS:
        raise NotAllowed("That button does nothing any more.")
    return BUTTONS[name](Press(db, loop, by, value, place)) or ""


def _cancel(press: Press) -> None:
    requester.cancel(press.db, press.own_request(), press.now)


def _pass(press: Press) -> str:
    _as_reply(press, press.value, "pass", "I don't know.")
    return "No problem. Thank you for telling me."


def _refer(press: Press) -> None:
    key, _, person = press.value.partition(":")
    # The text names nobody, since a name there would outlive `forget`.
    _as_reply(press, key, "referral", "Ask the person whom I suggested.", (person,))


def _vote(press: Press) -> str:
    """Stored unread, since the answer kind must not run under the ledger's lock."""
    key, _, number = press.value.partition(":")
    db, by, now, ask = press.db, press.by, press.now, press.own_ask(key)
    label = next((a.label for a in ask.message.actions if a.value == press.value), None)
    inquiry = inquiries.get(db, ask.inquiry or 0)
    if label is None or inquiry is None or inquiry.state == "cancelled":
        raise NotAllowed("That question has been withdrawn.")
    _check_not_sealed(db, inquiry.id)
    theirs = [reply for reply in replies.by(db, by) if reply.inquiry == inquiry.id]
    for reply in theirs:
        if reply.withheld in ("unsure", "unreadable"):
            replies.change(db, reply.id, withheld="private")
    if not theirs or theirs[-1].post.text != label or theirs[-1].withheld:
        post = _post(press, f"{key}/vote/{number}/{now:.3f}", label)
        replies.add(db, by.account, post, inquiry=inquiry.id, confirmed_at=now, due_at=now)
    return f"Thank you. Your answer: {label}"


def _stop(press: Press) -> None:
    consent.stop(press.db, press.loop, press.by, place=press.place)
    for reply in clarify.waiting(press.db, press.by):
        clarify.keep_private(press.db, press.loop, reply)
    with suppress(NotAllowed):  # so that the inquiry no longer waits for them
        _as_reply(press, press.value, "stop", "Stop.")


def _attach(press: Press) -> str | None:
    ask = press.own_ask(press.detail)
    if (reply := press.withheld_reply()) is None:
        return _SETTLED
    clarify.confirm(press.db, press.loop, reply, ask)
    return None


def _own(press: Press) -> str | None:
    if (reply := press.withheld_reply()) is None:
        return _SETTLED
    clarify.keep_private(press.db, press.loop, reply)
    replies.change(press.db, reply.id, inquiry=None, ask=None, withheld=None, intent="request")
    requests.open_request(
        press.db, press.loop, requests.request_in(press.db, reply.account, reply.post)
    )
    return None


def _private(press: Press) -> str:
    if (reply := press.withheld_reply()) is None:
        return _SETTLED
    clarify.keep_private(press.db, press.loop, reply)
    if reply.withheld == "maybe-stop":
        return "Understood. I won't pass that message on, and may ask you things now and then."
    return "Understood. I won't pass it on."


def _check_not_sealed(db: Connection, inquiry: int | None) -> None:
    if (found := inquiries.get(db, inquiry or 0)) and found.brief.sealed:
        raise NotAllowed(anonymity.CLOSED)


def _take_back(press: Press) -> str | None:
    _check_not_sealed(press.db, press.row)
    theirs = [r for r in replies.by(press.db, press.by) if r.inquiry == press.row and not r.earlier]
    erasure.take_back(press.db, theirs, press.now)
    if press.loop.accounts[press.by.account].adapter.rules.editable:
        return None  # the acknowledgement is edited to say so
    return "I have taken it out of the answer. I can't edit a copy that was already posted."


def _post(press: Press, name: str, text: str) -> Post:
    post_id = PRESSED + name
    return Post(
        post_id, press.by.person, press.now, text, audience=post_id, to_bot=True, direct=True
    )


def _as_reply(
    press: Press, key: str, intent: Intent, text: str, referrals: tuple[str, ...] = ()
) -> None:
    """Store a press as the reply that it stands for."""
    db, by, now, ask = press.db, press.by, press.now, press.own_ask(key)
    _check_not_sealed(db, ask.inquiry)
    post = _post(press, "/".join((key, intent, *referrals)), text)
    if replies.of_posts(db, by.account, [post.id]):
        return
    read = {"text": text, "intent": intent, "referrals": referrals}
    replies.add(db, by.account, post, inquiry=ask.inquiry, ask=ask.id, **read)
    useful = ask.useful or (False if intent == "pass" else None)
    outbox.change(db, ask.id, replied_at=ask.replied_at or now, useful=useful)
    inquiries.wake(db, ask.inquiry, now)


BUTTONS: dict[str, Callable[[Press], str | None]] = {
    # On a request
    "proceed": lambda p: requester.proceed(p.db, p.own_request(), p.now, p.detail or None),
    "recheck": lambda p: requester.recheck(p.db, p.loop, p.own_request()),
    "cancel": _cancel,
    "helpful": lambda p: requester.rate(p.db, p.loop, p.own_request(), True),
    "unhelpful": lambda p: requester.rate(p.db, p.loop, p.own_request(), False),
    "edit": lambda p: 'Tell me here: "add @name", "drop @name" or "question: NEW WORDS".',
    "wait": lambda p: nobody_fits.wait(p.db, p.own_request(), p.now),
    "call": lambda p: nobody_fits.post_call(p.db, p.loop, p.own_request()),
    # On an ask
    "vote": _vote,
    "pass": _pass,
    "suggest": lambda p: "Who might know? Reply with their @name.",
    "refer": _refer,
    "stop": _stop,
    # On an acknowledgement
    "take-back": _take_back,
    # On a question about what someone meant
    "attach": _attach,
    "own": _own,
    "private": _private,
}
