"""Take a deleted post, or a whole person, out of everything that the ledger holds."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from askbot.contracts.answers import Answer
from askbot.contracts.messages import Text
from askbot.contracts.records import Who
from askbot.contracts.views import UNDER_WAY
from askbot.ledger import Connection, accounts, inquiries, outbox, people, posts, replies
from askbot.ledger.rows import Incoming, Outgoing

REMOVED = "(removed)"


def delete_posts(
    db: Connection, account: str, revision: int, ids: Collection[str], now: float
) -> None:
    posts.delete(db, account, revision, ids, now)
    for post in ids:
        gone = replies.of_posts(db, account, [post])
        # What has not been read yet may be a stop, which still counts.
        _retract(db, [reply for reply in gone if reply.intent or not reply.post.to_bot], now)
        for ask in outbox.where(db, "about", post):
            is_ask = ask.account == account and ask.purpose == "ask"
            if is_ask and outbox.withdraw(db, ask, "expired", "their post was deleted"):
                inquiries.wake(db, ask.inquiry, now)


def forget(db: Connection, who: Who, now: float) -> None:
    """All that stays is their id, marked never to be asked or stored again."""
    people.change_consent(db, who, stopped_at=now, opted_in_at=None, forgotten=True)
    identities = people.identities(db, who)
    for one in identities:
        if one.account in {row.name for row in accounts.everyone(db)}:
            revision = accounts.next_revision(db, one.account)
            delete_posts(db, one.account, revision, posts.written_by(db, one), now)
            people.erase(db, one, revision)
            unnamed = [
                replace(post, mentions=tuple(p for p in post.mentions if p != one.person))
                for post in posts.mentioning(db, one)
            ]
            posts.store(db, one.account, revision, unnamed)
        _retract(db, replies.by(db, one), now)
        for message in outbox.where(db, "who", one):
            outbox.withdraw(db, message, "rejected", "they have been forgotten")
            _blank(db, message, who=None, reason="", evidence=None, about=None, receipt=None)
            _redraw(db, message.inquiry, [message.id], now)
    for request in inquiries.requested_by(db, identities, None):
        state = "cancelled" if request.state in (*UNDER_WAY, "waiting") else request.state
        brief = replace(request.brief, question=REMOVED, author=None, place=None)
        inquiries.wake(
            db, request.id, now, requester=None, audience=REMOVED, brief=brief, state=state
        )
        for message in outbox.where(db, "inquiry", request.id):
            outbox.withdraw(db, message, "rejected", "the requester has been forgotten")
            _blank(db, message)


def _retract(db: Connection, gone: Sequence[Incoming], now: float) -> None:
    replies.remove(db, gone)
    for inquiry in {reply.inquiry for reply in gone}:
        _redraw(db, inquiry, {reply.ask for reply in gone}, now)


def _redraw(db: Connection, inquiry: int | None, asks: Collection[int | None], now: float) -> None:
    """Drop every stored copy of an inquiry's evidence. The next step makes the answer anew."""
    if inquiry is None or (case := inquiries.load(db, inquiry)) is None:
        return
    voices = case.inquiry.answer.voices if case.inquiry.answer else 0
    blank = Answer(value=None, summary="", voices=voices)
    inquiries.wake(db, inquiry, now, answer=blank, brief=replace(case.inquiry.brief, summary=None))
    for message in case.messages:
        someone_elses = message.purpose == "relay" and message.follows not in asks
        if message.purpose not in ("ask", "call") and not someone_elses:
            outbox.remove(db, message)  # if unsent; it is queued again if still called for
            _blank(db, message)


def _blank(db: Connection, row: Outgoing, **columns: object) -> None:
    message = replace(row.message, parts=(Text(REMOVED),), actions=(), title="")
    if "who" in columns:
        message = replace(message, to=REMOVED, channel="", thread=None, reply_to=None)
    outbox.change(db, row.id, message=message, question="", **columns)
