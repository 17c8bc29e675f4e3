"""The bot's own messages, read back from Slack to reconcile a restored ledger."""

from msgspec import json

from askbot.contracts.adapter import SentPage
from askbot.contracts.messages import Receipt, Trace
from askbot.contracts.time import WEEK
from askbot.history.slack_format import post_id

from ..connection import Json
from .api import Rejected
from .reader import Reader, stamp_of

_LOOKBACK = WEEK  # history lists only a thread's first message


async def sent_since(reader: Reader, since: float, cursor: str | None) -> SentPage | None:
    """One conversation or thread a page. The cursor lists those that are left."""
    workspace = reader.workspace
    if cursor is None:
        channels, dms = await workspace.joined()
        return _page([], [(id, "") for id in (*dms, *(channel.id for channel in channels))])
    (id, thread), *left = json.decode(cursor, type=list[tuple[str, str]])
    try:
        channel, bot = await workspace.channel(id), (await workspace.me()).user_id
        seen = await (reader.thread(id, thread) if thread else _history(reader, id, since))
    except Rejected as refusal:
        return _page([], left) if refusal.code == "channel_not_found" else None
    if not thread:
        left += [(id, raw["ts"]) for raw in seen if float(raw.get("latest_reply", 0)) > since]
    traces = []
    for raw in seen:
        if "key" in (stamp := stamp_of(raw, bot)) and float(raw["ts"]) > since:
            root = post_id(id, raw.get("thread_ts") or raw["ts"])
            receipt = Receipt(post_id(id, raw["ts"]), id, root, channel.audience)
            to = stamp.get("awaits") if stamp["key"].startswith("ask-") else None
            traces.append(Trace(stamp["key"], float(raw["ts"]), receipt, to))
    return _page(traces, left)


async def _history(reader: Reader, channel: str, since: float) -> list[Json]:
    where = {"channel": channel, "oldest": f"{max(since - _LOOKBACK, 0):.6f}"}
    return await reader.api.every(
        "conversations.history", "messages", include_all_metadata=True, **where
    )


def _page(traces: list[Trace], left: list[tuple[str, str]]) -> SentPage:
    return SentPage(traces, json.encode(left).decode() if left else None)
