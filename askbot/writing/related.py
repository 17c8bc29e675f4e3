"""The earlier threads on a request's card, as the values of `related.j2`."""

from typing import NamedTuple

from askbot.contracts.messages import Link, Part, Quote, Text
from askbot.contracts.time import say_age
from askbot.contracts.views import InquiryView
from askbot.contracts.wording import excerpt

_QUESTION, _ANSWER = 100, 200  # characters: enough to judge a thread at a glance
_UNLINKED_ANSWER = 600  # its reader has nowhere else to see it


class Related(NamedTuple):
    question: Part | None  # None for a post that tells without being asked
    who: Part
    age: Text
    answer: str
    helpful: bool


def related(view: InquiryView, most: int, length: int) -> list[Related]:
    lines = []
    for thread in view.related[:most]:
        (answer,) = thread.answers
        asked = excerpt(thread.question, min(length, _QUESTION))
        question: Part = Link(thread.url, asked) if thread.url else Quote(asked)
        room = _ANSWER if answer.url or thread.url else _UNLINKED_ANSWER
        lines.append(
            Related(
                question if asked and answer.post != thread.thread else None,
                Link(answer.url, answer.name) if answer.url else Quote(answer.name),
                Text(say_age(view.opened_at - answer.at)),
                excerpt(answer.text, min(length, room)),
                thread.helpful,
            )
        )
    return lines
