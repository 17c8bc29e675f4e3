"""A post's source as the forum shows it: emoji, uploads and links spelled out, comments gone."""

import html
import re

from emoji import emojize

# Code is captured, so that splitting leaves it at the odd places.
_CODE = re.compile(r"(?s)(```.*?(?:```|\Z)|``[^\n]+?``|`[^`\n]+`)")
_CODE_TAG = re.compile(r"(?is)\[code\]\n?((?:(?!\[code\]).)*?)\n?\[/code\]")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_LINK = re.compile(
    r"!?\[([^\[\]\n]*)\]\(((?:https?://|upload://|/)(?:[^\s()]|\([^\s()]*\))*)(?: \"[^\"\n]*\")?\)"
)
_TAG = re.compile(r"(?i)</?(b|strong|s|del|strike|code|kbd)>|(?<!\w)\[(b|s)\]|\[/(b|s)\]")
_MARKS = {"b": "**", "strong": "**", "code": "`", "kbd": "`"}  # the others strike out
_EMOJI = re.compile(r"(?<![^\W_])(:[\w+-]+:)(?:t[2-6]:)?")
_OWN_EMOJI = {":slight_smile:": "🙂", ":slight_frown:": "🙁"}  # what `:)` and `:(` are saved as
_ESCAPE = re.compile(r"\\([_.()!#+|-])|&(?:lt|gt|amp|quot|nbsp|#39);")


def as_shown(raw: str, forum: str) -> str:
    pieces = _CODE.split(raw)
    pieces[::2] = [_CODE_TAG.sub(r"```\n\1\n```", piece) for piece in pieces[::2]]
    pieces = _CODE.split("".join(pieces))
    pieces[::2] = [_prose(piece, forum) for piece in pieces[::2]]
    return "".join(pieces)


def with_emoji(text: str) -> str:
    return _EMOJI.sub(
        lambda name: _OWN_EMOJI.get(name[1]) or emojize(name[1], language="alias"), text
    )


def _prose(text: str, forum: str) -> str:
    text = _LINK.sub(lambda link: _link(link[1], link[2], forum), _COMMENT.sub("", text))
    text = _TAG.sub(lambda tag: _MARKS.get(tag[tag.lastindex or 0].lower(), "~~"), text)
    return _ESCAPE.sub(lambda sign: sign[1] or html.unescape(sign[0]), with_emoji(text))


def _link(label: str, url: str, forum: str) -> str:
    if url.startswith("upload://"):
        url = f"{forum}/uploads/short-url/{url.removeprefix('upload://')}"
        label = label.partition("|")[0]  # an image's size, or the word "attachment", follows
    elif url.startswith("/"):
        url = forum + url
    return url if label in ("", url) else f"{label} ({url})"
