"""What the bot sends. The core says which words are whose; the adapter renders and escapes."""

from typing import Literal, get_args

from msgspec import Struct

from .records import PUBLIC, Attachment

STOP_PHRASE = "please stop asking me"
START_PHRASE = "you can ask me again now"
"""Both are long enough to post on a forum that wants 20 characters."""
READ_PHRASE = "you may read my posts"
"""The one consent to having a history read, on a platform that requires it."""


class Text(Struct, frozen=True, tag=True):
    """The bot's or the operator's own words: plain text, with no markup."""

    text: str


class Quote(Struct, frozen=True, tag=True):
    """Anyone else's words. They must never become a mention, a link preview or a hidden link.

    In a block, their code, bold and lists are shown as such where the platform can.
    """

    text: str
    block: bool = False  # set apart on lines of its own, where the platform can


class Mention(Struct, frozen=True, tag=True):
    """The only way to notify a person."""

    person: str
    handle: str = ""


class Link(Struct, frozen=True, tag=True):
    """A link that the bot vouches for, without a preview. The label is untrusted."""

    url: str
    label: str


Part = Text | Quote | Mention | Link


class Action(Struct, frozen=True):
    """A button. A press goes to `Desk.press` with both strings; anywhere, it can be typed."""

    name: str
    value: str
    label: str
    primary: bool = False


Purpose = Literal["ask", "call", "progress", "answer", "relay", "thanks", "notice"]
Why = Literal[
    "posted",
    "knows",
    "topic",
    "active",
    "referred",
    "answered",
    "chosen",
    "call",
    "member",
    "sampled",
]
"""The reason that a person is given for being asked."""
NobodyFits = Literal[
    "topic",  # the community shows no sign of knowing
    "busy",  # those who might know cannot be asked now, or are needed more for other questions
]
"""The reason that a requester is given for an empty shortlist."""


class Message(Struct, frozen=True):
    """One outgoing message.

    If `direct`, it goes privately to the person `to`; `channel` and `thread` then name a
    conversation to continue, if there is one. Otherwise it goes to `channel`, into `thread`
    and in reply to `reply_to` where those are given.
    """

    key: str  # unique for all time, and safe to show: letters, digits, `-` and `_`, at most 50
    purpose: Purpose
    parts: tuple[Part, ...]
    created_at: float  # it was not sent before this
    to: str | None = None
    direct: bool = False
    channel: str = ""
    thread: str | None = None
    reply_to: str | None = None
    replaces: str | None = None  # edit this earlier post of the bot's instead of posting anew
    title: str = ""  # untrusted; for platforms whose conversations need one
    actions: tuple[Action, ...] = ()
    campaign: str = ""  # these three say what it is about; only simulated platforms read them
    subject: str = ""
    origin: str | None = None  # the id of the post that opened the inquiry
    attachments: tuple[Attachment, ...] = ()  # from posts on the same account; see `Rules.files`
    numbered: bool = False  # its actions can be typed as 1, 2, 3, as well as by their labels
    answer: str = ""  # the kind that an ask or a call wants; only simulated platforms read it

    @property
    def plain(self) -> str:
        """The words alone, unescaped: for terminals and pages, never for a platform."""
        return plain(self.parts)


def plain(parts: tuple[Part, ...]) -> str:
    return "".join(_plain(part) for part in parts)


def _plain(part: Part) -> str:
    match part:
        case Mention():
            return f"@{part.handle or part.person}"
        case Link():
            return f"{part.label} ({part.url})"
        case _:
            return part.text


class Receipt(Struct, frozen=True):
    """Where a sent message landed. Replies carry the same ids."""

    post: str | None  # None while it waits for a moderator or an invitee; `find` is tried later
    channel: str = ""
    thread: str | None = None  # what a reply's `Post.thread` will be, if it is threaded
    audience: str = PUBLIC
    url: str | None = None
    invited: bool = False  # an ask behind an invitation. If that is declined, `find` gives None


class Trace(Struct, frozen=True):
    """A message of the bot's, as the platform holds it."""

    key: str
    at: float
    receipt: Receipt
    to: str | None = None  # needed only for an ask
    reply_to: str | None = None  # where posts cannot carry their key, what tells them apart

    @property
    def purpose(self) -> Purpose:
        """A key begins with it."""
        return next((one for one in get_args(Purpose) if self.key.startswith(f"{one}-")), "notice")
