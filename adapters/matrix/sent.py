"""The bot's own messages, read back from the server."""

from msgspec import json

from askbot.contracts.adapter import SentPage
from askbot.contracts.messages import Receipt, Trace

from ..connection import Json
from .api import Api, server_of
from .markup import link_to, stamp_of
from .reader import SAID, relation
from .rooms import Room, Rooms

_ROOMS_A_PAGE = 20


async def own_messages(
    api: Api, room: str, since: float = 0, start: str | None = None
) -> tuple[list[tuple[Json, Json]], str | None]:
    """A page of stamps and their events, newest first, and where the next page starts."""
    only = {"senders": [(await api.me()).user], "types": SAID}
    page = await api.messages(room, start, dir="b", limit=100, filter=only)
    recent = [event for event in page["chunk"] if event["origin_server_ts"] >= since * 1000]
    stamped = [(stamp, event) for event in recent if "key" in (stamp := _stamp(event))]
    return stamped, page.get("end") if len(recent) == len(page["chunk"]) else None


def _stamp(event: Json) -> Json:
    """A redacted message has lost its stamp, but its transaction id was its key."""
    key = event.get("unsigned", {}).get("transaction_id", "")
    return stamp_of(event) or ({"key": key} if key and "." not in key else {})


def receipt(room: Room, event: Json, bot: str) -> Receipt:
    """An ask in a direct room has not arrived until its person has accepted the invitation."""
    id = relation(event, "m.replace") or event["event_id"]
    thread, url = relation(event, "m.thread") or id, link_to(room.id, id, server_of(bot))
    is_ask = _stamp(event).get("key", "").startswith("ask-")
    invited = is_ask and room.partner is not None and not room.has_joined(room.partner)
    return Receipt(None if invited else id, room.id, thread, room.audience(), url, invited)


async def sent_since(rooms: Rooms, since: float, cursor: str | None) -> SentPage:
    """One sync names the rooms where anything has happened. The cursor lists those left to read."""
    api, bot = rooms.api, (await rooms.api.me()).user
    left: list[tuple[str, str | None]]
    if cursor is None:
        wanted = {"include_leave": True, "timeline": {"limit": 1}, "state": {"types": []}}
        found = (await api.sync(wanted)).get("rooms", {})
        left = [
            (id, None)
            for id, room in (found.get("join", {}) | found.get("leave", {})).items()
            if all(e["origin_server_ts"] >= since * 1000 for e in room["timeline"]["events"])
        ]
    else:
        left = json.decode(cursor, type=list[tuple[str, str | None]])
    traces, turn, left = [], left[:_ROOMS_A_PAGE], left[_ROOMS_A_PAGE:]
    for id, start in turn:
        own, end = await own_messages(api, id, since, start)
        left += [(id, end)] if end else []
        room = await rooms.get(id) if own else Room(id)
        for stamp, event in own:
            at, to = event["origin_server_ts"] / 1000, stamp.get("to", room.partner)
            if not relation(event, "m.replace"):
                traces.append(Trace(stamp["key"], at, receipt(room, event, bot), to))
    return SentPage(traces, json.encode(left).decode() if left else None)
