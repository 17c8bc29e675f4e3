"""The little that a history needs to know about words."""

import re

_NOT_OWN_WORDS = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|\[(code|quote)\b.*?(?:\[/\1\]|\Z)|^[ \t]*>[^\n]*|https?://\S+",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def own_words(text: str) -> str:
    """A post without its code, quotes and links."""
    return _NOT_OWN_WORDS.sub(" ", text)


def asks_something(text: str) -> bool:
    return "?" in text and "?" in own_words(text)
