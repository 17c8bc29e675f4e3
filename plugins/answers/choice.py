"""One of a list of choices."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from askbot.contracts.answers import Answer, Reader, Reading, Voice
from askbot.contracts.records import Question
from askbot.reading.model import about_choice
from askbot.reading.words import FUNCTION_WORDS, NEGATION, clauses, fold, pattern, plain, stem

from .category import Category, surest

SURE = 0.7
SURE_UNNAMED = 0.9  # of a choice that the reply only hints at
_LEAD = 0.3  # over the next choice
_MOST_JUDGED = 5  # each costs a call of the reader
_SEARCHED = 600  # characters
_WORD = re.compile(r"[^\W_]+[+#]{0,2}")
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_BY_PLACE = pattern(rf"""(?:(?:id|i|would|ill|go|with|for|pick|choose|vote|say|prefer|take
        |definitely|probably|the) )*(?:(?:option|number|choice|no) )?(?:(?P<number>\d\d?)(?:st
        |nd|rd|th)?|(?P<letter>[a-h])|(?P<word>{"|".join(_ORDINALS)}|former|latter|last))
    (?: (?:one|option|choice|please|for me|for sure))*""")


class Choice(Category):
    choices: tuple[str, ...] = ()  # for questions that carry none of their own

    needs_choices = True

    def options(self, question: Question) -> Sequence[str]:
        return self.labels(question)

    def labels(self, question: Question) -> Sequence[str]:
        return question.choices or self.choices or _offered(question.text)

    def exact(self, text: str, question: Question) -> Reading | None:
        choices = self.labels(question)
        if reading := super().exact(text, question):
            return reading
        return None if _named(text, choices)[1] else _by_place(text, choices)

    def judged(self, reader: Reader, text: str, question: Question) -> Reading | None:
        """Ask the reader, of each choice that the reply names, whether it is a vote for that."""
        choices = self.labels(question)
        text, named = _named(text, choices)
        if not named and (reading := _by_place(clauses(text)[0], choices)):
            return reading
        if len(named) == 1 and len(_WORD.findall(text)) <= len(_WORD.findall(named[0])):
            return Reading(named[0]) if not re.search(rf"\b{NEGATION}\b", fold(text)) else None
        for candidates, least in ((named, SURE), (choices, SURE_UNNAMED)):
            if 0 < len(candidates) <= _MOST_JUDGED:
                chances = {
                    choice: reader.judge(text, about_choice(question.text, choice)).yes_no["yes"]
                    for choice in candidates
                }
                runner_up = sorted([0.0, *chances.values()])[-2]
                if reading := surest(chances, max(least, runner_up + _LEAD)):
                    return reading
        return None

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


def _named(text: str, choices: Sequence[str]) -> tuple[str, list[str]]:
    """The text with `weds` and `postgress` spelt as in the choices; and the choices it names."""
    words = {choice: set(_WORD.findall(fold(choice))) for choice in choices}
    uses = Counter(word for own in words.values() for word in own)
    telling = {
        word: choice
        for choice, own in words.items()
        for word in sorted(own)
        if uses[word] == 1 and (len(own) == 1 or not _is_common(word))
    }
    named: dict[str, None] = {}

    def respell(match: re.Match[str]) -> str:
        if word := _meant(fold(match[0]), list(telling)):
            named[telling[word]] = None
        return word or match[0]

    respelt = _WORD.sub(respell, text[:_SEARCHED].replace("’", "").replace("'", ""))
    return respelt + text[_SEARCHED:], list(named)


def _is_common(word: str) -> bool:
    return word in FUNCTION_WORDS or bool(re.fullmatch(NEGATION, word))


def _meant(word: str, names: list[str]) -> str | None:
    """The one name that a word is, inflects, abbreviates or misspells."""
    if word in names:
        return word
    if len(word) < 3 or _is_common(word):
        return None
    alike = [name for name in names if name[0] == word[0] and name.isalpha()]
    short = word.removesuffix("s") if len(word) > 3 else word
    begun = [name for name in alike if name.startswith(short) or stem(name) == stem(word)]
    near = begun or get_close_matches(word[:30], [n for n in alike if len(n) > 4], 1, 0.8)
    return near[0] if len(near) == 1 else None


def _by_place(text: str, choices: Sequence[str]) -> Reading | None:
    """`number 2`, `option B`, `the last one`. `+1` agrees with something, and is no place."""
    match = None if re.match(r"\W*[+-]", text) else _BY_PLACE.fullmatch(plain(text))
    if not match or (match["number"] and any(re.search(r"\d", choice) for choice in choices)):
        return None
    places = {"former": 1, "latter": len(choices), "last": len(choices)}
    places |= {word: place for place, word in enumerate(_ORDINALS, 1)}
    place = int(
        match["number"] or places.get(match["word"]) or ord(match["letter"] or "`") - ord("`")
    )
    return Reading(choices[place - 1]) if 1 <= place <= len(choices) else None
