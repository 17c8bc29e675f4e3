"""What people talk about, and the hidden true answer on each subject."""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from askbot.contracts.adapter import Interest
from askbot.contracts.answers import Value
from askbot.contracts.time import DAY, MINUTE, WEEK

KINDS = ("text", "duration", "number", "yes-no", "choice", "rating", "opinion")
_TIPS = (
    "follow the checklist on the team wiki and do the staging one first",
    "open a ticket with the platform team a day ahead",
    "run the renewal script and then restart one node at a time",
    "use the self-service portal, since the old form is no longer read",
    "copy last quarter's setup and change only the dates",
)


@dataclass(frozen=True)
class Topic:
    interest: Interest

    @property
    def name(self) -> str:
        return self.interest.campaign

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        return tuple(self.interest.subjects) or ("",)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return self.interest.terms or (self.name.replace("-", " "),)

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """Every answer there is, for the kinds that are not quantities."""
        known = {
            "yes-no": ("yes", "no"),
            "opinion": ("positive", "neutral", "negative"),
            "choice": self.interest.choices or ("the first", "the second"),
        }
        return known.get(self.interest.answer, _TIPS)

    def asked_as(self, answer: str, choices: tuple[str, ...]) -> "Topic":
        """The same topic, under another kind of question."""
        return Topic(replace(self.interest, answer=answer, choices=choices))

    def mentions_in(self, text: str) -> int:
        words = f" {' '.join(re.findall(r'[^ .,;:!?()“”]+', text.lower()))} "
        return sum(f" {term.lower()}" in words for term in self.terms)

    def truth(self, seed: int, subject: str, at: float) -> Value:
        """Quantities swing with the hour and the week; other answers change every few weeks."""
        luck = random.Random(f"{seed}/{self.name}/{subject}")
        level, daily, weekly = luck.random(), luck.random(), luck.random()
        swing = 0.6 * math.sin(math.tau * (at / DAY + daily))
        swing += 0.4 * math.sin(math.tau * (at / (1.3 * WEEK) + weekly))
        match self.interest.answer:
            case "duration":
                return float(round((10 + 25 * level) * math.exp(0.5 * swing)) * MINUTE)
            case "number":
                return float(round((20 + 80 * level) * math.exp(0.15 * swing)))
            case "rating":
                return round(2 + 2.4 * level + 0.2 * swing, 1)
        era = math.floor(at / (4 * WEEK) + weekly)
        return random.Random(f"{level}/{era}").choice(self.choices)


EVERYDAY = tuple(
    Topic(Interest(campaign=name, terms=terms, channels=(channel,)))
    for name, channel, terms in (
        ("kafka", "platform", ("Kafka", "Kafka certificates", "consumer lag", "broker rotation")),
        ("deploys", "platform", ("deploy", "Kubernetes", "rollback", "release pipeline")),
        ("databases", "data", ("Postgres", "database migration", "backup", "slow query")),
        ("dashboards", "data", ("dashboard", "metrics", "weekly report", "SQL")),
        ("laptops", "it-help", ("VPN", "laptop", "password reset", "printer")),
        ("expenses", "general", ("expense report", "invoice", "travel booking", "budget")),
        ("hiring", "general", ("onboarding", "interview", "parental leave", "payroll")),
    )
)


def build_topics(interests: Sequence[Interest]) -> tuple[list[Topic], int]:
    """The campaigns' topics and then the everyday ones, with the number of the former."""
    watched = [Topic(item) for item in interests]
    names = {topic.name for topic in watched}
    return watched + [topic for topic in EVERYDAY if topic.name not in names], len(watched)
