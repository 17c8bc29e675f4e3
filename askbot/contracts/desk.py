"""The one protocol through which the command line, the console, Slack and host programs act."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, Final, Protocol

from msgspec import Struct

from .messages import Part
from .records import PUBLIC, Attachment, Who
from .views import EarlierThread, Holdings, InquiryView

if TYPE_CHECKING:
    from .adapter import Batch

PluginSpec = str | Mapping[str, Any]
"""A plugin's name, or a table of its `name` and options."""


class Operator(Enum):
    OPERATOR = "operator"


OPERATOR: Final = Operator.OPERATOR


class Program(Struct, frozen=True):
    """The holder of a key to the API."""

    name: str


Principal = Operator | Who | Program
"""Whom a desk acts for: the operator, one member, or one program."""


def spec_name(spec: PluginSpec) -> str:
    return spec if isinstance(spec, str) else str(spec["name"])


class Place(Struct, frozen=True, kw_only=True):
    """Where, on the requester's account, a request's progress and answer are shown."""

    channel: str = ""
    thread: str | None = None
    reply_to: str | None = None
    direct: bool = False  # privately to the requester
    audience: str = PUBLIC  # that of the channel's posts; nothing else private is drawn on


class Request(Struct, frozen=True, kw_only=True):
    """An ad hoc question. Whatever is None comes from the `[requests]` settings."""

    key: str  # the same for a redelivered event or a double click, which then opens nothing new
    question: str
    requester: Who | None = None  # a member's desk fills it in
    place: Place | None = None
    origin: str | None = None  # the post that holds the question, if there is one
    author: str | None = None  # who wrote that post, if not the requester; never asked
    accounts: Sequence[str] | None = None
    answer: PluginSpec | None = None
    choices: Sequence[str] = ()
    want: int | None = None
    within: float | None = None
    max_asks: int | None = None
    strategy: PluginSpec | None = None
    look_first: bool = True  # for earlier posts and inquiries that answer it
    channel: str = ""  # where it was asked, if there is no place to answer in
    hidden: Sequence[str] = ()  # posts that must not inform the choice of people
    context: str = ""  # shown under the question, such as the message that it was asked under
    context_post: str | None = None  # the post that holds the context, if there is one
    people: Sequence[Who] = ()  # they are asked first
    follows: int | None = None  # the earlier request that this one follows up
    attachments: Sequence[Attachment] = ()
    program: str = ""  # a program's desk fills it in
    webhook: str | None = None  # where a program wants its news


class Revision(Struct, frozen=True, kw_only=True):
    """Changes to a request that has not gone out yet. A new strategy makes a new shortlist."""

    question: str | None = None
    strategy: str | None = None
    within: float | None = None
    drop: Sequence[Who] = ()
    add: Sequence[Who] = ()


class Desk(Protocol):
    """It acts for one principal. A refusal is `NotAllowed`, in words for them.

    Every call is safe to repeat, and returns once its effect is stored. Where a call names a
    person, a member may name only themselves.
    """

    def for_member(self, who: Who) -> "Desk":
        """The desk through which to do whatever a member asks for."""

    async def ingest(self, account: str, batch: "Batch") -> None:
        """Store pushed news. Acknowledge an event only after this returns."""

    async def request(self, request: Request) -> int:
        """Open an inquiry and return its id. The loop does the rest, in the request's place."""

    async def inquiry(self, inquiry: int) -> InquiryView:
        """For its requester and the operator alone."""

    async def search(self, question: str, limit: int = 3) -> Sequence[EarlierThread]:
        """Earlier answers that the principal may see, best first. Nobody is asked."""

    async def revise(self, inquiry: int, revision: Revision) -> None: ...

    async def press(self, by: Who, name: str, value: str) -> str:
        """Act on a button; the result is a line to show to `by` alone, or empty.

        `askbot.loop.collect.buttons` lists them. Two lead to a form, where the platform has
        forms: `edit` (the inquiry's id) to `revise`, and `suggest` (the ask's key) to `refer`.
        """

    async def command(self, by: Who, text: str) -> tuple[Part, ...] | None:
        """Obey what was typed in a platform's command box. None if it is a question to ask."""

    async def refer(self, by: Who, ask: str, person: str) -> None:
        """Someone who was asked suggests another person on the same account."""

    async def stop(self, who: Who) -> None: ...

    async def start(self, who: Who) -> None:
        """Opt back in, and end any snooze."""

    async def snooze(self, who: Who, seconds: float) -> None: ...

    async def set_limit(self, who: Who, asks_per_week: int | None) -> None:
        """A person's own limit, up to the operator's ceiling. None gives them the usual one."""

    async def set_topics(self, who: Who, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
        """What a person would like to be asked about, and what never. It replaces both lists."""

    async def holdings(self, who: Who) -> Holdings:
        """All that the bot holds on a person, to show to that person."""

    async def forget(self, who: Who) -> None: ...

    def strategies(self) -> Sequence[str]:
        """The names that a request may choose from."""
