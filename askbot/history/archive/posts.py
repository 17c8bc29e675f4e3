"""The posts of any archive: this finds out what a path holds, and gives it to its reader."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from askbot.contracts.errors import InputError
from askbot.contracts.records import Person, Post

from . import discourse_export, element_export
from .load import Load
from .other_formats import explain_bundle, explain_file
from .reader import read_records
from .rows import Row
from .slack_export import is_slack_export, slack_posts
from .sources import Source, first_bytes, is_bundle, open_bundle

_ENDINGS = tuple(
    f".{kind}{gz}" for kind in ("jsonl", "ndjson", "json", "csv", "tsv") for gz in ("", ".gz")
)


def archive_posts(path: Path, load: Load) -> Iterator[Post]:
    """Stream the posts in the order of their files. Profiles and omissions go to `load`."""
    if not is_bundle(path):
        yield from _file_posts(Source.at(path), load)
        return
    with open_bundle(path) as files:
        tables = [file for name, file in files.items() if name.lower().endswith(_ENDINGS)]
        if people := _named("people", files):
            load.people |= {p.id: p for p in read_records(people, Person, allow_empty=True)}
        if posts := _named("posts", files):
            yield from _file_posts(posts, load)
        elif is_slack_export(files):
            yield from slack_posts(files, load)
        elif exports := dict.fromkeys(filter(_is_topic_or_room, tables)):
            for file in tables:
                if file in exports:
                    yield from _file_posts(file, load)
                elif file != people:
                    cure = "If one holds posts, name it by itself."
                    load.leave_out("files of another kind", name=Path(file.name).name, cure=cure)
        elif len(tables) == 1 and not explain_bundle(files):
            yield from _file_posts(tables[0], load)
        else:
            cause = explain_bundle(files) or (
                "holds neither posts.jsonl, a Slack export's channels.json, Discourse topics nor"
                " Element's export.json. Name the file of posts itself."
            )
            raise InputError(f"{path}: {cause}")


def _named(stem: str, files: Mapping[str, Source]) -> Source | None:
    lowered = {name.lower(): file for name, file in files.items()}
    return next((lowered[stem + end] for end in _ENDINGS if stem + end in lowered), None)


def _is_topic_or_room(file: Source) -> bool:
    start = first_bytes(file)
    return b'"post_stream"' in start or b'"exported_by"' in start


def _file_posts(source: Source, load: Load) -> Iterator[Post]:
    passes = iter([load])

    def translate(rows: Iterator[Row]) -> Iterator[Row]:
        # A second pass, to settle ambiguous dates, must not count anything again.
        counted = next(passes, None) or Load(load.renames, load.private, load.public)
        return _as_post_rows(source.name, rows, counted)

    posts = read_records(
        source, Post, load.renames, translate=translate, other_columns=discourse_export.COLUMNS
    )
    try:
        first = next(posts, None)
    except InputError:
        if cause := explain_file(first_bytes(source)):
            raise InputError(f"{source.name}: {cause}") from None
        raise
    posts = chain(filter(None, [first]), posts)
    if load.private:
        posts = (replace(p, audience=p.channel) if p.channel in load.closed else p for p in posts)
    return posts


def _as_post_rows(name: str, rows: Iterator[Row], load: Load) -> Iterator[Row]:
    """The rows as they are, unless the first shows that a platform's export wrote them."""
    if (first := next(rows, None)) is None:
        return rows
    rows = chain([first], rows)
    translate: Callable[[Mapping[str, Any], Load], Iterator[dict[str, Any]]]
    if "post_stream" in first[1]:
        platform, translate = "Discourse", discourse_export.topic_rows
    elif discourse_export.is_explorer_row(first[1]):
        platform, translate = "Discourse", discourse_export.explorer_rows
    elif element_export.is_room(first[1]):
        platform, translate = "Element", element_export.room_rows
    else:
        return rows

    def translated() -> Iterator[Row]:
        for line, row in rows:
            try:
                yield from ((line, post) for post in translate(row, load))
            except ValueError as error:
                raise InputError(f"{name}, line {line}: {error}.") from None
            except (AttributeError, KeyError, TypeError):
                raise InputError(
                    f"{name}, line {line}: this is not as {platform} writes it. Export it again."
                ) from None

    return translated()
