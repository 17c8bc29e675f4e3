"""People's words as Discourse Markdown that notifies nobody, hides no link and shows no preview."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

JOINER = "\u2060"  # invisible, and no part of any name

# An address goes in a code span, where it is not linked and can still be copied.
_ADDRESS = re.compile(
    r"((?<![\w.+-])(?:[a-z]{2,9}://|[\w-][\w.+-]{0,80}(?:@[\w.-]{1,80})?\.[a-z]{2,}\b)"
    r"(?:[^\s`\[\]<>]*[^\s`\[\]<>.,;:!?)'\"”])?)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[\\`*_~|$<>\[\]]|&(?=#?\w+;)|(?<=/)/|!\Z")
_LINE_START = re.compile(r"^( ?\d{1,9}(?=[.)](?:\s|$))| ?(?=[-+=#]))(.)", re.MULTILINE)
# Entities for whatever the forum also looks for in the source, where a backslash would not count.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "[": "&#91;", "]": "&#93;", "`": "&#96;"}

_FENCED = re.compile(r"(?s)(?<!`)(`{3,})(?!`)(?:[\w+#-]*\n)?(.+?)(?<!`)\1(?!`)")
_ITEM = re.compile(r"([ \t]*)(?:[-*+•]|(\d{1,9})[.)])[ \t]+(?=\S)")
_STYLED = re.compile(
    r"(?<!`)(?P<ticks>``?)(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![\w*~])(?P<mark>\*\*|~~)(?P<words>[^\s*~].{0,500}?)(?<![\s*~])(?P=mark)(?![\w*~])"
)


def escape(text: str) -> str:
    """Every character is shown as it is."""
    text = re.sub(r"[ \t]+", " ", re.sub(r"(?:\r\n?|\n)[ \t]*", "\n", text))
    pieces = _ADDRESS.split(text)
    pieces[0::2] = [_MARKUP.sub(_literal, disarm(piece)) for piece in pieces[0::2]]
    pieces[1::2] = [f"`{address}`" for address in pieces[1::2]]
    return _LINE_START.sub(r"\1\\\2", "".join(pieces))


def disarm(text: str) -> str:
    """Mentions and hashtags are found after escapes are undone, so the name is cut off instead."""
    return re.sub(r"@|(?<![^\W_])#(?=\w)", rf"\g<0>{JOINER}", text)


def block_quote(text: str, forum: str) -> str:
    """Code, bold, strike-out and lists are kept, and the forum's own uploads can be opened."""
    pieces = _FENCED.split(re.sub(r"\r\n?", "\n", text).strip())
    blocks = [
        _fence(piece) if place % 3 else _prose(piece.strip("\n "), forum)
        for place, piece in enumerate(pieces)
        if place % 3 != 1 and piece.strip()
    ]
    # Whoever a quote tag names is notified, even from inside code.
    quoted = re.sub(r"\[(?=/?quote)", f"[{JOINER}", "\n".join(blocks), flags=re.IGNORECASE)
    return "> " + quoted.replace("\n", "\n> ") if quoted else ""


def _literal(sign: re.Match[str]) -> str:
    return _ENTITIES.get(sign[0], f"\\{sign[0]}")


def _ticks(code: str, fewest: int) -> str:
    return "`" * max(fewest, 1 + max(map(len, re.findall(r"`+", code)), default=0))


def _fence(code: str) -> str:
    code = code.strip("\n").rstrip()
    return f"{_ticks(code, 3)}text\n{code}\n{_ticks(code, 3)}"


def _prose(text: str, forum: str) -> str:
    """Indented lines are taken for code, since their indentation would otherwise be lost."""
    lines = text.split("\n")
    marked = any(_ITEM.match(line) or _STYLED.search(line) for line in lines)
    if not marked and re.search(r"\n[ \t]+\S", text):
        return _fence(text)
    runs = groupby(lines, lambda line: line.startswith(("    ", "\t")) and not _ITEM.match(line))
    return "\n".join(
        _fence(textwrap.dedent("\n".join(run))) if code else "\n".join(_lines(list(run), forum))
        for code, run in runs
    )


def _lines(lines: list[str], forum: str) -> Iterator[str]:
    """The forum numbers a list itself, so an item that is out of sequence is shown as text."""
    above: list[tuple[int, int | None, str]] = []  # open items: indent, number, our marker
    for line in lines:
        if not (item := _ITEM.match(line)):
            if above and line[:1].strip():
                above = []
                yield ""  # ends the list
            yield _inline(line.strip(), forum)
            continue
        indent, number = len(item[1].expandtabs(4)), int(item[2]) if item[2] else None
        before = next((n for depth, n, _ in above if depth == indent), None)
        if before is not None and number not in (None, before + 1) and (before, number) != (1, 1):
            yield _inline(line.strip(), forum)
            continue
        above = [each for each in above if each[0] < indent]
        marker = "- " if number is None else f"{number}. "
        margin = " " * sum(len(each[2]) for each in above)
        yield margin + marker + _inline(line[item.end() :].strip(), forum)
        above.append((indent, number, marker))


def _inline(line: str, forum: str) -> str:
    pieces, position = [], 0
    for styled in _STYLED.finditer(line):
        pieces.append(_words(line[position : styled.start()], forum))
        if code := styled["code"]:
            ticks, pad = _ticks(code, 1), " " if "`" in code else ""
            pieces.append(f"{ticks}{pad}{code}{pad}{ticks}")
        else:
            pieces.append(styled["mark"] + _inline(styled["words"], forum) + styled["mark"])
        position = styled.end()
    text = ""
    for piece in (*pieces, _words(line[position:], forum)):
        # Two code spans that touch would be read as one longer run of backticks.
        text += JOINER + piece if text.endswith("`") and piece.startswith("`") else piece
    return text


def _words(text: str, forum: str) -> str:
    upload = rf"({re.escape(forum)}/uploads/short-url/\w+(?:\.\w+)?)"
    pieces = re.split(upload, text)
    return "".join(f"<{p}>" if place % 2 else escape(p) for place, p in enumerate(pieces))
