"""The 68 word categories of Mahmud et al., section 6.3, from open lists or a LIWC `.dic` file."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.errors import InputError
from askbot.contracts.model import Ints
from askbot.history import History
from askbot.history.text import own_words

_ENTRIES = re.findall(
    r"^(\w+)(?: < (\w+))?:(.*(?:\n .*)*)",
    Path(__file__).with_name("words.txt").read_text(encoding="utf-8"),
    re.MULTILINE,
)
CATEGORIES: tuple[str, ...] = tuple(name for name, _, _ in _ENTRIES)
_POSITION = {name: position for position, name in enumerate(CATEGORIES)}
# What later editions of LIWC call the same categories.
_RENAMED = {"percept": "senses", "bio": "physcal", "ingest": "eating", "work": "job"}
_RENAMED |= {"prep": "preps", "friend": "friends", "nonflu": "nonfl", "filler": "fillers"}
_RENAMED |= {"shehe": "other", "they": "other", "achiev": "achieve", "focuspast": "past"}
_RENAMED |= {"focuspresent": "present", "focusfuture": "future"}
_WORD = re.compile(r"(?<![@\w])[^\W_]+(?:'[^\W_]+)?")
_FIELD = re.compile(r"(?:\(([\d\s]+)\)|<([^<>]+)>)\s*(\d+)(?:/(\d+))?\s*|(\d+)\s*")
_LINE = re.compile(r"(.+?)\s+([\d(<].*)")


@dataclass(frozen=True)
class Rule:
    """A category, or another one if the word before or after is not as required."""

    category: int
    otherwise: int = -1
    after: frozenset[int] = frozenset()  # the word before is in one of these categories
    before: str = ""  # the next word


def words_of(text: str) -> list[str]:
    return _WORD.findall(own_words(text).lower().replace("’", "'"))


@dataclass(eq=False)
class Lexicon:
    rules: dict[str, list[Rule]]  # a final * matches any ending
    positions: dict[int, int]  # from the file's numbers to `CATEGORIES`
    source: dict[str, str] = field(default_factory=dict)  # where a user's file is, and its digest

    def __post_init__(self) -> None:
        self._longest = max(map(len, self.rules))
        self._rules_for = lru_cache(100_000)(self._look_up)

    def _look_up(self, word: str) -> list[Rule]:
        stems = (word[:end] + "*" for end in range(min(len(word), self._longest), 0, -1))
        return next((self.rules[key] for key in (word, *stems) if key in self.rules), [])

    def count(self, text: str) -> list[int]:
        """How many of its words are in each category, and last how many it has in all."""
        words = words_of(text)
        counts = [0] * len(CATEGORIES) + [len(words)]
        numbers: set[int] = set()
        for word, following in zip(words, [*words[1:], ""], strict=False):
            numbers = {
                rule.otherwise
                if (rule.after and not rule.after & numbers) or rule.before not in ("", following)
                else rule.category
                for rule in self._rules_for(word)
            }
            for position in {self.positions[n] for n in numbers if n in self.positions}:
                counts[position] += 1
        return counts

    def counter(self, history: History) -> "Counter":
        return Counter(self, history)


class Counter:
    """Each post's counts, worked out once, when they are first wanted."""

    def __init__(self, lexicon: Lexicon, history: History) -> None:
        self._lexicon, self._history = lexicon, history
        self._counts = np.zeros((0, len(CATEGORIES) + 1), np.uint16)
        self._done = np.zeros(0, np.bool_)

    def __getitem__(self, rows: Ints) -> NDArray[np.uint16]:
        posts = self._history.rows
        if (short := len(posts) - len(self._done)) > 0:
            more = max(short, len(self._done) // 2)
            self._counts = np.pad(self._counts, ((0, more), (0, 0)))
            self._done = np.pad(self._done, (0, more))
        if new := np.unique(rows[~self._done[rows]]).tolist():
            counts = [self._lexicon.count(posts[row].text) for row in new]
            self._counts[new], self._done[new] = np.minimum(counts, 2**16 - 1), True
        return self._counts[rows]


@cache
def open_lexicon() -> Lexicon:
    """Model-written stand-ins for LIWC's lists. A word also counts for its category's parents."""
    parents = {name: parent for name, parent, _ in _ENTRIES}
    found: dict[str, set[int]] = defaultdict(set)
    for name, _, words in _ENTRIES:
        while name:
            for word in words.split():
                found[word].add(_POSITION[name])
            name = parents[name]
    rules = {word: [Rule(number) for number in numbers] for word, numbers in found.items()}
    return Lexicon(rules, {position: position for position in _POSITION.values()})


def read_dic(path: Path) -> Lexicon:
    """Categories go by the names in the header, or without one by LIWC 2001's numbers."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read the dictionary: {error.strerror}") from error
    positions = {position + 1: position for position in _POSITION.values()}
    rules: dict[str, list[Rule]] = defaultdict(list)
    in_header = False
    for number, text in enumerate(content.decode("utf-8-sig", "replace").lower().splitlines(), 1):
        if (line := text.strip()) == "%":
            positions, in_header = positions if in_header else {}, not in_header
        elif in_header and (entry := re.match(r"(\d+)\s+(\w+)", line)):
            if (name := _RENAMED.get(entry[2], entry[2])) in _POSITION:
                positions[int(entry[1])] = _POSITION[name]
        elif not in_header and (entry := _LINE.fullmatch(line)) and not _FIELD.sub("", entry[2]):
            rules[entry[1]] += [
                Rule(int(plain or then), int(other or -1), frozenset(map(int, after.split())), word)
                for after, word, then, other, plain in _FIELD.findall(entry[2])
            ]
        elif line:
            shape = "a number and a category's name" if in_header else "a word and its numbers"
            raise InputError(f"{path}, line {number}: a LIWC dictionary has {shape} here")
    if not any(rule.category in positions for listed in rules.values() for rule in listed):
        raise InputError(f"{path}: no word is in any of LIWC's categories; give a LIWC .dic file")
    source = {"path": str(path.resolve()), "sha256": hashlib.sha256(content).hexdigest()}
    return Lexicon(dict(rules), positions, source)
