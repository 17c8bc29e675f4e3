"""People and their hidden traits. Nothing here is shared with askbot's models."""

from datetime import datetime
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.model import Floats, Ints
from askbot.contracts.records import Person
from askbot.contracts.time import DAY, HOUR, MINUTE

from .options import MockOptions
from .topics import Topic

_NAMES = ("ash", "bo", "cam", "dee", "eli", "fen", "gus", "hal", "io", "jo", "kit", "lu", "max")
_INTERESTED = 0.2  # the share of people who have to do with any one topic
_ATTENTION = 40 * MINUTE  # how long someone lingers after posting
_WAKES, _SLEEPS = 7 * HOUR, 23.5 * HOUR
_TYPICAL_PRESENCE = 0.2  # the options' reply rates hold for people this present


def _logistic(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-log_odds))
    return chance


class Population:
    """One array for each trait, indexed by a person's number."""

    def __init__(self, options: MockOptions) -> None:
        self.options = options
        size = options.people
        rng = np.random.default_rng([options.seed, 0])
        busy, kind, slow, owl, touchy = rng.standard_normal((5, size))
        link = options.activity_link
        self.activity = np.exp(options.activity_spread * busy)
        self.activity /= self.activity.sum()
        self.keenness = link * busy + (1 - link**2) ** 0.5 * kind
        self.helpfulness = options.helpfulness_spread * self.keenness
        self.slowness = options.reply_delay * np.exp(0.7 * slow)
        self.lateness = HOUR * owl
        self.touchiness = np.exp(0.8 * touchy - 0.32)  # its mean is 1
        self.zone = rng.integers(len(options.timezones), size=size)
        self.friends = rng.choice(size, (size, 4), p=self.activity)
        self.followers = np.exp(4.5 + 0.6 * busy + rng.standard_normal(size)).astype(int)
        out_of_reach = rng.random(size) < options.unreachable_share
        self.barrier = np.where(out_of_reach, rng.choice(["bot", "nobot", "closed"], size), "")
        self.ids = [f"{_NAMES[n % len(_NAMES)]}{n}" for n in range(size)]
        self.numbers = {name: number for number, name in enumerate(self.ids)}
        self.on_topic = self._log_odds_for(options.on_topic_rate, self.activity)
        self.off_topic = self._log_odds_for(options.off_topic_rate, self.activity)
        self.polled = self._log_odds_for(options.poll_rate, np.full(size, 1 / size))

    def _log_odds_for(self, rate: float, weights: Floats) -> float:
        """The base at which people drawn with these weights reply at this rate, by bisection."""
        traits = self.helpfulness + self.options.presence_effect * _TYPICAL_PRESENCE
        low, high = -50.0, 50.0
        for _ in range(20):
            middle = (low + high) / 2
            too_few = (weights * _logistic(middle + traits)).sum() < rate
            low, high = (middle, high) if too_few else (low, middle)
        return low

    def subjects(self, topic: Topic) -> NDArray[np.int64]:
        """The subject that each person knows at first hand, or -1."""
        rng = np.random.default_rng([self.options.seed, 1, crc32(topic.name.encode())])
        draws = rng.random(len(self.ids))
        share = _INTERESTED if topic.interest.terms or topic.interest.subjects else 1
        interested = draws <= max(share, draws.min())
        return np.where(interested, rng.integers(len(topic.subjects), size=len(draws)), -1)

    def body_clock(self, people: Ints, at: float) -> Floats:
        """What to add to UTC for each one's own time of day: their zone, less their lateness."""
        zones = (datetime.fromtimestamp(at, ZoneInfo(name)) for name in self.options.timezones)
        offsets = np.array([o.total_seconds() if (o := z.utcoffset()) else 0.0 for z in zones])
        shift: Floats = offsets[self.zone[people]] - self.lateness[people]
        return shift

    def respond(
        self, people: Ints, at: Floats, idle: Floats, base: float, rng: np.random.Generator
    ) -> Floats:
        """How long each takes to reply, `idle` seconds after their last post. Infinity: never."""
        presence = np.exp(-idle / _ATTENTION)
        log_odds = base + self.helpfulness[people] + self.options.presence_effect * presence
        willing, online = rng.random((2, len(people))) < (_logistic(log_odds), presence)
        away = rng.exponential(1.5 * HOUR, len(people))
        hour = (at + away + self.body_clock(people, float(at[0]))) % DAY
        away += np.where((hour < _WAKES) | (hour > _SLEEPS), (_WAKES - hour) % DAY, 0)
        typing = 5 + self.slowness[people] * np.exp(rng.standard_normal(len(people)))
        return np.where(willing, typing + np.where(online, 0, away), np.inf)

    def profile(self, number: int) -> Person:
        return Person(
            id=self.ids[number],
            handle=self.ids[number],
            bio="#nobot" if self.barrier[number] == "nobot" else "",
            timezone=self.options.timezones[self.zone[number]],
            followers=int(self.followers[number]),
            is_bot=bool(self.barrier[number] == "bot"),
        )
