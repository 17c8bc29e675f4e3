"""The fixed ways to stop, and to start again. The reader judges every other wording of a stop."""

import re

from askbot.contracts.messages import START_PHRASE, STOP_PHRASE

from .cleaning import as_shown, clean, without_quotes
from .words import MAX_READ, NEGATION, clauses, pattern, plain

_POLITE = "(?:please|pls|plz|ok|okay|just|now|thanks|thank you|hi|hey|yes|actually|bot)"
_STOP_WORD = pattern(
    rf"(?:{_POLITE} ){{0,3}}(?:stop|stop ?all|unsubscribe|opt ?out)(?: {_POLITE}){{0,3}}"
)
_STOP_SIGN = re.compile(r"(?:@\S++\s++)*+(?:🛑\s*+)++")
_QUOTE_TAG = re.compile(r"\[[^][]*+\]|&gt;")
_MAY = "(?:you (?:can|may)|feel free to|its (?:ok|okay|fine) to|(?:can|could) you)"
_START = pattern(rf"""(?:{_POLITE} |ive? changed my mind |i changed my mind ){{0,4}}(?:
    (?:{_MAY} )?(?:start|resume) (?:asking|messaging|contacting) me(?: questions)?
    |{_MAY} (?:ask|message|contact) me(?: questions)? again
    |(?:(?:id|i would) like to |i want to )?(?:opt(?: me)?(?: back)? in|re ?subscribe(?: me)?)
    |(?:im|i am) (?:opting back in|(?:happy|ready|ok|fine) to be (?:asked|contacted) again)
    |(?:put|add) me back (?:on|to|in) (?:the|your) list|(?:count|sign) me back (?:in|up)|unstop
    )(?: {_POLITE}| again| anytime){{0,4}}""")
_START_NOT_MEANT = pattern(rf"""\b(?:{NEGATION}(?<!\bno)|say|reply|send|write|type|with|think|mean
    |if)(?: me| that| like)? {START_PHRASE}""")


def is_stop_phrase(text: str, asked: str = "") -> bool:
    """Does this hold the advertised phrase, or nothing but a stop word? It needs no model.

    `asked` is the bot's own message: its stop phrase is no request when it is quoted back.
    """
    own = as_shown(without_quotes(text, asked))
    words = plain(own)
    if STOP_PHRASE in words:  # even below a signature
        return True
    if not words:  # the phrase alone may have been picked out of the ask with a Quote button
        quoted = plain(_QUOTE_TAG.sub(" ", as_shown(text)))
        return quoted == STOP_PHRASE or bool(_STOP_SIGN.fullmatch(own))
    return bool(_STOP_WORD.fullmatch(plain(clean(own[:MAX_READ]))))


def wants_to_start(text: str) -> bool:
    """Only an explicit request counts: a friendly reply is not consent."""
    own = clean(text)
    words = plain(own)
    if START_PHRASE in words:
        explicit = not _START_NOT_MEANT.search(words)
    else:
        said = map(plain, clauses(own[:MAX_READ]))
        explicit = words == "start" or any(map(_START.fullmatch, said))
    return explicit and not is_stop_phrase(text)
