"""People's Markdown as Slack's rich text, whose strings Slack never parses.

Only what people type in a chat is read: code, bold, italics, struck-out words, lists and links.
A full Markdown parser would also eat backslashes, renumber steps and make `__init__` bold.
"""

import re
from collections.abc import Iterator

from ..connection import Json

MOST_IN_A_BLOCK = 3000  # characters

_PING = re.compile(r"@(?=(?:here|channel|everyone)\b)|<(?=!(?:here|channel|everyone|subteam)|@)")
# An unclosed fence runs to the end, as in Markdown.
_FENCED = re.compile(
    r"^ {0,3}(`{3,})[\w+#-]* *\n(.*?)(?:\n {0,3}\1 *$|\Z)", re.MULTILINE | re.DOTALL
)
_ITEM = re.compile(r"( *)(?:[-*•◦▪]|(\d{1,4})[.)]) +(\S.*)")
# An address holds nothing invisible, and ends before the punctuation that follows it.
_IN_URL = r"[^\s<>()`*\"\x00-\x1f\u200b-\u200f\u202a-\u202e\u2060-\u2069]"
_URL = rf"https?://(?:{_IN_URL}|\({_IN_URL}*\))+(?<![.,;:!?'\]~])"
_SPAN = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`\n]+)(?P=ticks)(?!`)"
    rf"|\[(?P<label>[^\[\]\n]{{1,200}})\]\((?P<target>{_URL})\)"
    rf"|(?P<url>{_URL})"
    r"|(?<![^\W_]|\*)\*\*(?P<bold>[^\s*][^\n]{0,500}?)(?<=\S)\*\*(?![^\W_])"
    r"|(?<![^\W_])~~(?P<strike>[^\s~][^\n]{0,500}?)(?<=\S)~~(?![^\W_])"
    r"|(?<![^\s(*~])_(?P<italic>[^\s_][^_\n]{0,500})(?<=\S)_(?![^\s).,;:!?*~])"
)


def disarm(text: str) -> str:
    """A second guard: an invisible joiner breaks whatever looks like a call for attention."""
    return _PING.sub("\\g<0>\u2060", text)


def spans(text: str, style: tuple[str, ...] = ()) -> list[Json]:
    """The elements of a run of words. A link has no label, so it shows where it leads."""

    def element(kind: str, *more: str, **fields: str) -> Json:
        styles = dict.fromkeys((*style, *more), True)
        return {"type": kind, **fields} | ({"style": styles} if styles else {})

    found: list[Json] = []
    position = 0
    for span in _SPAN.finditer(text):
        found.append(element("text", text=disarm(text[position : span.start()])))
        position = span.end()
        match span.lastgroup:
            case "code":  # left exactly as it is, since people copy it
                found.append(element("text", "code", text=span["code"]))
            case "url":
                found.append(element("link", url=span["url"]))
            case "target":
                found += spans(f"{span['label']} ({span['target']})", style)
            case str(name):
                found += spans(span[name], (*style, name))
    found.append(element("text", text=disarm(text[position:])))
    return [each for each in found if each.get("text") != ""]


def quotation(text: str) -> list[Json]:
    """Paragraphs, lists and code, all behind the bar that marks a quote."""
    sections: list[Json] = []
    position = 0
    for fenced in _FENCED.finditer(text):
        sections += _prose(text[position : fenced.start()])
        for piece in _pieces(fenced[2]):
            code = [{"type": "text", "text": piece}]
            sections.append({"type": "rich_text_preformatted", "border": 1, "elements": code})
        position = fenced.end()
    return sections + _prose(text[position:])


def _prose(text: str) -> list[Json]:
    sections: list[Json] = []
    lines: list[str] = []

    def end_paragraph() -> None:
        for piece in _pieces("\n".join(lines)):
            sections.append({"type": "rich_text_quote", "elements": spans(piece)})
        lines.clear()

    for line in text.split("\n"):
        if len(line) <= MOST_IN_A_BLOCK and (item := _ITEM.fullmatch(line)):
            end_paragraph()
            _add_item(sections, *item.groups())
        else:
            lines.append(line)
    end_paragraph()
    return sections


def _add_item(sections: list[Json], indent: str, number: str | None, words: str) -> None:
    """Slack numbers a list itself, so a new one starts wherever the writer's numbers jump."""
    if number is not None and int(number) == 0:  # Slack cannot count from nought
        sections.append({"type": "rich_text_quote", "elements": spans(f"{number}. {words}")})
        return
    style = "ordered" if number else "bullet"
    kind = {"type": "rich_text_list", "style": style, "indent": min((len(indent) + 2) // 4, 8)}
    item = {"type": "rich_text_section", "elements": spans(words)}
    last = sections[-1] if sections else {}
    next_number = last.get("offset", 0) + len(last.get("elements", ())) + 1
    if kind.items() <= last.items() and int(number or next_number) == next_number:
        last["elements"].append(item)
    else:
        offset = {"offset": int(number) - 1} if number and int(number) > 1 else {}
        sections.append(kind | offset | {"border": 1, "elements": [item]})


def _pieces(text: str) -> Iterator[str]:
    """Text in lengths that fit a block, cut at a line's end, or else at a space."""
    while text := text.strip("\n"):
        end = len(text)
        if end > MOST_IN_A_BLOCK:
            breaks = (text.rfind(gap, 1, MOST_IN_A_BLOCK) + 1 for gap in "\n ")
            end = next(filter(None, breaks), MOST_IN_A_BLOCK)
        if piece := text[:end].rstrip("\n"):
            yield piece
        text = text[end:]
