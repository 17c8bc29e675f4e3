"""A Slack export: lists of users and channels, and a folder of days for each channel."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.records import PUBLIC, Person, Post
from askbot.history.slack_format import parse_message, parse_user

from .cells import text
from .rows import json_rows
from .sources import Source, open_text

T = TypeVar("T")
_DAY_FILE = re.compile(r"([^/]+)/\d{4}-\d\d-\d\d\.json")


def _each(source: Source | None, parse: Callable[[Any], T]) -> Iterator[T]:
    if source is None:
        return
    with open_text(source) as file:
        for line, raw in json_rows(source.name, file):
            try:
                yield parse(raw)
            except (AttributeError, KeyError, TypeError, ValueError):
                raise InputError(
                    f"{source.name}, line {line}: this is not as Slack writes it. Export it again."
                ) from None


def export_people(files: Mapping[str, Source]) -> list[Person]:
    return list(_each(files.get("users.json") or files.get("org_users.json"), parse_user))


def export_posts(files: Mapping[str, Source], private: Collection[str]) -> Iterator[Post]:
    """Public channels, and those private ones that are listed. Direct messages are never read."""
    ids: dict[str, str] = {}
    closed = set()
    for listing in ("channels.json", "groups.json"):
        entries = _each(files.get(listing), lambda c: (text(c["name"]), text(c["id"]), c))
        for name, channel, raw in entries:
            ids[name] = channel
            if listing == "groups.json" or raw.get("is_private"):
                closed.add(channel)
    listed = {ids.get(name.removeprefix("#"), name) for name in private}
    for name in sorted(listed - set(ids.values())):
        raise InputError(f"the export has no channel '{name}'. {suggest(name, ids)}")

    names = {person.id: person.handle for person in export_people(files)}
    names |= {channel: name for name, channel in ids.items()}

    def parse(channel: str, raw: dict[str, Any]) -> Post | None:
        raw["text"] = text(raw.get("text"))
        return parse_message(channel, raw, names, audience=channel if channel in closed else PUBLIC)

    for name in sorted(files):
        day = _DAY_FILE.fullmatch(name)
        if day and day[1] in ids and ids[day[1]] not in closed - listed:
            yield from filter(None, _each(files[name], partial(parse, ids[day[1]])))
