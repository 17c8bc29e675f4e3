"""The files that askbot reads and writes: histories, asks and questions."""

import gzip
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from askbot.contracts.errors import InputError
from askbot.contracts.records import PUBLIC, Outcome, Person, Post, Question
from askbot.contracts.time import iso

from .cells import printable
from .links import with_mentions, with_threads
from .load import EDITS, Load
from .posts import archive_posts
from .reader import NEVER_READ, Renames, convert_records, read_records

if TYPE_CHECKING:
    from askbot.history.store import History

__all__ = [
    "HistorySource",
    "build_history",
    "load_history",
    "read_answerers",
    "read_asks",
    "read_posts",
    "read_questions",
    "read_records",
    "write_people",
    "write_posts",
]

HistorySource = Union[str, Path, "History", Iterable[Post | Mapping[str, Any]]]

MAX_POSTS = 10_000_000  # held in memory; `read_posts` streams any number


def load_history(
    source: HistorySource,
    *,
    renames: Renames = None,
    private: Collection[str] = (),
    public: Collection[str] = (),
) -> "History":
    """A history from a path, from records or from a DataFrame. What it leaves out is logged.

    `renames` maps a field to the column that holds it. `private` names an export's private
    channels to include; their posts are visible only to that channel's audience. `public` names
    those that everyone may read, though the export does not show it.
    """
    from askbot.history.store import History

    if isinstance(source, History):
        return source
    return build_history(source, Load(renames or {}, private, public))


def build_history(source: HistorySource, load: Load) -> "History":
    """`load_history`, for a caller that wants to know what was left out."""
    from askbot.history.store import History

    if is_file := isinstance(source, str | Path):
        name, stream = str(source), archive_posts(Path(str(source)).expanduser(), load)
    else:
        name, stream = "the records", convert_records(source, Post, load.renames)
    try:
        posts = list(islice(stream, MAX_POSTS + 1))
        if len(posts) > MAX_POSTS:
            raise InputError(f"{name}: holds over {MAX_POSTS:,} posts. Export a shorter period.")
        if is_file or load.renames:
            posts = with_threads(posts, mapped="thread" in load.renames)
        history = History(with_mentions(posts, load.people.values()), load.people.values())
    except MemoryError:
        raise InputError(f"{name}: does not fit in memory. Export a shorter period.") from None
    for post in posts if len(history) < len(posts) else ():
        # A repeated id is an edit, unless it is plainly another post.
        kept = history.get(post.id) or post
        if kept.author != post.author or (
            kept.channel != post.channel and kept.created_at != post.created_at
        ):
            raise InputError(
                f"{name}: different posts have the id '{printable(post.id)}'. Give each its own,"
                " or name a column that does: --map id=COLUMN."
            )
    if is_file:
        load.leave_out(EDITS, len(posts) - len(history))
        load.finish(name, len(history))
    return history


def read_posts(
    path: str | Path,
    renames: Renames = None,
    *,
    private: Collection[str] = (),
    public: Collection[str] = (),
) -> Iterator[Post]:
    """Stream a history's posts, in the order of its files. What it leaves out is logged."""
    load, read = Load(renames or {}, private, public), 0
    for post in archive_posts(Path(path).expanduser(), load):
        read += 1
        yield post
    load.finish(str(path), read)


class _Ask(Struct):
    person: str
    asked_at: float
    channel: str = ""
    replied_after_s: float | None = math.inf  # None if it is empty; infinity if there is none
    replied: bool | None = None


def read_asks(path: str | Path) -> list[Outcome]:
    """In file order. A row that does not say what came of it was `watched` for no time."""
    asks = list(read_records(path, _Ask))
    labelled = any(ask.replied_after_s != math.inf or ask.replied is not None for ask in asks)
    outcomes = []
    for ask in asks:
        outcome = Outcome(ask.person, ask.asked_at, ask.channel)
        if not labelled:
            outcome = replace(outcome, watched=0.0)
        elif (delay := ask.replied_after_s) is not None and delay < math.inf:
            outcome = replace(outcome, replied_after=delay, watched=max(delay, outcome.watched))
        elif ask.replied:
            outcome = replace(outcome, replied_after=outcome.watched, timed=False)
        elif delay is not None and ask.replied is not None:
            outcome = replace(outcome, timed=False)
        outcomes.append(outcome)
    return outcomes


def read_questions(path: str | Path) -> list[Question]:
    return list(read_records(path, Question))


class _Answered(Struct):
    id: str
    answerers: tuple[str, ...] = ()


def read_answerers(path: str | Path) -> dict[str, tuple[str, ...]]:
    """Who really answered each question. For scoring only."""
    return {row.id: row.answerers for row in read_records(path, _Answered)}


def write_posts(path: str | Path, posts: Iterable[Post]) -> None:
    """Append the public posts to a JSON Lines file, or to a folder's `posts.jsonl`."""
    public = (post for post in posts if post.audience == PUBLIC and not post.direct)
    _append(path, "posts", ({**_stated(p), "created_at": iso(p.created_at)} for p in public))


def write_people(path: str | Path, people: Iterable[Person]) -> None:
    """Append profiles, without addresses, to a JSON Lines file or a folder's `people.jsonl`."""
    _append(path, "people", map(_stated, people))


def _stated(record: Struct) -> dict[str, Any]:
    return {
        name: value
        for name, value in msgspec.structs.asdict(record).items()
        if name not in NEVER_READ
        and (name == "text" or not (value in (None, "", ()) or value is False))
    }


def _append(path: str | Path, stem: str, rows: Iterable[Mapping[str, Any]]) -> None:
    path = Path(path).expanduser()
    path = path / f"{stem}.jsonl" if path.is_dir() else path
    lines = msgspec.json.Encoder().encode_lines(rows)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(gzip.compress(lines) if path.suffix.lower() == ".gz" else lines)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}. Choose another.") from None
