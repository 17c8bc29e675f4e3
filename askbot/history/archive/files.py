"""The files that askbot reads and writes: histories, asks and questions."""

import gzip
import math
import re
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

from .clean_posts import clean_posts
from .reader import NEVER_READ, Renames, convert_records, read_records
from .slack_export import export_people, export_posts
from .sources import Source, is_bundle, open_bundle

if TYPE_CHECKING:
    from askbot.history.store import History

__all__ = [
    "HistorySource",
    "load_history",
    "read_answerers",
    "read_asks",
    "read_people",
    "read_posts",
    "read_questions",
    "read_records",
    "write_people",
    "write_posts",
]

HistorySource = Union[str, Path, "History", Iterable[Post | Mapping[str, Any]]]

MAX_POSTS = 10_000_000  # held in memory; `read_posts` streams any number
_ENDINGS = [
    f".{kind}{gz}" for kind in ("jsonl", "ndjson", "json", "csv", "tsv") for gz in ("", ".gz")
]
_HANDLE = re.compile(r"(?<!\w)@(\w(?:[\w.-]*\w)?)")


def load_history(
    source: HistorySource,
    *,
    renames: Renames = None,
    private: Collection[str] = (),
) -> "History":
    """A history from a path, from records or from a DataFrame.

    `renames` maps a field to the column that holds it. `private` names the private channels of a
    Slack export to include; their posts are visible only to that channel's audience.
    """
    from askbot.history.store import History

    if isinstance(source, History):
        return source
    if isinstance(source, str | Path):
        name, stream = str(source), read_posts(source, renames, private=private)
    else:
        name, stream = "the records", convert_records(source, Post, renames)
    try:
        posts = list(islice(stream, MAX_POSTS + 1))
        if len(posts) > MAX_POSTS:
            raise InputError(f"{name}: holds over {MAX_POSTS:,} posts. Export a shorter period.")
        people = read_people(source) if isinstance(source, str | Path) else []
        history = History(_with_mentions(posts, people), people)
    except MemoryError:
        raise InputError(f"{name}: does not fit in memory. Export a shorter period.") from None
    for post in posts if len(history) < len(posts) else ():
        # A repeated id is an edit, unless it is plainly another post.
        kept = history.get(post.id) or post
        if kept.author != post.author or (
            kept.channel != post.channel and kept.created_at != post.created_at
        ):
            raise InputError(
                f"{name}: different posts have the id '{post.id}'. Give each its own,"
                " or name a column that does: --map id=COLUMN."
            )
    return history


def _with_mentions(posts: list[Post], people: list[Person]) -> list[Post]:
    """Where an archive lists no mentions at all, find them in its text."""
    if any(post.mentions for post in posts):
        return posts
    known = {author.lower().lstrip("@"): author for author in {p.author: None for p in posts}}
    known |= {person.handle.lower(): person.id for person in people if person.handle}
    for index, post in enumerate(posts):
        if "@" in post.text:
            named = (known.get(handle.lower()) for handle in _HANDLE.findall(post.text))
            if mentions := tuple(dict.fromkeys(n for n in named if n and n != post.author)):
                posts[index] = replace(post, mentions=mentions)
    return posts


def read_posts(
    path: str | Path, renames: Renames = None, *, private: Collection[str] = ()
) -> Iterator[Post]:
    """Stream a history's posts, in the order of its files."""
    path = Path(path).expanduser()
    bulk = None if renames else clean_posts
    if not is_bundle(path):
        yield from read_records(path, Post, renames, bulk=bulk)
        return
    with open_bundle(path) as files:
        tables = [file for name, file in files.items() if name.lower().endswith(tuple(_ENDINGS))]
        if posts := _named("posts", files):
            yield from read_records(posts, Post, renames, bulk=bulk)
        elif "channels.json" in files:
            yield from export_posts(files, private)
        elif len(tables) == 1 and not path.is_dir():
            yield from read_records(tables[0], Post, renames, bulk=bulk)
        else:
            raise InputError(
                f"{path}: holds neither posts.jsonl nor a Slack export's channels.json."
                " Name the file of posts itself."
            )


def read_people(path: str | Path) -> list[Person]:
    """The profiles that come with a history, if it has any."""
    path = Path(path).expanduser()
    if not is_bundle(path):
        return []
    with open_bundle(path) as files:
        if people := _named("people", files):
            return list(read_records(people, Person, allow_empty=True))
        return [] if _named("posts", files) else export_people(files)


def _named(stem: str, files: Mapping[str, Source]) -> Source | None:
    lowered = {name.lower(): file for name, file in files.items()}
    return next((lowered[stem + end] for end in _ENDINGS if stem + end in lowered), None)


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
