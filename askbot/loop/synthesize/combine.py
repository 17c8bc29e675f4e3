"""Combine the replies, and say whether they are enough."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from askbot.contracts.answers import Answer, AnswerKind, Reply, Voice
from askbot.contracts.time import say_age
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import BALLOT, REMOVED, Incoming
from askbot.reading import voices

from . import turnout
from .release import rewritten

FEWEST_TO_SETTLE = 3


@dataclass(frozen=True)
class Progress:
    answer: Answer
    voices: Sequence[Voice]
    replies: int  # voices that are not earlier posts
    settled: bool
    in_words: bool  # the answer is people's own words, not a value
    said: Mapping[str, str]  # otherwise, each voice's value as a person would put it

    @property
    def cited(self) -> set[str]:
        """The replies that still stand, after corrections."""
        return {cite for voice in self.voices for cite in voice.cites}


def _is_shared(reply: Incoming) -> bool:
    """Of a withheld reply, only a value that the operator gave it counts."""
    return reply.withheld is None or (reply.corrected and reply.withheld != "private")


def _may_quote(reply: Incoming, kind: AnswerKind) -> bool:
    """Where the operator gave or placed a value, its author never offered the words around it."""
    by_hand = (reply.corrected or reply.attached) and not kind.in_words
    return reply.text != REMOVED and not by_hand


def synthesize(case: Case, kind: AnswerKind, humans: dict[str, str]) -> Progress:
    """`humans` maps linked identities to one name, so that one person is one voice."""
    question, brief = case.inquiry.question, case.inquiry.brief
    heard = voices(
        [
            Reply(
                id=str(reply.id),
                author=humans.get(str(reply.who), str(reply.who)),
                at=reply.at,
                text=reply.text if _may_quote(reply, kind) else "",
                intent=reply.intent,
                reading=reply.reading,
                volunteer=reply.ask is None and not (reply.earlier or brief.sealed),
                earlier=reply.earlier,
            )
            for reply in case.replies
            if reply.intent and not reply.excluded and _is_shared(reply)
            if reply.post_id.startswith(BALLOT) == brief.sealed
        ],
        question,
        kind,
    )
    fresh = [voice for voice in heard if not voice.earlier]
    is_poll = brief.audience or brief.anonymous
    settled = not is_poll and len(fresh) >= FEWEST_TO_SETTLE and kind.settled(fresh, question)
    answer = turnout.with_turnout(kind.combine(heard, question), case, heard)
    heard = turnout.citing_comments(case, heard)
    if fresh and case.inquiry.brief.recheck:
        caveat = 'The earlier answer comes first, then the reply to "Is it still right?"'
        answer = replace(answer, caveats=(*answer.caveats, caveat))
    if heard and not fresh and not case.inquiry.brief.place:  # a card dates each statement itself
        age = say_age(case.inquiry.opened_at - max(voice.at for voice in heard))
        answer = replace(
            answer, caveats=(*answer.caveats, f"This earlier answer was written {age}.")
        )
    if summary := case.inquiry.brief.summary:
        answer = rewritten(answer, summary, kind.in_words)
    said = {
        v.author: "" if kind.in_words else kind.say(v.reading.value, v.reading.unit) for v in heard
    }
    return Progress(answer, heard, len(fresh), settled, kind.in_words, said)
