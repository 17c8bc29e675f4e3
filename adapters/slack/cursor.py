"""What a sweep has still to visit, as it is stored between polls."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct


class Stretch(Struct, frozen=True, array_like=True, omit_defaults=True):
    channel: str
    since: float
    thread: str = ""
    page: str = ""


class Cursor(Struct):
    """Whatever was said before `since` is stored, or in a place that is still to be visited."""

    since: float
    later_since: float  # the same, for the places that are visited in turn
    todo: list[Stretch] = []
    later: list[Stretch] = []  # those that have not had their turn; each sweep takes a few
    polls: int = 0  # makes each cursor new, so that getting one twice means a batch was lost
    public: list[str] = []  # the channels that have been read as public
    problems: dict[str, tuple[float, str]] = {}  # by conversation: when, and what `status` says


def take_turns(cursor: Cursor, count: int) -> None:
    cursor.todo = merge(cursor.todo, cursor.later[:count])
    del cursor.later[:count]


def merge(*lists: Iterable[Stretch]) -> list[Stretch]:
    """Each place once, in order, from the earliest time that it is wanted."""
    merged: dict[tuple[str, str, str], Stretch] = {}
    for place in chain(*lists):
        key = place.channel, place.thread, place.page
        if key not in merged or place.since < merged[key].since:
            merged[key] = place
    return list(merged.values())
