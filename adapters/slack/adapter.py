"""Slack's side of the adapter contract."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace
from slack_bolt.async_app import AsyncApp

from askbot.contracts.adapter import Adapter, Batch, Finding, Host, Rules, SentPage
from askbot.contracts.desk import Desk
from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.records import Person, Post
from askbot.contracts.time import MINUTE

from . import blocks
from .api import Api
from .audit import audit
from .checks import findings
from .files import note
from .listener import Listener
from .members import members
from .options import SlackOptions
from .reader import Reader
from .sender import Sender
from .sent import sent_since
from .socket_mode import SocketMode, other_sockets
from .sweep import Sweeper
from .workspace import Workspace

_SWEEP_EVERY = 3 * MINUTE  # however healthy the socket looks


class SlackAdapter(Adapter):
    Options = SlackOptions
    options: SlackOptions

    def __init__(self, options: SlackOptions, host: Host) -> None:
        super().__init__(options, host)
        self.rules = Rules(
            max_length=blocks.MOST_BLOCK_BYTES,
            ask_directly=options.ask_in == "dm",
            editable=True,
            buttons=True,
            files=True,
        )
        self._api = Api(options, host)
        self._workspace = Workspace(self._api, options)
        self._reader = Reader(self._workspace)
        self._sweeper = Sweeper(self._reader)
        self._sender = Sender(self._reader)
        self._listener = Listener(self._reader)
        self._socket: SocketMode | None = None
        self._connecting = asyncio.Lock()
        self._attached = False
        self._left_behind: str | None = None  # the cursor that the last poll moved on from
        self._swept: object = None  # the unbroken run of events in which the last poll fell
        self._swept_at = 0.0

    def attach(self, app: AsyncApp, desk: Desk, command: str | None = None) -> None:
        """Take events from another program's app, and open no connection of our own."""
        self._attached = True
        self._listener.serve(app, desk, command or self.options.command, hosted=True)

    async def listen(self, desk: Desk) -> None:
        if self.options.app_token and not self._attached:
            async with self._connecting:
                me = await self._workspace.me()
                if self._socket is None:
                    self._socket = SocketMode(self._api, self.options.app_token, me)
                    self._listener.serve(self._socket.app, desk, self.options.command, hosted=False)
                await self._socket.open()

    async def poll(self, cursor: str | None) -> Batch:
        if cursor and cursor == self._left_behind:  # the last batch was never stored
            self._swept, self._sweeper = None, Sweeper(self._reader)
        run, now = await self._run_of_events(), self.host.now()
        reconnected = run is not None and run != self._swept
        pushed = run is not None and not reconnected and 0 <= now - self._swept_at < _SWEEP_EVERY
        batch = await self._sweeper.poll(cursor, pushed=pushed, reconnected=reconnected)
        if self._socket and not self._attached:
            if not reconnected:
                await self._recount_sockets(self._socket, batch)
            if others := self._socket.others:
                batch = replace(batch, warnings=[*(batch.warnings or ()), other_sockets(others)])
        self._swept, self._swept_at = run, self._swept_at if pushed else now
        self._left_behind = cursor
        self.rules = replace(self.rules, files=self._sender.files.allowed)
        return batch

    async def _run_of_events(self) -> object:
        """The same value for as long as no event is known to be lost; None if none are pushed."""
        async with self._connecting:  # a sweep made before the socket is up has to be made again
            if self._attached:
                if self._socket:
                    await self._socket.close()
                source: object = self._listener.hears_dms
            else:
                source = self._socket and await self._socket.session()
        return (source, self._listener.lost) if source else None

    async def _recount_sockets(self, socket: SocketMode, swept: Batch) -> None:
        """Slack counts an app's sockets only for a new one, so reconnect when in doubt."""
        in_doubt = socket.others or self._listener.missed(swept.posts, socket.opened_at)
        if in_doubt and self.host.now() - socket.opened_at >= _SWEEP_EVERY:
            async with self._connecting:
                with suppress(RetryLater):  # it is opened again once it has been down a minute
                    await socket.open()

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        return await self._sweeper.backfill(since, cursor)

    async def sent_since(self, since: float, cursor: str | None) -> SentPage | None:
        return await sent_since(self._reader, since, cursor)

    async def audit(self, posts: Sequence[Post]) -> Batch:
        return await audit(self._reader, posts)

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        people = []
        for id in ids:
            person = await self._workspace.profile(id)
            if not (person.deactivated or person.is_bot):
                person = replace(person, busy_until=await self._workspace.busy_until(id))
            people.append(person)
        return people

    async def person_named(self, name: str) -> Person | None:
        await self._workspace.list_everyone()
        for each in self._workspace.people.values():
            if each.handle and name.casefold() in (each.id.casefold(), each.handle.casefold()):
                return each
        outsider = await self._workspace.profile(name)  # from another organisation
        return outsider if outsider.handle else None

    async def members(self, name: str, group: bool = False) -> Sequence[Person]:
        return await members(self._workspace, name, group)

    def render(self, message: Message) -> str:
        return blocks.markup(message.parts)

    def measure(self, message: Message) -> int:
        # The longest that the note on files can be: some arrive, and some do not.
        files = note(message.attachments, [each.id for each in message.attachments[:1]])
        return blocks.size([*message.parts, *files], message.actions)

    async def send(self, message: Message) -> Receipt:
        return await self._sender.send(message)

    async def find(self, message: Message) -> Receipt | None:
        return await self._sender.find(message)

    async def check(self) -> Sequence[Finding]:
        return [finding async for finding in findings(self._workspace)]

    async def close(self) -> None:
        if self._socket:
            await self._socket.close()
            self._socket = None
        await self._listener.close()
