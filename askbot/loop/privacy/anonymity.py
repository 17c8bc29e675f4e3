"""Anonymous inquiries: nothing is shown while one is open, and closing cuts every tie to a person.

Until then replies are stored as any are, so that a vote can be changed; `ledger.views` hides them.
Sealing puts shuffled ballots in their place. The result is then final, since a change to it would
give away the votes behind the change.
"""

from collections.abc import Sequence
from random import SystemRandom
from typing import Any

from msgspec.structs import replace

from askbot.contracts.answers import FEWEST_BALLOTS, Answer, Voice
from askbot.contracts.messages import Text
from askbot.contracts.records import Post
from askbot.ledger import Connection, accounts, inquiries, outbox, posts, replies
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import BALLOT, REMOVED, Incoming, Inquiry, Outgoing
from askbot.loop.synthesize import turnout

CLOSED = "That anonymous poll has closed, and its result is final."
HIDDEN = Answer(value=None, summary="Nothing is shown until this anonymous poll closes.")
_TOO_FEW = f"fewer than {FEWEST_BALLOTS} people answered, so nothing is shown"

Ballot = list[dict[str, Any]]
"""The columns of one person's vote, and of each of their comments."""


def seal(db: Connection, before: Inquiry, voices: Sequence[Voice], now: float) -> None:
    """The inquiry's next step closes it, from the ballots alone."""
    case = inquiries.load(db, before.id)
    if case is None or case.inquiry.version != before.version:
        return
    shown = len(voices) >= FEWEST_BALLOTS and before.state != "cancelled"
    ballots = _ballots(case, voices) if shown else [[{"intent": "chatter"}] for _ in voices]
    ballots += [[{"intent": "unsure"}]] * turnout.unread(case, voices)
    _erase_ties(db, case, now)
    SystemRandom().shuffle(ballots)
    for number, ballot in enumerate(ballots):
        for line, columns in enumerate(ballot):
            name, text = f"{BALLOT}{before.id}/{number}", columns.get("text", "")
            post = Post(f"{name}/{line}", name, now, text, audience=name, direct=True)
            replies.add(db, before.account, post, inquiry=before.id, **columns)
    inquiries.wake(
        db,
        before.id,
        now,
        brief=replace(before.brief, sealed=True),
        deadline=min(before.deadline, now),
        shortfall=before.shortfall if shown or before.state == "cancelled" else _TOO_FEW,
    )


def _ballots(case: Case, voices: Sequence[Voice]) -> list[Ballot]:
    comments = {str(reply.id): reply.text for reply in turnout.comments(case, voices)}
    return [
        [
            {"intent": "answer", "text": voice.text, "reading": voice.reading},
            *({"intent": "answer", "text": comments[c]} for c in voice.cites if c in comments),
        ]
        for voice in voices
    ]


def _erase_ties(db: Connection, case: Case, now: float) -> None:
    """The replies, anything else that may have been one, and all that the bot said back."""
    theirs = {reply.id: reply for reply in case.replies}
    for ask in case.asks:
        unfiled = replies.unfiled_since(db, ask.who, ask.claimed_at)
        theirs |= {reply.id: reply for reply in unfiled if reply.intent != "request"}
        note = "" if ask.state == "sent" else ask.note
        ended = min(ask.expires_at, now)
        outbox.change(db, ask.id, replied_at=None, useful=None, note=note, expires_at=ended)
    said = [row for row in case.messages if row.purpose == "thanks"]
    for reply in theirs.values():
        if reply.due_at is None:  # an unread one may be a stop, and is discarded once it is read
            discard(db, reply, now)
            if reply.withheld != "maybe-stop":
                said += [m for m in outbox.where(db, "about", reply.post_id) if m.who == reply.who]
    for row in said:
        if not row.is_confirmation:
            _blank(db, row)


def discard(db: Connection, reply: Incoming, now: float) -> None:
    """A possible stop keeps its row, without its words, until its author says what they meant."""
    if reply.withheld == "maybe-stop":
        post = replace(reply.post, text=REMOVED, mentions=(), attachments=())
        blank = {"inquiry": None, "ask": None, "reading": None, "text": REMOVED}
        return replies.change(db, reply.id, post=post, **blank)
    replies.remove(db, [reply])
    if not reply.is_press:  # the platform may serve it again
        revision = accounts.next_revision(db, reply.account)
        posts.delete(db, reply.account, revision, [reply.post_id], now)
    return None


def _blank(db: Connection, row: Outgoing) -> None:
    """The row stays, or a restart would take its message for one that the ledger has lost."""
    outbox.withdraw(db, row, "expired", "the poll closed first")
    nowhere: dict[str, Any] = {"channel": "", "thread": None, "reply_to": None}
    message = replace(row.message, parts=(Text(REMOVED),), actions=(), to=REMOVED, **nowhere)
    unplaced = dict.fromkeys(("who", "about", "receipt", "thread"))
    outbox.change(db, row.id, message=message, **unplaced)
