"""What one load of an archive was told, and what it found besides posts."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.records import Person

from .cells import printable

log = logging.getLogger("askbot.archive")

# Reasons that several formats share. Each completes "Left out: 3 ...".
BY_BOTS = "written by bots"
DELETED = "deleted or hidden"
DIRECT = "in direct messages"
EDITS = "superseded by an edit or a copy"
NOTICES = "joins, pins and other notices"
_NAMES_SHOWN = 8


@dataclass
class Load:
    renames: Mapping[str, str] = field(default_factory=dict)  # field: the column that holds it
    private: Collection[str] = ()  # channels to read, and to show only to their own members
    public: Collection[str] = ()  # channels that everyone may read, though the export can't tell
    people: dict[str, Person] = field(default_factory=dict)
    closed: set[str] = field(default_factory=set)  # the ids of rooms that `private` names
    left_out: Counter[str] = field(default_factory=Counter)  # entries, by reason
    _cures: dict[str, tuple[str, dict[str, None]]] = field(default_factory=dict)
    _channels: set[str] = field(default_factory=set)

    def leave_out(self, reason: str, entries: int = 1, *, name: str = "", cure: str = "") -> None:
        """Count entries. `name` says where they are; it may be private, so no reason holds it."""
        if entries > 0:
            self.left_out[reason] += entries
            if cure:
                self._cures.setdefault(reason, (cure, {}))[1][name] = None

    def is_named(self, option: Collection[str], *names: str) -> bool:
        """Does `private` or `public` list the channel that has these names?"""
        self._channels.update(names)
        return any(given in names or given.removeprefix("#") in names for given in option)

    def summary(self) -> list[str]:
        """A line for each reason, with the way to include those entries where there is one."""
        lines = []
        for reason, entries in self.left_out.most_common():
            line = f"{entries:,} {reason}"
            if reason in self._cures:
                cure, names = self._cures[reason]
                shown = ", ".join(printable(name) for name in list(names)[:_NAMES_SHOWN])
                more = len(names) - _NAMES_SHOWN
                line += f": {shown}{f' and {more:,} more' * (more > 0)}. {cure}"
            lines.append(line)
        return lines

    def finish(self, name: str, posts: int) -> None:
        """Refuse a channel that was named and never met, and say what was left out."""
        for given in (*self.private, *self.public):
            if not {given, given.removeprefix("#")} & self._channels:
                known = map(printable, self._channels)
                raise InputError(f"{name}: has no channel '{given}'. {suggest(given, known)}")
        reasons = "".join(f"\n  {line}" for line in self.summary())
        if not posts:
            cause = f"Left out:{reasons}" if reasons else "Export it again."
            raise InputError(f"{name}: holds no posts that can be read. {cause}")
        if reasons:
            total = self.left_out.total()
            log.warning(f"{name}: read {posts:,} of {posts + total:,} entries. Left out:{reasons}")
