"""A subject's answers over time, placed on a chart. Positions are percentages of its box."""

from collections.abc import Sequence
from typing import NamedTuple

from askbot.contracts.answers import Answer
from askbot.contracts.confidence import wilson
from askbot.desk.overview import Inquiry

_OVERSHOOT = 9.0  # how far an interval that leaves the box is drawn
_MARGIN = 3.0  # keeps the first and last marks inside the box


class Mark(NamedTuple):
    inquiry: Inquiry
    value: float
    interval: tuple[float, float] | None
    x: float
    y: float
    bottom: float
    top: float


class Trend(NamedTuple):
    marks: list[Mark]
    low: float
    high: float
    share_of: str | None  # for categories, the one that is followed


def trend(answered: Sequence[Inquiry]) -> Trend | None:
    """Quantities in the latest answer's unit, or the share of the latest answer's leader."""
    if not answered or (latest := answered[-1].answer) is None:
        return None
    leader = max(latest.shares, key=latest.shares.__getitem__, default=None)
    points = [
        (row, *point)
        for row in answered
        if row.answer and row.answer.unit == latest.unit and (point := _point(row.answer, leader))
    ]
    if len(points) < (2 if leader else 1):
        return None
    heights = [height for _, value, interval in points for height in (value, *(interval or ()))]
    reach = 2 * max(abs(value) for _, value, _ in points)  # one wide interval must not flatten all
    low, high = max(min(0.0, *heights), -reach), min(max(0.0, *heights), reach)
    low, high = (0.0, 1.0) if leader else (low, high)
    first, last = points[0][0].opened_at, points[-1][0].opened_at

    def across(moment: float) -> float:
        share = (moment - first) / (last - first) if last > first else 0.5
        return round(_MARGIN + share * (100 - 2 * _MARGIN), 2)

    def up(height: float) -> float:
        y = 100 * (high - height) / (high - low or 1)
        return round(min(max(y, -_OVERSHOOT), 100 + _OVERSHOOT), 2)

    marks = [
        Mark(row, value, ends, across(row.opened_at), *map(up, (value, *(ends or (value, value)))))
        for row, value, ends in points
    ]
    return Trend(marks, low, high, leader)


def _point(answer: Answer, leader: str | None) -> tuple[float, tuple[float, float] | None] | None:
    if leader is None:
        return (answer.value, answer.interval) if isinstance(answer.value, float | int) else None
    return answer.shares.get(leader, 0.0), share_interval(answer, leader)


def share_interval(answer: Answer, label: str) -> tuple[float, float]:
    share = answer.shares.get(label, 0.0)
    return wilson(share * answer.voices, answer.voices, answer.audience or 0)
