"""Slack's messages as posts: which may be kept, and which were said to the bot."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import Message
from askbot.contracts.records import Post
from askbot.history.slack_format import parse_message, plain_text, post_id

from ..connection import Json
from .api import Rejected
from .workspace import Channel, Workspace

_MENTION = re.compile(r"<@(\w+)")
_AWAITS_REPLY = {"ask", "relay", "call"}
_PATIENCE = 1.0  # seconds for names, of the three in which an event must be acknowledged


def split_id(post: str) -> tuple[str, str]:
    channel, _, ts = post.partition(":")
    return channel, ts


def stamp(message: Message) -> Json:
    """Metadata by which the bot knows its own message again, and who is to answer it."""
    payload = {"key": message.key}
    if message.purpose in _AWAITS_REPLY:
        payload["awaits"] = message.to or "anyone"
    return {"event_type": "askbot_message", "event_payload": payload}


def stamp_of(raw: Json, bot: str) -> Json:
    return (raw.get("metadata") or {}).get("event_payload", {}) if raw.get("user") == bot else {}


class Reader:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.api = workspace.api
        self.writing_in: set[str] = set()  # threads; a reply may come before the core's receipt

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
        channel = await self.workspace.channel(event["channel"], fresh=kind is None)
        private = channel.private if kind is None else kind != "channel"
        channel = replace(channel, private=private, external=external or channel.external)
        if event.get("subtype") == "message_deleted":
            return Batch(deleted=[post_id(channel.id, event["deleted_ts"])])
        raw = event["message"] if event.get("subtype") == "message_changed" else event
        thread: Sequence[Json] = ()
        if not channel.direct and await self._is_in_our_thread(channel, raw):
            thread = await self.thread(channel.id, raw["thread_ts"])
        with suppress(TimeoutError, RetryLater):
            async with asyncio.timeout(_PATIENCE):
                await self.workspace.learn(await self._named_in(channel, [raw]))
        return await self._parse(channel, [raw], thread)

    async def audit(self, posts: Sequence[Post]) -> Batch:
        edited, deleted = [], []
        for post in posts:
            channel, ts = split_id(post.id)
            root = split_id(post.thread or post.id)[1]
            try:
                found = await self.thread(channel, root, oldest=ts, latest=ts, inclusive=True)
            except Rejected:
                continue  # an imported channel that the bot is not in: it cannot tell
            raw = next((raw for raw in found if raw["ts"] == ts), None)
            if raw is None or raw.get("subtype") == "tombstone":
                deleted.append(post.id)
            elif raw.get("edited"):
                await self.learn_names(raw.get("text", ""))
                if (text := await self.words(raw.get("text", ""))) != post.text:
                    edited.append(replace(post, text=text))
        return Batch(posts=edited, deleted=deleted)

    async def learn_names(self, text: str) -> None:
        await self.workspace.learn(_MENTION.findall(text))

    async def words(self, text: str) -> str:
        """Plain text, without the mention that called the bot."""
        bot = re.escape((await self.workspace.me()).user_id)
        text = re.sub(rf"^\s*<@{bot}(\|[^>]*)?>[\s:,]*|\s+<@{bot}(\|[^>]*)?>$", "", text)
        return plain_text(text, self.workspace.names)[0]

    async def _named_in(self, channel: Channel, messages: Sequence[Json]) -> set[str]:
        bot = (await self.workspace.me()).user_id
        kept = channel.direct or self.workspace.is_read(channel)
        return {
            id
            for raw in messages
            if "user" in raw and not raw.get("bot_id") and (kept or bot in raw.get("text", ""))
            for id in (raw["user"], *_MENTION.findall(raw.get("text", "")))
        }

    async def _is_in_our_thread(self, channel: Channel, raw: Json) -> bool:
        if raw.get("thread_ts") in (None, raw.get("ts")) or raw.get("bot_id"):
            return False
        if channel.private and not self.workspace.options.private_channels:
            return False  # the bot has no scope to read it
        thread = post_id(channel.id, raw["thread_ts"])
        return (
            raw.get("parent_user_id") == (await self.workspace.me()).user_id
            or thread in self.writing_in
            or any(receipt.thread == thread for receipt in await self.api.host.conversations())
        )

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
            post = parse_message(channel.id, raw, workspace.names, audience=channel.audience)
            if post is None or post.author == bot:
                continue
            # Slack's threads are flat: a post answers the bot's last question to its author.
            answered = (
                post_id(channel.id, ts)
                for ts, whom in prompts
                if ts < raw["ts"] and whom in (post.author, "anyone")
            )
            reply_to = next(answered, None)
            to_bot = channel.direct or bot in post.mentions or reply_to is not None
            # A request made where another organisation reads along is answered in private.
            direct = channel.direct or (channel.external and to_bot and reply_to is None)
            if to_bot or workspace.is_read(channel):
                post = replace(
                    post,
                    text=await self.words(raw["text"]) if bot in post.mentions else post.text,
                    mentions=tuple(id for id in post.mentions if id != bot),
                    reply_to=reply_to,
                    url=await workspace.link(channel.id, raw["ts"], raw.get("thread_ts")),
                    to_bot=to_bot,
                    direct=direct,
                )
                posts.append(post)
        named = {id for post in posts for id in (post.author, *post.mentions)}
        people = [workspace.people[id] for id in sorted(named) if id in workspace.people]
        return Batch(posts=posts, deleted=deleted, people=people)
