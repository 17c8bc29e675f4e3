"""Checking stored posts against Slack, before they are shown."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.records import PUBLIC, Post

from .api import MissingScope, Rejected
from .reader import Reader, split_id

_SLACKS_OWN = re.compile(r"[CGD]\w+:\d+\.\d+")  # a file of posts may have ids of any shape


async def audit(reader: Reader, posts: Sequence[Post]) -> Batch:
    """One request for each public channel, and one for each post."""
    posts = [post for post in posts if _SLACKS_OWN.fullmatch(post.id)]
    public = {split_id(post.id)[0] for post in posts if post.audience == PUBLIC}
    closed = [id for id in sorted(public) if not await reader.workspace.is_public(id)]
    edited, deleted, unconfirmed = [], list[str](), list[str]()
    for post in posts:
        channel, ts = split_id(post.id)
        if channel in closed and post.audience == PUBLIC:
            deleted.append(post.id)
            continue
        try:
            raw = await reader.message(channel, ts, split_id(post.thread or post.id)[1])
        except (Rejected, MissingScope) as refusal:  # as in a channel that the bot is not in
            gone = isinstance(refusal, Rejected) and refusal.code == "channel_not_found"
            (deleted if gone else unconfirmed).append(post.id)
            continue
        if raw is None or raw.get("subtype") == "tombstone":
            deleted.append(post.id)
        elif raw.get("edited") or raw.get("files"):  # deleting a file is no edit
            now = await reader.post(channel, raw)
            if now and (now.text, now.attachments) != (post.text, post.attachments):
                edited.append(replace(post, text=now.text, attachments=now.attachments))
    return Batch(posts=edited, deleted=deleted, unconfirmed=unconfirmed, closed_channels=closed)
