"""Watch rules for all campaigns in one index, so that fifty cost about what one does."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from askbot.config.settings import Watch
from askbot.contracts.records import Post

from .patterns import UNSPACED, Patterns

_WORD = re.compile(r"\w+")
_ASCII_WORDS = bytes(c if _WORD.match(chr(c)) else 32 for c in range(128)).lower().ljust(256)


def _words(text: str) -> list[str]:
    if text.isascii():  # the same words, three times as fast
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text.casefold())


def _pattern(term: str) -> re.Pattern[str]:
    """A term as whole words, with any spaces or hyphens between them."""
    body = r"[\s-]+".join(map(re.escape, re.split(r"(?<=\w)[\s-]+(?=\w)", term)))
    before = r"(?<!\w)" if _WORD.match(term[0]) and not UNSPACED.match(term[0]) else ""
    after = r"(?!\w)" if _WORD.match(term[-1]) and not UNSPACED.match(term[-1]) else ""
    return re.compile(before + body.replace("'", "['’]") + after)


@dataclass
class _Rule:
    campaign: str
    any: frozenset[int]
    all: frozenset[int]
    none: frozenset[int]
    channels: frozenset[str]
    subjects: Mapping[str, frozenset[int]] = field(default_factory=dict)


class Watcher:
    """Each term is filed under its longest word; only the rules that a post touches are tried."""

    def __init__(self, watches: Mapping[str, Watch]) -> None:
        self._ids: dict[object, int] = {}
        self._by_word: dict[str, list[tuple[int, re.Pattern[str] | None]]] = defaultdict(list)
        self._wordless: list[tuple[int, re.Pattern[str]]] = []
        self._regexes: list[str] = []
        self._rules: list[_Rule] = []
        self._touched: dict[int, list[int]] = defaultdict(list)
        self._always: set[int] = set()
        for name, watch in watches.items():
            self._add(name, watch)
        self._vocabulary = frozenset(self._by_word)
        self._patterns = Patterns(self._regexes) if self._regexes else None

    def _add(self, name: str, watch: Watch) -> None:
        self._regexes += watch.regex
        patterns = range(-len(self._regexes), len(watch.regex) - len(self._regexes))
        rule = _Rule(
            name,
            any=self._terms(watch.any) | set(patterns),
            all=self._terms(watch.all),
            none=self._terms(watch.none),
            channels=frozenset(channel.removeprefix("#").casefold() for channel in watch.channels),
            subjects={s: self._terms(terms or [s]) for s, terms in watch.subjects.items()},
        )
        triggers = rule.any or rule.all or frozenset().union(*rule.subjects.values())
        for term in triggers:
            self._touched[term].append(len(self._rules))
        if not triggers:
            self._always.add(len(self._rules))
        self._rules.append(rule)

    def _terms(self, terms: Sequence[str]) -> frozenset[int]:
        folded = [" ".join(term.casefold().replace("’", "'").split()) for term in terms]
        for term in folded:
            if term not in self._ids:
                number = self._ids[term] = len(self._ids)
                words = _words(term)
                if not words or UNSPACED.search(term):
                    self._wordless.append((number, _pattern(term)))
                else:
                    check = None if words == [term] else _pattern(term)
                    self._by_word[max(words, key=len)].append((number, check))
        return frozenset(self._ids[term] for term in folded)

    def match(self, post: Post) -> list[tuple[str, str]]:
        """Each campaign and subject that the post is about. Without subjects it is empty."""
        text, found = post.text, set()
        if words := self._vocabulary.intersection(_words(text)):
            folded = text.casefold()
            for word in words:
                for term, check in self._by_word[word]:
                    if check is None or check.search(folded):
                        found.add(term)
        if self._wordless:
            found.update(term for term, check in self._wordless if check.search(text.casefold()))
        if self._patterns:
            found.update(-1 - i for i in self._patterns.matching(text))
        if not (found or self._always) or post.repost:
            return []
        matches = []
        for number in sorted(self._always.union(*(self._touched.get(term, ()) for term in found))):
            rule = self._rules[number]
            if not (rule.all <= found and rule.none.isdisjoint(found)):
                continue
            if rule.channels and not in_channels(post, rule.channels):
                continue
            if not rule.subjects:
                matches.append((rule.campaign, ""))
            matches += [(rule.campaign, s) for s, terms in rule.subjects.items() if terms & found]
        return matches


def in_channels(post: Post, channels: frozenset[str]) -> bool:
    """A name may leave out its server, as `ops` does of `ops:example.com`."""
    name = post.channel_name.casefold()
    return (
        post.channel.casefold() in channels
        or name in channels
        or name.partition(":")[0] in channels
    )
