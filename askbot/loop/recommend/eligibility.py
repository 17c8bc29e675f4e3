"""Whether one person may be picked for one inquiry."""

from askbot.contracts.records import Person, Post
from askbot.ledger.rows import Inquiry
from askbot.loop.ask.gate import About, Gate
from askbot.loop.context import Loop


def barred(
    loop: Loop, gate: Gate, inquiry: Inquiry, person: Person, post: Post | None
) -> str | None:
    """Why this person cannot be picked for this inquiry now."""
    if (gate.account, person.id) in inquiry.brief.not_asked:
        return "they have had a part in this already"
    prompt = post.id if post and inquiry.campaign else None
    about = About.of(inquiry, prompt)
    barrier = gate.bars_asking(person, about, planning=True)
    return barrier.reason if barrier else None
