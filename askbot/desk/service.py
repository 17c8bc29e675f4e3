"""The whole desk."""

from askbot.contracts.adapter import Batch
from askbot.contracts.records import Who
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
        return DeskService(self._loop, who)

    async def ingest(self, account: str, batch: Batch) -> None:
        await self._operate(lambda db: ingest(db, self._loop, account, batch))
