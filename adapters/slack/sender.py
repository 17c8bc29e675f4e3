"""Posting and editing the bot's messages, and finding one again whose outcome was lost."""

import logging
from contextlib import suppress

from askbot.contracts.errors import OutcomeUnknown, PlatformError, Refused, RetryLater
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.time import MINUTE
from askbot.history.slack_format import post_id

from ..connection import Json
from . import blocks
from .api import POST, MissingScope, Rejected
from .files import Copies, Files, note
from .reader import Reader, split_id
from .stamps import copies_in, stamp, stamp_of
from .workspace import Channel

log = logging.getLogger("askbot.slack")

_CLOCK_SKEW = 5 * MINUTE
_WAITS_FOR_FILES = 2 * MINUTE  # after this, a message goes without those that keep failing
_NO_PARENT = "the message that it replies to has been deleted"


class Sender:
    def __init__(self, reader: Reader) -> None:
        self.files = Files(reader.api)
        self._reader = reader
        self._workspace = reader.workspace
        self._api = reader.api

    async def send(self, message: Message) -> Receipt:
        # All that can fail comes before the send, so that an error never hides a sent message.
        await self._workspace.me()
        channel, thread = await self._destination(message)
        if message.replaces:
            return await self._edit(message, channel, split_id(message.replaces)[1], thread)
        if message.purpose == "ask" and channel.direct and channel.id in self._reader.unread:
            raise RetryLater("their direct messages cannot be read, and may hold a stop")
        if thread and not channel.direct:
            with suppress(Rejected, MissingScope):  # it may write where it may not read
                if await self._reader.message(channel.id, thread) is None:
                    raise Refused(_NO_PARENT)
            self._reader.writing_in.add(post_id(channel.id, thread))
        copies = await self._upload(message, {})
        sent = await self._api.call(
            POST,
            channel=channel.id,
            thread_ts=thread,
            metadata=stamp(message, copies),
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
            **_content(message, copies),
        )
        # Slack does not refuse a reply to a deleted message: it posts it at the top level.
        if thread and "message" in sent and "thread_ts" not in sent["message"]:
            if not channel.direct:
                await self._withdraw(channel, sent["ts"])
                raise Refused(_NO_PARENT)
            thread = None
        return await self._finish(message, channel, sent["ts"], thread, copies)

    async def find(self, message: Message) -> Receipt | None:
        """Posts nothing, but finishes what an interrupted send left half done."""
        bot = (await self._workspace.me()).user_id
        channel, thread = await self._destination(message)
        oldest = f"{max(message.created_at - _CLOCK_SKEW, 0):.6f}"
        seen = await self._reader.thread(channel.id, thread, oldest=oldest) if thread else []
        for raw in seen or await self._reader.history(channel.id, oldest):
            if (stamped := stamp_of(raw, bot)).get("key") != message.key:
                continue
            if thread and not seen and not channel.direct:
                await self._withdraw(channel, raw["ts"])
                return None
            thread = thread if seen else None
            return await self._finish(message, channel, raw["ts"], thread, copies_in(stamped))
        return None

    async def _edit(
        self, message: Message, channel: Channel, ts: str, thread: str | None
    ) -> Receipt:
        """An edit may be repeated, so the message's stamp says which files it has already."""
        raw = None
        if self.files.allowed:
            with suppress(Rejected, MissingScope):
                raw = await self._reader.message(channel.id, ts, thread)
        stamped = stamp_of(raw or {}, (await self._workspace.me()).user_id)
        before = copies_in(stamped)
        copies = await self._upload(message, before) if stamped else {}
        await self.files.remove(set(before.values()) - set(copies.values()))
        metadata = stamp(message, copies, stamped) if copies != before else None
        where = {"channel": channel.id, "ts": ts}
        await self._api.call("chat.update", metadata=metadata, **where, **_content(message, copies))
        thread = thread or (raw or {}).get("thread_ts")
        return await self._finish(message, channel, ts, thread, copies)

    async def _upload(self, message: Message, done: Copies) -> Copies:
        young = self._api.host.now() - message.created_at < _WAITS_FOR_FILES
        return await self.files.upload(message.attachments, done, may_retry=young)

    async def _finish(
        self, message: Message, channel: Channel, ts: str, thread: str | None, copies: Copies
    ) -> Receipt:
        """Share a posted message's files. It never raises, which would have it sent again."""
        shared = {
            id: copies[id]
            for id, name in {each.id: each.name for each in message.attachments}.items()
            if id in copies and await self.files.share(copies[id], name, channel.id, thread or ts)
        }
        if message.attachments and shared != copies:
            content = _content(message, shared)
            try:
                await self._api.call("chat.update", channel=channel.id, ts=ts, **content)
            except PlatformError as error:
                log.warning("%s names a file that did not arrive: %s", message.key, error)
        return Receipt(
            post=post_id(channel.id, ts),
            channel=channel.id,
            thread=post_id(channel.id, thread or ts),
            audience=channel.audience,
            url=await self._workspace.link(channel.id, ts, thread),
        )

    async def _withdraw(self, channel: Channel, ts: str) -> None:
        try:
            await self._api.call("chat.delete", channel=channel.id, ts=ts)
        except PlatformError as error:  # so that `find` tries again
            raise OutcomeUnknown(f"{_NO_PARENT}, and removing the reply failed: {error}") from None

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


def _content(message: Message, copies: Copies) -> Json:
    return blocks.content([*message.parts, *note(message.attachments, copies)], message.actions)
