"""Mahmud et al., section 7.5: ask the stretch of the ranking that replied most in training."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import PlainValidator, model_validator

from askbot.contracts.strategy import Pick, Plan, Situation, Strategy
from askbot.models.mahmud.intervals import Interval, MappedBy, best_interval

from .picking import likeliest, percent, picks_of, still_to_ask

SHORTEST_SHARE = 0.05  # of the training set: the rate of a shorter interval is mostly luck
UNTRAINED = "the model has no out-of-fold scores to choose an interval on; run `askbot train`"


def _size(value: object) -> int | str:
    spelled = str(value).strip()
    if re.fullmatch(r"[1-9]\d{0,8}", spelled):
        return int(spelled)
    if re.fullmatch(r"\d+(\.\d+)?%", spelled) and 0 < float(spelled[:-1]) <= 100:
        return spelled
    raise ValueError('write a number of people, such as 10, or a share of them, such as "25%"')


Size = Annotated[int | str, PlainValidator(_size)]


def _people(size: Size, pool: int) -> int:
    return size if isinstance(size, int) else math.ceil(float(size[:-1]) * pool / 100)


def describe(interval: Interval) -> str:
    start, stop = interval.start / interval.total, interval.stop / interval.total
    return (
        f"percentiles {start * 100:.0f} to {stop * 100:.0f} of the ranking "
        f"replied {percent(interval.rate)} of the time in training"
    )


class OptimalInterval(Strategy):
    """The stretch of the ranking that replied most."""

    asks_at_once: ClassVar[bool] = True

    by: MappedBy = "percentile"
    min_size: Size | None = None  # unset, as many people as replies are wanted
    max_size: Size | None = None
    size: Size | None = None

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        least, most = self.min_size, self.max_size
        if self.size and (least or most):
            raise ValueError("give either size, or min_size and max_size")
        alike = type(least) is type(most)
        if least and most and alike and _people(least, 10**6) > _people(most, 10**6):
            raise ValueError("min_size is above max_size; swap them")
        return self

    def plan(self, situation: Situation) -> Plan:
        candidates, asked = situation.candidates, len(situation.asked)
        if not still_to_ask(situation, None) or (asked and not situation.pool_grows):
            return Plan()
        scores, replied = situation.model.held_out(situation.deadline - situation.now)
        if not len(scores):
            return Plan(shortfall=UNTRAINED)

        pool = len(candidates) + asked
        most = min(_people(self.size or self.max_size or pool, pool), pool)
        least = min(_people(self.size or self.min_size or situation.want, pool), most)
        shortest = math.ceil(max(least * len(scores) / pool, SHORTEST_SHARE * len(scores)))
        longest = max(most * len(scores) // pool, shortest)
        interval = best_interval(scores, replied, shortest, longest)

        rising = likeliest(candidates)[::-1]
        start, stop = interval.ranks(candidates.chance[rising], self.by)
        total = interval.size * pool // interval.total if asked else stop - start
        size = still_to_ask(situation, int(np.clip(total, least, most)))
        stop = min(max(stop, start + size), len(rising))  # too few: widen it, upwards first
        return Plan(picks_of(candidates, rising[stop - size : stop][::-1], describe(interval)))

    def rank(self, situation: Situation, top: int) -> Sequence[Pick]:
        exactly = OptimalInterval(by=self.by, size=top)
        return exactly.plan(replace(situation, want=top, room=top)).picks
