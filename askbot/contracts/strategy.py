"""Whom to ask, and when. A strategy knows no database, network or clock."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from .desk import PluginSpec
from .messages import NobodyFits
from .model import Bools, Floats, Forecast, Ints, ResponseModel
from .options import Options
from .records import Question

if TYPE_CHECKING:
    from askbot.history import HistoryView


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """The people whom the gate would let through now. All fields line up by position."""

    people: Sequence[str]
    chance: Floats  # of a reply by the deadline, if asked now
    forecast: Forecast  # the same for any other span, and the reasons
    qualified_at: Floats  # when they wrote the post that makes them a candidate
    load: Ints  # asks in the last seven days, and places on other fresh shortlists
    helpful: Ints  # past replies that gave a value or were marked helpful
    unhelpful: Ints  # past replies that passed or were marked unhelpful
    referred: Bools  # someone who was asked said to ask them

    @classmethod
    def never_asked(
        cls, people: Sequence[str], chance: Floats, forecast: Forecast, qualified_at: Floats
    ) -> "Candidates":
        """People of whom the bot has no record: no asks, no replies and no referrals."""
        none = np.zeros(len(people), np.intp)
        return cls(
            people=people,
            chance=chance,
            forecast=forecast,
            qualified_at=qualified_at,
            load=none,
            helpful=none,
            unhelpful=none,
            referred=none > 0,
        )

    def __len__(self) -> int:
        return len(self.people)


@dataclass(frozen=True, kw_only=True)
class OpenAsks:
    """This inquiry's asks that have had no reply yet."""

    people: Sequence[str] = ()
    asked_at: Floats = field(default_factory=lambda: np.empty(0))
    chance: Floats = field(default_factory=lambda: np.empty(0))  # by the deadline, silent so far


@dataclass(frozen=True, kw_only=True)
class Situation:
    """All that is known about an inquiry at one moment, on one account."""

    question: Question
    now: float
    deadline: float
    want: int  # usable replies in all
    room: int  # the most people who may be picked now
    candidates: Candidates
    model: ResponseModel
    history: "HistoryView"
    rng: np.random.Generator
    asked: Sequence[str] = ()  # everyone asked or proposed so far
    open_asks: OpenAsks = field(default_factory=OpenAsks)
    replies: int = 0  # usable ones so far
    settled: bool = False  # further replies would change the answer little
    pool_grows: bool = False  # in a campaign, new posts keep bringing new candidates
    weekly_limit: int = 2  # asks a person
    own_limits: Mapping[str, int] = field(default_factory=dict)  # of those who chose another
    ask_price: float = 0.0
    requests: Sequence[Question] = ()  # the account's other recent ones: a guide to what will come
    volunteers: Mapping[str, str] = field(default_factory=dict)  # for this question, with grounds


@dataclass(frozen=True)
class Pick:
    person: str
    reason: str  # a plain phrase for the operator
    score: float = 0.0  # from 0 to 1; orders picks from several accounts
    posts: tuple[str, ...] = ()  # theirs that bear on the question, best first
    at_random: bool = False  # a control, by which the lift over random is measured
    grounds: str = ""  # for a requester: only what colleagues can see, and no judgement of them


@dataclass(frozen=True)
class Plan:
    """Whom to ask now, best first.

    The loop plans again after each reply or refusal, and at `look_again`. While the pool grows,
    it also does so when new candidates turn up.
    """

    picks: Sequence[Pick] = ()
    look_again: float | None = None
    shortfall: str | None = None  # why the goal looks out of reach
    nobody_fits: NobodyFits | None = None  # why it picks nobody, though there are candidates


class Strategy(Options):
    """A strategy's fields are its options. It keeps no state between calls."""

    asks_at_once: ClassVar[bool] = False  # if so, a replay paces it as it does its rivals

    @abstractmethod
    def plan(self, situation: Situation) -> Plan: ...

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        """The best `top` people at once, for `askbot route`."""
        return self.plan(replace(situation, want=top, room=top)).picks[:top]


StrategySpec = PluginSpec | Strategy
"""A strategy's name, a table of its `name` and options, or the object itself."""
