"""Before anyone is bothered: do earlier posts or an earlier inquiry already answer a request?"""

import re

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import PlatformError
from askbot.contracts.records import PUBLIC, Post
from askbot.contracts.time import DAY
from askbot.history import History, HistoryView
from askbot.history.answers import earlier_answers
from askbot.history.terms import terms
from askbot.ledger import Connection, inquiries
from askbot.ledger.rows import Inquiry
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import ingest
from askbot.loop.privacy.visibility import still_visible

ALIKE = 0.75  # the share of their terms that two questions must have in common
REUSE_FOR = 90 * DAY
_LATEST_REQUESTS = 500


def view_for(history: History, inquiry: Inquiry, account: str, now: float) -> HistoryView:
    """What an inquiry may draw on: public posts, and those of the place where it was asked."""
    if inquiry.campaign:
        return history.as_of(now, history.audiences.names)
    at_home = account == inquiry.account or not inquiry.account
    if not at_home:
        return history.as_of(now)
    return history.as_of(now, [inquiry.audience], without=inquiry.brief.hidden)


async def find(loop: Loop, inquiry: Inquiry) -> list[tuple[str, Post]]:
    """Accounts and posts. Only know-how keeps: yesterday's wait time answers nothing today."""
    if not loop.kind(inquiry).reusable:
        return []
    found = await loop.ledger.read(_reusable_replies, inquiry, loop.clock())
    for account in dict.fromkeys(filter(None, (inquiry.account, *inquiry.brief.accounts))):
        if loop.may_read(inquiry.account, account):
            found += [(account, post) for post in await _posts(loop, inquiry, account)]
    confirmed = []
    for account in dict.fromkeys(account for account, _ in found):
        theirs = {post.id: post for name, post in found if name == account}
        visible = await still_visible(loop, account, list(theirs.values()))
        confirmed += [(account, post) for post in visible]
    return confirmed


async def _posts(loop: Loop, inquiry: Inquiry, name: str) -> list[Post]:
    account, question = loop.accounts[name], inquiry.brief.question
    # A private question is not typed into another platform's search box.
    if inquiry.audience == PUBLIC or inquiry.account in (name, ""):
        try:
            if hits := await loop.call(account.adapter.search(question)):
                await loop.ledger.write(ingest, loop, name, Batch(posts=hits), False)
        except PlatformError as error:
            log.info("%s: search failed: %s", name, loop.describe(error))
    now = loop.clock()
    async with account.cache.history(now) as history:
        view = view_for(history, inquiry, name, now)
        found = await loop.compute(lambda: earlier_answers(view, question))
    asker = inquiry.brief.author if name == inquiry.account else None
    return [post for post in found if post.author != asker and not post.to_bot]


def _reusable_replies(db: Connection, inquiry: Inquiry, now: float) -> list[tuple[str, Post]]:
    """Replies to the same question, if their authors were told that this audience may see them."""
    wanted = set(terms(inquiry.brief.question).tolist())
    numbers = set(re.findall(r"\d+", inquiry.brief.question))
    for other in inquiries.answered_requests(db, _LATEST_REQUESTS):
        if other.account != inquiry.account or other.audience not in (PUBLIC, inquiry.audience):
            continue
        theirs = set(terms(other.brief.question).tolist())
        alike = wanted and len(wanted & theirs) >= ALIKE * len(wanted | theirs)
        same_numbers = numbers == set(re.findall(r"\d+", other.brief.question))
        if alike and same_numbers and (case := inquiries.load(db, other.id)):
            said = other.answer.statements if other.answer else ()
            cited = {cite for statement in said for cite in statement.cites}  # not taken back
            return [
                (reply.account, reply.post)
                for reply in case.replies
                if str(reply.id) in cited and reply.at > now - REUSE_FOR
            ]
    return []
