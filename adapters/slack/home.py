"""One person's standing with the bot: the Home tab, and the `status` command."""

from askbot.contracts.messages import Action, Link, Part, Quote, Text
from askbot.contracts.time import say_span
from askbot.contracts.views import Holdings, InquiryView, OpenQuestion
from askbot.contracts.wording import count, excerpt

from ..connection import Json
from .blocks import PREFIX, buttons, option, paragraph, plain

_MOST_LISTED = 10
_EXCERPT = 200
_STATES = {
    "waiting": "left for the channel to answer first",
    "new": "looking for people",
    "offered": "earlier answers found; waiting for you",
    "shortlisted": "waiting for you to send it",
    "review": "the answer is being reviewed",
    "partial": "partly answered",
}


def status(holdings: Holdings, now: float) -> list[Part]:
    parts: list[Part] = [Text(_standing(holdings, now))]
    if holdings.open_asks:
        parts.append(Text("\n\nWaiting for you:"))
        for ask in holdings.open_asks[:_MOST_LISTED]:
            parts += [Text("\n• "), *_open_ask(ask, now)]
    parts.append(
        Text("\n\nYour questions:" if holdings.requests else "\n\nYou have asked nothing.")
    )
    for inquiry in holdings.requests[:_MOST_LISTED]:
        parts += [Text("\n• "), *_request(inquiry, now)]
    return parts


def view(holdings: Holdings, command: str, now: float) -> Json:
    blocks = [_heading("Waiting for you")]
    for ask in holdings.open_asks[:_MOST_LISTED]:
        blocks.append(paragraph(*_open_ask(ask, now)))
        blocks += buttons([Action("pass", ask.key, "I don't know")])
    if not holdings.open_asks:
        blocks.append(paragraph(Text("Nothing.")))

    blocks.append(_heading("Your questions"))
    blocks += [paragraph(*_request(each, now)) for each in holdings.requests[:_MOST_LISTED]]
    blocks.append(paragraph(Text(f"To ask one, message me or type {command} and your question.")))

    blocks += [_heading("How often I may ask you"), paragraph(Text(_standing(holdings, now)))]
    stop = Action("my-stop", "", "Stop asking me")
    start = Action("my-start", "", "You can ask me again", primary=True)
    if holdings.stopped:
        blocks += buttons([start])
    else:
        snooze = Action("my-snooze", "2w", "Snooze for two weeks")
        (row,) = buttons([start if _snoozed_for(holdings, now) else snooze, stop])
        blocks.append(row | {"elements": [_limit_menu(holdings), *row["elements"]]})

    blocks += [_heading("What I hold about you"), paragraph(Quote(_held(holdings))), _forget()]
    return {"type": "home", "blocks": blocks}


def _heading(text: str) -> Json:
    return {"type": "header", "text": plain(text)}


def _snoozed_for(holdings: Holdings, now: float) -> float:
    return max((holdings.snoozed_until or now) - now, 0)


def _standing(holdings: Holdings, now: float) -> str:
    if holdings.stopped:
        return "You told me to stop, so I ask you nothing."
    if left := _snoozed_for(holdings, now):
        return f"I won't ask you anything for another {say_span(left)}."
    own, usual = holdings.own_limit, holdings.operator_limit
    limit = usual if own is None else min(own, usual)
    return (
        f"I ask you at most {count(limit, 'question')} a week, "
        f"and have asked {holdings.asks_this_week} in the last seven days."
    )


def _open_ask(ask: OpenQuestion, now: float) -> list[Part]:
    words = excerpt(ask.question, _EXCERPT)
    age = Text(f" (asked {say_span(max(now - ask.asked_at, 0))} ago)")
    return [Link(ask.url, words) if ask.url else Quote(words), age]


def _request(inquiry: InquiryView, now: float) -> list[Part]:
    state = _STATES.get(inquiry.state, inquiry.state)
    if inquiry.state == "open":
        replied = sum(ask.replied_at is not None for ask in inquiry.asks)
        left = say_span(max(inquiry.deadline - now, 0))
        state = f"{len(inquiry.asked)} asked, {replied} replied, {left} left"
    parts: list[Part] = [Quote(excerpt(inquiry.question, _EXCERPT)), Text(f" ({state})")]
    if inquiry.answer and inquiry.state in ("answered", "partial"):
        parts += [Text("\n    "), Quote(excerpt(inquiry.answer.summary, _EXCERPT))]
    return parts


def _held(holdings: Holdings) -> str:
    text = (
        f"{count(holdings.posts, 'post')} of yours, each kept for "
        f"{say_span(holdings.posts_kept_for)}; "
        f"{count(holdings.asks, 'question')} that I asked you; "
        f"{count(holdings.replies, 'reply', 'replies')} from you; and your profile."
    )
    if len(holdings.identities) > 1:
        text += f"\nThese accounts count as you: {', '.join(map(str, holdings.identities))}."
    return text


def _limit_menu(holdings: Holdings) -> Json:
    usual = option(f"The usual: {holdings.operator_limit} a week", "usual")
    lower = {
        limit: option(f"At most {limit} a week", str(limit))
        for limit in range(1, min(holdings.operator_limit, 50))
    }
    return {
        "type": "static_select",
        "action_id": f"{PREFIX}my-limit:0",
        "options": [usual, *lower.values()],
        "initial_option": lower.get(holdings.own_limit or 0, usual),
    }


def _forget() -> Json:
    (row,) = buttons([Action("my-forget", "", "Forget me")])
    warning = "I will erase my copies of your posts, your replies and your profile, for good."
    row["elements"][0]["confirm"] = {
        "title": plain("Forget you?"),
        "text": plain(warning, 300),
        "confirm": plain("Forget me"),
        "deny": plain("Keep them"),
        "style": "danger",
    }
    return row
