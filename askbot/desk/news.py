"""Let many callers wait for their inquiries to change, at the cost of one query for all."""

import asyncio
from contextlib import suppress

from askbot.ledger import Ledger, LedgerUnavailable, inquiries

_LOOK_EVERY = 0.2  # seconds. Another process may make the change, so the ledger is asked


class Changes:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiting: dict[asyncio.Future[None], tuple[int, int]] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def wait(self, inquiry: int, version: int) -> None:
        """Until the inquiry is no longer at that version."""
        changed = asyncio.get_running_loop().create_future()
        self._waiting[changed] = inquiry, version
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await changed
        finally:
            del self._waiting[changed]
            if not self._waiting:
                self._watcher.cancel()
                self._watcher = None

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            waiting = dict(self._waiting)
            with suppress(LedgerUnavailable):
                ids = {inquiry for inquiry, _ in waiting.values()}
                versions = await self._ledger.read(inquiries.versions, ids)
                for changed, (inquiry, version) in waiting.items():
                    if versions.get(inquiry) != version and not changed.done():
                        changed.set_result(None)
