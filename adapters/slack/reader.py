"""Slack's messages as posts: which may be kept, and which were said to the bot."""

import asyncio
import logging
import random
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater
from askbot.contracts.records import Post
from askbot.history.slack_format import forwards, parse_message, post_id
from askbot.history.slack_text import plain_text

from ..connection import Json
from .api import MissingScope, Rejected
from .stamps import stamp_of
from .workspace import Channel, Workspace

log = logging.getLogger("askbot.slack")

MALFORMED = (AttributeError, KeyError, TypeError, ValueError)
_MENTION = re.compile(r"<@(\w+)")
_TRIES = 3
_PATIENCE = 1.0  # seconds for names, of the three in which an event must be acknowledged


def split_id(post: str) -> tuple[str, str]:
    channel, _, ts = post.partition(":")
    return channel, ts


class Reader:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.api = workspace.api
        self.writing_in: set[str] = set()  # threads; a reply may come before the core's receipt
        self.last_activity: dict[str, float] = {}  # by direct message, as `sent_since` found it
        self.unread: set[str] = set()  # conversations set aside because Slack fails on them
        self._failures: Counter[tuple[str, str]] = Counter()

    async def set_aside(self, channel: str, thread: str) -> bool:
        """Note that Slack failed on a place. True if it keeps doing so while others can be read."""
        self._failures[channel, thread] += 1
        if self._failures[channel, thread] < _TRIES:
            return False
        channels, dms = await self.workspace.joined()
        ids = [*(each.id for each in channels), *dms]
        others = [id for id in ids if (id != channel or thread) and id not in self.unread]
        if not others:
            return False
        await self.api.call("conversations.history", channel=random.choice(others), limit=1)
        self.unread.add(channel)
        return True

    def was_read(self, channel: str, thread: str) -> None:
        del self._failures[channel, thread]
        if all(channel != failing for failing, _ in self._failures):
            self.unread.discard(channel)

    async def history(self, channel: str, oldest: str | None) -> list[Json]:
        """The messages that are not replies, newest first."""
        where = {"channel": channel, "oldest": oldest, "include_all_metadata": True}
        return await self.api.every("conversations.history", "messages", **where)

    async def message(self, channel: str, ts: str, thread: str | None = None) -> Json | None:
        found = await self.thread(channel, thread or ts, oldest=ts, latest=ts, inclusive=True)
        return next((raw for raw in found if raw["ts"] == ts), None)

    async def thread(self, channel: str, ts: str, **bounds: object) -> list[Json]:
        """The first message and its replies, oldest first."""
        try:
            return await self.api.every(
                "conversations.replies",
                "messages",
                channel=channel,
                ts=ts,
                include_all_metadata=True,
                **bounds,
            )
        except Rejected as refusal:
            if refusal.code == "thread_not_found":
                return []
            raise

    async def batch(
        self, channel: Channel, messages: Sequence[Json], thread: Sequence[Json] = ()
    ) -> Batch:
        """`thread` is the whole of the one that the messages are in, if the bot wrote there."""
        await self.workspace.learn(await self._named_in(channel, messages))
        return await self._parse(channel, messages, thread)

    async def event(self, event: Json, external: bool) -> Batch:
        """What a `message` or `app_mention` event says."""
        kind = event.get("channel_type")  # a mention has none, and a channel may have gone private
        was_public = event["channel"] in self.workspace.public
        channel = await self.workspace.channel(event["channel"], fresh=kind is None)
        private = channel.private if kind is None else kind != "channel"
        closed = was_public and private and not await self.workspace.is_public(channel.id)
        channel = replace(channel, private=private, external=external or channel.external)
        if event.get("subtype") == "message_deleted":
            return Batch(deleted=[post_id(channel.id, event["deleted_ts"])])
        raw = event["message"] if event.get("subtype") == "message_changed" else event
        thread: Sequence[Json] = ()
        if not channel.direct and await self._is_in_our_thread(channel, raw):
            with suppress(MissingScope):
                thread = await self.thread(channel.id, raw["thread_ts"])
        with suppress(TimeoutError, RetryLater):
            async with asyncio.timeout(_PATIENCE):
                await self.workspace.learn(await self._named_in(channel, [raw]))
        batch = await self._parse(channel, [raw], thread)
        return replace(batch, closed_channels=[channel.id]) if closed else batch

    async def post(self, channel: str, raw: Json) -> Post | None:
        """One message's words and files, with no regard to its place or thread."""
        await self.learn_names(raw.get("text", ""))
        return await self._post(Channel(channel), raw)

    async def learn_names(self, text: str) -> None:
        await self.workspace.learn(_MENTION.findall(text))

    async def words(self, text: str) -> str:
        return plain_text(await self._without_the_call(text), self.workspace.names)[0]

    async def _without_the_call(self, text: str) -> str:
        """Slack's text, less the mention that called the bot."""
        bot = re.escape((await self.workspace.me()).user_id)
        return re.sub(rf"^\s*<@{bot}(\|[^>]*)?>[\s:,]*|\s<@{bot}(\|[^>]*)?>$", "", text)

    async def _named_in(self, channel: Channel, messages: Sequence[Json]) -> set[str]:
        bot = (await self.workspace.me()).user_id
        kept = channel.direct or self.workspace.is_read(channel)
        return {
            id
            for raw in messages
            if raw.get("user") not in (None, bot) and (kept or bot in str(raw.get("text")))
            for id in (raw["user"], *_MENTION.findall(str(raw.get("text"))))
        }

    async def _is_in_our_thread(self, channel: Channel, raw: Json) -> bool:
        bot = (await self.workspace.me()).user_id
        if raw.get("thread_ts") in (None, raw.get("ts")) or raw.get("user") in (None, bot):
            return False
        if channel.private and not self.workspace.options.private_channels:
            return False  # the bot has no scope to read it
        thread = post_id(channel.id, raw["thread_ts"])
        return (
            raw.get("parent_user_id") == bot
            or thread in self.writing_in
            or any(receipt.thread == thread for receipt in await self.api.host.conversations())
        )

    async def _post(self, channel: Channel, raw: Json) -> Post | None:
        workspace = self.workspace
        bot = (await workspace.me()).user_id
        if raw.get("user") == bot:
            return None
        if raw.get("bot_id") and raw.get("user"):  # a bot, or a person writing through an app
            await workspace.learn([raw["user"]])
        for source in {each.get("channel_id") for each in forwards(raw)}:
            if source:
                await workspace.channel(source, fresh=True)
        text = raw.get("text") or ""
        post = parse_message(
            channel.id,
            raw | {"text": await self._without_the_call(text)},
            workspace.names,
            audience=channel.audience,
            humans=workspace.humans,
            public=workspace.public,
        )
        if post is None:
            return None
        called = bot in _MENTION.findall(text)
        return replace(post, to_bot=called, mentions=tuple(id for id in post.mentions if id != bot))

    async def _parse(
        self, channel: Channel, messages: Sequence[Json], thread: Sequence[Json]
    ) -> Batch:
        workspace = self.workspace
        bot = (await workspace.me()).user_id
        prompts = [(raw["ts"], stamp_of(raw, bot).get("awaits")) for raw in thread]
        prompts = [(ts, whom) for ts, whom in reversed(prompts) if whom]
        posts, deleted = [], []
        for raw in messages:
            if raw.get("subtype") == "tombstone":  # a deleted message that still has replies
                deleted.append(post_id(channel.id, raw["ts"]))
            try:
                post = await self._post(channel, raw)
            except MALFORMED as error:
                log.warning("left out message %s in %s: %r", raw.get("ts"), channel.id, error)
                continue
            if post is None:
                continue
            # Slack's threads are flat: a post answers the bot's last question to its author.
            answered = (
                post_id(channel.id, ts)
                for ts, whom in prompts
                if ts < raw["ts"] and whom in (post.author, "anyone")
            )
            reply_to = next(answered, None)
            to_bot = channel.direct or post.to_bot or reply_to is not None
            # A request made where another organisation reads along is answered in private.
            direct = channel.direct or (channel.external and to_bot and reply_to is None)
            if to_bot or workspace.is_read(channel):
                post = replace(
                    post,
                    reply_to=reply_to,
                    url=await workspace.link(channel.id, raw["ts"], raw.get("thread_ts")),
                    to_bot=to_bot,
                    direct=direct,
                )
                posts.append(post)
        named = {id for post in posts for id in (post.author, *post.mentions)}
        people = [workspace.people[id] for id in sorted(named) if id in workspace.people]
        return Batch(posts=posts, deleted=deleted, people=people)
