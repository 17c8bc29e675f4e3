"""Requests to stop, and to start again.

A request is a clause that tells the bot, and nobody else, to end the contact. The vaguer its
words, the more of the clause they must fill and the shorter the whole message must be.
"""

import re
from itertools import pairwise

from askbot.contracts.messages import START_PHRASE, STOP_PHRASE
from askbot.history.text import own_words

from . import stop_grammar as grammar
from .cleaning import clean, without_quotes
from .spelling import respell
from .words import MAX_READ, NEGATION, clauses, pattern, plain, sentences

_LONG, _SHORT, _TERSE = 120, 35, 20  # words in the whole message
_WHOLE_MESSAGES = (grammar.ONLY_WORD, grammar.LAST_WORD, grammar.ORDER, grammar.BARE_ORDER)
_REPORTED = re.compile(r"(?<=\w)[,:]? [\"“][^\"“”\n]{1,200}[\"”]")
_STOP_SIGN = re.compile(r"(?:@\S++\s++)*+(?:(?:🛑|:octagonal_sign:)\s*+)++")
_INSTRUCTS = pattern(r"""\b(?:then|first|next|step|blush\w*|kidding|haha\w*|wait|rewind|start
    |restart|pause|play|go|think|look|breathe|drop|youll|if you)\b""")
_START_NOT_MEANT = pattern(rf"""\b(?:{NEGATION}(?<!\bno)|say|reply|send|write|type|with|think|mean
    |if)(?: me| that| like)? {START_PHRASE}""")


def wants_to_stop(text: str, asked: str = "") -> bool:
    """`asked` is the bot's own message: its stop phrase is no request when it is quoted back."""
    own = without_quotes(text, asked)
    words = plain(own)
    if STOP_PHRASE in words:  # even below a signature
        return True
    if not words:  # the phrase alone may have been picked out of the ask with a Quote button
        quoted = plain(re.sub(r"\[[^][]*+\]|&gt;", " ", text))
        return quoted == STOP_PHRASE or bool(_STOP_SIGN.fullmatch(own))
    own = clean(own)
    if len(own) > MAX_READ:  # such a request opens or closes a message
        own = f"{own[: MAX_READ // 2]}\n{own[-MAX_READ // 2 :]}"
    own = _REPORTED.sub(" something", own_words(own.removeprefix(">")))
    parts = [words for words in map(respell, clauses(own)) if words]
    said = " ".join(parts)
    length = said.count(" ") + 1
    if any(_says_stop(part, length) for part in parts):
        return True
    if length <= _TERSE:
        if any(whole.fullmatch(said) for whole in _WHOLE_MESSAGES):  # "Leave. Me. Alone."
            return True
        pairs = map(" ".join, pairwise(parts))  # "No more, please."
        ends = any(map(grammar.LAST_WORD.fullmatch, [*parts, *pairs]))
        if ends and not _INSTRUCTS.search(said):
            return True
    if length > _SHORT or grammar.NOT_A_COMPLAINT.search(said):
        return False
    named = grammar.THE_ASKING.search(said) and grammar.AN_END.search(said)
    return bool(named) or any(
        grammar.ONLY_ABOUT_ASKING.fullmatch(respell(s)) for s in sentences(own)
    )


def is_about_stopping(clause: str) -> bool:
    """In a message that asks to stop, is this clause a part of the request?"""
    words = respell(clause)
    vague = grammar.LAST_WORD.fullmatch(words) or grammar.ONLY_WORD.fullmatch(words)
    named = grammar.THE_ASKING.search(words) or grammar.AN_END.search(words)
    named = named or grammar.ONLY_ABOUT_ASKING.fullmatch(words)
    return bool(vague or named) or _says_stop(words, length=1)


def wants_to_start(text: str) -> bool:
    """Only an explicit request counts: a friendly reply is not consent."""
    own = clean(text)
    words = plain(own)
    if START_PHRASE in words:
        explicit = not _START_NOT_MEANT.search(words)
    else:
        said = (respell(part) for part in clauses(own[:MAX_READ]))
        explicit = words == "start" or any(map(grammar.START.fullmatch, said))
    return explicit and not wants_to_stop(text)


def _says_stop(words: str, length: int) -> bool:
    """Is this clause a request to stop, in a message of `length` words?"""
    if STOP_PHRASE in words:
        return True
    for before in map(_before, grammar.ORDER.finditer(words)):
        addressed = grammar.TO_THE_BOT.search(before) or not grammar.ABOUT_OTHERS.search(before)
        if addressed and not grammar.NOT_MEANT.search(before):
            return True
    wishes = map(_before, grammar.WISH.finditer(words) if length <= _LONG else ())
    orders = map(_before, grammar.BARE_ORDER.finditer(words) if length <= _SHORT else ())
    return any(not grammar.NOT_THE_SPEAKER.search(before) for before in wishes) or any(
        grammar.TO_THE_BOT.search(before) and not grammar.NOT_MEANT.search(before)
        for before in orders
    )


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 60) : match.start()]
