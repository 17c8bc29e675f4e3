"""A person's own words: no quotes, no echo of the bot's message, no signature."""

import re

_QUOTED = re.compile(r"\[quote\b.*?(?:\[/quote\]|\Z)|^[ \t]*>[^\n]*", re.S | re.M | re.I)


def clean(text: str, asked: str = "") -> str:
    text = _QUOTED.sub(" ", text[:8000])
    return (text.replace(asked, " ") if asked else text).strip()


def plain(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"@\S+|['’]", "", text.lower())))
