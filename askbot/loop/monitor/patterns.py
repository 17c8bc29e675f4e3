r"""Users' regular expressions, all tried in one pass, in time linear in the text.

RE2 knows only ASCII words, so `\bcafé\b` would never match. Text that is not ASCII is therefore
matched with each character between two marks, `w` for a word's and a space for any other, by
patterns that expect those marks. An ASCII boundary between marks is then a real one.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from askbot.config.settings import regex_options

UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese, Chinese

_ABOUT_WORDS = re.compile(r"\\[bBwW]")
_ANY = "(?s:.)"
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_TOKEN = re.compile(
    r"(?P<syntax>\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]|\{\d+(?:,\d*)?\}|\\[AbBz]|[()|*+?^$])"
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]"
    r"|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\.|.",
    re.DOTALL,
)


class Patterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._plain = _compile(patterns)
        self._about_words = [i for i, each in enumerate(patterns) if _ABOUT_WORDS.search(each)]
        self._marked = _compile([_expect_marks(patterns[i]) for i in self._about_words])

    def matching(self, text: str) -> set[int]:
        """The positions of the patterns that match anywhere in the text."""
        found = set(self._plain.Match(text.encode(errors="replace")) or ())
        if self._about_words and not text.isascii():
            marked = "".join(map(_mark, unicodedata.normalize("NFC", text)))
            again = self._marked.Match(marked.encode(errors="replace")) or ()
            found = found.difference(self._about_words) | {self._about_words[i] for i in again}
        return found


def _compile(patterns: Sequence[str]) -> Any:
    import re2

    compiled = re2.Set.SearchSet(regex_options())
    for pattern in patterns:
        compiled.Add(pattern)
    compiled.Compile()
    return compiled


@lru_cache(maxsize=4096)
def _mark(character: str) -> str:
    """Scripts written without spaces count as no word's, so that a Latin word in them is one."""
    accent = unicodedata.category(character)[0] == "M" and character != "\ufe0f"
    if (character.isalnum() or character == "_" or accent) and not UNSPACED.match(character):
        return f"w{character}w"
    return "\n\n\n" if character == "\n" else f" {character} "


def _expect_marks(pattern: str) -> str:
    def unquote(escape: re.Match[str]) -> str:
        return escape[0] if escape[1] is None else "".join(rf"\x{{{ord(c):x}}}" for c in escape[1])

    def between_marks(token: re.Match[str]) -> str:
        one = token[0]
        if token["syntax"]:
            return one
        if one == r"\W" or (one.startswith("[^") and r"\w" in one):
            return f"(?:[^w]{one}{_ANY})"
        if one == r"\w" or (one.startswith("[") and r"\w" in one):
            return f"(?:w{_ANY}w|{_ANY}{one}{_ANY})"
        return f"(?:{_ANY}{one}{_ANY})"

    return rf"\A(?s:...)*(?:{_TOKEN.sub(between_marks, _QUOTED.sub(unquote, pattern))})"
