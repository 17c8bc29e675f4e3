"""Discourse's topics as JSON, and Data Explorer's rows, as rows of a posts file.

Ids are `topic/number` and authors are lower-case usernames, as on a live account.
"""

import re
import reprlib
from collections.abc import Callable, Collection, Iterator, Mapping
from html.parser import HTMLParser
from typing import Any, TypeVar

from askbot.contracts.records import Person

from . import cells
from .cells import flag, is_blank, text
from .load import BY_BOTS, DELETED, DIRECT, NOTICES, Load
from .rows import fold

COLUMNS = "topic_id", "post_number", "raw", "cooked", "username", "user_id"
T = TypeVar("T")
_REGULAR, _WHISPER = 1, 4  # post types
_MARKS = {"pre": "\n```\n", "code": "`", "p": "\n", "div": "\n", "h1": "\n", "h2": "\n"}


def is_explorer_row(keys: Collection[str]) -> bool:
    names = set(map(fold, keys))
    own = {"topicid", "createdat"} <= names and not {"text", "author"} <= names
    return own and bool(names & {"raw", "cooked"})


def topic_rows(topic: Mapping[str, Any], load: Load) -> Iterator[dict[str, Any]]:
    """The posts of `/t/ID.json`."""
    posts = topic["post_stream"]["posts"]
    load.leave_out(
        "that their topic lists but its file does not hold",
        len(topic["post_stream"].get("stream") or ()) - len(posts),
        name=f"topic {topic.get('id')}",
        cure="Save each as /t/ID.json?print=true, or use `askbot fetch`.",
    )
    of_topic = {key: topic.get(key) for key in ("title", "category_id", "archetype")}
    of_topic |= {"topic_id": topic.get("id"), "topic_deleted_at": topic.get("deleted_at")}
    for post in posts:
        for row in explorer_rows(of_topic | post, load):
            name, bio = text(post.get("name")), text(post.get("user_title"))
            load.people[row["author"]] = Person(row["author"], name, row["author"], bio)
            yield row


def explorer_rows(raw: Mapping[str, Any], load: Load) -> Iterator[dict[str, Any]]:
    """A row of the `posts` table, perhaps joined to its topic, category and user; or nothing."""
    folded = {fold(key): value for key, value in raw.items()}
    row = {key: value for key, value in folded.items() if not is_blank(value)}
    if reason := _why_left_out(row, folded):
        load.leave_out(reason)
        return
    topic = _cell(folded, "topic_id", _whole)
    number = _cell(folded, "post_number", _whole) if "postnumber" in folded else None
    words = text(folded["raw"]) if "raw" in folded else _Markdown(text(row.get("cooked"))).text
    title = text(row.get("title") or row.get("topictitle"))
    if number == 1 and title not in words:
        words = f"{title}\n\n{words}"
    if "id" in load.renames:  # the user's own ids cannot be referred to by topic and number
        number = None
    post = {
        "id": f"{topic}/{number}" if number else row.get("postid") or row.get("id"),
        "author": text(folded.get("username", row.get("userid"))).strip().lower(),
        "created_at": row.get("createdat"),
        "text": words.strip(),
        "channel": row.get("categoryid") or row.get("category") or row.get("categoryname"),
        "channel_name": row.get("categoryslug") or row.get("categoryname"),
        "thread": f"{topic}/1" if number else f"topic-{topic}",
        "media": "upload://" in words or "/uploads/" in text(row.get("cooked")),
    }
    if number and "replytopostnumber" in row:
        post["reply_to"] = f"{topic}/{_cell(row, 'reply_to_post_number', _whole)}"
    mapped = {fold(column) for column in load.renames.values()}
    yield post | {key: value for key, value in raw.items() if fold(key) in mapped}


def _cell(row: Mapping[str, Any], column: str, read: Callable[[Any], T]) -> T:
    try:
        return read(value := row.get(fold(column)))
    except ValueError as error:
        raise ValueError(f"{column} {reprlib.repr(value)} {error}") from None


def _whole(value: Any) -> int:
    return int(cells.number(value, whole=True))


def _why_left_out(row: Mapping[str, Any], columns: Collection[str]) -> str | None:
    def is_set(column: str) -> bool:
        return fold(column) in row and _cell(row, column, flag)

    kind = _cell(row, "post_type", _whole) if "posttype" in row else _REGULAR
    # Only a private message has no category.
    uncategorised = "categoryid" in columns and "categoryid" not in row
    if row.get("archetype") == "private_message" or uncategorised:
        return DIRECT
    if is_set("read_restricted") or kind == _WHISPER:
        return "in restricted categories and staff whispers"
    if {"deletedat", "topicdeletedat"} & row.keys() or is_set("hidden") or is_set("user_deleted"):
        return DELETED
    if kind != _REGULAR:
        return NOTICES
    if text(row.get("userid")).startswith("-") or row.get("username") in ("system", "discobot"):
        return BY_BOTS
    if {"username", "userid"} & set(columns) and not {"username", "userid"} & row.keys():
        return "by accounts that were deleted"
    return None


class _Markdown(HTMLParser):
    """A post's HTML as text, with code and quotes marked apart from the author's own words."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._in_code = False
        self._link = ""
        self.feed(markup)
        self.close()
        self.text = re.sub(r"\n\s*\n", "\n\n", "".join(self._parts)).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "a" and given.get("href", "").startswith("http"):
            self._link = given["href"]
        elif tag == "img" and "emoji" in given.get("class", ""):
            self._parts.append(given.get("alt", ""))
        else:
            self._mark(tag, {"aside": "[quote]", "blockquote": "[quote]", "li": "- "})
        self._in_code |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link:
            if self._parts[-1:] != [self._link]:
                self._parts.append(f" ({self._link})")
            self._link = ""
        self._in_code &= tag != "pre"
        self._mark(tag, {"aside": "[/quote]", "blockquote": "[/quote]"})

    def _mark(self, tag: str, marks: Mapping[str, str]) -> None:
        if not self._in_code:
            self._parts.append(marks.get(tag) or _MARKS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        self._parts.append(data)
