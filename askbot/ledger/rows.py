"""The ledger's rows as records. Their fields are in the order of the tables' columns."""

from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from askbot.contracts.answers import Answer, Intent, Reading
from askbot.contracts.desk import Place
from askbot.contracts.messages import Message, NobodyFits, Purpose, Receipt, Why
from askbot.contracts.records import PRESSED, PUBLIC, Attachment, Post, Question, Who
from askbot.contracts.time import DAY
from askbot.contracts.views import InquiryState, MessageState, Withheld
from askbot.contracts.wording import count

REMOVED = "(removed)"
"""Stands for words that were deleted, forgotten or have expired."""

BALLOT = f"{PRESSED}ballot/"
"""Begins the ids of the replies, and of their authors, that an anonymous inquiry is left with."""

ConsentKind = Literal[
    "stop",
    "start",
    "snooze",
    "limit",
    "forget",
    "allow-reading",
    "maybe-stop",
    "no-stop",
    "programs",
]
CONFIRMED: tuple[ConsentKind, ...] = ("stop", "start", "snooze", "limit", "forget", "programs")


class Indexing(Struct, frozen=True):
    """How many of an account's threads can be found by meaning."""

    done: int = 0
    threads: int = 0
    problem: str | None = None  # why search goes by words alone, and how to mend that

    def __str__(self) -> str:
        if self.problem:
            return f"searching by words alone: {self.problem}"
        if self.done < self.threads:
            return f"indexing, newest first: {self.done:,} of {self.threads:,} threads so far"
        return f"{count(self.threads, 'thread')} indexed"


class AccountRow(Struct, frozen=True):
    name: str
    started_at: float
    revision: int = 0  # counts changes to its posts and people, so that a reader can catch up
    cursor: str | None = None
    due_at: float | None = None  # the next poll
    caught_up_at: float | None = None  # all that was said before this is stored
    failures: int = 0
    backfill_cursor: str | None = None
    backfill_due_at: float | None = None
    read_problem: str | None = None
    send_problem: str | None = None
    gap: str | None = None
    paused: str | None = None  # why
    resumed_at: float = 0.0
    restored_from: float | None = None  # the ledger is known to lack what happened after this
    compare_cursor: str | None = None
    warnings: tuple[str, ...] = ()  # what the adapter worked around, such as an unreadable channel
    compare_from: float | None = None  # what the bot sent since then has yet to be read back
    indexing: Indexing | None = None  # None until the bot has run


class Channel(NamedTuple):
    id: str
    name: str  # empty if it is not known


class Brief(Struct, frozen=True, kw_only=True):
    """What an inquiry was opened with. Editing the configuration later does not change it."""

    question: str
    template: str | None = None  # a campaign's, which may address each person differently
    accounts: tuple[str, ...]
    answer: str | dict[str, Any]
    strategy: str | dict[str, Any]
    want: int
    within: float
    max_asks: int
    choices: tuple[str, ...] = ()
    fresh: float  # how long a post makes its author a candidate
    review: tuple[str, ...] = ()
    thank: bool = True
    delivered_to: tuple[str, ...] = ()  # the channels that people are told of
    confirm: bool = False  # the requester approves the first people
    summary: str | None = None  # the operator's wording of the answer
    released: tuple[str, ...] = ()  # marks of the evidence that the operator last released
    place: Place | None = None
    channel: str = ""
    origin: str | None = None
    author: str | None = None
    hidden: tuple[str, ...] = ()
    origin_digest: str | None = None  # of its post's text, to tell an edit from a repeat
    context: str = ""
    context_post: str | None = None
    attachments: tuple[Attachment, ...] = ()
    people: tuple[Who, ...] = ()  # asked first
    not_asked: tuple[Who, ...] = ()
    follows: int | None = None
    options: tuple[str, ...] = ()  # the replies that can be given with one tap
    in_words: bool = True  # the answer is people's own words, not a value
    recheck: bool = False  # `people` wrote an earlier answer, and are asked if it is still right
    program: str = ""
    program_owner: str = ""
    webhook: str | None = None  # a digest of its address
    chat_model: bool = False  # its asks say that a model may read the reply
    audience: str = ""  # the group that it polls, as its members are told of it
    members: int = 0  # of that group
    anonymous: bool = False
    sealed: bool = False  # it is anonymous and over: ballots have replaced its replies
    thanked: bool = False  # the requester has said thank you
    waits: bool = False  # nobody fitted, and the requester chose to wait for someone who does
    call_in: Channel | None = None  # where they were offered an open call


