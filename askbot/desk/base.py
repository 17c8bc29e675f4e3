"""What every part of the desk needs."""

from collections.abc import Callable
from typing import TypeVar

from askbot.contracts.desk import OPERATOR, Principal
from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.records import Who
from askbot.ledger import Connection
from askbot.ledger.inquiries import Case
from askbot.loop.context import Loop
from askbot.loop.inquiry.requester import own_case

from .news import Changes

T = TypeVar("T")


class DeskBase:
    def __init__(self, loop: Loop, principal: Principal, changes: Changes | None = None) -> None:
        self._changes = changes or Changes(loop.ledger)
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
