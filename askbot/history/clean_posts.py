"""The fast way with posts that need no mending. It gives what the general reader would."""

from datetime import UTC, datetime
from functools import lru_cache
from unicodedata import is_normalized

import msgspec
from msgspec import Struct

from askbot.contracts.records import PUBLIC, Post

from .cells import identifier, is_blank, label, text
from .moments import Moments
from .rows import fold

Id = str | int


class _Line(Struct, gc=False):
    id: Id
    author: Id
    created_at: datetime | float
    text: str
    channel: Id | None = None
    thread: Id | None = None
    reply_to: Id | None = None
    mentions: tuple[Id, ...] = ()
    repost: bool = False
    media: bool = False
    url: str | None = None
    channel_name: str = ""


_FIELDS = {fold(name): name for name in _Line.__struct_fields__}
_decode = msgspec.json.Decoder(_Line).decode_lines
_EPOCH = datetime.fromtimestamp(0, UTC)
_moment = Moments()
_label = lru_cache(maxsize=2**17)(label)


@lru_cache(maxsize=2**17)
def _optional(value: Id | None) -> str | None:
    if type(value) is str and value[-1:].isdigit() and value.isalnum():
        return value
    return None if is_blank(value) else label(value)


def clean_posts(block: str) -> list[Post] | None:
    """None if anything is out of the ordinary. Checks are inline: a call costs as much as a line."""
    try:
        keys = msgspec.json.decode(block[: block.find("\n")], type=dict)
        if any(_FIELDS.get(fold(key), key) != key for key in keys):  # such as `replyTo`
            return None
        return [
            Post(
                id_ if type(id_ := line.id) is str and id_.isalnum() else identifier(id_),
                _label(line.author),
                (at - _EPOCH).total_seconds()
                if type(at := line.created_at) is datetime and at.tzinfo and 1970 < at.year < 2199
                else _moment(at),
                words
                if "\0" not in (words := line.text) and is_normalized("NFC", words)
                else text(words),
                _optional(line.channel) or "",
                None if line.thread is None else _optional(line.thread),
                None if line.reply_to is None else _optional(line.reply_to),
                line.mentions and tuple(map(_label, line.mentions)),
                line.repost,
                line.media,
                PUBLIC,
                line.url or None,
                False,
                False,
                line.channel_name and text(line.channel_name),
            )
            for line in _decode(block)
        ]
    except (msgspec.MsgspecError, RecursionError, ValueError):
        return None
