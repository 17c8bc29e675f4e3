"""One connection to one platform."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Protocol

from msgspec import Struct, field
from msgspec.structs import force_setattr

from .desk import Desk
from .errors import InputError, Refused
from .messages import Message, Receipt, Trace
from .options import Options
from .records import PUBLIC, Person, Post


class Rules(Struct, frozen=True, kw_only=True):
    """What a platform allows. The core keeps to these, and no setting overrides them."""

    max_length: int = 4000  # in the units of `Adapter.measure`
    unprompted: bool = True  # may it ask someone who has not addressed it? If not: a draft
    # These three follow `unprompted` unless they are given.
    converses: bool | None = None  # may it write more than one short reply to a post?
    recruits: bool | None = None  # may a request be put to people? If not, old posts answer it
    volunteers: bool | None = None  # may it take up a question that was not put to it?
    profiling: bool = True  # may it read a person's history without their opt-in?
    trainable: bool = True  # may its data train a model?
    ask_directly: bool = True  # asks go by private message, not under the person's post
    thanks: bool = True  # may it send a message that nobody prompted, to say thanks?
    editable: bool = False  # it honours `Message.replaces`
    buttons: bool = False  # it shows `Message.actions`
    reactions: bool = False  # it has no buttons, but reports a reaction as the typed action
    files: bool = False  # it passes on `Message.attachments`
    drops_repeats: bool = False  # a second send of one key posts nothing, so an ask may be retried
    open_to_all: bool = False  # outsiders can read its public posts
    ask_price: float = 0.0  # dollars
    audits_per_hour: int = 20  # stored posts to check in the background, if checking costs money
    keep_for: float = float("inf")  # the longest that its posts may be stored, in seconds

    def __post_init__(self) -> None:
        for name in ("converses", "recruits", "volunteers"):
            if getattr(self, name) is None:
                force_setattr(self, name, self.unprompted)

    @property
    def shows_shortlist(self) -> bool:
        """Whether a requester approves whom to ask, which takes only a tap there."""
        return self.buttons or self.reactions


class Batch(Struct, frozen=True, kw_only=True):
    """News from a platform, polled or pushed. It may repeat what an earlier batch held.

    A post under a known id is an edit. The bot's own posts are left out.
    """

    posts: Sequence[Post] = ()
    deleted: Sequence[str] = ()
    unconfirmed: Sequence[str] = ()  # from `audit`: posts that the platform would not show it
    unreadable: Sequence[Post] = ()  # said to the bot, but not decrypted; their authors are told
    people: Sequence[Person] = ()
    invitees: Sequence[str] = ()  # who accepted or declined an invitation; `find` is tried at once
    cursor: str | None = None  # stored together with the rows; None keeps the one before
    more: bool = False  # call again at once. Nothing is sent until the bot has caught up
    gap: str | None = None  # says what the platform no longer serves
    flags: int = 0  # new reports of the bot's messages as spam
    closed_channels: Sequence[str] = ()  # gone, or no longer public: their public posts go too
    closed_threads: Sequence[str] = ()  # the same for a thread that moved out of sight
    warnings: Sequence[str] | None = None  # all that `status` should name now; None: as before

    def closes(self, post: Post) -> bool:
        """The post was public, in a channel or thread that no longer is."""
        in_thread = (post.thread or post.id) in self.closed_threads
        return post.audience == PUBLIC and (in_thread or post.channel in self.closed_channels)


class SentPage(Struct, frozen=True):
    messages: Sequence[Trace] = ()
    cursor: str | None = None  # None on the last page


class Interest(Struct, frozen=True, kw_only=True):
    """What a campaign watches for, for platforms that must be searched or simulated."""

    campaign: str
    terms: tuple[str, ...] = ()
    required: tuple[str, ...] = ()  # every one of these, besides any of `terms`
    excluded: tuple[str, ...] = ()
    subjects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    channels: tuple[str, ...] = ()
    answer: str = "text"
    choices: tuple[str, ...] = ()
    audience: str = ""  # the channel or group that it polls; it then watches for nothing


class Finding(Struct, frozen=True):
    """One line of `askbot check`. A failure says what is missing and how to mend it."""

    ok: bool
    text: str


class Host(Protocol):
    """What the core lends an adapter. Its counts survive restarts and span all workers."""

    @property
    def account(self) -> str: ...

    @property
    def interests(self) -> Sequence[Interest]: ...

    def now(self) -> float: ...

    async def pace(self, endpoint: str, gap: float, burst: int = 1) -> None:
        """Take a turn at an endpoint that allows one call each `gap` seconds, `burst` at once.

        A short wait is slept through; a long one raises `RetryLater`.
        """

    async def hold(self, endpoint: str, until: float) -> None:
        """The service said to stay off an endpoint: `pace` gives no turn before `until`."""

    async def spend(self, dollars: float) -> None: ...

    async def spent_today(self) -> float:
        """Dollars since midnight UTC."""

    async def conversations(self) -> Sequence[Receipt]:
        """Where the bot has written lately: the places to look for replies after downtime."""

    async def secret(self) -> str:
        """A random value that lasts as long as the ledger, to seal keys kept on the platform."""


class Adapter(ABC):
    """Four methods make an adapter; the rest have defaults.

    They raise only the kinds of `PlatformError`. The constructor does no I/O.
    """

    Options: ClassVar[type[Options]] = Options
    rules: Rules = Rules()

    def __init__(self, options: Any, host: Host) -> None:
        self.options = options
        self.host = host

    @abstractmethod
    async def poll(self, cursor: str | None) -> Batch:
        """Everything since `cursor`: new posts, and whatever was said to the bot."""

    @abstractmethod
    async def send(self, message: Message) -> Receipt:
        """Try once. Unless it is certain that nothing was posted, fail with `OutcomeUnknown`."""

    @abstractmethod
    async def find(self, message: Message) -> Receipt | None:
        """Look for an earlier send of this message, without sending anything."""

    @abstractmethod
    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        """Fresh profiles. Someone who is gone comes back as `deactivated`."""

    async def person_named(self, name: str) -> Person | None:
        """Whoever has this id or handle. Override it where a handle is not an id."""
        return next((one for one in await self.people([name]) if not one.deactivated), None)

    async def exists(self, name: str) -> bool | None:
        """Whether anyone has this id or handle, for `askbot check`. None if it cannot tell."""
        return await self.person_named(name) is not None

    async def members(self, name: str, group: bool = False) -> Sequence[Person]:
        """Everyone in a channel, or in a group of people. `Refused` says why it cannot tell."""
        raise Refused("this platform cannot list members; name them in `people`")

    def render(self, message: Message) -> str:
        """The text exactly as it would be sent, escaped."""
        return message.plain

    def measure(self, message: Message) -> int:
        return len(self.render(message))

    def draft_link(self, message: Message) -> str | None:
        """A page that opens with the message ready for a person to send."""
        return None

    async def search(self, query: str, limit: int = 20) -> Sequence[Post]:
        """The platform's own search. The query is a person's text, never search syntax."""
        return ()

    async def history(self, person: str, limit: int = 200) -> Sequence[Post]:
        """A person's latest posts, where the platform has timelines."""
        return ()

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        """One page of older posts, for a first start and for `askbot fetch`."""
        raise InputError(f"account '{self.host.account}' has no history to fetch")

    async def audit(self, posts: Sequence[Post]) -> Batch:
        """Check these few posts as they stand now, in at most two requests for each.

        Gives the edited ones as `posts`, and as `deleted` those that are gone or that their
        audience can no longer see. Those that it cannot check are `unconfirmed`; it raises if it
        can check none. Without it, `poll` is trusted.
        """
        return Batch()

    async def sent_since(self, since: float, cursor: str | None) -> SentPage | None:
        """One page of all that the bot has sent, to reconcile a ledger restored from a backup.

        None if the platform cannot tell; the account then pauses until its owner resumes it.
        """
        return None

    async def listen(self, desk: Desk) -> None:
        """Start passing pushed events to the desk, until `close`. Returns once connected."""
        return

    async def check(self) -> Sequence[Finding]:
        """Prove credentials and permissions without sending."""
        return ()

    async def close(self) -> None:
        return

    def next_event(self) -> float | None:
        """Simulated platforms only: when `poll` next has news, or infinity for never."""
        return None

    def next_reply(self) -> float | None:
        """The same for news that concerns the bot itself, where that can be told apart."""
        return self.next_event()
