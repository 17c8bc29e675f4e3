"""Slack's side of the adapter contract."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace
from slack_bolt.async_app import AsyncApp

from askbot.contracts.adapter import Adapter, Batch, Finding, Host, Rules, SentPage
from askbot.contracts.desk import Desk
from askbot.contracts.errors import Refused
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.records import Person, Post
from askbot.contracts.time import MINUTE
from askbot.history.slack_format import post_id

from . import blocks
from .api import POST, Api
from .checks import findings
from .listener import Listener
from .options import SlackOptions
from .reader import Reader, split_id, stamp, stamp_of
from .sent import sent_since
from .socket_mode import SocketMode
from .sweep import Sweeper
from .workspace import Channel, Workspace

_CLOCK_SKEW = 5 * MINUTE
_SWEEP_BESIDE_A_HOST = 5 * MINUTE


class SlackAdapter(Adapter):
    Options = SlackOptions
    options: SlackOptions

    def __init__(self, options: SlackOptions, host: Host) -> None:
        super().__init__(options, host)
        self.rules = Rules(ask_directly=options.ask_in == "dm", editable=True, buttons=True)
        self._api = Api(options, host)
        self._workspace = Workspace(self._api, options)
        self._reader = Reader(self._workspace)
        self._sweeper = Sweeper(self._reader)
        self._listener = Listener(self._reader)
        self._socket: SocketMode | None = None
        self._connecting = asyncio.Lock()
        self._attached = False
        self._left_behind: str | None = None  # the cursor that the last poll moved on from
        self._swept: object = None  # the unbroken run of events in which the last poll fell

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
        batch = await (self._poll_beside_a_host if self._attached else self._poll)(cursor)
        self._left_behind = cursor if batch.cursor else None
        return batch

    async def _poll(self, cursor: str | None) -> Batch:
        async with self._connecting:  # a sweep made before the socket is up has to be made again
            session = self._socket and await self._socket.session()
        run = session and (session, self._listener.lost)
        pushed = run is not None and run == self._swept
        batch = await self._sweeper.poll(
            cursor, pushed=pushed, reconnected=bool(run) and not pushed
        )
        self._swept = run
        return batch

    async def _poll_beside_a_host(self, cursor: str | None) -> Batch:
        """A host's connection can drop without our knowing, so only a sweep moves the cursor."""
        if self._socket:
            await self._socket.close()
        run = self.host.now() // _SWEEP_BESIDE_A_HOST, self._listener.lost
        if self._listener.hears_dms and run == self._swept:
            return Batch()
        batch = await self._sweeper.poll(cursor, pushed=False, reconnected=False)
        self._swept = None if batch.more else run
        return batch

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        return await self._sweeper.backfill(since, cursor)

    async def sent_since(self, since: float, cursor: str | None) -> SentPage | None:
        return await sent_since(self._reader, since, cursor)

    async def audit(self, posts: Sequence[Post]) -> Batch:
        return await self._reader.audit(posts)

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        people = []
        for id in ids:
            person = await self._workspace.profile(id)
            if not (person.deactivated or person.is_bot):
                person = replace(person, busy_until=await self._workspace.busy_until(id))
            people.append(person)
        return people

    def render(self, message: Message) -> str:
        return blocks.markup(message.parts)

    async def send(self, message: Message) -> Receipt:
        # All that can fail comes before the send, so that an error never hides a sent message.
        await self._workspace.me()
        channel, thread = await self._destination(message)
        content = blocks.content(message.parts, message.actions)
        if message.replaces:
            ts = split_id(message.replaces)[1]
            await self._api.call("chat.update", channel=channel.id, ts=ts, **content)
            return await self._receipt(channel, ts, thread)
        if thread and not channel.direct:
            self._reader.writing_in.add(post_id(channel.id, thread))
        sent = await self._api.call(
            POST,
            channel=channel.id,
            thread_ts=thread,
            metadata=stamp(message),
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
            **content,
        )
        return await self._receipt(channel, sent["ts"], thread)

    async def find(self, message: Message) -> Receipt | None:
        bot = (await self._workspace.me()).user_id
        channel, thread = await self._destination(message)
        oldest = f"{max(message.created_at - _CLOCK_SKEW, 0):.6f}"
        if thread:
            seen = await self._reader.thread(channel.id, thread, oldest=oldest)
        else:
            where = {"channel": channel.id, "oldest": oldest, "include_all_metadata": True}
            seen = await self._api.every("conversations.history", "messages", **where)
        for raw in seen:
            if stamp_of(raw, bot).get("key") == message.key:
                return await self._receipt(channel, raw["ts"], thread)
        return None

    async def _destination(self, message: Message) -> tuple[Channel, str | None]:
        """The conversation, and the time stamp of the thread's first message."""
        root = message.thread or (None if message.direct else message.reply_to)
        if message.replaces:
            id = split_id(message.replaces)[0]
        elif message.direct and message.to:
            id = await self._workspace.dm(message.to)
        elif root or message.channel:
            id = split_id(root)[0] if root else await self._workspace.channel_id(message.channel)
        else:
            raise Refused("a message on Slack needs a channel or a person to go to")
        thread = split_id(root)[1] if root and split_id(root)[0] == id else None
        return await self._workspace.channel(id), thread

    async def _receipt(self, channel: Channel, ts: str, thread: str | None) -> Receipt:
        return Receipt(
            post=post_id(channel.id, ts),
            channel=channel.id,
            thread=post_id(channel.id, thread or ts),
            audience=channel.audience,
            url=await self._workspace.link(channel.id, ts, thread),
        )

    async def check(self) -> Sequence[Finding]:
        return [finding async for finding in findings(self._workspace)]

    async def close(self) -> None:
        if self._socket:
            await self._socket.close()
            self._socket = None
        await self._listener.close()
