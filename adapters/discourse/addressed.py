"""What was said to the bot in one topic. One notification can stand for many posts."""

from collections.abc import Collection

from msgspec import Struct, field
from msgspec.structs import replace

from askbot.contracts.records import Post

from ..connection import MALFORMED, Json
from . import posts
from .categories import Venue
from .reader import Reader

_POSTS_A_TOPIC = 10  # each is a request, and a batch must end soon whatever people write


class Unread(Struct, array_like=True):
    """A topic with something in it for the bot."""

    private: bool
    since: float  # all that was written before this has been read
    named: dict[int, int | None] = field(default_factory=dict)  # post number -> the forum's id
    below: int | None = None  # where the reading of a long topic has got to
    incomplete: bool = False  # something in it could not be read


async def read_topic(
    reader: Reader, number: int, unread: Unread, own: Collection[str]
) -> list[Post]:
    """The next few posts. It sets `unread.below` if there are more."""
    topic = await reader.topic(number)
    private = Venue.of_message(number) if unread.private else None
    place = (await reader.place_of(topic) if topic else None) or private
    if not place:
        unread.below = None
        return []
    rows: dict[int, Json] = {}
    below = None
    if not topic:
        rows = {row["id"]: row for row in await _replies_to_bot(reader, number)}
    elif place.direct or topic.get("visible") is False:  # not among the latest posts
        try:
            async for row in reader.newest_first(topic, unread.below):
                if "created_at" in row and posts.created(row) < unread.since:
                    break
                rows[row["id"]] = row
                if len(rows) == _POSTS_A_TOPIC:
                    below = row["id"]
                    break
        except MALFORMED:  # the posts that notifications name can still be read
            unread.incomplete = True
    if unread.below is None:
        ids = [id for id in unread.named.values() if id][:_POSTS_A_TOPIC]
        rows = {id: {"id": id} for id in ids} | rows
    found, title = [], (topic or {}).get("title") or ""
    for row in rows.values():
        try:
            if whole := await reader.members_post(row):
                post = posts.to_post(whole, place, title, reader.options, own)
                if post.to_bot or whole["post_number"] in unread.named:
                    found.append(replace(post, to_bot=True))
        except MALFORMED:
            unread.incomplete = True
    unread.below = below
    return found


async def _replies_to_bot(reader: Reader, topic: int) -> list[Json]:
    """For a forum that serves the posts of a topic, but not the topic."""
    rows: list[Json] = []
    for receipt in await reader.client.host.conversations():
        if receipt.thread == f"{topic}/1" and (number := posts.linked_id(receipt.url)):
            rows += await reader.client.get(f"/posts/{number}/replies.json") or ()
    return rows
