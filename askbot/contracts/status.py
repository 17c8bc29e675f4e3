"""One person's standing with the bot, in the words that every platform uses."""

from .messages import Link, Part, Quote, Text
from .time import say_span
from .views import Holdings, InquiryView, OpenQuestion
from .wording import count, excerpt

MOST_LISTED = 10
_EXCERPT = 200
_STATES = {
    "waiting": "left for the channel to answer first",
    "new": "looking for people",
    "offered": "earlier answers found; waiting for you",
    "shortlisted": "waiting for you to send it",
    "review": "the answer is being reviewed",
    "partial": "partly answered",
}


def status(holdings: Holdings, now: float) -> tuple[Part, ...]:
    parts: list[Part] = [Text(standing(holdings, now))]
    if holdings.topics or holdings.unwanted_topics:
        parts += [Text(" "), *own_topics(holdings)]
    if holdings.open_asks:
        parts.append(Text("\n\nWaiting for you:"))
        for ask in holdings.open_asks[:MOST_LISTED]:
            parts += [Text("\n• "), *open_ask(ask, now)]
    parts.append(
        Text("\n\nYour questions:" if holdings.requests else "\n\nYou have asked nothing.")
    )
    for inquiry in holdings.requests[:MOST_LISTED]:
        parts += [Text("\n• "), *own_request(inquiry, now)]
    return tuple(parts)


def snoozed_for(holdings: Holdings, now: float) -> float:
    return max((holdings.snoozed_until or now) - now, 0)


def standing(holdings: Holdings, now: float) -> str:
    if holdings.stopped:
        return 'You told me to stop, so I ask you nothing. "start" undoes that.'
    if left := snoozed_for(holdings, now):
        return f"I won't ask you anything for another {say_span(left)}."
    own, usual = holdings.own_limit, holdings.operator_limit
    limit = usual if own is None else min(own, holdings.limit_ceiling)
    return (
        f"I ask you at most {count(limit, 'question')} a week, "
        f"and have asked {holdings.asks_this_week} in the last seven days."
    )


def own_topics(holdings: Holdings) -> tuple[Part, ...]:
    wanted, unwanted = ", ".join(holdings.topics), ", ".join(holdings.unwanted_topics)
    parts: tuple[Part, ...] = (Text("You have named no topics to be asked about."),)
    if wanted:
        parts = Text("You would like to be asked about: "), Quote(wanted), Text(".")
    if unwanted:
        parts += Text(" I never ask you about: "), Quote(unwanted), Text(".")
    return parts


def open_ask(ask: OpenQuestion, now: float) -> list[Part]:
    words = excerpt(ask.question, _EXCERPT)
    age = Text(f" (asked {say_span(max(now - ask.asked_at, 0))} ago)")
    return [Link(ask.url, words) if ask.url else Quote(words), age]


def own_request(inquiry: InquiryView, now: float) -> list[Part]:
    state = _STATES.get(inquiry.state, inquiry.state)
    if inquiry.state == "open":
        replied = sum(ask.replied_at is not None for ask in inquiry.asks)
        left = say_span(max(inquiry.deadline - now, 0))
        state = f"{len(inquiry.asked)} asked, {replied} replied, {left} left"
    parts: list[Part] = [Quote(excerpt(inquiry.question, _EXCERPT)), Text(f" ({state})")]
    if inquiry.answer and inquiry.state in ("answered", "partial"):
        parts += [Text("\n    "), Quote(excerpt(inquiry.answer.summary, _EXCERPT))]
    return parts
