"""Messages as Slack blocks, within Slack's limits."""

import re
from collections.abc import Sequence

from msgspec.json import encode
from msgspec.structs import replace

from askbot.contracts.messages import Action, Link, Mention, Part, Quote, Text
from askbot.contracts.wording import clip

from ..connection import Json
from .rich_text import MOST_IN_A_BLOCK, disarm, quotation, spans

PREFIX = "askbot:"  # marks our buttons, shortcuts and dialogs on an app that has others too
# Slack refuses a message's blocks at an undocumented total, reported to be near 12,000.
MOST_BLOCK_BYTES = 11_900
_MOST_TEXT_BYTES = 3900  # chat.update stops at 4,000
_MOST_BUTTONS = 25
_CUT = "… [cut here: too long for Slack]"


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def plain(text: str, most: int = 75) -> Json:
    return {"type": "plain_text", "text": clip(disarm(text), most) or " ", "emoji": False}


def option(label: str, value: str, description: str = "") -> Json:
    """One entry of a menu, or one checkbox."""
    entry = {"text": plain(label), "value": value}
    return entry | {"description": plain(description)} if description else entry


def markup(parts: Sequence[Part]) -> str:
    """The words in Slack's escaped text format."""

    def spell(part: Part) -> str:
        match part:
            case Mention():
                return f"<@{escape(part.person)}>"
            case Link():
                return f"<{escape(part.url).replace('|', '%7C')}|{escape(disarm(part.label))}>"
            case _:
                return escape(disarm(part.text))

    return "".join(map(spell, parts))


def content(parts: Sequence[Part], actions: Sequence[Action] = ()) -> Json:
    """The arguments that show a message: its blocks, and the text of its notification."""
    row = buttons(actions)
    text = markup(parts).encode()
    if len(text) > _MOST_TEXT_BYTES:
        text = re.sub(rb"<[^>]*$|&\w*$", b"", text[:_MOST_TEXT_BYTES]) + "…".encode()
    blocks = _fit(parts, MOST_BLOCK_BYTES - len(encode(row))) + row
    return {"text": text.decode(errors="ignore"), "blocks": blocks, "parse": "none"}


def size(parts: Sequence[Part], actions: Sequence[Action] = ()) -> int:
    """What a message takes of `MOST_BLOCK_BYTES`. Within that, nothing is cut."""
    return len(encode(_blocks(parts))) + len(encode(buttons(actions)))


def paragraph(*parts: Part) -> Json:
    sections = [each for block in _fit(parts, MOST_BLOCK_BYTES) for each in block["elements"]]
    return {"type": "rich_text", "elements": sections}


def buttons(actions: Sequence[Action]) -> list[Json]:
    elements = [
        {
            "type": "button",
            "action_id": f"{PREFIX}{action.name}:{place}",  # Slack wants them distinct
            "text": plain(action.label, 75 if len(actions) <= 12 else 40),
            **({"value": action.value} if action.value else {}),
            **({"style": "primary"} if action.primary else {}),
        }
        for place, action in enumerate(actions[:_MOST_BUTTONS])
    ]
    return [{"type": "actions", "elements": elements}] if elements else []


def action_name(action_id: str) -> str:
    return action_id.removeprefix(PREFIX).rpartition(":")[0]


def _fit(parts: Sequence[Part], room: int) -> list[Json]:
    """The blocks of these words. The core keeps within `size`, so cutting is a last resort.

    The longest words are cut first, and both ends stay, which say who asks and how to stop.
    """
    most, shown = room, parts
    while len(encode(blocks := _blocks(shown))) > room:
        if most > 100:
            most = most * 7 // 8
        elif len(parts) > 1:
            keep = (len(parts) - 1) * 3 // 8
            parts = [*parts[:keep], Text(f" {_CUT} "), *parts[len(parts) - keep :]]
        else:
            return _blocks([Text(_CUT)])
        shown = [_shorten(part, most) for part in parts]
    return blocks


def _shorten(part: Part, most: int) -> Part:
    match part:
        case Text() | Quote() if len(part.text) > most:
            return replace(part, text=part.text[:most] + _CUT)
        case Link():
            return replace(part, label=clip(part.label, most))
    return part


def _blocks(parts: Sequence[Part]) -> list[Json]:
    blocks: list[Json] = []
    filled = 0
    for section in _sections(parts):
        length = len(encode(section))
        if not blocks or filled + length > MOST_IN_A_BLOCK:
            blocks.append({"type": "rich_text", "elements": []})
            filled = 0
        blocks[-1]["elements"].append(section)
        filled += length
    return blocks


def _sections(parts: Sequence[Part]) -> list[Json]:
    sections: list[Json] = []
    run: list[Json] = []

    def add(element: Json) -> None:
        if run and run[-1].keys() == element.keys() == {"type", "text"}:
            run[-1]["text"] += element["text"]
        else:
            run.append(element)

    def end_run() -> None:
        # A section is on lines of its own already, and Slack rejects empty text.
        if run and run[0]["type"] == "text":
            run[0]["text"] = run[0]["text"].removeprefix("\n")
        if run and run[-1]["type"] == "text":
            run[-1]["text"] = run[-1]["text"].removesuffix("\n")
        if elements := [element for element in run if element.get("text") != ""]:
            sections.append({"type": "rich_text_section", "elements": elements})
        run.clear()

    for part in parts:
        match part:
            case Quote() if part.block or "```\n" in part.text:
                end_run()
                sections += quotation(part.text)
            case Quote():
                for element in spans(part.text):
                    add(element)
            case Mention():
                add({"type": "user", "user_id": part.person})
            case Link() if len(part.url) <= 2000:
                add({"type": "link", "url": part.url, "text": disarm(part.label) or "link"})
            case _:
                add(
                    {
                        "type": "text",
                        "text": disarm(part.label if isinstance(part, Link) else part.text),
                    }
                )
    end_run()
    return sections or [{"type": "rich_text_section", "elements": [{"type": "text", "text": " "}]}]
