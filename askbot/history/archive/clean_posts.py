"""The fast way with posts that need no mending. It gives what the general reader would."""

from datetime import UTC, datetime
from functools import lru_cache
from unicodedata import is_normalized

import msgspec
from msgspec import Struct

from askbot.contracts.records import PUBLIC, Post

from .cells import identifier, is_blank, label, text
from .rows import fold
from .timestamps import Moments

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
    return None if is_blank(value) else label(value)


def clean_posts(block: str) -> list[Post] | None:
    """None if anything is out of the ordinary. Checks are inline, because calls are slow."""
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
                if "\0" not in (words := line.text)
                and "\xa0" not in words
                and is_normalized("NFC", words)
                else text(words),
                "" if line.channel in (None, "") else _label(line.channel),
                None if line.thread is None else _optional(line.thread),
                to
                if (to := line.reply_to) is None
                or (type(to) is str and to.isalnum() and len(to) > 4)
                else _optional(to),
                tuple(map(_label, line.mentions)) if line.mentions else (),
                line.repost,
                line.media,
                PUBLIC,
                None if line.url is None else _optional(line.url),
                False,
                False,
                line.channel_name and text(line.channel_name),
            )
            for line in _decode(block)
        ]
    except (msgspec.MsgspecError, RecursionError, ValueError):
        return None
