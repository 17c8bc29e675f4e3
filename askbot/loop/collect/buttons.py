"""What each button does. A press and its typed equivalent both end here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from askbot.contracts.answers import Intent
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Post, Who
from askbot.ledger import Connection, inquiries, outbox, replies
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Outgoing
from askbot.loop.context import Loop
from askbot.loop.inquiry import requester
from askbot.loop.privacy import consent


@dataclass(frozen=True)
class Press:
    """A button's value is an ask's key, or a row's id with perhaps a colon and a detail."""

    db: Connection
    loop: Loop
    by: Who
    value: str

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


def press(db: Connection, loop: Loop, by: Who, name: str, value: str) -> str:
    """Returns a line to show to `by` alone, or nothing."""
    if name not in BUTTONS:
        raise NotAllowed("That button does nothing any more.")
    return BUTTONS[name](Press(db, loop, by, value)) or ""


def _cancel(press: Press) -> None:
    requester.cancel(press.db, press.own_request(), press.now)


def _pass(press: Press) -> str:
    _as_reply(press, press.value, "pass", "I don't know.")
    return "No problem. Thank you for telling me."


def _refer(press: Press) -> None:
    key, _, person = press.value.partition(":")
    # The text names nobody, since a name there would outlive `forget`.
    _as_reply(press, key, "referral", "Ask the person whom I suggested.", (person,))


def _stop(press: Press) -> None:
    consent.stop(press.db, press.loop, press.by)
    with suppress(NotAllowed):  # so that the inquiry no longer waits for them
        _as_reply(press, press.value, "stop", "Stop.")


def _attach(press: Press) -> str:
    """Say which of two asks a reply was for."""
    ask, reply = press.own_ask(press.detail), replies.get(press.db, press.row)
    if reply is None or reply.who != press.by:
        raise NotAllowed("That reply is not yours, or has been deleted.")
    if reply.inquiry is None:
        replies.change(press.db, reply.id, inquiry=ask.inquiry, due_at=press.now)
    elif reply.inquiry != ask.inquiry:
        raise NotAllowed("That reply has already gone to your other question.")
    return "Got it, thank you."


def _as_reply(
    press: Press, key: str, intent: Intent, text: str, referrals: tuple[str, ...] = ()
) -> None:
    """Store a press as the reply that it stands for."""
    db, by, now, ask = press.db, press.by, press.now, press.own_ask(key)
    post_id = replies.PRESSED + "/".join((key, intent, *referrals))
    if replies.of_posts(db, by.account, [post_id]):
        return
    post = Post(post_id, by.person, now, text, audience=post_id, to_bot=True, direct=True)
    read = {"text": text, "intent": intent, "referrals": referrals}
    replies.add(db, by.account, post, inquiry=ask.inquiry, ask=ask.id, **read)
    useful = ask.useful or (False if intent == "pass" else None)
    outbox.change(db, ask.id, replied_at=ask.replied_at or now, useful=useful)
    inquiries.wake(db, ask.inquiry, now)


BUTTONS: dict[str, Callable[[Press], str | None]] = {
    # On a request
    "proceed": lambda p: requester.proceed(p.db, p.own_request(), p.now, p.detail or None),
    "cancel": _cancel,
    "helpful": lambda p: requester.rate(p.db, p.own_request(), True, p.now),
    "unhelpful": lambda p: requester.rate(p.db, p.own_request(), False, p.now),
    # On an ask
    "pass": _pass,
    "refer": _refer,
    "stop": _stop,
    # On a question about what someone meant
    "attach": _attach,
}
