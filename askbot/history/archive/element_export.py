"""A Matrix room, as Element's "Export chat" saves it in JSON, as rows of a posts file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from askbot.contracts.records import Person

from .cells import text
from .load import BY_BOTS, DELETED, EDITS, NOTICES, Load

Event = Mapping[str, Any]
_QUOTED_REPLY = re.compile(r"\A(?:>[^\n]*\n)+\n?")  # older clients repeat what they reply to
_PILL = re.compile(r"matrix\.to/#/((?:@|%40)[^\"'?<>\s]+)")
_MEDIA = {"m.image", "m.file", "m.video", "m.audio"}


def is_room(record: Mapping[str, Any]) -> bool:
    return bool({"room_name", "exported_by"} & record.keys()) and isinstance(
        record.get("messages"), list
    )


def room_rows(room: Mapping[str, Any], load: Load) -> Iterator[dict[str, Any]]:
    events = [event or {} for event in room["messages"]]
    name = text(room.get("room_name"))
    channel = next((event["room_id"] for event in events if "room_id" in event), name)
    if load.is_named(load.private, name, channel):
        load.closed.add(channel)
    elif _is_closed(events) and not load.is_named(load.public, name, channel):
        cure = "If everyone may read one, add --public NAME."
        load.leave_out("in encrypted or invite-only rooms", len(events), name=name, cure=cure)
        return
    edits = {
        (relation["event_id"], event["sender"]): event["content"].get("m.new_content") or {}
        for event in sorted(events, key=lambda event: event.get("origin_server_ts", 0))
        if (relation := _relation(event)).get("rel_type") == "m.replace"
    }
    redacted = {e.get("redacts") for e in events if e.get("type") == "m.room.redaction"} - {None}
    for event in events:
        content, relation = event.get("content") or {}, _relation(event)
        if event.get("type") == "m.room.member" and content.get("membership") == "join":
            member = event["state_key"]
            handle = member[1:].partition(":")[0]
            load.people[member] = Person(member, text(content.get("displayname")), handle)
        if reason := DELETED if event.get("event_id") in redacted else _why_left_out(event):
            load.leave_out(reason)
            continue
        content = edits.get((event["event_id"], event["sender"])) or content
        reply_to = relation.get("m.in_reply_to", {}).get("event_id")
        body, media = text(content.get("body")), content.get("msgtype") in _MEDIA
        if media and content.get("filename", body) == body:  # a file's name, not a caption
            body = ""
        yield {
            "id": event["event_id"],
            "author": event["sender"],
            "created_at": event["origin_server_ts"],
            "text": _QUOTED_REPLY.sub("", body) if reply_to else body,
            "channel": channel,
            "channel_name": name,
            "thread": relation["event_id"] if relation.get("rel_type") == "m.thread" else None,
            "reply_to": None if relation.get("is_falling_back") else reply_to,
            "mentions": [person for person in _mentions(content) if person != event["sender"]],
            "media": media,
        }


def _relation(event: Event) -> Event:
    return (event.get("content") or {}).get("m.relates_to") or {}


def _is_closed(events: Sequence[Event]) -> bool:
    """Do the room's settings, where the export holds them, keep it from the community?"""
    state = {event.get("type"): event.get("content") or {} for event in events}
    rule = state.get("m.room.join_rules", {}).get("join_rule", "public")
    return rule in ("invite", "knock", "private") or "m.room.encryption" in state


def _why_left_out(event: Event) -> str | None:
    content = event.get("content") or {}
    kind = content.get("msgtype")
    if event and (not content or "redacted_because" in (event.get("unsigned") or {})):
        return DELETED
    if not event or event.get("type") == "m.room.encrypted" or kind == "m.bad.encrypted":
        return "that Element could not decrypt"
    if event.get("type") != "m.room.message":
        return NOTICES
    if _relation(event).get("rel_type") == "m.replace":
        return EDITS
    return BY_BOTS if kind == "m.notice" else None


def _mentions(content: Event) -> list[str]:
    if "m.mentions" in content:
        return list(content["m.mentions"].get("user_ids") or ())
    markup = text(content.get("formatted_body")).rpartition("</mx-reply>")[2]
    return list(dict.fromkeys(map(unquote, _PILL.findall(markup))))
