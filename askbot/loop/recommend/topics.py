"""The topics that people want or do not want, and those that the owner has them look after."""

import re

from askbot.history.terms import terms

_PLAIN_WORDS = re.compile(r"\w\w+(?:[\s-]+\w+)*")


def is_about(question: str, topic: str) -> bool:
    """True if it holds all the topic's words, in any order and form, or else its very spelling."""
    wanted = terms(topic).tolist()
    if _PLAIN_WORDS.fullmatch(topic) and len(wanted) >= len(re.findall(r"\w+", topic)):
        return set(wanted) <= set(terms(question).tolist())
    # Such as C++ or on-call. One that is all stop words, such as IT, must be in capitals.
    spelled = re.escape(topic if wanted else topic.upper()).replace(r"\ ", "[ -]")
    spelled = spelled.replace(r"\-", "[ -]")
    return bool(re.search(rf"(?<!\w){spelled}(?![\w+#])", question, re.I if wanted else 0))
