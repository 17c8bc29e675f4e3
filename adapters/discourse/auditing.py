"""Posts as they stand now: two requests for each at most, and one for the list of categories."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater
from askbot.contracts.records import PUBLIC, Post

from ..connection import Json
from . import posts
from .categories import Venue
from .reader import Reader


async def audit(reader: Reader, known: Sequence[Post]) -> Batch:
    """A post that its audience, or the bot, can no longer see counts as deleted."""
    edited, deleted = [], []
    places: dict[int, tuple[Venue | None, Json]] = {}
    own = await reader.own_posts()
    if not all(post.direct for post in known):
        await reader.categories.refresh(force=True)
    for post in known:
        if not (where := posts.locate(post.id)):
            continue  # imported under an id of another kind, so there is nothing to ask for
        if where[0] not in places:
            topic = await reader.standing(f"/t/{where[0]}.json") or {}
            places[where[0]] = await reader.place_of(topic), topic
        place, topic = places[where[0]]
        if post.direct and not topic:
            place = Venue.of_message(where[0])
        fresh = None
        if place and place.audience in (PUBLIC, post.audience) and place.direct == post.direct:
            fresh = await _reread(reader, post, place, topic, own)
        if fresh is None:
            deleted.append(post.id)
        elif replace(fresh, to_bot=post.to_bot, reply_to=post.reply_to) != post:
            edited.append(replace(fresh, to_bot=fresh.to_bot or post.to_bot))
    categories = {int(p.channel) for p in known if p.channel.isdecimal() and p.audience == PUBLIC}
    return Batch(
        posts=edited,
        deleted=deleted,
        closed_channels=await reader.categories.closed(categories),
        closed_threads=[
            f"{number}/1"
            for number, (place, _) in places.items()
            if not place or (place.audience != PUBLIC and not place.direct)
            if any(p.audience == PUBLIC and p.id.startswith(f"{number}/") for p in known)
        ],
    )


async def _reread(
    reader: Reader, post: Post, place: Venue, topic: Json, own: Collection[str]
) -> Post | None:
    number = posts.linked_id(post.url)  # an imported post has no link
    row = await reader.standing(f"/posts/{number or f'by_number/{post.id}'}.json")
    if row is None or posts.post_id(row) != post.id or not posts.is_a_members(row, reader.options):
        return None
    if "raw" not in row:
        raise RetryLater(f"the forum served post {post.id} without its text")
    return posts.to_post(row, place, topic.get("title") or "", reader.options, own)
