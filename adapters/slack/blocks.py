"""Messages as Slack blocks. Words go in rich text, whose strings Slack never parses."""

import re
from collections.abc import Sequence

from msgspec.json import encode
from msgspec.structs import replace

from askbot.contracts.messages import Action, Link, Mention, Part, Quote, Text
from askbot.contracts.wording import clip

from ..connection import Json

PREFIX = "askbot:"  # marks our buttons, shortcuts and dialogs on an app that has others too
# Slack refuses a message's blocks at an undocumented total, reported to be near 12,000.
_MOST_BLOCK_BYTES = 11_000
_MOST_TEXT_BYTES = 3900  # chat.update stops at 4,000
_MOST_BUTTONS = 12
_PING = re.compile(r"@(?=(?:here|channel|everyone)\b)|<(?=!(?:here|channel|everyone|subteam)|@)")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def plain(text: str, most: int = 75) -> Json:
    return {"type": "plain_text", "text": clip(_disarm(text), most) or " ", "emoji": False}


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
                return f"<{escape(part.url).replace('|', '%7C')}|{escape(_disarm(part.label))}>"
            case _:
                return escape(_disarm(part.text))

    return "".join(map(spell, parts))


def content(parts: Sequence[Part], actions: Sequence[Action] = ()) -> Json:
    """The arguments that show a message: its blocks, and the text of its notification."""
    row = buttons(actions)
    parts = _fit(parts, _MOST_BLOCK_BYTES - len(encode(row)))
    text = markup(parts).encode()
    if len(text) > _MOST_TEXT_BYTES:
        text = re.sub(rb"<[^>]*$|&\w*$", b"", text[:_MOST_TEXT_BYTES]) + "…".encode()
    blocks = [_rich_text(parts), *row]
    return {"text": text.decode(errors="ignore"), "blocks": blocks, "parse": "none"}


def paragraph(*parts: Part) -> Json:
    return _rich_text(_fit(parts, _MOST_BLOCK_BYTES))


def buttons(actions: Sequence[Action]) -> list[Json]:
    elements = [
        {
            "type": "button",
            "action_id": f"{PREFIX}{action.name}:{place}",  # Slack wants them distinct
            "text": plain(action.label),
            **({"value": action.value} if action.value else {}),
            **({"style": "primary"} if action.primary else {}),
        }
        for place, action in enumerate(actions[:_MOST_BUTTONS])
    ]
    return [{"type": "actions", "elements": elements}] if elements else []


def action_name(action_id: str) -> str:
    return action_id.removeprefix(PREFIX).rpartition(":")[0]


def _disarm(text: str) -> str:
    """A second guard: an invisible joiner breaks whatever looks like a call for attention."""
    return _PING.sub("\\g<0>\u2060", text)


def _fit(parts: Sequence[Part], room: int) -> Sequence[Part]:
    """Shorten the longest words first and keep both ends, which say who asks and how to stop."""
    most = room
    while True:
        parts = [_shorten(part, most) for part in parts]
        if len(encode(_rich_text(parts))) <= room or (most <= 300 and len(parts) == 1):
            return parts
        if most > 300:
            most = most * 3 // 4
        else:
            keep = (len(parts) - 1) * 3 // 8
            parts = [*parts[:keep], Text(" … "), *parts[len(parts) - keep :]]


def _shorten(part: Part, most: int) -> Part:
    match part:
        case Text() | Quote():
            return replace(part, text=clip(part.text, most))
        case Link() if len(part.url) > 2000:
            return Quote(clip(part.label, most))
        case Link():
            return replace(part, label=clip(part.label, most))
    return part


def _rich_text(parts: Sequence[Part]) -> Json:
    sections: list[Json] = []
    run: list[Json] = []

    def close(kind: str) -> None:
        # A section is on lines of its own already, and Slack rejects empty text.
        if run and run[0]["type"] == "text":
            run[0]["text"] = run[0]["text"].removeprefix("\n")
        if run and run[-1]["type"] == "text":
            run[-1]["text"] = run[-1]["text"].removesuffix("\n")
        if elements := [element for element in run if element.get("text") != ""]:
            sections.append({"type": kind, "elements": elements})
        run.clear()

    for part in parts:
        match part:
            case Quote(block=True):
                close("rich_text_section")
                run.append({"type": "text", "text": _disarm(part.text)})
                close("rich_text_quote")
            case Mention():
                run.append({"type": "user", "user_id": part.person})
            case Link():
                run.append({"type": "link", "url": part.url, "text": _disarm(part.label) or "link"})
            case _ if run and run[-1]["type"] == "text":
                run[-1]["text"] += _disarm(part.text)
            case _:
                run.append({"type": "text", "text": _disarm(part.text)})
    close("rich_text_section")
    blank = {"type": "rich_text_section", "elements": [{"type": "text", "text": " "}]}
    return {"type": "rich_text", "elements": sections or [blank]}
