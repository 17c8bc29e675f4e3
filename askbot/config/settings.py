"""The configuration file's shape. Plugins' own options are checked when they load."""

import re
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)

from askbot.contracts.answers import FEWEST_BALLOTS
from askbot.contracts.errors import no_such, suggest
from askbot.contracts.options import Options, Span, Zone
from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK

from .schedule import Schedule, shortest_gap

JOURNAL = "consent-journal.jsonl"
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MAX_QUESTION = 4000
MAX_PATTERN = 1000


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _no_blanks(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not all(text.strip() for text in texts):
        raise ValueError("an entry is empty; remove it")
    return tuple(text.strip() for text in texts)


def _plugin(value: object) -> object:
    if isinstance(value, dict) and "name" not in value:
        raise ValueError('the table needs a name, as in { name = "top-k", k = 4 }')
    return value


Texts = Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_no_blanks)]
Positive = Annotated[Span, Field(gt=0)]
Plugin = Annotated[Any, BeforeValidator(_plugin)]  # a name, a table, or from Python an object


class Account(Options):
    """Any other key is the adapter's."""

    model_config = ConfigDict(extra="allow")

    adapter: Any  # a name, or from Python a class
    poll_every: Positive = MINUTE
    backfill: Span = 90 * DAY  # how much history a first start reads
    model: Path | None = None
    timezone: Zone | None = None  # of people whose own is not known

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [("adapter", self.adapter)]  # the other keys hold secrets


