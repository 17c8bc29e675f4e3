"""What the desk shows. Any string here may hold people's words."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from .answers import Answer, Intent, Reading
from .messages import NobodyFits
from .records import Who

LARGEST_ID = 2**31 - 1  # of an inquiry, a message or a reply: the ledger's integers end there

InquiryState = Literal[
    "waiting",  # a question in a channel, left for people to answer first
    "new",
    "offered",  # earlier answers are shown; the requester may have people asked anyway
    "shortlisted",  # the requester has yet to approve whom to ask
    "open",
    "review",  # the operator has yet to release the answer
    "answered",
    "partial",  # fewer replies than were wanted
    "unanswered",
    "cancelled",
]
UNDER_WAY: tuple[InquiryState, ...] = ("new", "offered", "shortlisted", "open")

MessageState = Literal[
    "proposed",  # a person has yet to approve it
    "queued",
    "claimed",  # past the gate, and on its way
    "sent",
    "unknown",  # it may have been sent, and is being looked for
    "absent",  # an ask that never reached the platform, or whose invitation was not accepted
    "drafted",  # the platform wants a person to send it
    "refused",  # by the platform
    "rejected",  # by the gate or a person
    "expired",
]
PENDING: tuple[MessageState, ...] = ("proposed", "queued")
OUT: tuple[MessageState, ...] = ("claimed", "sent", "unknown", "drafted")

Withheld = Literal[
    "unsure",  # the reader cannot tell what it is
    "unreadable",  # it answers, but no value can be read from it
    "foreign",
    "maybe-stop",
    "own question",  # it may be a question or a matter of their own
    "late",  # it came long after the close, and not in the ask's thread
    "two asks",
    "private",  # its author wants it kept back
]
"""Why a reply is not shared. All but `private` wait for its author's word."""
UNCLEAR_REPLY = "they sent a reply that may be for this ask"
"""An ask's note, until its person says which of their asks the reply was for."""


class AskView(Struct, frozen=True, kw_only=True):
    id: int
    key: str
    inquiry: int
    who: Who
    name: str
    state: MessageState
    reason: str
    chance: float | None
    at_random: bool
    text: str  # the whole message
    question: str  # the part of it that may be reworded
    note: str  # why it waits or was not sent
    url: str | None  # the message on the platform; for a draft, the page that sends it
    asked_at: float | None
    replied_at: float | None
    expires_at: float
    evidence_url: str | None = None  # on a shortlist, the post that is the best of its grounds


class ReplyView(Struct, frozen=True, kw_only=True):
    id: int  # statements cite it, as a string
    who: Who
    name: str
    at: float
    text: str
    intent: Intent | None  # None until it is read
    reading: Reading | None
    url: str | None
    audience: str
    volunteer: bool
    earlier: bool
    corrected: bool
    excluded: bool
    attached: bool = False  # to this inquiry, by the operator
    withheld: Withheld | None = None
    referred: Mapping[str, str] = {}  # the ids and names of those whom it says to ask


class EarlierAnswer(Struct, frozen=True, kw_only=True):
    who: Who
    name: str
    post: str
    at: float
    text: str
    url: str | None
    corrected: bool  # the text is the operator's wording


class EarlierThread(Struct, frozen=True, kw_only=True):
    """A thread or a past request that may answer a question."""

    account: str  # empty for a request of the operator's
    thread: str  # its first post's id, or `request/ID`
    request: int | None
    question: str
    asked_at: float
    url: str | None
    answers: tuple[EarlierAnswer, ...]
    sure: bool  # it asks the same question
    helpful: bool  # its requester said so


class QuestionBack(Struct, frozen=True):
    """What someone who was asked wants to know first."""

    id: int
    name: str
    text: str


class Expert(Struct, frozen=True):
    who: Who
    name: str
    grounds: str  # only what colleagues can see for themselves
    url: str | None


class InquiryView(Struct, frozen=True, kw_only=True):
    id: int
    campaign: str | None
    subject: str
    question: str
    state: InquiryState
    requester: Who | None
    accounts: tuple[str, ...]
    kind: str
    strategy: str
    want: int
    within: float
    opened_at: float
    deadline: float
    closed_at: float | None
    answer: Answer | None
    shortfall: str | None
    helpful: bool | None
    asks: tuple[AskView, ...]
    replies: tuple[ReplyView, ...]
    context: str = ""
    program: str = ""  # the one that asked, if any
    questions_back: tuple[QuestionBack, ...] = ()  # that wait for a response
    follows: int | None = None  # the request that it follows up
    summary_edited: bool = False  # by the operator
    related: tuple[EarlierThread, ...] = ()  # each with one answer
    nobody_fits: NobodyFits | None = None  # why its strategy has found nobody to ask
    waits: bool = False  # its requester chose to wait until someone fits
    call_in: str | None = None  # the name of the channel that an open call would go to, or went to
    called: bool = False
    anonymous: bool = False  # its asks do not say who replied, and its replies are nobody's

    @property
    def asked(self) -> list[AskView]:
        return [ask for ask in self.asks if ask.state in OUT]


class OpenQuestion(Struct, frozen=True):
    """An ask, as the person who was asked may see it."""

    key: str
    question: str
    asked_at: float
    url: str | None


class Holdings(Struct, frozen=True, kw_only=True):
    """One person, across their linked identities."""

    identities: tuple[Who, ...]
    stopped: bool
    snoozed_until: float | None
    own_limit: int | None
    operator_limit: int
    limit_ceiling: int  # the highest that they may choose
    topics: tuple[str, ...]
    unwanted_topics: tuple[str, ...]
    posts: int
    replies: int
    asks: int
    asks_this_week: int
    posts_kept_for: float
    open_asks: tuple[OpenQuestion, ...]
    requests: tuple[InquiryView, ...]  # their latest
