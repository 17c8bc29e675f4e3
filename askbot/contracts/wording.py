"""Amounts and excerpts, as every surface words them."""

import re

_LEADING_MENTIONS = re.compile(r"^(?:\s*@[\w.-]+[,:]?)+")


def count(amount: float, noun: str, plural: str | None = None) -> str:
    """`1 reply`, `3 replies`."""
    return f"{amount:,.10g} {noun if amount == 1 else plural or noun + 's'}"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def excerpt(text: str, most: int) -> str:
    """On one line, and no longer than that."""
    return clip(" ".join(text.split()), most)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def without_leading_mentions(text: str) -> str:
    return _LEADING_MENTIONS.sub("", text).strip()
