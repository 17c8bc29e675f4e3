"""A channel's or group's members, and what each of them thinks when polled."""

import math
from random import Random
from statistics import fmean, mode

from askbot.contracts.answers import Value
from askbot.contracts.time import WEEK

from .population import Population
from .topics import Topic


def members(people: Population, name: str) -> list[int]:
    """Any name is a group's."""
    size = min(people.options.group_size, len(people.ids))
    return sorted(Random(f"{people.options.seed}/{name}").sample(range(len(people.ids)), size))


def own_view(people: Population, topic: Topic, person: int, at: float) -> Value:
    """What one member thinks in that week, whether or not they are asked."""
    options, week = people.options, at // WEEK
    luck = Random(f"{options.seed}/{topic.name}/{person}/{week:.0f}")
    common = topic.truth(options.seed, "", week * WEEK)
    lean = options.keen_bias * float(people.keenness[person])
    if isinstance(common, str):
        if luck.random() < abs(lean) / 2:
            return topic.choices[0 if lean > 0 else -1]
        return luck.choice(topic.choices) if luck.random() < options.noise else common
    stray = lean + luck.gauss(0, 3 * options.noise)
    if topic.interest.answer == "rating":
        return float(min(5, max(1, round(common + stray))))
    return common * math.exp(stray / 3)


def group_view(people: Population, topic: Topic, at: float) -> Value:
    """The mean or the commonest view of all members, leaving out bots."""
    everyone = members(people, topic.interest.audience)
    views = [own_view(people, topic, n, at) for n in everyone if people.barrier[n] != "bot"]
    return mode(views) if isinstance(views[0], str) else fmean(map(float, views))
