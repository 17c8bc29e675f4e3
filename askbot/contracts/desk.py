"""The one protocol through which people act on the bot."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from .adapter import Batch


class Desk(Protocol):
    async def ingest(self, account: str, batch: "Batch") -> None:
        """Store pushed news. Acknowledge an event only after this returns."""
