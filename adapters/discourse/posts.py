"""The forum's rows as posts.

A post's id is `topic/number`, since that is how the forum refers to a thread's first post and to
the one replied to. Its `url` is the short link, which holds the forum's own id for it.
"""

import html
import re
from collections.abc import Collection
from datetime import datetime

from askbot.contracts.records import Post
from askbot.history.text import asks_something, own_words

from ..connection import Json
from .categories import Venue
from .options import USERNAME, DiscourseOptions
from .shown import as_shown, with_emoji

REGULAR = 1  # other post types are whispers and notes of moderators' actions

_MENTION = re.compile(rf"(?<![\w/])@({USERNAME})")
_NOT_A_PERSON = re.compile(r'<(?:a class="mention-group|span class="mention)[^>]*>@([^<]+)<')
_QUOTED = re.compile(r'\[quote="([^,"]+)')


def post_id(row: Json) -> str:
    return f"{row['topic_id']}/{row['post_number']}"


def locate(post: str | None) -> tuple[int, int] | None:
    """The topic and the number within it."""
    match = re.fullmatch(r"(\d+)/(\d+)", post or "")
    return (int(match[1]), int(match[2])) if match else None


def short_link(options: DiscourseOptions, number: int) -> str:
    return f"{options.url}/p/{number}"


def linked_id(url: str | None) -> int | None:
    match = re.search(r"/p/(\d+)$", url or "")
    return int(match[1]) if match else None


def created(row: Json) -> float:
    return datetime.fromisoformat(row["created_at"]).timestamp()


def author(row: Json) -> str:
    return str(row.get("username") or "").lower()


def is_gone(row: Json) -> bool:
    return any(row.get(sign) for sign in ("deleted_at", "user_deleted", "hidden"))


def is_a_members(row: Json, options: DiscourseOptions) -> bool:
    """Written by a person, for all in the topic. The forum's own robots have negative ids."""
    return (
        (row.get("post_type") or REGULAR) == REGULAR
        and (row.get("user_id") or 0) >= 0
        and author(row) not in ("", options.username.lower())
    )


def without_tags(markup: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", markup)).strip()


def to_post(
    row: Json, place: Venue, title: str, options: DiscourseOptions, own: Collection[str] = ()
) -> Post:
    """`own` holds the ids of the bot's posts."""
    bot, text = options.username.lower(), as_shown(row["raw"], options.url)
    title = with_emoji(title)
    thread = f"{row['topic_id']}/1"
    reply_to = None
    if row.get("reply_to_post_number"):
        reply_to = f"{row['topic_id']}/{row['reply_to_post_number']}"
    elif thread in own:  # a reply to the first post is not marked as one
        reply_to = thread
    named = dict.fromkeys(name.lower() for name in _MENTION.findall(own_words(text)))
    crowds = {name.lower() for name in _NOT_A_PERSON.findall(row.get("cooked") or "")}
    addressed = {*named, author(row.get("reply_to_user") or {})}
    addressed |= {name.lower() for name in _QUOTED.findall(text)}
    if bot in named:
        text = _MENTION.sub(lambda at: "" if at[1].lower() == bot else at[0], text).lstrip(" ,:")
    titled = not place.direct or (asks_something(title) and not asks_something(text))
    if row["post_number"] == 1 and titled and title not in text:
        text = f"{title}\n\n{text}"
    return Post(
        id=post_id(row),
        author=author(row),
        created_at=created(row),
        text=text.strip(),
        channel=place.channel,
        channel_name=place.name,
        thread=thread,
        reply_to=reply_to,
        mentions=tuple(name for name in named if name not in {bot, "here", *crowds}),
        media="upload://" in row["raw"],
        audience=place.audience,
        url=short_link(options, row["id"]),
        to_bot=place.direct or bot in addressed or reply_to in own,
        direct=place.direct,
    )
