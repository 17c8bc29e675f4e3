"""An answer under review: the operator's wording of it, and which evidence they have released."""

from msgspec.structs import replace

from askbot.contracts.answers import Answer
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED
from askbot.loop.context import digest


def rewritten(answer: Answer, summary: str, in_words: bool) -> Answer:
    """The operator's summary replaces every copy of people's words, which they may have cleaned."""
    value = summary if in_words else answer.value
    return replace(answer, summary=summary, value=value, statements=(), overview=())


def evidence_marks(case: Case) -> tuple[str, ...]:
    """One for each reply that counts. It changes with the reply or the operator's summary."""
    return tuple(
        digest(reply.id, reply.reading, reply.text, case.inquiry.brief.summary)[:8]
        for reply in case.replies
        if reply.reading or (reply.intent == "answer" and not reply.withheld)  # or a comment
        if not reply.excluded and reply.text != REMOVED
    )


def needs_release(case: Case, answer: Answer) -> bool:
    """Whether a closed inquiry's new answer would show something that nobody has approved.

    Losing a reply does not count, so that words which are taken back go at once.
    """
    inquiry = case.inquiry
    if "answer" not in inquiry.brief.review:
        return False
    unseen = set(evidence_marks(case)) - set(inquiry.brief.released)
    return inquiry.state == "review" or bool(unseen and answer != inquiry.answer)
