"""Text as terms: stemmed words, less the commonest, each known by a 32-bit hash.

Hashing needs no vocabulary, so an index holds nobody's words and grows only with its postings.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex
import Stemmer
from numpy.typing import NDArray

from askbot.contracts.model import Ints

Terms = NDArray[np.uint32]

_COMMON = """
    a about above after again all also am an and any anybody anyone anything are aren as at be
    because been before being below between both but by can cannot could couldn d did didn do does
    doesn doing don each etc few for from further guys had has hasn have haven having he hello her
    here hers hey hi him his how i if im in into is isn it its itself just know knows ll m me might
    more most much must my myself no nor not now of on once only or other our ours own please pls
    re s same shall she should so some somebody someone such t than thank thanks that the their
    them then there these they this those through to too until us ve very was wasn we were what
    when where which while who whom why will with won would wouldn you your yours
"""
_STOP_WORDS = frozenset(_COMMON.split())
_MENTION_OR_LINK = regex.compile(r"(?<!\w)@[\w.-]+|https?://\S+")
# Scripts that leave no space between words count each character as one.
_WORD = regex.compile(r"(?V1)[\p{Han}\p{Thai}\p{Kana}]|[\w--[_\p{Han}\p{Thai}\p{Kana}\p{Hira}]]+")
_STEMMER = Stemmer.Stemmer("english", 0)


def words(text: str) -> list[str]:
    """The words that carry a text's topic, in lower case."""
    plain = unicodedata.normalize("NFKC", _MENTION_OR_LINK.sub(" ", text)).casefold()
    return [word for word in _WORD.findall(plain) if word not in _STOP_WORDS]


def stems(plain_words: list[str]) -> list[str]:
    stemmed: list[str] = _STEMMER.stemWords(plain_words)
    return stemmed


@lru_cache(maxsize=2**17)
def _packed(unspaced: str) -> bytes:
    return b"".join([crc32(stem.encode()).to_bytes(4, "little") for stem in stems(words(unspaced))])


def terms_of_each(texts: Iterable[str]) -> tuple[Terms, Ints]:
    """The terms of all the texts laid end to end, and how many each text has."""
    packed = [b"".join(map(_packed, text.split())) for text in texts]
    sizes = np.fromiter(map(len, packed), np.intp, len(packed)) // 4
    return np.frombuffer(b"".join(packed), "<u4"), sizes


def terms(text: str) -> Terms:
    return terms_of_each([text])[0]