class Inquiry(Struct, frozen=True, kw_only=True):
    id: int = 0
    key: str
    campaign: str | None = None
    subject: str = ""
    topic: str  # nobody is asked twice on one topic within the cooldown
    account: str  # the campaign's or the requester's; empty for the operator's own request
    requester: Who | None = None
    audience: str = PUBLIC
    brief: Brief
    state: InquiryState
    version: int = 0  # a step commits only if this has not moved since it read the row
    opened_at: float
    deadline: float
    due_at: float | None
    watch_from: float | None = None  # from then on, a campaign's new matching post wakes it
    closed_at: float | None = None
    answer: Answer | None = None
    shortfall: str | None = None
    helpful: bool | None = None
    hold_until: float | None = None  # a request picks nobody else before then
    nobody_fits: NobodyFits | None = None  # why a request has found nobody to ask so far

    @property
    def fingerprint(self) -> str:
        """Its messages' keys begin with this, which is the same if it is lost and opened again."""
        return blake2b(self.key.encode(errors="replace"), digest_size=6).hexdigest()

    @property
    def question(self) -> Question:
        brief = self.brief
        return Question(
            id=brief.origin or self.key,
            text=f"{brief.question}\n{brief.context}".strip(),
            author=brief.author,
            created_at=self.opened_at,
            channel=brief.channel,
            subject=self.subject,
            choices=brief.choices,
            population=brief.members,
        )


class Outgoing(Struct, frozen=True, kw_only=True):
    """A row of the outbox. An ask is one whose purpose is `ask`."""

    id: int = 0
    key: str
    account: str  # empty for a webhook
    purpose: Purpose
    inquiry: int | None = None
    who: Who | None = None
    state: MessageState = "queued"
    message: Message
    follows: int | None = None  # the message that it edits, or the ask that it is about
    about: str | None = None  # the post that prompted it
    due_at: float | None
    expires_at: float
    attempts: int = 0
    claimed_at: float | None = None
    note: str = ""
    receipt: Receipt | None = None
    post: str | None = None  # these two repeat the receipt, for finding what a reply is to
    thread: str | None = None
    replied_at: float | None = None
    searches: int = 0  # of the platform, which did not find it
    resends: int = 0
    anew: bool = False  # an edit that was refused, and so is posted as a new message
    stray_of: str | None = None  # known only from the platform: its inquiry's fingerprint
    # The rest are for asks alone.
    topic: str = ""  # a campaign's result has one too: a digest of what it says
    question: str = ""
    why: Why = "call"
    evidence: str | None = None  # their post that the ask points to
    reason: str = ""
    chance: float | None = None
    at_random: bool = False
    useful: bool | None = None
    anonymous: bool = False

    @property
    def is_confirmation(self) -> bool:
        """Of a change of consent."""
        return self.key.startswith(tuple(f"notice-{kind}-" for kind in CONFIRMED))

    @property
    def is_edit(self) -> bool:
        """It replaces the text of the message that it `follows`."""
        return self.follows is not None and self.purpose != "relay" and not self.anew

    @property
    def last_chance(self) -> float:
        """A result or a confirmation is still owed after a long outage or pause."""
        owed = self.purpose in ("progress", "answer") or self.is_confirmation
        return self.expires_at + 30 * DAY * owed


class Incoming(Struct, frozen=True, kw_only=True):
    """Something said to the bot. It is stored as it came, and read in a later step."""

    id: int = 0
    account: str
    post_id: str
    who: Who
    at: float
    post: Post
    due_at: float | None = None  # set until it is read
    inquiry: int | None = None
    ask: int | None = None
    text: str = ""
    intent: Intent | None = None
    reading: Reading | None = None
    referrals: tuple[str, ...] = ()
    earlier: bool = False
    late: bool = False  # it came after the inquiry closed
    corrected: bool = False
    excluded: bool = False
    withheld: Withheld | None = None  # why only the operator may see it
    confirmed_at: float | None = None  # its author said that it answers this inquiry
    attached: bool = False  # the operator put it with this inquiry

    @property
    def is_press(self) -> bool:
        """It stands for a tap on a button, and is no post on the platform."""
        return self.post.audience == self.post_id


class ConsentChange(Struct, frozen=True):
    """One choice by one person. It is also a line of the consent journal."""

    who: Who
    kind: ConsentKind
    at: float
    value: int | None = None  # a snooze's seconds, a limit's asks a week, or 1 to allow programs


class Consent(Struct, frozen=True):
    who: Who
    stopped_at: float | None = None
    opted_in_at: float | None = None  # to having their history read
    snoozed_until: float | None = None
    weekly_limit: int | None = None
    forgotten: bool = False
    maybe_stopped_at: float | None = None  # they said what may be a stop, and were asked if it is
    topics: tuple[str, ...] = ()  # that they would like to be asked about
    unwanted_topics: tuple[str, ...] = ()
    declines_programs: bool = False


class Key(Struct, frozen=True):
    """A program's key to the API."""

    name: str
    digest: str  # of the token
    owner: str  # the person or team responsible for the program
    per_day: int  # inquiries
    needs_approval: bool
    created_at: float
