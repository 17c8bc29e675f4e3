"""What a platform shows, in one neutral shape. Ids are unique within an account."""

import re
from typing import Final, NamedTuple

from msgspec import Struct

PUBLIC: Final = ""
"""The audience of what every member of an account can see."""

PRESSED: Final = "pressed/"
"""Begins the id of a post that stands for a tap on a button or a reaction."""

_NO_BOTS = re.compile(r"#no(bot|index)\b", re.IGNORECASE)


class Who(NamedTuple):
    """A person's identity on one account, spelled `account:id`."""

    account: str
    person: str

    def __str__(self) -> str:
        return f"{self.account}:{self.person}"


class Attachment(Struct, frozen=True, gc=False):
    """A file or a forwarded message that came with a post, and is not in its text."""

    id: str  # the platform's own, by which its adapter can fetch it
    name: str
    shareable: bool = True  # False if its owner is someone else, who showed it only in private


class Post(Struct, frozen=True, gc=False):
    """One message by a person.

    Its text is as the platform shows it, with mentions spelled `@handle` and emoji as characters.
    Code, bold and struck-out words are in Markdown. A snippet or a public forward is part of it.
    """

    id: str
    author: str
    created_at: float
    text: str
    channel: str = ""
    thread: str | None = None  # the id of the thread's first post
    reply_to: str | None = None
    mentions: tuple[str, ...] = ()  # people's ids, never the bot's
    repost: bool = False
    media: bool = False
    audience: str = PUBLIC  # else a name for those who can see it, such as a private channel's id
    url: str | None = None
    to_bot: bool = False  # it mentions the bot, replies to it, or is `direct`
    direct: bool = False  # in a private conversation with the bot; never enters a history
    channel_name: str = ""  # what people call the channel, where `channel` is an opaque id
    attachments: tuple[Attachment, ...] = ()


class Person(Struct, frozen=True, gc=False):
    """A profile. Whatever the platform does not show keeps its default."""

    id: str
    name: str = ""
    handle: str = ""
    bio: str = ""
    timezone: str | None = None  # an IANA name
    followers: int | None = None
    following: int | None = None
    likes: int | None = None
    post_count: int | None = None
    is_bot: bool = False
    deactivated: bool = False
    guest: bool = False  # a guest, or a member of another organisation
    email: str | None = None  # only if verified, and only where the owner allows linking by it
    busy_until: float | None = None  # do not disturb
    lasting_id: str | None = None  # where `id` is a name that can change, what stays the same

    @property
    def label(self) -> str:
        return self.name or self.handle or self.id

    @property
    def shuns_bots(self) -> bool:
        """Their profile says `#nobot` or `#noindex`."""
        return "#" in self.bio and _NO_BOTS.search(self.bio) is not None


class Outcome(Struct, frozen=True, gc=False):
    """What came of one ask, a member's or the bot's: a row to train on or to predict."""

    person: str
    asked_at: float
    channel: str = ""
    replied_after: float | None = None
    watched: float = 48 * 3600.0  # without a reply, all we know is that none came for this long
    timed: bool = True  # if not, `replied_after` is `watched`: a reply came, at an unknown time


class Question(Struct, frozen=True):
    """What someone wants to know. Only posts from before `created_at` may inform it."""

    id: str
    text: str
    author: str | None = None
    created_at: float | None = None
    channel: str = ""
    subject: str = ""
    choices: tuple[str, ...] = ()
    population: int = 0  # in a poll of a known group, how many members it has
