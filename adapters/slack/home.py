"""The Home tab: one person's questions, their limits, and what the bot holds on them."""

from askbot.contracts.messages import Action, Quote, Text
from askbot.contracts.status import (
    MOST_LISTED,
    open_ask,
    own_request,
    own_topics,
    snoozed_for,
    standing,
)
from askbot.contracts.time import say_span
from askbot.contracts.views import Holdings
from askbot.contracts.wording import count

from ..connection import Json
from .blocks import PREFIX, buttons, option, paragraph, plain


def view(holdings: Holdings, command: str, now: float) -> Json:
    blocks = [_heading("Waiting for you")]
    for ask in holdings.open_asks[:MOST_LISTED]:
        blocks.append(paragraph(*open_ask(ask, now)))
        blocks += buttons([Action("pass", ask.key, "I don't know")])
    if not holdings.open_asks:
        blocks.append(paragraph(Text("Nothing.")))

    blocks.append(_heading("Your questions"))
    blocks += [paragraph(*own_request(each, now)) for each in holdings.requests[:MOST_LISTED]]
    blocks.append(paragraph(Text(f"To ask one, message me or type {command} and your question.")))

    blocks += [_heading("How often I may ask you"), paragraph(Text(standing(holdings, now)))]
    stop = Action("my-stop", "", "Stop asking me")
    start = Action("my-start", "", "You can ask me again", primary=True)
    if holdings.stopped:
        blocks += buttons([start])
    else:
        snooze = Action("my-snooze", "2w", "Snooze for two weeks")
        (row,) = buttons([start if snoozed_for(holdings, now) else snooze, stop])
        blocks.append(row | {"elements": [_limit_menu(holdings), *row["elements"]]})

    blocks += [_heading("Your topics"), paragraph(*own_topics(holdings))]
    blocks += buttons([Action("my-topics", "", "Choose topics")])

    blocks += [_heading("What I hold about you"), paragraph(Quote(_held(holdings))), _forget()]
    return {"type": "home", "blocks": blocks}


def _heading(text: str) -> Json:
    return {"type": "header", "text": plain(text)}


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
    limits = {
        limit: option(f"At most {limit} a week", str(limit))
        for limit in range(min(holdings.limit_ceiling, 50) + 1)
    }
    return {
        "type": "static_select",
        "action_id": f"{PREFIX}my-limit:0",
        "options": [usual, *limits.values()],
        "initial_option": usual
        if holdings.own_limit is None
        else limits.get(holdings.own_limit, usual),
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
