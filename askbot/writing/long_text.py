"""Shorten or divide a long reply at its line breaks, with its code blocks kept closed."""

from collections.abc import Callable

_FENCE = "```"
_SHORTEST_PIECE = 40


def beginning(text: str, most: int) -> str:
    """The text, or about `most` characters of it and an ellipsis."""
    if len(text) <= most:
        return text
    head = text[: _cut(text, most)].rstrip()
    return f"{head}\n{_FENCE}\n…" if head.count(_FENCE) % 2 else f"{head} …"


def split(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Pieces that each fit, and together hold the whole text."""
    size = len(text)
    while not all(map(fits, pieces := _pieces(text, size))) and size > _SHORTEST_PIECE:
        size = size * 2 // 3
    return pieces


def _pieces(text: str, size: int) -> list[str]:
    pieces, in_code = [], False
    while text:
        end = _cut(text, size)
        piece, text = (f"{_FENCE}\n" if in_code else "") + text[:end].rstrip(), text[end:]
        in_code = piece.count(_FENCE) % 2 == 1
        pieces.append(f"{piece}\n{_FENCE}" if in_code else piece)
    return pieces


def _cut(text: str, most: int) -> int:
    """Where to end a piece: after a line if one ends late enough, or else after a word."""
    if len(text) <= most:
        return len(text)
    ends = (text.rfind(gap, most // 2, most) + 1 for gap in "\n ")
    return next(filter(None, ends), most)
