"""The history of the listed rooms, for a first start and for `askbot fetch`."""

import logging

from msgspec import json

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater

from .people import People
from .reader import SAID, Found, Reader

log = logging.getLogger("askbot.matrix")

_PAGE = 500


async def backfill(reader: Reader, people: People, since: float, cursor: str | None) -> Batch:
    """One page of one room. The cursor lists the rooms left, each with where to go on."""
    rooms, found = reader.rooms, Found()
    await rooms.join_listed()
    left: list[tuple[str, str | None]] = [(id, None) for id in rooms.listed]
    if cursor:
        left = json.decode(cursor, type=list[tuple[str, str | None]])
    elif not rooms.settled:
        raise RetryLater("; ".join(rooms.problems))
    elif rooms.problems:
        log.warning(
            "%s: history is left out: %s", rooms.api.host.account, "; ".join(rooms.problems)
        )
    if not left:
        return Batch()
    id, start = left.pop(0)
    if rooms.is_read(room := await rooms.get(id)):
        page = await rooms.api.messages(id, start, dir="b", limit=_PAGE, filter={"types": SAID})
        recent = [event for event in page["chunk"] if event["origin_server_ts"] >= since * 1000]
        await reader.read(room, recent[::-1], found, news=False)
        if len(recent) == len(page["chunk"]) and page.get("end", start) != start:
            left.insert(0, (id, page["end"]))
    authors = await people.known(post.author for post in found.posts)
    cursor = json.encode(left).decode()
    return Batch(posts=found.posts, people=authors, cursor=cursor, more=bool(left))
