"""The little that a history needs to know about words."""

import re

_NOT_OWN_WORDS = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|\[(code|quote)\b.*?(?:\[/\1\]|\Z)|^[ \t]*>[^\n]*|https?://\S+",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def own_words(text: str) -> str:
    """A post without its code, quotes and links."""
    return _NOT_OWN_WORDS.sub(" ", text)


def asks_something(text: str) -> bool:
    return "?" in text and "?" in own_words(text)