class Limits(Options):
    asks_per_person_per_week: int = Field(2, ge=0)
    own_limit_ceiling: int = Field(10, ge=0)  # the highest weekly limit that a person may choose
    asks_per_day: int = Field(50, ge=0)
    keep_for_requests: int = Field(1, ge=0)  # of a person's weekly asks, where campaigns compete
    quiet_hours: tuple[time, time] | None = (time(22), time(8))
    quiet_days: Texts = ("sat", "sun")
    cooldown: Span = 30 * DAY
    never_ask: Texts = ()
    pause_at: float = Field(0.2, gt=0)  # opt-outs and refusals, as a share of a day's asks

    def weekly_limit(self, own: int | None) -> int:
        """The asks a week that someone gets who chose this limit, or none."""
        usual = self.asks_per_person_per_week
        return usual if own is None else min(own, max(self.own_limit_ceiling, usual))

    def is_quiet(self, local: datetime) -> bool:
        if self.quiet_hours is None:
            return False
        (start, end), now = self.quiet_hours, local.time()
        at_night = start <= now < end if start <= end else now >= start or now < end
        return at_night or DAYS[local.weekday()] in self.quiet_days

    @field_validator("quiet_hours", mode="before")
    @classmethod
    def _read_hours(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.strip().lower() == "none":
            return None
        hours = re.fullmatch(r"\s*(\d\d?)(?::(\d\d))?\s*[-–]\s*(\d\d?)(?::(\d\d))?\s*", value)
        if hours is None or max(int(hours[1]), int(hours[3])) > 24:
            raise ValueError('write it like "22:00-08:00", or "none"')
        return tuple(time(int(hours[i]) % 24, int(hours[i + 1] or 0)) for i in (1, 3))

    @field_validator("quiet_days")
    @classmethod
    def _read_days(cls, days: tuple[str, ...]) -> tuple[str, ...]:
        for day in days:
            if not (day.isalpha() and day.lower()[:3] in DAYS):  # "sat,sun" is not Saturday
                raise ValueError(f"{day!r} is not a day. {suggest(day, DAYS)}")
        return tuple(day.lower()[:3] for day in days)


class Watch(Options):
    any: Texts = ()
    all: Texts = ()
    none: Texts = ()
    regex: Texts = ()
    channels: Texts = ()
    subjects: dict[str, Texts] = Field(default_factory=dict)

    @field_validator("regex")
    @classmethod
    def _compiles(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            if len(pattern) > MAX_PATTERN:
                raise ValueError(f"a regular expression may have {MAX_PATTERN} characters at most")
            import re2

            try:
                re2.compile(pattern, regex_options())
            except re2.error as error:
                problem = error.args[0].decode(errors="replace")
                raise ValueError(f"{pattern!r} is not valid RE2 syntax: {problem}") from None
        return patterns

    @model_validator(mode="after")
    def _watches_something(self) -> Self:
        if not (self.any or self.all or self.regex or self.channels or self.subjects):
            raise ValueError("say what to watch for: any, all, regex, channels or subjects")
        return self


def regex_options() -> Any:
    """RE2 takes time linear in the text, whatever the pattern."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    return options


def _web_address(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("http://", "https://")):
        raise ValueError("a webhook starts with https:// or http://")
    return url


class Delivery(Options):
    account: str | None = None
    channel: str | None = None
    webhook: SecretStr | None = None

    @model_validator(mode="after")
    def _one_destination(self) -> Self:
        if self.webhook:
            _web_address(self.webhook)
        if bool(self.account) != bool(self.channel) or bool(self.account) == bool(self.webhook):
            raise ValueError("give either an account and a channel, or a webhook")
        return self


class Goal(Options):
    """What campaigns and requests both say about an inquiry."""

    answer: Plugin = "text"
    strategy: Plugin = "quota"
    choices: Texts = ()
    want: int = Field(3, ge=1)
    within: Positive = HOUR
    max_asks: int | None = Field(None, ge=1)
    thank: bool = True


class Audience(Options):
    """A known group to poll, in place of whoever posts about something."""

    channel: str = ""
    group: str = ""
    people: Texts = ()
    sample: int | None = Field(None, ge=1)  # how many are asked each time; by default all

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.channel, self.group, self.people))) != 1:
            raise ValueError("give one of channel, group and people")
        return self

    @property
    def place(self) -> str:
        return self.channel or self.group

    @property
    def label(self) -> str:
        """As its members are told of it."""
        if self.group:
            return f"the group {self.group.removeprefix('@')}"
        return f"#{self.channel.removeprefix('#')}" if self.channel else "this poll's list"


class Campaign(Goal):
    account: str
    question: str = Field(min_length=1, max_length=MAX_QUESTION)
    watch: Watch | None = None
    audience: Audience | None = None
    anonymous: bool = False
    repeat: str | None = None
    cooldown: Span | None = None  # before it goes back to someone on a subject
    fresh: Positive | None = None  # how long a post makes its author a candidate
    call: bool = False  # also post the question for anyone to answer
    call_in: str = ""
    deliver: tuple[Delivery, ...] = ()
    review: Annotated[
        tuple[Literal["people", "question", "answer"], ...], BeforeValidator(_listed)
    ] = ()

    @field_validator("repeat")
    @classmethod
    def _is_cron(cls, repeat: str | None) -> str | None:
        if repeat is not None:
            Schedule(repeat, "UTC")
        return repeat

    @model_validator(mode="before")
    @classmethod
    def _polls_take_longer(cls, values: Any) -> Any:
        is_poll = isinstance(values, dict) and values.get("audience")
        return {"within": "2d"} | values if is_poll else values

    @model_validator(mode="after")
    def _knows_whom_to_ask(self) -> Self:
        if (self.watch is None) == (self.audience is None):
            raise ValueError("say whom to ask: give either a `watch` table or an `audience`")
        if self.audience and "strategy" in self.model_fields_set:
            raise ValueError("a strategy would bias a poll of an audience; remove `strategy`")
        if self.call and (self.audience or self.anonymous):
            raise ValueError(
                "anyone may answer a `call`, in public, so this campaign can have none"
            )
        if self.anonymous and (self.most_asks or FEWEST_BALLOTS) < FEWEST_BALLOTS:
            raise ValueError(f"an anonymous result needs {FEWEST_BALLOTS} replies; allow more asks")
        return self

    @property
    def most_asks(self) -> int | None:
        sample = self.audience.sample if self.audience else None
        return min(filter(None, (self.max_asks, sample)), default=None)

    @property
    def least_replies(self) -> int:
        return max(self.want, FEWEST_BALLOTS) if self.anonymous else self.want

    @property
    def subjects(self) -> list[str]:
        """Each gets its own inquiries. A campaign that names none has one, with an empty name."""
        return list(self.watch.subjects if self.watch else ()) or [""]

    @property
    def fresh_for(self) -> float:
        return self.fresh or max(self.within, 2 * HOUR)


class PickUp(Options):
    channels: Texts = ()
    after: Positive = 2 * HOUR


class Requests(Goal):
    accounts: Texts = ()
    want: int = Field(2, ge=1)
    within: Positive = 4 * HOUR
    strategy: Plugin = "coverage"
    active_within: Positive = 90 * DAY  # whoever has posted this lately is a candidate
    confirm: bool = True
    wait_for_more: Span = 20.0  # after an answer, for its author's next message
    per_person_per_day: int = Field(5, ge=0)
    allow_guests: bool = False
    call_in: str = ""  # the channel for an open call, where nobody fits a request
    stewards: dict[str, Texts] = Field(default_factory=dict)  # who looks after each topic
    pick_up: PickUp = Field(default_factory=PickUp)


class Search(Options):
    """Any other key is the encoder's."""

    model_config = ConfigDict(extra="allow")

    encoder: Any = "minilm"  # a name, "none", or from Python an object

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [("encoder", self.encoder)]  # the other keys may hold secrets

    @property
    def spec(self) -> Any:
        named = isinstance(self.encoder, str)
        return {**(self.model_extra or {}), "name": self.encoder} if named else self.encoder


class ChatModelSettings(Options):
    """Any other key is the chat model's."""

    model_config = ConfigDict(extra="allow")

    name: Any = "pydantic-ai"  # or from Python a class
    calls_per_day: int = Field(200, ge=0)
    timeout: Positive = 20.0

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [("name", self.name)]  # the other keys hold secrets


class ProgramSettings(Options):
    """The secrets of the program whose key has this name."""

    webhooks: Annotated[tuple[SecretStr, ...], BeforeValidator(_listed)]
    webhook_secret: SecretStr = Field(min_length=16)

    @field_validator("webhooks")
    @classmethod
    def _are_addresses(cls, urls: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        return tuple(map(_web_address, urls))


class Console(Options):
    listen: str = Field("127.0.0.1:8700", pattern=r"^(none|.+:\d{1,5})$")
    token: SecretStr | None = Field(None, min_length=16)


class Settings(Options):
    database: SecretStr = SecretStr("sqlite:///askbot.db")
    operator: str = Field(min_length=1, max_length=100)
    timezone: Zone = "UTC"
    keep_posts: Positive = 365 * DAY
    links: Path | None = None
    consent_journal: Path | None = None
    accounts: dict[str, Account] = Field(default_factory=dict)
    limits: Limits = Field(default_factory=Limits)
    campaigns: dict[str, Campaign] = Field(default_factory=dict)
    requests: Requests = Field(default_factory=Requests)
    reader: Plugin = "built-in"
    search: Search = Field(default_factory=Search)
    chat_model: ChatModelSettings | None = None
    programs: dict[str, ProgramSettings] = Field(default_factory=dict)
    console: Console = Field(default_factory=Console)

    @property
    def journal_file(self) -> Path | None:
        """By default it is beside a SQLite ledger, under a name that `askbot.db*` does not copy.

        A ledger in memory has none: what people choose in a simulation must not be kept.
        """
        scheme, _, file = self.database.get_secret_value().partition("://")
        if scheme != "sqlite":
            return self.consent_journal
        if file in ("", "/", "/:memory:"):
            return None
        return self.consent_journal or Path(file[1:]).with_name(JOURNAL)

    def cooldown_of(self, campaign: Campaign) -> float:
        """One that repeats weekly or less often may ask the same people each time."""
        if campaign.cooldown is not None:
            return campaign.cooldown
        seldom = campaign.repeat and shortest_gap(campaign.repeat) >= WEEK
        return 0.0 if seldom else self.limits.cooldown

    @model_validator(mode="after")
    def _accounts_exist(self) -> Self:
        for name in self.accounts:
            if not re.fullmatch(r"[\w-]+", name):
                raise ValueError(f"accounts.{name}: a name has only letters, digits, - and _")
        named = [("requests.accounts", account) for account in self.requests.accounts]
        for name, campaign in self.campaigns.items():
            named.append((f"campaigns.{name}.account", campaign.account))
            named += [
                (f"campaigns.{name}.deliver", d.account) for d in campaign.deliver if d.account
            ]
        for key, account in named:
            if account not in self.accounts:
                raise ValueError(f"{key}: {no_such('account', account, self.accounts)}")
        return self
