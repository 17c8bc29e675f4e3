"""What every part of the desk needs."""

from collections.abc import Callable
from typing import TypeVar

from askbot.contracts.desk import OPERATOR, Principal
from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.records import Post, Who
from askbot.contracts.strategy import Pick
from askbot.ledger import Connection, outbox
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Inquiry
from askbot.loop.ask import compose
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import profile
from askbot.loop.context import Loop
from askbot.loop.inquiry.requester import own_case
from askbot.loop.recommend.pool import barred

T = TypeVar("T")


class DeskBase:
    def __init__(self, loop: Loop, principal: Principal) -> None:
        self._loop, self.principal = loop, principal
        self.settings, self.now = loop.settings, loop.clock
        self.describe, self.redact = loop.describe, loop.redact

    def _check_operator(self) -> None:
        if self.principal != OPERATOR:
            raise NotAllowed("Only the operator can do that.")

    def _check_self(self, who: Who) -> None:
        if self.principal not in (OPERATOR, who):
            raise NotAllowed("Only they can do that.")

    def _case(self, db: Connection, inquiry: int) -> Case:
        return own_case(db, inquiry, self.principal)

    async def _operate(self, work: Callable[[Connection], T]) -> T:
        self._check_operator()
        return await self._act(work)

    async def _act_for(self, who: Who, work: Callable[[Connection], T]) -> T:
        self._check_self(who)
        return await self._act(work)

    async def _act(self, work: Callable[[Connection], T]) -> T:
        result = await self._loop.ledger.write(work)
        self._loop.nudge()
        return result

    def _check_account(self, account: str) -> None:
        if account not in self._loop.accounts:
            raise InputError(no_such("account", account, self._loop.accounts))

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
        loop, person = self._loop, profile(db, who)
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
