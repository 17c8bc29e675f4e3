"""One account's posts and people in memory: appendable, and read as of a time."""

import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import PUBLIC, Person, Post

from .text import asks_something
from .timelines import Runs, Timelines

if TYPE_CHECKING:
    from askbot.contracts.encoder import Encoder

T = TypeVar("T")

_COLUMNS = {
    "time": np.float64,
    "author": np.int32,
    "channel": np.int32,
    "thread": np.int32,  # -1 outside any thread
    "audience": np.int32,
    "length": np.int32,
    "mention_count": np.int16,
    "is_reply": np.bool_,  # to a post, or in a thread that it did not open
    "question": np.bool_,
    "repost": np.bool_,
    "media": np.bool_,
    "alive": np.bool_,
}
_GONE = Post("", "", 0.0, "")


class Codes:
    """Small integers for ids, in order of first sight."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._codes: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.names)

    def add(self, name: str) -> int:
        code = self._codes.setdefault(name, len(self.names))
        if code == len(self.names):
            self.names.append(name)
        return code

    def get(self, name: str | None) -> int:
        """The code, or -1 for an id never seen."""
        return -1 if name is None else self._codes.get(name, -1)

    def of(self, names: Iterable[str]) -> Ints:
        return np.array([self._codes.get(name, -1) for name in names], dtype=np.intp)


class History:
    """Posts are numbered by row, in the order they were added, and described in columns.

    A row never changes: an edit retires it and adds another. Read through `as_of`, which shows
    no retired row, so that a deletion takes effect at once. Not safe to change while it is read.
    """

    def __init__(self, posts: Iterable[Post] = (), people: Iterable[Person] = ()) -> None:
        self.people = {person.id: person for person in people}
        self.encoder: Encoder | None = None  # the one that made its threads' vectors
        self._start(posts)

    def _start(self, posts: Iterable[Post]) -> None:
        self.rows: list[Post] = []
        self.row_of: dict[str, int] = {}
        self.authors, self.channels, self.threads = Codes(), Codes(), Codes()
        self.audiences = Codes()
        self.audiences.add(PUBLIC)
        self.by_author, self.by_mention = Timelines(), Timelines()
        self.by_channel, self.by_thread, self.by_time = Timelines(), Timelines(), Timelines()
        self._columns: dict[str, NDArray[Any]] = {n: np.empty(0, t) for n, t in _COLUMNS.items()}
        self._derived: dict[object, Any] = {}
        self.add(posts)

    def __len__(self) -> int:
        return len(self.row_of)

    def __iter__(self) -> Iterator[Post]:
        """Every post, oldest first."""
        return (self.rows[row] for row in self.everything().recent().tolist())

    def __repr__(self) -> str:
        return f"<History of {len(self):,} posts>"

    def column(self, name: str) -> NDArray[Any]:
        """One value for each row, retired ones included."""
        return self._columns[name][: len(self.rows)]

    def get(self, post_id: str) -> Post | None:
        row = self.row_of.get(post_id)
        return None if row is None else self.rows[row]

    def derived(self, build: Callable[["History"], T]) -> T:
        """The one `build(self)`: an index that catches up with `rows` whenever it is used."""
        if build not in self._derived:
            self._derived[build] = build(self)
        index: T = self._derived[build]
        return index

    def use_encoder(self, encoder: "Encoder | None") -> None:
        """Search with this one from now on. Another's vectors are dropped, with every index."""
        if self.encoder is not None:
            self._derived.clear()
        self.encoder = encoder

    def as_of(
        self, now: float, viewer: Collection[str] = (), without: Collection[str] = ()
    ) -> "HistoryView":
        """Posts from strictly before `now`: public or for `viewer`'s audiences, less `without`."""
        allowed = np.zeros(len(self.audiences), dtype=np.bool_)
        codes = self.audiences.of([PUBLIC, *viewer])
        allowed[codes[codes >= 0]] = True
        hidden = [self.row_of[post] for post in without if post in self.row_of]
        return HistoryView(self, now, allowed, np.array(hidden, dtype=np.intp))

    def everything(self) -> "HistoryView":
        return self.as_of(math.inf, self.audiences.names)

    def add(self, posts: Iterable[Post]) -> None:
        """Add or replace posts, in any order."""
        new = [post for post in {p.id: p for p in posts}.values() if self.get(post.id) != post]
        if not new:
            return
        self.remove([post.id for post in new])
        first = len(self.rows)
        self.rows += new
        self.row_of.update((post.id, row) for row, post in enumerate(new, first))
        for name, values in self._describe(new):
            if len(old := self._columns[name]) < len(self.rows):
                # Room to grow is left unwritten, so that it takes no memory yet.
                self._columns[name] = np.empty(len(self.rows) + first, old.dtype)
                self._columns[name][:first] = old[:first]
            self.column(name)[first:] = values

        rows = np.arange(first, len(self.rows))
        times = self.column("time")[first:]
        self.by_time.extend(np.zeros_like(rows), times, rows)
        self.by_author.extend(self.column("author")[first:], times, rows)
        self.by_channel.extend(self.column("channel")[first:], times, rows)
        self.by_thread.extend(self.column("thread")[first:], times, rows)
        mentions = (
            (self.authors.add(person), row)
            for row, post in enumerate(new, first)
            for person in dict.fromkeys(post.mentions)
        )
        people, at = np.fromiter(mentions, np.dtype((np.intp, 2))).T
        self.by_mention.extend(people, self.column("time")[at], at)

    def _describe(self, posts: Sequence[Post]) -> Iterator[tuple[str, object]]:
        yield "time", [post.created_at for post in posts]
        yield "author", [self.authors.add(post.author) for post in posts]
        yield "channel", [self.channels.add(post.channel) for post in posts]
        yield "thread", [self.threads.add(post.thread) if post.thread else -1 for post in posts]
        yield "audience", [self.audiences.add(post.audience) for post in posts]
        yield "length", [len(post.text) for post in posts]
        yield "mention_count", [min(len(post.mentions), 1000) for post in posts]
        yield "is_reply", [bool(p.reply_to) or p.thread not in (None, p.id) for p in posts]
        yield "question", [asks_something(post.text) for post in posts]
        yield "repost", [post.repost for post in posts]
        yield "media", [post.media for post in posts]
        yield "alive", True

    def remove(self, post_ids: Iterable[str]) -> None:
        for post_id in post_ids:
            if (row := self.row_of.pop(post_id, None)) is None:
                continue
            post, self.rows[row] = self.rows[row], _GONE
            self._columns["alive"][row] = False
            self.by_time.discard(0, post.created_at, row)
            self.by_author.discard(self.authors.get(post.author), post.created_at, row)
            self.by_channel.discard(self.channels.get(post.channel), post.created_at, row)
            self.by_thread.discard(self.threads.get(post.thread or None), post.created_at, row)
            for person in set(post.mentions):
                self.by_mention.discard(self.authors.get(person), post.created_at, row)
        if len(self.rows) > 2 * len(self) + 1000:  # mostly retired: renumber, and free the rest
            self._start(list(self))


