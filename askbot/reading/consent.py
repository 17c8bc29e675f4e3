"""Requests to stop, and to start again."""

import re

from askbot.contracts.messages import START_PHRASE, STOP_PHRASE

from .cleaning import clean, plain

_STOP = re.compile(
    r"^(?:please )?(?:stop|unsubscribe)(?: please)?$|\bleave me alone\b"
    r"|\b(?:stop|quit) (?:asking|messaging|pinging|bothering) me\b"
)


def wants_to_stop(text: str, asked: str = "") -> bool:
    words = plain(clean(text, asked))
    return STOP_PHRASE in words or bool(_STOP.search(words))


def wants_to_start(text: str) -> bool:
    return START_PHRASE in plain(clean(text)) and not wants_to_stop(text)
