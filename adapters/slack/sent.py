"""The bot's own messages, read back from Slack so that each start can check the ledger.

Slack keeps no list of them, so each conversation is read: one request for each. That reading
also shows which direct messages are idle, and the catch-up that follows leaves those out.
"""

import asyncio

from msgspec import json

from askbot.contracts.adapter import SentPage
from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import Receipt, Trace
from askbot.contracts.time import WEEK
from askbot.history.slack_format import post_id

from ..connection import Json
from .api import Failed, MissingScope, Rejected
from .reader import Reader, split_id
from .stamps import stamp_of

_LOOKBACK = WEEK  # history lists only a thread's first message
_AT_ONCE = 10

Place = tuple[str, str, str]  # a conversation, a thread in it, and whose direct message it is


async def sent_since(reader: Reader, since: float, cursor: str | None) -> SentPage:
    """The cursor lists the places that are left."""
    places = json.decode(cursor, type=list[Place]) if cursor else await _places(reader, since)
    now, left = places[:_AT_ONCE], places[_AT_ONCE:]
    readings = (_read(reader, place, since) for place in now)
    traces, failed = list[Trace](), list[Place]()
    for place, read in zip(
        now, await asyncio.gather(*readings, return_exceptions=True), strict=True
    ):
        if not isinstance(read, BaseException):
            traces += read[0]
            left += read[1]
        elif isinstance(read, RetryLater) and len(failed) + 1 < len(now):
            failed.append(place)
        else:
            raise read
    left += failed
    return SentPage(traces, json.encode(left).decode() if left else None)


async def _places(reader: Reader, since: float) -> list[Place]:
    """Every conversation, and the bot's own threads that are too old for history to list."""
    channels, dms = await reader.workspace.joined()
    threads = {
        split_id(each.thread) for each in await reader.api.host.conversations() if each.thread
    }
    return [
        *((id, "", person) for id, person in dms.items()),
        *((channel.id, "", "") for channel in channels),
        *(
            (id, ts, "")
            for id, ts in sorted(threads)
            if id not in dms and float(ts) < since - _LOOKBACK
        ),
    ]


async def _read(reader: Reader, place: Place, since: float) -> tuple[list[Trace], list[Place]]:
    id, thread, person = place
    channel, bot = await reader.workspace.channel(id), (await reader.workspace.me()).user_id
    try:
        if thread:
            seen = await reader.thread(id, thread, oldest=f"{max(since, 0):.6f}")
        else:
            seen = await reader.history(id, None if person else f"{max(since - _LOOKBACK, 0):.6f}")
    except (Rejected, MissingScope) as refusal:
        if not reader.workspace.concerns_only(channel, refusal):
            raise
        return [], []
    except Failed:
        if not await reader.set_aside(id, thread):
            raise
        return [], []
    if person and not thread:
        reader.last_activity[id] = max((_last_activity(raw, bot) for raw in seen), default=0.0)
    traces = []
    for raw in seen:
        stamp = stamp_of(raw, bot)
        if "key" in stamp and float(raw["ts"]) > since and raw["ts"] != thread:
            root = post_id(id, raw.get("thread_ts") or raw["ts"])
            receipt = Receipt(post_id(id, raw["ts"]), id, root, channel.audience)
            to = None if stamp.get("awaits") == "anyone" else stamp.get("awaits")
            traces.append(Trace(stamp["key"], float(raw["ts"]), receipt, to or person or None))
    busy = [] if thread else [raw for raw in seen if float(raw.get("latest_reply", 0)) > since]
    return traces, [(id, raw["ts"], person) for raw in busy if _may_have_replied(raw, bot)]


def _may_have_replied(raw: Json, bot: str) -> bool:
    """Slack names only the first few who replied."""
    named = raw.get("reply_users") or ()
    return not named or bot in named or raw.get("reply_users_count", 0) > len(named)


def _last_activity(raw: Json, bot: str) -> float:
    written = 0 if raw.get("user") == bot else (raw.get("edited") or raw)["ts"]
    return max(float(written), float(raw.get("latest_reply", 0)))
