"""An answer with what each person said, as the values of `answer.j2`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from askbot.contracts.messages import Part, Text
from askbot.contracts.time import say_age
from askbot.contracts.views import InquiryView, ReplyView

from .long_text import beginning

SIZES = ((50, 10**6), (20, 3000), (10, 1200), (8, 400), (4, 200), (1, 100), (0, 60))
"""How many statements are shown and how long each may be, from the fullest wording down."""

_HEAD_COUNT = re.compile(r" \(\d+ (?:person|people)[^()]*\)$")


class Line(NamedTuple):
    text: str
    sources: list[Part]  # each person once; none where nobody is named
    whole: str  # empty unless `text` is only its beginning
    age: Text | None  # of words that were all written before the question


def evidence(
    view: InquiryView,
    in_words: bool,
    most: int,
    length: int,
    source: Callable[[ReplyView], Part] | None,
) -> dict[str, Any]:
    """Without `source` nobody is named. `left_out` holds the statements beyond `most`."""
    answer = view.answer if view.answer and view.answer.voices else None
    replies = {str(reply.id): reply for reply in view.replies}
    summary, statements = (answer.summary, answer.statements) if answer else ("", ())
    caveats = [caveat for caveat in answer.caveats if caveat not in summary] if answer else []
    if view.summary_edited:  # the operator's words replace the replies, which they may have cleaned
        statements = ()
    elif in_words and statements and most:
        summary = ""  # the statements say the same, and whose they are
    lines: list[Line] = []
    for statement in statements:
        authors = {replies[c].who: replies[c] for c in statement.cites[::-1] if c in replies}
        text = _HEAD_COUNT.sub("", statement.text) if source and not in_words else statement.text
        shown = beginning(text, length)
        sources = [source(reply) for reply in authors.values()][::-1][:5] if source else []
        cited = [replies[cite] for cite in statement.cites if cite in replies]
        age = None
        if cited and all(reply.earlier for reply in cited):
            age = Text(say_age(view.opened_at - max(reply.at for reply in cited)))
        lines.append(Line(shown, sources, text if shown != text or len(lines) >= most else "", age))
    overview = []
    for sentence in answer.overview if answer and len(lines) <= most else ():
        behind = [n for n, one in enumerate(statements) if set(one.cites) & set(sentence.cites)]
        named = [part for n in behind for part in lines[n].sources]
        numbered: list[Part] = [Text(f"reply {n + 1}") for n in behind if in_words]
        overview.append((sentence.text, list(dict.fromkeys(named)) or numbered))
    return {
        "overview": overview,
        "summary": beginning(summary, 3 * length),
        "caveats": caveats[:most],
        "in_words": in_words,
        "lines": lines[:most],
        "left_out": lines[most:] if most else [],
    }
