"""Events as posts: which may be kept, and which were said to the bot."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.records import PRESSED, PUBLIC, Attachment, Post
from askbot.reading import classify

from ..connection import MALFORMED, Json
from . import words
from .api import path, server_of
from .encryption import ENCRYPTED, Encryption
from .markup import STAMP, link_to, stamp_of
from .reactions import label_for
from .rooms import Room, Rooms

SAID = ["m.room.message", ENCRYPTED]


@dataclass
class Found:
    posts: list[Post] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    locked: list[Post] = field(default_factory=list)  # said to the bot, which has no key for them


def relation(event: Json, kind: str) -> str | None:
    """The event that this one is an edit of, a reaction to, or in the thread of."""
    related = event["content"].get("m.relates_to") or {}
    return str(related["event_id"]) if related.get("rel_type") == kind else None


def _post_id(event: Json) -> str:
    return f"{PRESSED if event.get('type') == 'm.reaction' else ''}{event['event_id']}"


def _bundled(event: Json, kind: str) -> Json:
    return dict(event.get("unsigned", {}).get("m.relations", {}).get(kind) or {})


class Reader:
    def __init__(self, rooms: Rooms, encryption: Encryption) -> None:
        self.rooms, self.encryption, self.api = rooms, encryption, rooms.api

    async def event(self, room: str, id: str) -> Json | None:
        """As it stands now, with its latest edit bundled. None if the bot may not see it."""
        event: Json | None = await self.api.get(path("v3/rooms", room, "event", id))
        return event

    async def related(self, room: str, id: str, kind: str) -> list[Json]:
        """The latest hundred, newest first."""
        found = await self.api.get(path("v1/rooms", room, "relations", id, kind), limit=100)
        return list(found["chunk"]) if found else []

    async def read(self, room: Room, events: Sequence[Json], found: Found, news: bool) -> None:
        """Only `news` is checked for replies to the bot, which takes further requests."""
        bot = (await self.api.me()).user
        for event in events:
            try:
                if event["type"] == "m.room.redaction":
                    id = str(event.get("redacts") or event["content"]["redacts"])
                    redacted = await self.event(room.id, id) or {"event_id": id, "content": {}}
                    found.deleted += [] if redacted["content"] else [_post_id(redacted)]
                elif event["sender"] != bot and "state_key" not in event:
                    await self._read(room, event, found, news)
            except MALFORMED:
                continue  # the server checks next to nothing in an event's content

    async def audit(self, posts: Sequence[Post]) -> Batch:
        found, unconfirmed, joined = Found(), [], await self.rooms.joined()
        for id, theirs in groupby(sorted(posts, key=lambda p: p.channel), lambda p: p.channel):
            room = await self.rooms.get(id, fresh=True) if id in joined else None
            for post in theirs:
                if room is None:
                    unconfirmed.append(post.id)
                    continue
                event = await self.event(id, post.id)
                hidden = post.audience == PUBLIC != room.audience(post.created_at * 1000)
                if not (event and event["content"]) or hidden:
                    found.deleted.append(post.id)
                    continue
                with suppress(*MALFORMED):
                    now = await self._post(room, event, await self._latest_content(room, event))
                    if now and now.text and now.text != post.text:
                        found.posts.append(replace(post, text=now.text, mentions=now.mentions))
        return Batch(posts=found.posts, deleted=found.deleted, unconfirmed=unconfirmed)

    async def _read(self, room: Room, event: Json, found: Found, news: bool) -> None:
        if original := relation(event, "m.replace"):
            if not (news and (edited := await self.event(room.id, original))):
                return None
            if edited["sender"] != event["sender"]:  # the server takes an edit from anyone
                return None
            event = edited
        if not event["content"]:
            return found.deleted.append(_post_id(event))
        if target := relation(event, "m.annotation"):
            return found.posts.extend(await self._pressed(room, event, target) if news else ())
        content = await self._latest_content(room, event)
        if (post := await self._post(room, event, content)) is None:
            return None
        if news:
            post = await self._addressed(room, event, post)
        if content is None:
            found.locked += [post] * post.to_bot
        elif post.to_bot or self.rooms.is_read(room):
            found.posts.append(post)
        return None

    async def _latest_content(self, room: Room, event: Json) -> Json | None:
        """None if it cannot be decrypted. An edit by anyone else is no edit."""
        edit = _bundled(event, "m.replace")
        is_edited = edit.get("sender") == event["sender"] and edit.get("content")
        latest = await self.encryption.decrypt(room.id, edit if is_edited else event)
        if latest["type"] == ENCRYPTED:
            return None
        return dict(latest["content"]["m.new_content"] if is_edited else latest["content"])

    async def _post(self, room: Room, event: Json, content: Json | None) -> Post | None:
        """None for what another program said. One that cannot be decrypted has no text."""
        if STAMP in event["content"]:
            return None
        post, bot = await self._envelope(room, event), (await self.api.me()).user
        if content is None:
            return post
        if content.get("msgtype") in (None, "m.notice", "m.key.verification.request"):
            return None
        text, mentions = words.read(content, bot)
        if content["msgtype"] in words.MEDIA:
            name = str(content.get("filename") or content["body"])
            file = Attachment(f"{room.id} {post.id}", name)
            post = replace(post, media=True, attachments=(file,))
        others = tuple(person for person in mentions if person not in (bot, post.author))
        return replace(post, text=text, mentions=others, to_bot=post.direct or bot in mentions)

    async def _envelope(self, room: Room, event: Json) -> Post:
        related, at = event["content"].get("m.relates_to") or {}, event["origin_server_ts"]
        parent = None if related.get("is_falling_back") else related.get("m.in_reply_to")
        name = self.rooms.listed.get(room.id)
        address = await self.rooms.address(name) if name else ""
        direct = name is None and room.is_private_with(event["sender"], at)
        return Post(
            id=_post_id(event),
            author=event["sender"],
            created_at=at / 1000,
            text="",
            channel=room.id,
            channel_name=address.removeprefix("#"),
            thread=relation(event, "m.thread"),
            reply_to=str(parent["event_id"]) if parent else None,
            audience=room.audience(at),
            url=link_to(room.id, event["event_id"], server_of((await self.api.me()).user)),
            to_bot=direct,
            direct=direct,
        )

    async def _addressed(self, room: Room, event: Json, post: Post) -> Post:
        """The post, with the message of the bot's that it replies to, if there is one."""
        bot = (await self.api.me()).user
        if post.reply_to:
            parent = await self.event(room.id, post.reply_to)
            thread = post.thread or (relation(parent, "m.thread") if parent else None)
            to_bot = post.to_bot or (parent is not None and parent["sender"] == bot)
            return replace(post, thread=thread, to_bot=to_bot)
        before: list[Json] = []
        if post.thread:  # a thread is flat: a post answers the bot's last question to its author
            root = await self.event(room.id, post.thread)
            if root and _bundled(root, "m.thread").get("current_user_participated"):
                before = [*await self.related(room.id, post.thread, "m.thread"), root]
        elif not post.direct and room.partner == post.author:
            # They have let someone else into their direct room, and may be talking to them.
            where = path("v3/rooms", room.id, "context", post.id)
            around = await self.api.get(where, limit=2, filter={"types": SAID}) or {}
            before = around.get("events_before", [])[:1]
            stops = await asyncio.to_thread(classify, post.text) == "stop"
            post = replace(post, to_bot=post.to_bot or stops)
        has_replied = False  # if so, this is no longer the reply to that message
        for earlier in before:
            if (
                earlier["origin_server_ts"] > event["origin_server_ts"]
                or earlier["event_id"] == post.id
            ):
                continue
            stamp = stamp_of(earlier) if earlier["sender"] == bot else {}
            if stamp.get("awaits") and stamp["to"] in (None, post.author):
                return replace(
                    post, reply_to=None if has_replied else earlier["event_id"], to_bot=True
                )
            has_replied |= earlier["sender"] == post.author
        return post

    async def _pressed(self, room: Room, reaction: Json, target: str) -> list[Post]:
        """A keycap on a message to them is as if they had typed the label that it stood for."""
        bot, key = (await self.api.me()).user, reaction["content"]["m.relates_to"]["key"]
        offer = await self.event(room.id, target) if "\u20e3" in key else None
        if not offer or offer["sender"] != bot:
            return []
        if stamp_of(offer)["to"] not in (None, reaction["sender"]):
            return []
        edits, at = await self.related(room.id, target, "m.replace"), reaction["origin_server_ts"]
        earlier = (e for e in edits if e["sender"] == bot and e["origin_server_ts"] <= at)
        shown = await self.encryption.decrypt(room.id, next(earlier, offer))
        if not (label := label_for(key, shown["content"])):
            return []
        post = await self._envelope(room, reaction)
        thread = relation(offer, "m.thread") or (None if post.direct else target)
        return [replace(post, text=label, thread=thread, reply_to=target, to_bot=True)]
