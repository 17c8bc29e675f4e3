"""Words, clauses and sentences. Every pattern in this package runs in linear time."""

import re
import unicodedata
from functools import lru_cache

from askbot.history.terms import stems

MAX_READ = 4000
"""Characters of a reply in which a value is looked for. The rest is kept, and not read."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set("""
    a about after again all also am an and any are as at be because been before being both
    but by can could did do does for from get got had has have he her here him his how i id if
    ill im in into is it its ive just me more most much my of off on one only or other our out
    over really she should so some than that thats the their them then there these they this
    those to too up us very was we were what when where which while who why will with would
    you your""")
NEGATION = (
    r"(?:no|not|never|nor|neither|hardly|cannot|without"
    r"|(?:do|does|did|is|was|are|were|has|have|had|ca|wo|would|could|should|ai)nt)"
)

_NO_WORD = re.compile(r"https?://\S+|(?<!\w)@\w[\w.-]*")  # a link or a handle
_CUSTOM_EMOJI = re.compile(r"(?<![\w:]):[a-z][\w+-]{1,60}:(?![\w:])")
_UNSEEN = re.compile("['’‘`´\u00ad\u200b-\u200d\u2060\ufeff\ufe0f\u20e3]")
_WORD = re.compile(r"[^\W_]+")
_CLAUSE_END = re.compile(r"(?<=[,;:.!?…])(?=\s)|(?<=[a-z][,;!?…])(?=[A-Za-z])|(?=\n|\s[-–]\s|—)")
_SENTENCE = re.compile(
    r"```.*?(?:```|\Z)|\S(?:`[^`\n]{1,200}`|\b(?:e\.g|i\.e|vs|approx|\d)\.(?= [a-z])|[^\n])*?"
    r"(?:(?<=[.!?])(?<!^\d\.)(?=\s)|(?=```)|$)",
    re.DOTALL | re.MULTILINE,
)


def pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern that is laid out over lines. Unlike `re.VERBOSE`, spaces count."""
    return re.compile(re.sub(r"\n\s*", "", source))


def fold(text: str) -> str:
    """Lower case, without apostrophes, invisible characters, fancy letters or custom emoji."""
    text = _CUSTOM_EMOJI.sub(" ", _UNSEEN.sub("", text)).replace("🔟", "10")
    return unicodedata.normalize("NFKC", text).lower()


def plain(text: str) -> str:
    """Folded words with one space between them, and no links, handles or punctuation."""
    return " ".join(_WORD.findall(_NO_WORD.sub(" ", fold(text))))


def clauses(text: str) -> list[str]:
    """Pieces that join to give the text again."""
    return [clause for clause in _CLAUSE_END.split(text) if clause]


def sentences(text: str) -> list[str]:
    """A block of code is one sentence."""
    return [sentence.strip() for sentence in _SENTENCE.findall(text)]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return stems([word])[0]


def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(stem(word) for word in plain(text).split() if word not in FUNCTION_WORDS)
