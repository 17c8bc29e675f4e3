"""One message to each person who types an answer. Later news edits it, and is never a new one."""

from askbot.contracts.messages import Action
from askbot.contracts.records import PRESSED, PUBLIC, Who
from askbot.contracts.views import UNDER_WAY
from askbot.ledger import Connection, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Incoming
from askbot.loop.ask.compose import message_key, requester_name, seen_by
from askbot.loop.ask.notes import keep_current, note_to, passable, under
from askbot.loop.context import Loop

from .combine import Progress


def acknowledge(db: Connection, loop: Loop, case: Case, progress: Progress) -> None:
    inquiry, cited = case.inquiry, progress.cited
    if inquiry.campaign and inquiry.state == "cancelled":
        for row in (row for row in case.messages if row.purpose == "thanks" and not row.is_edit):
            outbox.withdraw(db, row, "rejected", "the inquiry was cancelled")
        return
    if inquiry.brief.sealed:
        return
    typed: dict[Who, list[Incoming]] = {}
    for reply in case.replies:
        # Someone who was talking to the requester sees their name in the answer instead.
        to_bot = reply.ask is not None or reply.post.to_bot
        if to_bot and not (reply.earlier or reply.post_id.startswith(PRESSED)):
            typed.setdefault(reply.who, []).append(reply)
    for who, theirs in typed.items():
        account, key = loop.accounts.get(who.account), message_key(inquiry, "thanks", who)
        counted = [reply for reply in theirs if str(reply.id) in cited]
        told = next((m for m in case.messages if (m.purpose, m.who) == ("thanks", who)), None)
        wanted = account and account.adapter.rules.thanks and inquiry.brief.thank
        if not (account and wanted and (counted or told)) or theirs[-1].intent == "stop":
            continue
        rules, files = account.adapter.rules, [f for r in counted for f in r.post.attachments]
        passed_on = (
            passable(loop, who.account, inquiry.account, files) if inquiry.brief.place else ()
        )
        message = note_to(
            db,
            loop,
            key,
            "thanks",
            who,
            under((counted or theirs)[0].post),
            "thanks" if counted else "taken back",
            actions=(Action("take-back", str(inquiry.id), "Take it back"),) if counted else (),
            seen_by=seen_by(inquiry),
            anonymous=inquiry.brief.anonymous,
            requester=requester_name(db, inquiry),
            withdrawn=inquiry.audience == REMOVED,
            value=next(
                (
                    progress.said[v.author]
                    for v in progress.voices
                    if counted and str(counted[-1].id) in v.cites
                ),
                "",
            ),
            left_out=[file.name for file in files if file not in passed_on],
            praise="helpful" if inquiry.helpful else "thanks" if inquiry.brief.thanked else "",
            summary=progress.answer.summary
            if _may_see_result(loop, case, progress, theirs[0])
            else "",
        )
        if rules.editable or not told or told.state == "queued":
            keep_current(db, who.account, inquiry, case.messages, message, told)


def _may_see_result(loop: Loop, case: Case, progress: Progress, reply: Incoming) -> bool:
    """The result draws on the others' replies, so it goes only where they were told it might."""
    inquiry, cited = case.inquiry, progress.cited
    final = inquiry.state not in (*UNDER_WAY, "review", "cancelled")
    if not final or len(progress.voices) < 2 or progress.in_words:
        return False
    sources = [other for other in case.replies if str(other.id) in cited]
    for_operator = inquiry.campaign or not inquiry.account
    told = for_operator or (inquiry.audience, inquiry.account) == (PUBLIC, reply.account)
    readable = all(loop.may_read(reply.account, r.account) for r in sources if r.earlier)
    same_place = all(
        (r.account, r.post.audience, r.post.direct) == (reply.account, PUBLIC, False)
        for r in sources
    )
    return bool(told) and readable and (reply.post.direct or same_place)
