"""The metadata by which the bot knows its own messages again."""

from collections.abc import Mapping

from askbot.contracts.messages import Message

from ..connection import Json

_AWAITS_REPLY = {"ask", "relay", "call"}


def stamp(message: Message, copies: Mapping[str, str], earlier: Json | None = None) -> Json:
    """Its key, who is to answer it, and its files. An edit keeps the `earlier` stamp's key."""
    payload = {"key": message.key}
    if message.purpose in _AWAITS_REPLY:
        payload["awaits"] = message.to or "anyone"
    payload = {name: value for name, value in (earlier or payload).items() if name != "files"}
    if copies:
        payload["files"] = " ".join(f"{original}={copy}" for original, copy in copies.items())
    return {"event_type": "askbot_message", "event_payload": payload}


def stamp_of(raw: Json, bot: str) -> Json:
    return (raw.get("metadata") or {}).get("event_payload", {}) if raw.get("user") == bot else {}


def copies_in(stamped: Json) -> dict[str, str]:
    return dict(pair.split("=") for pair in stamped.get("files", "").split())
