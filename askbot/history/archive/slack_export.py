"""A Slack export: lists of users and channels, and a folder of days for each channel.

An Enterprise Grid export, or several exports side by side, repeats that in subfolders.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import product
from posixpath import basename, dirname
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from askbot.contracts.errors import InputError
from askbot.contracts.records import PUBLIC, Post
from askbot.history.slack_format import parse_message, parse_user

from .cells import text
from .load import BY_BOTS, DELETED, DIRECT, EDITS, NOTICES, Load
from .rows import json_rows
from .sources import Source, first_bytes, open_text

T = TypeVar("T")
_DAY_FILE = re.compile(r".+/\d{4}-\d\d-\d\d[^/]*\.json", re.IGNORECASE)  # "... (1).json" too
# Where two lists hold one name, the later, more private one decides.
_LISTS = {"channels.json": "public", "groups.json": "private"}
_LISTS |= {"mpims.json": "direct", "dms.json": "direct"}
# Zip programs write a folder's name in one of the first, and others read it in one of the second.
_WRITTEN_IN = "utf-8", "cp850", "cp852", "cp866", "cp932", "cp936", "cp949", "cp950", "cp1252"
_READ_IN = "cp437", "cp850", "cp866", "cp1252", "latin-1", "mac-roman", "utf-8"


class _Channel(NamedTuple):
    id: str
    name: str
    kind: str  # public, private, direct or unlisted
    former_names: tuple[str, ...] = ()


def is_slack_export(files: Iterable[str]) -> bool:
    return any(basename(name) == "channels.json" or _DAY_FILE.fullmatch(name) for name in files)


def slack_posts(files: Mapping[str, Source], load: Load) -> Iterator[Post]:
    """Public channels, and the others that `load` names. Direct messages are only counted."""
    for name, file in files.items():
        if basename(name) in ("users.json", "org_users.json"):
            load.people |= {person.id: person for person in _each(file, parse_user)}
    workspaces = _workspaces(files)
    channels = [channel for listed in workspaces.values() for channel in listed]
    closed = {channel.id for channel in channels if channel.kind != "public"}
    names = {person.id: person.handle for person in load.people.values()}
    names |= {channel.id: channel.name for channel in channels if channel.kind != "direct"}
    humans = {person.id for person in load.people.values() if not person.is_bot}
    public = {channel.id for channel in channels} - closed
    folders = {top: _by_folder_name(listed) for top, listed in workspaces.items()}
    for channel in channels:
        if channel.kind != "direct":  # one with no folder may be named too
            load.is_named((), channel.name, channel.id)

    def parse(channel: str, audience: str, raw: dict[str, Any]) -> Post | None:
        raw["text"] = text(raw.get("text"))
        post = parse_message(channel, raw, names, audience=audience, humans=humans, public=public)
        if post is None:
            load.leave_out(_why_not_a_post(raw))
        return post

    for name in sorted(filter(_DAY_FILE.fullmatch, files)):
        top, _, folder = dirname(name).rpartition("/")
        while top and top not in folders:
            top = dirname(top)
        channel = folders.get(top, {}).get(folder) or _Channel(folder, folder, "unlisted")
        if channel.kind == "public" and channel.id in closed:  # a later export says so
            channel = channel._replace(kind="private")
        if (audience := _audience(channel, load)) is None:
            _leave_out(channel, sum(_each(files[name], lambda raw: 1)), load)
        elif not first_bytes(files[name]).strip():
            load.leave_out("day files that are empty", name=name, cure="Export it again.")
        else:
            names.setdefault(channel.id, channel.name)
            yield from filter(None, _each(files[name], partial(parse, channel.id, audience)))


def _each(source: Source, parse: Callable[[Any], T]) -> Iterator[T]:
    with open_text(source) as file:
        for line, raw in json_rows(source.name, file):
            try:
                yield parse(raw)
            except (AttributeError, KeyError, TypeError, ValueError):
                raise InputError(
                    f"{source.name}, line {line}: this is not as Slack writes it. Export it again."
                ) from None


def _workspaces(files: Mapping[str, Source]) -> dict[str, list[_Channel]]:
    """The channels that each folder's lists name."""

    def parse(kind: str, raw: dict[str, Any]) -> _Channel:
        if kind == "public" and raw.get("is_private"):
            kind = "private"
        former = tuple(map(text, raw.get("previous_names") or ()))
        return _Channel(text(raw["id"]), text(raw.get("name") or raw["id"]), kind, former)

    found: dict[str, list[_Channel]] = {}
    for (listing, kind), name in product(_LISTS.items(), files):
        if basename(name) == listing:
            found.setdefault(dirname(name), []).extend(_each(files[name], partial(parse, kind)))
    return found


def _by_folder_name(channels: list[_Channel]) -> dict[str, _Channel]:
    """Each channel under its name and id, and under any other spelling that is its alone."""
    spellings: dict[str, set[_Channel]] = {}
    for channel in channels:
        for name in (*channel.former_names, *_garbled(channel.name)):
            spellings.setdefault(name, set()).add(channel)
    found = {name: alike.pop() for name, alike in spellings.items() if len(alike) == 1}
    return found | {name: channel for channel in channels for name in (channel.id, channel.name)}


def _garbled(name: str) -> Iterator[str]:
    if name.isascii():
        return
    for form, written, read in product((name, normalize("NFD", name)), _WRITTEN_IN, _READ_IN):
        with suppress(UnicodeError):
            yield normalize("NFC", form.encode(written).decode(read, "surrogateescape"))


def _audience(channel: _Channel, load: Load) -> str | None:
    """Who may see a channel's posts, or None if they must not be read."""
    if channel.kind == "direct":
        return None
    if channel.kind == "public":
        return PUBLIC
    if load.is_named(load.private, channel.name, channel.id):
        return channel.id
    if channel.kind == "unlisted" and load.is_named(load.public, channel.name):
        return PUBLIC
    return None


def _leave_out(channel: _Channel, entries: int, load: Load) -> None:
    if channel.kind == "direct":
        load.leave_out(DIRECT, entries)
    elif channel.kind == "private":
        cure = "`askbot import --private NAME` reads one, for its own members only."
        load.leave_out("in private channels", entries, name=channel.name, cure=cure)
    else:
        reason = "in folders that channels.json does not list, which may be private"
        cure = "If everyone may read one, add --public NAME."
        load.leave_out(reason, entries, name=channel.name, cure=cure)


def _why_not_a_post(raw: Mapping[str, Any]) -> str:
    subtype = raw.get("subtype")
    if subtype in ("tombstone", "message_deleted"):
        return DELETED
    if subtype == "message_changed":
        return EDITS
    if subtype == "bot_message" or raw.get("bot_id") or str(raw.get("user"))[:6] == "USLACK":
        return BY_BOTS
    return NOTICES if subtype else "with no author or no time"
