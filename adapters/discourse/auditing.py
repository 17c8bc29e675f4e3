"""Posts as they stand now: two requests for each at most, and one for the list of categories."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.records import PUBLIC, Post

from ..connection import MALFORMED, BadAnswer, Json
from . import posts
from .categories import Venue
from .reader import Reader


async def audit(reader: Reader, known: Sequence[Post]) -> Batch:
    """A post that its audience, or the bot, can no longer see counts as deleted."""
    edited, deleted, unconfirmed = [], [], []
    places: dict[int, tuple[Venue | None, Json]] = {}
    own = await reader.own_posts()
    if not all(post.direct for post in known):
        await reader.categories.refresh(force=True)
    for post in known:
        if not (where := posts.locate(post.id)):
            continue  # imported under an id of another kind, so there is nothing to ask for
        try:
            if where[0] not in places:
                topic = await reader.standing(f"/t/{where[0]}.json") or {}
                places[where[0]] = await _place(reader, where[0], topic, post.direct), topic
            fresh = await _reread(reader, post, *places[where[0]], own)
        except (BadAnswer, *MALFORMED):
            unconfirmed.append(post.id)
            continue
        if fresh is None:
            deleted.append(post.id)
        elif replace(fresh, to_bot=post.to_bot, reply_to=post.reply_to) != post:
            edited.append(replace(fresh, to_bot=fresh.to_bot or post.to_bot))
    categories = {int(p.channel) for p in known if p.channel.isdecimal() and p.audience == PUBLIC}
    return Batch(
        posts=edited,
        deleted=deleted,
        unconfirmed=unconfirmed,
        closed_channels=await reader.categories.closed(categories),
        closed_threads=[
            f"{number}/1"
            for number, (place, _) in places.items()
            if not place or (place.audience != PUBLIC and not place.direct)
            if any(p.audience == PUBLIC and p.id.startswith(f"{number}/") for p in known)
        ],
    )


async def _place(reader: Reader, number: int, topic: Json, direct: bool) -> Venue | None:
    if direct and not topic.get("category_id"):
        return Venue.of_message(number)
    if topic and "category_id" not in topic and topic.get("archetype") != "private_message":
        raise BadAnswer(f"the forum served topic {number} without its category")
    return await reader.place_of(topic)


async def _reread(
    reader: Reader, post: Post, place: Venue | None, topic: Json, own: Collection[str]
) -> Post | None:
    if not place or place.audience not in (PUBLIC, post.audience) or place.direct != post.direct:
        return None
    number = posts.linked_id(post.url)  # an imported post has no link
    row = await reader.standing(f"/posts/{number or f'by_number/{post.id}'}.json")
    if row is None or posts.post_id(row) != post.id or not posts.is_a_members(row, reader.options):
        return None
    return posts.to_post(row, place, topic.get("title") or "", reader.options, own)
