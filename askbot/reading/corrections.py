"""One voice a person, after their edits, corrections and retractions."""

from collections.abc import Sequence

from askbot.contracts.answers import AnswerKind, Reply, Voice
from askbot.contracts.records import Question


def voices(replies: Sequence[Reply], question: Question, kind: AnswerKind) -> list[Voice]:
    latest = {
        r.author: Voice(
            author=r.author,
            at=r.at,
            text=r.text,
            reading=r.reading,
            cites=(r.id,),
            volunteer=r.volunteer,
            earlier=r.earlier,
        )
        for r in sorted(replies, key=lambda reply: reply.at)
        if r.reading
    }
    return list(latest.values())