@dataclass(frozen=True)
class HistoryView:
    """A history as one viewer could see it at one time. Use it before the history changes.

    Every method gives only visible rows; `source` has their columns and codes.
    """

    source: History
    now: float
    audiences: Bools
    hidden: Ints

    def visible(self, rows: Ints) -> Bools:
        column = self.source.column
        shown: Bools = column("alive")[rows] & (column("time")[rows] < self.now)
        if not self.audiences.all():
            shown &= self.audiences[column("audience")[rows]]
        if len(self.hidden):
            shown &= ~np.isin(rows, self.hidden)
        return shown

    def shown(self) -> Bools:
        """`visible`, for every row."""
        column = self.source.column
        shown: Bools = column("alive") & (column("time") < self.now)
        if not self.audiences.all():
            shown &= self.audiences[column("audience")]
        shown[self.hidden] = False
        return shown

    def gather(
        self,
        timelines: Timelines,
        keys: Ints,
        *,
        since: float | Floats = -math.inf,
        before: float | Floats = math.inf,
        limit: int = sys.maxsize // 2,
    ) -> Runs:
        """For each key of one of `source`'s timelines, its last `limit` rows in a window.

        The window may differ from key to key, so one call serves a whole training set.
        """
        earliest = np.broadcast_to(since, len(keys)).tolist()
        latest = np.broadcast_to(np.minimum(before, self.now), len(keys)).tolist()
        runs = timelines.gather(keys.tolist(), earliest, latest, limit + len(self.hidden))
        if len(self.hidden) or not self.audiences.all():
            runs = runs.where(self.visible(runs.rows))
            runs = runs.where(runs.from_end < limit)
        return runs

    def recent(self, since: float = -math.inf) -> Ints:
        """The rows of all posts from `since` on, oldest first."""
        return self.gather(self.source.by_time, np.zeros(1, np.intp), since=since).rows

    def posts(self, rows: Ints) -> list[Post]:
        return [self.source.rows[row] for row in rows.tolist()]

    def post(self, post_id: str) -> Post | None:
        row = self.source.row_of.get(post_id)
        return (
            None if row is None or not self.visible(np.array([row]))[0] else self.source.rows[row]
        )

    def posts_by(self, person: str, limit: int = 200) -> list[Post]:
        keys = self.source.authors.of([person])
        return self.posts(self.gather(self.source.by_author, keys, limit=limit).rows)

    def thread(self, thread: str) -> list[Post]:
        return self.posts(self.gather(self.source.by_thread, self.source.threads.of([thread])).rows)

    def active(self, since: float) -> dict[str, int]:
        """Everyone who has posted since then, with the row of their latest post."""
        rows = self.recent(since)[::-1]
        codes, latest = np.unique(self.source.column("author")[rows], return_index=True)
        names = self.source.authors.names
        return dict(sorted(zip((names[c] for c in codes), rows[latest].tolist(), strict=True)))

    def person(self, person: str) -> Person:
        return self.source.people.get(person) or Person(person)
