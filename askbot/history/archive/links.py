"""What an archive leaves implicit: who is mentioned, and what opens a thread."""

import re
from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from askbot.contracts.records import Person, Post

_HANDLE = re.compile(r"(?<!\w)@(\w(?:[\w.-]*\w)?)")
# Slack, Discourse and Matrix name a thread by its first post, even one that the archive lacks.
_PLATFORM_POST = re.compile(r".+:\d+\.\d+|\d+/1|\$.+")


def with_mentions(posts: list[Post], people: Iterable[Person]) -> list[Post]:
    """Where an archive lists no mentions at all, find them in its text."""
    if any(post.mentions for post in posts):
        return posts
    known = {author.lower().lstrip("@"): author for author in {p.author: None for p in posts}}
    known |= {person.handle.lower(): person.id for person in people if person.handle}
    for index, post in enumerate(posts):
        if "@" in post.text:
            named = (known.get(handle.lower()) for handle in _HANDLE.findall(post.text))
            if mentions := tuple(dict.fromkeys(n for n in named if n and n != post.author)):
                posts[index] = replace(post, mentions=mentions)
    return posts


def with_threads(posts: list[Post], *, mapped: bool) -> list[Post]:
    """Where threads have ids of their own, such as topic numbers, name each by its earliest post.

    `mapped` says that the user chose the column. A topic's number may equal a post's id by
    chance, so the whole archive decides which kind of id it holds.
    """
    threads = set(map(attrgetter("thread"), posts))
    if all(thread is None or _PLATFORM_POST.fullmatch(thread) for thread in threads):
        return posts
    opens = [post.thread in (None, post.id) for post in posts if post.id in threads]
    if 2 * sum(opens) > len(opens) and not (mapped and None not in threads):
        return posts
    first: dict[str | None, str | None] = {None: None}
    for post in sorted(posts, key=attrgetter("created_at")):
        first.setdefault(post.thread, post.id)
    return [replace(post, thread=first[post.thread]) for post in posts]
