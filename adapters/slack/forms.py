"""The dialogs: change a request before it goes out, suggest someone, and choose one's topics."""

from collections.abc import Sequence
from typing import Any

from askbot.contracts.desk import Revision
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Who
from askbot.contracts.time import parse_span
from askbot.contracts.views import Holdings, InquiryView
from askbot.contracts.wording import clip

from ..connection import Json
from .blocks import PREFIX, option, plain

REVISION = f"{PREFIX}revise"
SUGGESTION = f"{PREFIX}suggest"
TOPICS = f"{PREFIX}topics"
_CHECKBOXES = 10  # the most in one group
_MOST_SHOWN = 200  # people; a dialog holds 100 blocks
_STRATEGIES = {
    "classifier": "Those likely to reply",
    "coverage": "The fewest who, between them, know the subject",
    "craq": "A group that works well together",
    "most-active": "Those who join the most conversations",
    "net-benefit": "Those worth the cost of asking",
    "optimal-interval": "The best stretch of the ranking",
    "quota": "Enough people to get the replies in time",
    "random": "Anyone",
    "top-k": "The few likeliest to reply",
}


class BadField(ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(problem)
        self.field = field


def revision(inquiry: InquiryView, strategies: Sequence[str], account: str) -> Json:
    found_nobody = inquiry.state == "open" and inquiry.nobody_fits and not inquiry.asked
    if inquiry.state not in ("new", "offered", "shortlisted") and not found_nobody:
        raise NotAllowed("It is too late to change that question.")
    words = {"type": "plain_text_input", "multiline": True}
    blocks = [_field("question", "Question", words, initial_value=clip(inquiry.question, 3000))]
    people = [
        option(ask.name + _on(ask.who, account), str(ask.who), ask.reason)
        for ask in inquiry.asks
        if ask.state == "proposed"
    ][:_MOST_SHOWN]
    for start in range(0, len(people), _CHECKBOXES):
        group = people[start : start + _CHECKBOXES]
        boxes = {"type": "checkboxes", "options": group, "initial_options": group}
        blocks.append(_field(f"keep-{start}", "And" if start else "Ask", boxes, optional=True))
    blocks.append(_field("add", "Also ask", {"type": "multi_users_select"}, optional=True))
    if others := [name for name in inquiry.accounts if name != account]:
        names = {"type": "plain_text_input", "placeholder": plain(f"{others[0]}:username")}
        blocks.append(_field("elsewhere", f"Also ask on {', '.join(others)}", names, optional=True))
    names_shown = list(dict.fromkeys([inquiry.strategy, *strategies]))[:100]
    choices = [option(name, name, _STRATEGIES.get(name, "")) for name in names_shown]
    menu = {"type": "static_select", "options": choices, "initial_option": choices[0]}
    hint = "Another strategy makes a new shortlist."
    blocks.append(_field("strategy", "How to choose people", menu) | {"hint": plain(hint)})
    span = {"type": "plain_text_input", "initial_value": _spell(inquiry.within)}
    blocks.append(_field("within", "Answer within", span) | {"hint": plain("Like 30m, 4h or 2d")})
    return _dialog(REVISION, "Change the request", "Save", str(inquiry.id), blocks)


def revised(view: Json, account: str) -> Revision:
    """Only what differs from what the dialog showed, so that a stale one undoes nothing."""
    shown = {block["block_id"]: block["element"] for block in view["blocks"]}

    def changed(field: str) -> str | None:
        typed = (_entry(view, field).get("value") or "").strip()
        return typed if typed != shown[field].get("initial_value", "").strip() else None

    dropped = [
        Who(*box["value"].split(":", 1))
        for field, element in shown.items()
        if element["type"] == "checkboxes"
        for box in element["options"]
        if box["value"] not in [kept["value"] for kept in _entry(view, field)["selected_options"]]
    ]
    added = [Who(account, id) for id in _entry(view, "add").get("selected_users") or ()]
    for name in (_entry(view, "elsewhere").get("value") or "").replace(",", " ").split():
        other, _, person = name.partition(":")
        if not (other and person):
            raise BadField(
                "elsewhere", f"Write it like {shown['elsewhere']['placeholder']['text']}"
            )
        added.append(Who(other, person.removeprefix("@")))
    try:
        within = None if (span := changed("within")) is None else parse_span(span)
    except ValueError:
        raise BadField("within", "Write a length of time, like 30m, 4h or 2d.") from None
    strategy = _entry(view, "strategy")["selected_option"]["value"]
    return Revision(
        question=changed("question"),
        strategy=strategy if strategy != shown["strategy"]["initial_option"]["value"] else None,
        within=within,
        drop=dropped,
        add=added,
    )


def suggestion(ask: str) -> Json:
    blocks = [_field("person", "Who might know?", {"type": "users_select"})]
    return _dialog(SUGGESTION, "Suggest someone", "Suggest", ask, blocks)


def suggested(view: Json) -> str:
    return str(_entry(view, "person")["selected_user"])


def topics(holdings: Holdings) -> Json:
    def listed(name: str, label: str, chosen: Sequence[str]) -> Json:
        box: Json = {"type": "plain_text_input", "placeholder": plain("With commas between them")}
        box |= {"initial_value": ", ".join(chosen)} if chosen else {}
        return _field(name, label, box, optional=True)

    blocks = [
        listed("wanted", "Ask me about", holdings.topics),
        listed("unwanted", "Never ask me about", holdings.unwanted_topics),
    ]
    return _dialog(TOPICS, "Your topics", "Save", "", blocks)


def chosen_topics(view: Json, field: str) -> list[str]:
    return str(_entry(view, field).get("value") or "").replace(";", ",").split(",")


def error(view: Json, problem: str, field: str = "") -> Json:
    """Keeps the dialog open, with the problem under a field."""
    field = field or view["blocks"][0]["block_id"]
    return {"response_action": "errors", "errors": {field: clip(problem, 300)}}


def _on(who: Who, account: str) -> str:
    return "" if who.account == account else f" (on {who.account})"


def _spell(seconds: float) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{seconds / n:.0f}{u}" for u, n in units if seconds % n == 0), f"{seconds:.0f}s")


def _entry(view: Json, field: str) -> Json:
    return dict(view["state"]["values"].get(field, {}).get(field, {}))


def _field(name: str, label: str, element: Json, optional: bool = False, **more: Any) -> Json:
    return {
        "type": "input",
        "block_id": name,
        "label": plain(label),
        "optional": optional,
        "element": {**element, **more, "action_id": name},
    }


def _dialog(name: str, title: str, submit: str, about: str, blocks: list[Json]) -> Json:
    return {
        "type": "modal",
        "callback_id": name,
        "private_metadata": about,
        "title": plain(title),
        "submit": plain(submit),
        "close": plain("Back"),
        "blocks": blocks,
    }
