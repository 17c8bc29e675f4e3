"""Answered requests, laid out as the threads of a history so that one search serves both."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from askbot.contracts.records import Post
from askbot.history import History
from askbot.ledger import Connection, Ledger, inquiries, vectors
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Brief, Incoming


def audience_of(account: str, audience: str) -> str:
    return f"{account}/{audience}"


def whole_question(brief: Brief) -> str:
    """A "who knows about this?" means nothing without the message that it was asked under."""
    return f"{brief.context} {brief.question}".strip()


def reusable_replies(case: Case) -> list[Incoming]:
    """Those that a request's answer rests on, unless its requester said that it did not help.

    A follow-up has none: it would be taken for the question that it follows.
    """
    inquiry = case.inquiry
    if not inquiries.is_reusable(inquiry) or inquiry.answer is None or inquiry.brief.follows:
        return []
    cited = {cite for statement in inquiry.answer.statements for cite in statement.cites}
    return [r for r in case.replies if str(r.id) in cited and stands(r) and r.text != REMOVED]


def stands(reply: Incoming) -> bool:
    """It answers in words, and neither its author nor the operator has taken it back."""
    in_words = reply.reading is not None and isinstance(reply.reading.value, str)
    return in_words and reply.intent == "answer" and not (reply.excluded or reply.withheld)


def wording(reply: Incoming) -> str:
    """The operator's correction, if there is one."""
    return str(reply.reading.value) if reply.corrected and reply.reading else reply.text


def as_thread(case: Case | None) -> list[Post]:
    if case is None or not (answers := reusable_replies(case)):
        return []
    inquiry, thread = case.inquiry, vectors.request_id(case.inquiry.id)
    audience, asked_at = audience_of(inquiry.account, inquiry.audience), inquiry.opened_at
    return [
        Post(thread, "", asked_at, whole_question(inquiry.brief), thread=thread, audience=audience),
        *(
            # An earlier post is older than the request that it answered, yet must follow it.
            Post(
                f"reply/{reply.id}",
                str(reply.who),
                max(reply.at, asked_at),
                wording(reply),
                thread=thread,
                audience=audience,
            )
            for reply in answers
        ),
    ]


def number_of(thread: str) -> int:
    return int(thread.rpartition("/")[2])


class PastRequests:
    """Kept in step with the ledger. It only ranks: what is shown is read from the ledger again."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history, self._lock = ledger, History(), asyncio.Lock()
        self._versions: dict[int, int] = {}

    @asynccontextmanager
    async def history(self, now: float) -> AsyncIterator[History]:
        """Up to date, and left alone by everyone else until the block ends."""
        async with self._lock:
            self._versions, changed = await self._ledger.read(self._news)
            history, view = self._history, self._history.everything()
            old = (post for number in changed for post in view.thread(vectors.request_id(number)))
            history.remove([post.id for post in old])
            history.add([post for thread in changed.values() for post in thread])
            yield history

    def _news(self, db: Connection) -> tuple[dict[int, int], dict[int, list[Post]]]:
        versions = inquiries.reusable_versions(db)
        changed = {number for number, _ in versions.items() ^ self._versions.items()}
        return versions, {number: as_thread(inquiries.load(db, number)) for number in changed}
