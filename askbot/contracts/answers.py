"""From replies to an answer. An answer kind knows no database, network or clock."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from msgspec import Struct, field

from .options import Options
from .records import Question

FEWEST_BALLOTS = 5
"""An anonymous inquiry with fewer answers shows nothing."""

Value = float | str
Intent = Literal[
    "answer",
    "later",  # they will come back to it
    "away",  # out of office, in their own words or an auto-responder's
    "pass",
    "referral",
    "question",  # about the question that they were asked
    "request",  # a question or a need of their own
    "chatter",
    "stop",
    "maybe-stop",
    "unsure",  # the reader cannot tell
    "foreign",  # in a language that the reader does not know
]


class Reading(Struct, frozen=True):
    """The value that one reply gives. A duration is in seconds."""

    value: Value
    unit: str = ""


class Reply(Struct, frozen=True, kw_only=True):
    """One message that a person sent back, and what was read from it."""

    id: str
    author: str
    at: float
    text: str  # their own words, without quotes and signature
    intent: Intent
    reading: Reading | None = None
    volunteer: bool = False  # they were never asked
    earlier: bool = False  # a post that already answered the question


class Voice(Struct, frozen=True, kw_only=True):
    """All that one person has to say, after their corrections."""

    author: str
    at: float
    text: str
    reading: Reading
    cites: tuple[str, ...]  # the replies behind it
    volunteer: bool = False
    earlier: bool = False


class Statement(Struct, frozen=True):
    text: str  # may hold people's words, so it is always shown as untrusted text
    cites: tuple[str, ...]


class Answer(Struct, frozen=True, kw_only=True):
    """The synthesis of an inquiry's replies."""

    value: Value | None
    summary: str  # stands alone, and says so if the evidence is thin or split
    statements: tuple[Statement, ...] = ()
    voices: int = 0
    unit: str = ""
    interval: tuple[float, float] | None = None  # 90%, for quantities
    shares: Mapping[str, float] = field(default_factory=dict)  # for categories
    caveats: tuple[str, ...] = ()
    overview: tuple[Statement, ...] = ()  # a chat model's summary; always shown as a model's
    # The loop fills in the rest.
    counts: Mapping[str, int] = field(default_factory=dict)  # for categories and scores
    unread: int = 0  # people whose reply gave no value that could be read
    audience: int | None = None  # the members of the group that was polled
    response_rate: float | None = None  # of those of them who were asked


class Judgement(Struct, frozen=True):
    """A reader's calibrated chances. Each mapping sums to one."""

    intents: Mapping[Intent, float]
    yes_no: Mapping[str, float]  # "yes", "no" and "neither"
    stance: Mapping[str, float]  # "positive", "neutral" and "negative", toward what was asked about


class Reader(Options):
    """Judges what people say. Its fields are its options, and several threads may call it."""

    @abstractmethod
    def judge(self, text: str, question: str) -> Judgement:
        """`question` is empty for a message that replies to none. Load any model only once."""


class AnswerKind(Options):
    """An answer kind's fields are its options."""

    in_words: ClassVar[bool] = False  # a reply's value is its author's own words
    reusable: ClassVar[bool] = False  # an earlier answer to the same question still holds
    needs_choices: ClassVar[bool] = False  # a question without two `options` is refused

    def options(self, question: Question) -> Sequence[str]:
        """The replies that can be given with one tap. `read` must read each."""
        return ()

    def say(self, value: Any, unit: str) -> str:
        """A value as a person would put it."""
        return value if isinstance(value, str) else f"{value:,.6g} {unit}".strip()

    @abstractmethod
    def read(self, text: str, question: Question) -> Reading | None:
        """The value in a cleaned reply, in time linear in its length. None beats a guess."""

    def read_with(self, reader: Reader, text: str, question: Question) -> Reading | None:
        """`read`, for a kind that needs the configured reader's judgement."""
        return self.read(text, question)

    def exact(self, text: str, question: Question) -> Reading | None:
        """The value of a short reply that is nothing but a value. No reader sees such a reply."""
        return None

    @abstractmethod
    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        """One answer from any number of voices, none included."""

    def merge(self, earlier: Reading, later: Reading) -> Reading | None:
        """What one person's two messages say together. None if the later replaces the earlier."""
        return None

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        """Would further replies change the answer little? Only for one fact, never a poll."""
        return False
