"""Undo shorthand and slips in the few words that a request to stop turns on."""

import re
from functools import lru_cache

from .words import plain, word_set

_SHORTHAND = {
    variant: word
    for word, variants in {
        "you": "u ya yall yu",
        "your": "ur yer",
        "please": "pls plz pleez plez plse pl kindly",
        "stop": "stahp stap stopp staph stip stoop stob st0p stawp",
        "dont": "donot",
        "message": "msg txt mssg",
        "messages": "msgs txts",
        "messaging": "msging msgin msgng txting txtin",
        "me": "meh mee",
        "leave": "leaf leeve",
        "ask": "aks",
        "dming": "dmming dmin",
        "opt out": "optout",
        "opt in": "optin",
        "no more": "nomore",
        "want to": "wanna",
        "enough": "enuf enuff",
        "again": "agen agn",
        "never": "nvr",
        "ever": "evr",
        "fuck": "fck fuk fk f eff fuq",
        "questions": "qs",
    }.items()
    for variant in variants.split()
}
_SHORT_WORDS = word_set(
    "stop quit dont leave alone again never list from more these take want away"
)
_LONG_WORDS = word_set("""
    unsubscribe messaging messages message contacting contact bothering bother pestering
    spamming questions pinging tagging bugging sending texting emailing mentioning harassing
    anymore please notifications participate asking remove enough receive""")
# Real words that are one slip from those above.
_NEIGHBOURS = word_set("""
    top sop dot lone aloe gain ever lit lis form fro rom ore thee ant wan way wat tae question
    messaged contacts contract contracting content pleased spanning spending sensing pending
    testing pining begging massage participated notification removed removes remote received
    receives receiver brother bothers taking tagline asking anyone sounding seeding""")
_JOINED = {
    "do not": "dont",
    "any more": "anymore",
    "s t o p": "stop",
    "un subscribe": "unsubscribe",
}
_JOINS = re.compile(rf"\b(?:{'|'.join(_JOINED)})\b")
_REPEATS = re.compile(r"([a-z])\1{2,}")
_AT_AS_A_VERB = re.compile(r"@(?:['’-]?(ing)\b|(?= me\b))", re.IGNORECASE)
_STARRED = re.compile(r"\bf[*#@u]{1,3}c?k?(?=ing\b| )", re.IGNORECASE)


def _one_short(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}


def _swapped(word: str) -> set[str]:
    return {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}


_SHORT_SLIPS = {s: word for word in sorted(_SHORT_WORDS) for s in _one_short(word) | _swapped(word)}
# Two long words are one slip apart if they agree once each has lost at most a letter.
_LONG_SLIPS = {slip: word for word in sorted(_LONG_WORDS) for slip in _one_short(word)}


def respell(text: str) -> str:
    """Like `plain`, with `plz stooop mesaging me` as `please stop messaging me`."""
    text = _STARRED.sub("fuck", _AT_AS_A_VERB.sub(r"ping\1", text))
    words = " ".join(_respell(word[:30]) for word in plain(text).split())
    return _JOINS.sub(lambda match: _JOINED[match[0]], words)


@lru_cache(maxsize=20_000)
def _respell(word: str) -> str:
    word = _REPEATS.sub(lambda run: run[1] * (2 if run[1] == "f" else 1), word)
    if word in _SHORTHAND or word in _NEIGHBOURS or word in _LONG_WORDS:
        return _SHORTHAND.get(word, word)
    if word in _SHORT_SLIPS or len(word) < 5:
        return _SHORT_SLIPS.get(word, word)
    if word.startswith(("unsub", "unsus")) and not word.endswith(("ed", "ing", "al", "le", "es")):
        return "unsubscribe" if len(word) < 14 else word
    near = (_LONG_SLIPS[slip] for slip in _one_short(word) if slip in _LONG_SLIPS)
    return min((known for known in near if known[0] == word[0]), default=word)
