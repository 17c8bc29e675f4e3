"""The bot's own posts, read back from the forum: one by its key, or all since a time."""

import re
from contextlib import suppress

from askbot.contracts.adapter import SentPage
from askbot.contracts.errors import RetryLater
from askbot.contracts.messages import Message, Receipt, Trace
from askbot.contracts.time import MINUTE

from ..connection import MALFORMED, Json
from . import markup, posts
from .options import USERNAME
from .reader import ACTIVITY_PAGE, Reader

_OWN_POSTS = "4,5,12"  # kinds of activity: topics, replies, private messages
_A_PAGE = 5  # each costs two requests
_PAGES_TO_SEARCH = 10
_CLOCK_SKEW = 10 * MINUTE
_MENTION = re.compile(rf"(?<![^\s])@({USERNAME})")  # people's own @ signs are disarmed


async def look_for(reader: Reader, message: Message, topic: int | None) -> Json | None:
    """The message's row: as a reply in `topic`, or as a new topic. None if it is surely absent."""
    if topic is None:
        response = await reader.client.request("GET", f"/t/external_id/{message.key}.json")
        if opened := re.search(r"/t/(?:[^/?]+/)?(\d+)(?:\.json)?(?:\?|$)", response.location):
            return {"topic_id": int(opened[1]), "post_number": 1}
    for page in range(_PAGES_TO_SEARCH):
        actions = await reader.activity(reader.options.username, _OWN_POSTS, page * ACTIVITY_PAGE)
        if actions is None:
            break
        for action in actions:
            if posts.created(action) < message.created_at - _CLOCK_SKEW:
                return None
            if action["topic_id"] == topic if topic else action["post_number"] == 1:
                row = await reader.whole(action)
                if row and markup.marker(message) in row["raw"]:
                    return row
        if len(actions) < ACTIVITY_PAGE:
            return None
    raise RetryLater("the forum does not list the bot's posts from that time")


async def awaiting_approval(reader: Reader) -> list[Trace]:
    """The bot's posts in the moderation queue."""
    queue = await reader.client.get(f"/posts/{reader.options.username}/pending.json") or {}
    return [
        Trace(marked["key"], posts.created(row), Receipt(None), marked["to"])
        for row in queue.get("pending_posts", ())
        if (marked := markup.MARKED.search(row.get("raw_text") or ""))
    ]


async def sent_since(reader: Reader, since: float, cursor: str | None) -> SentPage | None:
    """Newest first. None if the forum hides the bot's activity."""
    # The queue comes first, or a post that is approved meanwhile could be in neither list.
    traces = [] if cursor else await awaiting_approval(reader)
    offset = int(cursor or 0)
    if (actions := await reader.activity(reader.options.username, _OWN_POSTS, offset)) is None:
        return None
    recent = [
        action
        for action in actions[:_A_PAGE]
        if not action.get("created_at") or posts.created(action) > since
    ]
    for action in recent:
        with suppress(*MALFORMED):
            if trace := await _trace(reader, action):
                traces.append(trace)
    return SentPage(traces, str(offset + _A_PAGE) if len(recent) == _A_PAGE else None)


async def _trace(reader: Reader, action: Json) -> Trace | None:
    topic = await reader.topic(action["topic_id"]) or {}
    first = topic.get("post_stream", {}).get("posts", ())[:1]
    row = await reader.whole(first[0] if first and action["post_number"] == 1 else action)
    if not (row and (marked := markup.MARKED.search(row["raw"]))):
        return None
    place = await reader.place_of(topic)
    receipt = Receipt(
        posts.post_id(row),
        channel=place.channel if place else "",
        thread=f"{row['topic_id']}/1",
        audience=place.audience if place else f"topic-{row['topic_id']}",
        url=posts.short_link(reader.options, row["id"]),
    )
    to = marked["to"] or _addressee(reader, topic, row["raw"])
    return Trace(marked["key"], posts.created(row), receipt, to)


def _addressee(reader: Reader, topic: Json, raw: str) -> str | None:
    """For a post that does not say: the other member of a message, or whoever it greets."""
    if topic.get("archetype") == "private_message":
        names = [user["username"] for user in topic.get("details", {}).get("allowed_users", ())]
    else:
        names = _MENTION.findall(raw)[:1]
    others = {name.lower() for name in names} - {reader.options.username.lower()}
    return others.pop() if len(others) == 1 else None
