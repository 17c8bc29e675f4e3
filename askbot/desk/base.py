"""What every part of the desk needs."""

from collections.abc import Callable
from typing import TypeVar

from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.records import Post, Who
from askbot.contracts.strategy import Pick
from askbot.contracts.views import LARGEST_ID
from askbot.ledger import Connection, inquiries, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Inquiry
from askbot.loop.ask import compose
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import profile
from askbot.loop.context import Loop
from askbot.loop.recommend.pool import barred

T = TypeVar("T")


class DeskBase:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop

    async def _act(self, work: Callable[[Connection], T]) -> T:
        result = await self.loop.ledger.write(work)
        self.loop.nudge()
        return result

    def _check_account(self, account: str) -> None:
        if account not in self.loop.accounts:
            raise InputError(no_such("account", account, self.loop.accounts))

    def _choose(
        self,
        db: Connection,
        inquiry: Inquiry,
        who: Who,
        reason: str,
        *,
        held: bool,
        post: Post | None = None,
        question: str | None = None,
    ) -> None:
        """A person's own choice of whom to ask passes the same gate as a strategy's."""
        loop, person = self.loop, profile(db, who)
        if who.account not in inquiry.brief.accounts or who == inquiry.requester:
            raise NotAllowed(f"{person.label} can't be asked this question.")
        gate = Gate(db, loop.settings, who.account, [who.person], loop.clock())
        if why := barred(loop, gate, inquiry, person, post):
            # Whether someone has opted out is no business of a colleague's.
            detail = "" if inquiry.requester and held else f": {why}"
            raise NotAllowed(f"{person.label} can't be asked right now{detail}.")
        if dropped := outbox.with_key(db, compose.message_key(inquiry, "ask", *who)):
            outbox.remove(db, dropped)
        recipient = compose.Recipient(
            account=who.account,
            person=person,
            pick=Pick(who.person, reason),
            why="posted" if post else "chosen",
            post=post,
            question=question,
        )
        compose.propose(db, loop, inquiry, recipient, held)


def case_for(db: Connection, inquiry: int, by: Who | None) -> Case:
    case = inquiries.load(db, inquiry) if 0 < inquiry <= LARGEST_ID else None
    if case is None:
        raise NotAllowed("There is no such inquiry.")
    if by is not None and by != case.inquiry.requester:
        raise NotAllowed("Only the person who asked this question can do that.")
    return case
