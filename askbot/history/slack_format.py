"""Slack's messages and users. Exports and live events share this, so their ids agree."""

from collections.abc import Container, Mapping
from sys import intern
from typing import Any

from askbot.contracts.records import PUBLIC, Attachment, Person, Post

from .slack_text import code_block, plain_text

_SYSTEM_USERS = ("USLACKBOT", "USLACK")
# Every other subtype is a notice (joins, topics, pins), a bot, or a wrapper around an edit.
_WRITTEN = {None, "", "thread_broadcast", "me_message", "file_share", "file_comment"}


def post_id(channel_id: str, ts: str) -> str:
    return f"{channel_id}:{ts}"


def forwards(raw: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The messages that this one forwards. Its other attachments are previews of links."""
    return [item for item in raw.get("attachments") or () if item.get("is_share")]


def parse_message(
    channel_id: str,
    raw: Mapping[str, Any],
    names: Mapping[str, str],
    *,
    audience: str = PUBLIC,
    humans: Container[str] = (),
    public: Container[str] = (),
) -> Post | None:
    """What a person wrote, or None for a notice or a bot's message.

    `names` gives the handles of user ids and the names of channel ids. What a person sends
    through an app is marked like a bot's message, so it is kept only if they are in `humans`.
    A forward's words are kept only if they come from a channel in `public`.
    """
    subtype = raw.get("subtype")
    words = raw.get("comment") or raw if subtype == "file_comment" else raw
    author, ts = words.get("user"), raw.get("ts")
    if subtype not in _WRITTEN or not author or author in _SYSTEM_USERS or not ts:
        return None
    if raw.get("bot_id") and author not in humans:
        return None
    text, mentions = plain_text(words.get("text") or words.get("comment") or "", names)
    enclosed, attachments = _enclosures(raw, author, names, public)
    thread_ts = raw.get("thread_ts")
    return Post(
        id=post_id(channel_id, ts),
        author=intern(author),
        created_at=float(ts),
        text="\n".join(filter(None, (text, *enclosed))),
        channel=intern(channel_id),
        thread=intern(post_id(channel_id, thread_ts)) if thread_ts else None,
        mentions=tuple(person for person in mentions if person != author),
        repost=not text and bool(forwards(raw)),
        media=bool(raw.get("files")) or subtype == "file_share",
        audience=audience,
        channel_name=names.get(channel_id, ""),
        attachments=tuple(attachments),
    )


def _enclosures(
    raw: Mapping[str, Any], author: str, names: Mapping[str, str], public: Container[str]
) -> tuple[list[str], list[Attachment]]:
    """A message's forwards and files: those that become text, and those that stay attached."""
    texts, attachments = [], []
    files = [(file, file.get("user", author) == author) for file in raw.get("files") or ()]
    for forward in forwards(raw):
        source = forward.get("channel_id", "")
        if source in public:
            by = forward.get("author_name") or names.get(forward.get("author_id", ""))
            heading = f"Forwarded from {by or '#' + names.get(source, source)}:"
            texts.append(f"{heading}\n{plain_text(forward.get('text') or '', names)[0]}".strip())
            files += [(file, True) for file in forward.get("files") or ()]
        else:
            id = post_id(source, forward.get("ts", ""))
            attachments.append(Attachment(id, "a forwarded message", shareable=False))
    for file, theirs_to_share in files:
        if file.get("mode") == "tombstone" or not file.get("id"):
            continue
        shareable = theirs_to_share or bool(file.get("is_public"))
        if shareable and file.get("mode") == "snippet" and file.get("preview"):
            cut = file.get("preview_is_truncated") or file.get("lines_more")
            texts.append(code_block(file["preview"].replace("\r\n", "\n") + ("\n…" if cut else "")))
            if not cut:
                continue
        name = file.get("name") or file.get("title") or "a file"
        attachments.append(Attachment(file["id"], name, shareable))
    return texts, attachments


def parse_user(raw: Mapping[str, Any]) -> Person:
    """A profile without its address: only an owner's setting may add that."""
    profile = raw.get("profile") or {}
    return Person(
        id=raw["id"],
        name=profile.get("real_name") or raw.get("real_name") or profile.get("display_name") or "",
        handle=raw.get("name") or "",
        bio=" ".join(filter(None, (profile.get("title"), profile.get("status_text")))),
        timezone=raw.get("tz") or None,
        is_bot=bool(raw.get("is_bot") or raw.get("is_app_user")) or raw["id"] in _SYSTEM_USERS,
        deactivated=bool(raw.get("deleted")),
        guest=any(raw.get(key) for key in ("is_restricted", "is_ultra_restricted", "is_stranger")),
    )
