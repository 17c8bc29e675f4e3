"""Undo shorthand and slips in the few words that a request to stop turns on."""

import re

from .words import plain

_SHORTHAND = {
    variant: word
    for word, variants in {
        "you": "u ya yall yu",
        "your": "ur yer",
        "please": "pls plz pleez plez plse pleas pl kindly",
        "stop": "stp stpo sotp stahp stap stopp staph stip stoop stob tsop st0p stawp sto",
        "dont": "dnt dno dotn donot don",
        "message": "msg",
        "messages": "msgs",
        "messaging": "msging msgin msgng",
        "me": "meh mee",
        "leave": "leav leve leaf leeve lave",
        "alone": "alon alne aloan alnoe",
        "ask": "aks axe",
        "asking": "askin askng aksing askign asing",
        "dming": "dmming dmin",
        "remove": "remov remve rmove remoev",
        "opt out": "optout",
        "opt in": "optin",
        "no more": "nomore",
        "want to": "wanna",
        "enough": "enuf enuff enought",
        "again": "agian agen agn",
        "off": "offf",
        "list": "lsit lst",
        "fuck": "fck fuk fk f eff fuq",
        "questions": "qs",
        "these": "thse theese",
    }.items()
    for variant in variants.split()
}
_LONG_WORDS = (
    "unsubscribe messaging messages message contacting contact bothering pestering spamming "
    "questions pinging tagging bugging sending texting emailing mentioning harassing anymore "
    "please notifications participate"
)
_REAL_NEIGHBOURS = frozenset(
    re.split(
        " ",
        "question messaged contacts contract contracting content unsubscribed unsubscribes pleased "
        "spanning spending ending bending sensing pending testing singing ringing begging nagging "
        "lagging logging bagging mailing passage massage lease participated notification",
    )
)


def _one_short(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}


# Two words are one slip apart if they agree once each has lost at most a letter.
_SLIPS = {slip: word for word in _LONG_WORDS.split() for slip in _one_short(word)}
_KNOWN = _REAL_NEIGHBOURS | set(_LONG_WORDS.split())
_REPEATS = re.compile(r"([a-z])\1{2,}")
_JOINED = {
    "do not": "dont",
    "any more": "anymore",
    "s t o p": "stop",
    "un subscribe": "unsubscribe",
}
_JOINS = re.compile(rf"\b(?:{'|'.join(_JOINED)})\b")
_AT_AS_A_VERB = re.compile(r"@(?:['’-]?(ing)\b|(?= me\b))")
_STARRED = re.compile(r"\bf[*#@u]{1,3}c?k?(?=ing\b| )", re.IGNORECASE)


def respell(text: str) -> str:
    """Like `plain`, with `plz stooop mesaging me` as `please stop messaging me`."""
    text = _STARRED.sub("fuck", _AT_AS_A_VERB.sub(r"ping\1", text))
    words = " ".join(map(_respell, plain(text).split()))
    return _JOINS.sub(lambda match: _JOINED[match[0]], words)


def _respell(word: str) -> str:
    word = _REPEATS.sub(lambda run: run[1] * (2 if run[1] == "f" else 1), word)
    if word in _SHORTHAND or word in _KNOWN or not 5 <= len(word) <= 14:
        return _SHORTHAND.get(word, word)
    if word.startswith(("unsub", "unsus")) and not word.endswith(("ed", "ing", "al", "le")):
        return "unsubscribe"
    near = [_SLIPS[slip] for slip in _one_short(word) if slip in _SLIPS]
    return min((known for known in near if known[0] == word[0]), default=word)
