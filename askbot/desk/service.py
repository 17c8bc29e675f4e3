"""The whole desk."""

from askbot.contracts.adapter import Batch
from askbot.contracts.desk import Program
from askbot.contracts.records import Who
from askbot.ledger import keys
from askbot.loop.monitor.store import ingest

from .correcting import Correcting
from .deciding import Deciding
from .operating import Operating
from .personal import Personal
from .requesting import Requesting
from .searching import Searching
from .viewing import Viewing


class DeskService(Requesting, Searching, Personal, Operating, Deciding, Correcting, Viewing):
    """`askbot.contracts.desk.Desk`, with what only the operator may do and see."""

    def for_member(self, who: Who) -> "DeskService":
        self._check_self(who)
        return DeskService(self._loop, who, self._changes)

    async def for_key(self, token: str) -> "DeskService | None":
        """The desk of the program that holds this token, if any does."""
        self._check_operator()
        key = await self._loop.ledger.read(keys.with_token, token)
        return DeskService(self._loop, Program(key.name), self._changes) if key else None

    async def ingest(self, account: str, batch: Batch) -> None:
        await self._operate(lambda db: ingest(db, self._loop, account, batch))
