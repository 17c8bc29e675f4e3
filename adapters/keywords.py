"""A person's question as words for a platform's search."""

from askbot.history.terms import words


def keywords(text: str, most: int) -> list[str]:
    """The longest words, which tend to be the rarest. None can be read as an operator: they
    hold no punctuation, and Discourse's one-letter shortcuts are left out."""
    found = dict.fromkeys(word for word in words(text) if len(word) <= 40)
    plain = [word for word in found if len(word) > 1 or not word.isascii()]
    return sorted(plain, key=len, reverse=True)[:most]
