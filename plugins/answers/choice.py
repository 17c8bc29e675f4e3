"""One of a list of choices."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from askbot.contracts.answers import Answer, Reading, Voice
from askbot.contracts.records import Question
from askbot.reading.sentiment import valence
from askbot.reading.words import FUNCTION_WORDS, MAX_READ, NEGATION, clauses, fold, pattern, stem

from .category import Category

_WORD = re.compile(r"[^\W_]+[+#]{0,2}")
_AFTER_A_LETTER = FUNCTION_WORDS | {"please"}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_BY_PLACE = pattern(rf"""(?:(?:id|i|would|ill|go|with|for|pick|choose|vote|say|prefer|take
        |definitely|probably|the) )*(?:(?:option|number|choice|no) )?(?:(?P<number>\d\d?)(?:st
        |nd|rd|th)?|(?P<letter>[a-h])|(?P<word>{"|".join(_ORDINALS)}|former|latter|last))
    (?: (?:one|option|choice|please|for me|for sure))*""")
_AGAINST = pattern(rf"""\b(?:(?!no )(?:{NEGATION})|^no|over|than|instead of|except|anything but
    |avoid|skip|used to|(?:switched|moved|migrated|away) (?:from|off)|beats|ditched
    |dropped)\b(?: (?!to\b)\w+| to (?=be|use|like)\w+){{0,3}} ?$""")
_FAILS = pattern(
    rf""" ?(?:(?:is|was|would|will|does) )?(?:{NEGATION}(?! bad| (?:a )?(?:doubt|question|contest))
        |too|out)\b"""
)
_FOR = re.compile(
    r"\b(?:prefer|pick|choose|vote|go with|rather|best|better|wins|definitely|now|actually)\b"
)


class Choice(Category):
    choices: tuple[str, ...] = ()  # for questions that carry none of their own

    needs_choices = True

    def options(self, question: Question) -> Sequence[str]:
        return self.labels(question)

    def labels(self, question: Question) -> Sequence[str]:
        return question.choices or self.choices or _offered(question.text)

    def read(self, text: str, question: Question) -> Reading | None:
        choices = self.labels(question)
        parts = [_WORD.findall(fold(part)) for part in _halves(text[:MAX_READ])]
        names = _names(choices)
        merits: dict[str, int] = {}
        for words in parts:
            for choice, before, after in _mentions(words, names):
                merits[choice] = _merit(before, after, "prefer" in words)
        if not merits:
            return _by_place(parts, choices)
        best = [choice for choice, merit in merits.items() if merit == max(merits.values()) > 0]
        return Reading(best[0]) if len(best) == 1 else None

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        if not voices and not self.labels(question):
            return Answer(value=None, summary="There is nothing to choose from: list `choices`.")
        return super().combine(voices, question)


def _offered(question: str) -> tuple[str, ...]:
    """The choices at the end of `Which is better: tea, coffee or juice?`"""
    match = re.search(
        r"((?:[\w+#.-]{1,30}, ){0,8}[\w+#.-]{1,30}),? or ([\w+#. -]{1,30})\?", question[-300:]
    )
    if not match:
        return ()
    listed = [
        name
        for name in match[1].split(", ")
        if name.lower() not in ("prefer", "better", "best", "use")
    ]
    return (*listed, " ".join(match[2].removeprefix("the ").split()[:1]))


def _halves(text: str) -> list[str]:
    return [half for part in clauses(text) for half in re.split(r"(?<!anything) but ", part)]


def _names(choices: Sequence[str]) -> dict[tuple[str, ...], str]:
    """Each choice by its whole name, and by any word of it that no other choice has."""
    spelt = {choice: tuple(map(stem, _WORD.findall(fold(choice)))) for choice in choices}
    uses = Counter(word for words in spelt.values() for word in set(words))
    partial: dict[tuple[str, ...], str] = {
        (word,): choice
        for choice, words in spelt.items()
        for word in words
        if uses[word] == 1 and word not in FUNCTION_WORDS and not re.fullmatch(NEGATION, word)
    }
    return partial | {words: choice for choice, words in spelt.items() if words}


def _mentions(
    words: list[str], names: dict[tuple[str, ...], str]
) -> Iterator[tuple[str, str, str]]:
    """Each choice that a clause names, with the words before and after it."""
    long = [name[0] for name in names if len(name) == 1 and len(name[0]) > 4]
    stems = [_nearest(stem(word), long) for word in words]
    lengths = sorted({len(name) for name in names}, reverse=True)
    start = place = 0
    while place < len(words):
        size = next((n for n in lengths if tuple(stems[place : place + n]) in names), 0)
        after = words[place + size : place + size + 4]
        article = words[place] == "a" and size == 1 and after and after[0] not in _AFTER_A_LETTER
        if size and not article:
            before = words[max(start, place - 8) : place]
            yield names[tuple(stems[place : place + size])], " ".join(before), " ".join(after)
            start = place + size
        place += size or 1


def _nearest(word: str, names: list[str]) -> str:
    """`postgres` for `postgresql`, and `wendesday` for `wednesday`."""
    if len(word) < 4 or word in names or word in FUNCTION_WORDS:
        return word
    alike = [name for name in names if name[0] == word[0]]
    begun = [name for name in alike if name.startswith(word)]
    near = begun if len(begun) == 1 else get_close_matches(word[:30], alike, 1, 0.84)
    return near[0] if near else word


def _merit(before: str, after: str, preferred: bool) -> int:
    """Below zero if the choice is turned down. `preferred` is for `I prefer X to Y`."""
    compared = re.search(r"\b(?:over|than|beats|instead)\b", after)
    nearby = before.split()[-2:] + ([] if compared else after.split()[:3])
    disliked = sum(map(valence, nearby)) < -1.5 and not re.search(r"\b(?:no|not)\b", after)
    if _AGAINST.search(before) or _FAILS.match(after) or disliked or (before == "to" and preferred):
        return -1
    return 1 + bool(_FOR.search(f"{before} {after}"))


def _by_place(parts: list[list[str]], choices: Sequence[str]) -> Reading | None:
    """`2`, `option B`, `the last one`."""
    match = next(filter(None, (_BY_PLACE.fullmatch(" ".join(words)) for words in parts[:2])), None)
    if not match or (match["number"] and any(re.search(r"\d", choice) for choice in choices)):
        return None
    places = {"former": 1, "latter": len(choices), "last": len(choices)}
    places |= {word: place for place, word in enumerate(_ORDINALS, 1)}
    place = int(
        match["number"] or places.get(match["word"]) or ord(match["letter"] or "`") - ord("`")
    )
    return Reading(choices[place - 1]) if 1 <= place <= len(choices) else None
