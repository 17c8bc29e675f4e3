"""One inquiry in the terminal: who was asked and why, what came back, and the answer."""

from askbot.config.plugins import kind_named
from askbot.contracts.views import InquiryView, ReplyView
from askbot.contracts.wording import count, excerpt

from .common import print_table, say


def print_exchange(view: InquiryView) -> None:
    if view.asked:
        say("Who was asked, and why", "bold")
        rows = [(_after(view, ask.asked_at), ask.name, ask.reason) for ask in view.asked]
        print_table(("After", "Person", "Why"), rows)
        say()
    if view.replies:
        say("What came back", "bold")
        print_table(
            ("#", "After", "Person", "Reply", "Read as"),
            [
                (
                    reply.id,
                    _after(view, reply.at),
                    _who(reply),
                    excerpt(reply.text, 200),
                    _read(view, reply),
                )
                for reply in view.replies
            ],
        )
        say()


def print_answer(view: InquiryView) -> None:
    say("The answer", "bold")
    if view.answer is None or not view.answer.voices:
        why = f" ({view.shortfall})" if view.shortfall else ""
        say(f"None came, from {count(len(view.asked), 'ask')}{why}.")
        return
    answer = view.answer
    say(answer.summary)
    for caveat in answer.caveats:
        if caveat not in answer.summary:
            say(caveat)
    for statement in answer.statements:
        say(f"  {statement.text} [{', '.join(statement.cites)}]", "dim")


def _after(view: InquiryView, moment: float | None) -> str:
    minutes = round(((moment or view.opened_at) - view.opened_at) / 60)
    return "before" if minutes < 0 else f"{minutes // 60}:{minutes % 60:02}"


def _who(reply: ReplyView) -> str:
    return f"{reply.name} (volunteer)" if reply.volunteer else reply.name


def _read(view: InquiryView, reply: ReplyView) -> str:
    kind = kind_named(view.kind)
    if reply.reading is None or kind.in_words:
        return reply.intent or "unread"
    return kind.say(reply.reading.value, reply.reading.unit)
