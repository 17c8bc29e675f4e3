"""What a poll's result says besides its value: counts, comments, and who is missing from it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from askbot.contracts.answers import Answer, Statement, Voice
from askbot.contracts.records import Who
from askbot.contracts.views import OUT
from askbot.contracts.wording import count
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Incoming

REPRESENTATIVE = 0.8  # below this share, those who are missing may change the result
_UNREAD = ("unsure", "unreadable", "foreign")


def comments(case: Case, voices: Sequence[Voice]) -> list[Incoming]:
    """What those with a standing vote have added to it."""
    cited = {cite for voice in voices for cite in voice.cites}
    voters = {reply.who for reply in case.replies if str(reply.id) in cited}
    return [
        reply
        for reply in case.replies
        if reply.who in voters and (reply.intent, reply.reading) == ("answer", None)
        if not (reply.excluded or reply.withheld or reply.corrected or reply.attached)
        if reply.text != REMOVED
    ]


def citing_comments(case: Case, voices: Sequence[Voice]) -> list[Voice]:
    """Each voice, with its author's comments among the replies behind it."""
    authors = {str(reply.id): reply.who for reply in case.replies}
    added: dict[Who, list[str]] = defaultdict(list)
    for comment in comments(case, voices):
        added[comment.who].append(str(comment.id))
    return [replace(v, cites=(*added[authors[v.cites[0]]], *v.cites)) for v in voices]


def unread(case: Case, voices: Sequence[Voice]) -> int:
    """People who replied, but gave no value that could be read, even when asked again."""
    cited = {cite for voice in voices for cite in voice.cites}
    sealed = case.inquiry.brief.sealed
    doubtful = {
        reply.who
        for reply in case.replies
        if reply.withheld in _UNREAD or (sealed and reply.intent == "unsure")
        if not reply.excluded
    }
    return len(doubtful - {reply.who for reply in case.replies if str(reply.id) in cited})


def with_turnout(answer: Answer, case: Case, voices: Sequence[Voice]) -> Answer:
    brief = case.inquiry.brief
    if not brief.in_words:
        said = [Statement(f"Comment: {r.text}", (str(r.id),)) for r in comments(case, voices)]
        answer = replace(answer, statements=(*answer.statements, *said))
        if brief.options or answer.shares:
            answer = replace(answer, counts=_counts(answer, voices))
        if missed := unread(case, voices):
            note = (
                f"{count(missed, 'reply', 'replies')} could not be read, and counted for nothing."
            )
            answer = replace(answer, unread=missed, summary=f"{answer.summary} {note}")
    return _with_response_rate(answer, case, len(voices)) if brief.audience else answer


def _counts(answer: Answer, voices: Sequence[Voice]) -> dict[str, int]:
    values = sorted((voice.reading.value for voice in voices), key=lambda v: (type(v) is str, v))
    counted = Counter(value if isinstance(value, str) else f"{value:g}" for value in values)
    return dict.fromkeys(answer.shares, 0) | counted


def _with_response_rate(answer: Answer, case: Case, answered: int) -> Answer:
    brief, asked = case.inquiry.brief, sum(ask.state in OUT for ask in case.asks)
    if not (asked and answered):
        return replace(answer, audience=brief.members)
    rate, goal = min(answered / asked, 1.0), min(brief.members, brief.max_asks)
    sampled = f", of {brief.members} members" if asked < brief.members else ""
    turnout = f"{answered} answered ({rate:.0%}) of the {asked} who were asked{sampled}."
    warnings = []
    if rate < REPRESENTATIVE:
        warnings.append("It may be biased: those who did not answer may think differently.")
    elif answered < REPRESENTATIVE * goal:
        warnings.append("It may be biased: many who should have been asked could not be.")
    return replace(
        answer,
        summary=" ".join([answer.summary, turnout, *warnings]),
        caveats=(*answer.caveats, *warnings),
        audience=brief.members,
        response_rate=rate,
    )
