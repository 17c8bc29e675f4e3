"""The bot's own posts, read back from the forum to reconcile a restored ledger."""

import re

from askbot.contracts.adapter import SentPage
from askbot.contracts.messages import Receipt, Trace

from ..connection import Json
from . import posts
from .options import USERNAME
from .reader import Reader

OWN_POSTS = "4,5,12"  # kinds of activity: topics, replies, private messages
_A_PAGE = 5  # each costs up to three requests
_MARKER = re.compile(r"<!-- askbot ([\w-]+) -->\s*\Z")
_MENTION = re.compile(rf"(?<![^\s])@({USERNAME})")  # people's own @ signs are disarmed


async def sent_since(reader: Reader, since: float, cursor: str | None) -> SentPage | None:
    """Newest first. None if the forum hides the bot's activity or whom it wrote to."""
    offset = int(cursor or 0)
    query: Json = {"username": reader.options.username, "filter": OWN_POSTS, "offset": offset}
    if (page := await reader.client.get("/user_actions.json", **query)) is None:
        return None
    actions = page["user_actions"][:_A_PAGE]
    recent = [action for action in actions if posts.created(action) > since]
    traces = []
    for action in recent:
        row = await reader.whole(action)
        if not (row and (marker := _MARKER.search(row["raw"]))):
            continue
        topic, to = await reader.topic(row["topic_id"]) or {}, None
        if marker[1].startswith("ask-") and not (to := _asked(reader, topic, row["raw"])):
            return None
        place = await reader.place_of(topic)
        receipt = Receipt(
            posts.post_id(row),
            channel=place.channel if place else "",
            thread=f"{row['topic_id']}/1",
            audience=place.audience if place else f"topic-{row['topic_id']}",
            url=posts.short_link(reader.options, row["id"]),
        )
        traces.append(Trace(marker[1], posts.created(action), receipt, to))
    return SentPage(traces, str(offset + _A_PAGE) if len(recent) == _A_PAGE else None)


def _asked(reader: Reader, topic: Json, raw: str) -> str | None:
    """The other member of a private message, or whoever an ask in a topic greets."""
    if topic.get("archetype") == "private_message":
        names = [user["username"] for user in topic.get("details", {}).get("allowed_users", ())]
    else:
        names = _MENTION.findall(raw)[:1]
    others = {name.lower() for name in names} - {reader.options.username.lower()}
    return others.pop() if len(others) == 1 else None
