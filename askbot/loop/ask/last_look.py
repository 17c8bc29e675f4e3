"""Just before a message leaves, confirm the earlier posts that it shows.

They were confirmed when they were chosen, but an ask may wait for hours, and a request's card is
drawn again at each step.
"""

from typing import NamedTuple

from msgspec.structs import replace

from askbot.contracts.messages import Quote
from askbot.contracts.records import Post
from askbot.contracts.time import MINUTE
from askbot.contracts.views import EarlierThread
from askbot.ledger import Connection, inquiries, outbox, posts, related, replies
from askbot.ledger.rows import REMOVED, Incoming, Outgoing
from askbot.loop.context import Loop
from askbot.loop.privacy.visibility import can_confirm, still_visible

from . import compose

_WITH_THE_ANSWER = ("progress", "answer")  # these show all of an inquiry's evidence


class Shown(NamedTuple):
    account: str
    post: Post | None  # None if the ledger no longer has it
    source: Incoming | Outgoing | EarlierThread  # an answer, an ask that it backs, or its thread


def earlier_posts(db: Connection, loop: Loop, row: Outgoing) -> list[Shown]:
    answers: list[Incoming] = []
    asks = [row] if row.purpose == "ask" else []
    inquiry = inquiries.get(db, row.inquiry) if row.inquiry and not asks else None
    if inquiry and not inquiry.campaign and (case := inquiries.load(db, inquiry.id)):
        answers = [r for r in case.replies if r.earlier and r.text != REMOVED and not r.excluded]
        answers = [answer for answer in answers if _shows(row, answer)]
        asks = [ask for ask in case.asks if ask.state == "proposed" and row.purpose == "progress"]
    shown = [Shown(reply.account, reply.post, reply) for reply in answers]
    for ask in asks:
        if ask.evidence and ask.account in loop.accounts:
            stored = posts.known(db, ask.account, [ask.evidence])
            if stored or can_confirm(loop, ask.account):
                shown.append(Shown(ask.account, stored.get(ask.evidence), ask))
    listed = related.of(db, inquiry.id) if inquiry and row.purpose == "progress" else ()
    return shown + [each for thread in listed for each in _listed(db, row, thread)]


def _listed(db: Connection, card: Outgoing, thread: EarlierThread) -> list[Shown]:
    """A related thread's posts, if this version of the card lists it."""
    (answer,), account = thread.answers, thread.answers[0].who.account
    if " ".join(answer.text.split())[:40] not in card.message.plain:
        return []
    if thread.request:
        heard = replies.of_posts(db, account, [answer.post])
        return [Shown(account, heard[0].post if heard else None, thread)]
    ids = dict.fromkeys((thread.thread, answer.post))
    return [Shown(account, posts.get(db, account, post), thread) for post in ids]


def _shows(row: Outgoing, answer: Incoming) -> bool:
    """Other messages may quote a whole answer, its start, or one piece of a long one."""
    if row.purpose in _WITH_THE_ANSWER:
        return True
    blocks = (part.text for part in row.message.parts if isinstance(part, Quote) and part.block)
    words = answer.text.strip()
    return words[:40] in row.message.plain or any(block[:40] in words for block in blocks)


async def confirm(loop: Loop, row: Outgoing) -> None:
    """Whatever fails is taken out. The message is then reworded, put off, or drawn anew."""
    shown = await loop.ledger.read(earlier_posts, loop, row)
    visible: dict[tuple[str, str], Post] = {}
    for account in dict.fromkeys(each.account for each in shown):
        earlier = [each.post for each in shown if each.post and each.account == account]
        visible |= {(account, p.id): p for p in await still_visible(loop, account, earlier)}
    changed = []
    for each in shown:
        now = visible.get((each.account, each.post.id)) if each.post else None
        if not (now and each.post and now.text == each.post.text):
            changed.append((each, now is not None))
    if changed:
        await loop.ledger.write(_take_out, loop, row, changed)


def _take_out(db: Connection, loop: Loop, row: Outgoing, changed: list[tuple[Shown, bool]]) -> None:
    """Each comes with whether it is only edited. An edited answer is already due to be read."""
    for shown, edited in changed:
        if isinstance(shown.source, Outgoing):
            _mend_ask(db, loop, shown.source.id, shown.post, edited)
        elif isinstance(shown.source, EarlierThread):
            related.unlist(db, row.inquiry or 0, shown.source)
        elif not edited:
            replies.remove(db, [shown.source])
    if row.purpose != "ask":
        answers = [shown.source for shown, _ in changed if isinstance(shown.source, Incoming)]
        for message in outbox.where(db, "inquiry", row.inquiry):
            stale = message.id == row.id or any(_shows(message, answer) for answer in answers)
            if stale and message.state == "queued" and message.purpose not in ("ask", "call"):
                outbox.remove(db, message)  # the inquiry's next step queues it again
        inquiries.wake(db, row.inquiry, loop.clock())


def _mend_ask(db: Connection, loop: Loop, ask_id: int, post: Post | None, edited: bool) -> None:
    ask = outbox.get(db, ask_id)
    inquiry = inquiries.get(db, ask.inquiry or 0) if ask else None
    if not (ask and inquiry and ask.state in ("proposed", "queued")):
        return
    if edited:
        if post and post.text[:200] in ask.question:  # a campaign's question quotes it
            compose.reword(db, loop, inquiry, ask)
            if inquiry.campaign and compose.needs_approval(loop, inquiry):  # of the new words
                outbox.change(db, ask.id, state="proposed", due_at=None)
    elif ask.about and post:  # the post is the whole reason for asking
        note = "their post could not be confirmed"
        outbox.change(db, ask.id, due_at=min(loop.clock() + MINUTE, ask.expires_at), note=note)
    elif ask.about:
        outbox.withdraw(db, ask, "expired", "their post is gone")
        inquiries.wake(db, ask.inquiry, loop.clock())
    else:
        why = "active" if ask.why in ("knows", "posted") else ask.why
        outbox.change(db, ask.id, why=why, evidence=None, reason="")
        operators_words = ask.question if ask.question != inquiry.brief.question else None
        compose.reword(db, loop, inquiry, replace(ask, why=why, evidence=None), operators_words)
