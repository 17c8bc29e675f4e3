"""Matrix's side of the adapter contract."""

import asyncio
import json
import logging
from collections.abc import Sequence
from contextlib import suppress

from askbot.contracts.adapter import Adapter, Batch, Finding, Host, Rules, SentPage
from askbot.contracts.desk import Desk
from askbot.contracts.errors import PlatformError, Refused
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.records import Person, Post

from ..connection import BREATHER
from . import markup
from .api import Api
from .backfill import backfill
from .checks import findings
from .direct import DirectRooms
from .encryption import Encryption
from .options import MatrixOptions
from .people import People
from .poller import Poller
from .reader import Reader
from .rooms import Rooms
from .sender import Sender
from .sent import sent_since

log = logging.getLogger("askbot.matrix")

_LONGEST = 40_000  # bytes of content. An event may have 65,536, and encryption adds a third
_LONG_POLL = 15.0


class MatrixAdapter(Adapter):
    """People are known by their Matrix ids, posts by their event ids, channels by room ids."""

    Options = MatrixOptions
    options: MatrixOptions

    def __init__(self, options: MatrixOptions, host: Host) -> None:
        super().__init__(options, host)
        self.rules = Rules(
            max_length=_LONGEST,
            ask_directly=options.ask_in == "dm",
            editable=True,
            reactions=True,
            files=True,
            drops_repeats=True,
        )
        self._api = Api(options, host)
        self._rooms, self._encryption = Rooms(self._api), Encryption(self._api)
        self._reader, direct = Reader(self._rooms, self._encryption), DirectRooms(self._rooms)
        self._people = People(direct)
        self._poller = Poller(self._reader, self._people)
        self._sender = Sender(self._reader, direct)
        self._polled: str | None = None  # where the last poll that caught up ended
        self._listener: asyncio.Task[None] | None = None

    async def poll(self, cursor: str | None) -> Batch:
        batch = await self._poller.poll(cursor)
        self._polled = self._polled if batch.more else batch.cursor
        return batch

    async def listen(self, desk: Desk) -> None:
        self._listener = self._listener or asyncio.create_task(self._listen(desk))

    async def _listen(self, desk: Desk) -> None:
        """Pass news on at once. Only `poll` moves the stored cursor, so a failure loses nothing."""
        cursor = None
        while True:
            if (cursor := cursor or self._polled) is None:
                await asyncio.sleep(0.5)
                continue
            try:
                batch = await self._poller.poll(cursor, _LONG_POLL)
                await desk.ingest(self.host.account, batch)
                cursor = batch.cursor
            except Exception as error:
                log.debug("%s: listening failed: %s", self.host.account, type(error).__name__)
                cursor = self._polled = None  # it goes on after the next poll that succeeds
                await asyncio.sleep(BREATHER)

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        return await backfill(self._reader, self._people, since, cursor)

    async def sent_since(self, since: float, cursor: str | None) -> SentPage | None:
        return await sent_since(self._rooms, since, cursor)

    async def audit(self, posts: Sequence[Post]) -> Batch:
        return await self._reader.audit(posts)

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        return await self._people.fresh(ids)

    async def members(self, name: str, group: bool = False) -> Sequence[Person]:
        if group:
            raise Refused("Matrix has no groups; name a room as `channel`")
        return await self._people.in_room(name)

    def render(self, message: Message) -> str:
        return markup.body(message)

    def measure(self, message: Message) -> int:
        return len(json.dumps(markup.content(message)))

    async def send(self, message: Message) -> Receipt:
        return await self._sender.send(message)

    async def find(self, message: Message) -> Receipt | None:
        return await self._sender.find(message)

    async def check(self) -> Sequence[Finding]:
        try:
            return await findings(self._rooms, self._encryption.keys)
        except PlatformError as error:
            return [Finding(False, str(error))]

    async def close(self) -> None:
        if self._listener:
            self._listener.cancel()
            with suppress(asyncio.CancelledError):
                await self._listener
            self._listener = None
        await self._sender.reactions.close()
        await self._api.connection.close()
