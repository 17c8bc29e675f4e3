"""Slack's messages and users. Exports and live events share this, so their ids agree."""

import re
from collections.abc import Mapping
from sys import intern
from typing import Any

from askbot.contracts.records import PUBLIC, Person, Post

_SLACKBOT = "USLACKBOT"
# Every other subtype is a notice (joins, topics, pins), a bot, or a wrapper around an edit.
_WRITTEN = {None, "", "thread_broadcast", "me_message", "file_share", "file_comment"}
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


def post_id(channel_id: str, ts: str) -> str:
    return f"{channel_id}:{ts}"


def plain_text(text: str, names: Mapping[str, str]) -> tuple[str, tuple[str, ...]]:
    """A message without Slack's markup, and the ids of the people it mentions."""
    mentioned: dict[str, None] = {}

    def spell(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        sigil, name = target[0], target[1:]
        if sigil == "@":
            mentioned[intern(name)] = None
            return f"@{names.get(name) or label or name}"
        if sigil == "#":
            return f"#{label or names.get(name) or name}"
        if sigil == "!":  # <!here>, <!subteam^S1|@team>, <!date^...|Jan 2>
            return label if label and "^" in name else f"@{name}"
        if not label:
            return target
        return label if target.endswith(label) and target[:4] != "http" else f"{label} ({target})"

    text = _MARKUP.sub(spell, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), tuple(mentioned)


def parse_message(
    channel_id: str, raw: Mapping[str, Any], names: Mapping[str, str], *, audience: str = PUBLIC
) -> Post | None:
    """What a person wrote, or None for a notice or a bot's message.

    `names` gives the handles of user ids and the names of channel ids.
    """
    subtype = raw.get("subtype")
    words = raw.get("comment") or raw if subtype == "file_comment" else raw
    author, ts = words.get("user"), raw.get("ts")
    if subtype not in _WRITTEN or raw.get("bot_id") or author in (None, _SLACKBOT) or not ts:
        return None
    text, mentions = plain_text(words.get("text") or words.get("comment") or "", names)
    thread_ts = raw.get("thread_ts")
    return Post(
        id=post_id(channel_id, ts),
        author=intern(author),
        created_at=float(ts),
        text=text,
        channel=intern(channel_id),
        thread=intern(post_id(channel_id, thread_ts)) if thread_ts else None,
        mentions=tuple(person for person in mentions if person != author),
        repost=not text and any(item.get("is_share") for item in raw.get("attachments") or ()),
        media=bool(raw.get("files")) or subtype == "file_share",
        audience=audience,
        channel_name=names.get(channel_id, ""),
    )


def parse_user(raw: Mapping[str, Any]) -> Person:
    """A profile without its address: only an owner's setting may add that."""
    profile = raw.get("profile") or {}
    return Person(
        id=raw["id"],
        name=profile.get("real_name") or raw.get("real_name") or profile.get("display_name") or "",
        handle=raw.get("name") or "",
        bio=" ".join(filter(None, (profile.get("title"), profile.get("status_text")))),
        timezone=raw.get("tz") or None,
        is_bot=bool(raw.get("is_bot") or raw.get("is_app_user")) or raw["id"] == _SLACKBOT,
        deactivated=bool(raw.get("deleted")),
        guest=any(raw.get(key) for key in ("is_restricted", "is_ultra_restricted", "is_stranger")),
    )
