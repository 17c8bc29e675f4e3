"""The words of a person's message, with mentions spelled `@handle`."""

import re
from html import unescape
from urllib.parse import unquote

from ..connection import Json
from .api import server_of

MEDIA = ("m.image", "m.file", "m.video", "m.audio")
_QUOTED_REPLY = re.compile(r"\A> (?:\* )?<@[^\n]*\n(?:>[^\n]*\n)*\n?")  # older apps add it
_PERSON = r"https://matrix\.to/#/((?:@|%40)[^\"'?<>\s)]+)"
_PILL = re.compile(rf"<a href=[\"']{_PERSON}[^>]{{0,200}}>([^<]{{1,256}})</a>")
_MARKDOWN_PILL = re.compile(rf"\[[^\[\]\n]{{0,256}}\]\({_PERSON}[^\s)]{{0,200}}\)")


def handle(person: str, bot: str) -> str:
    """People on the bot's own server go by the first part of their id."""
    return person[1:].removesuffix(f":{server_of(bot)}")


def read(content: Json, bot: str) -> tuple[str, list[str]]:
    """The text, less the name that called the bot, and everyone whom it mentions."""
    text = content["body"]
    if content.get("msgtype") in MEDIA and content.get("filename", text) == text:
        text = ""  # the file's name, and no caption
    text = _QUOTED_REPLY.sub("", text)
    markup = str(content.get("formatted_body", "")).rpartition("</mx-reply>")[2]
    pills = [(unquote(person), unescape(label)) for person, label in _PILL.findall(markup)]
    text, spelled_out = _MARKDOWN_PILL.subn(lambda pill: unquote(pill[1]), text)
    for person, label in () if spelled_out else pills:
        if person not in text:  # the plain body holds only their display name
            text = re.sub(rf"@?(?<!\w){re.escape(label)}(?!\w)", lambda _: person, text, count=1)  # noqa: B023
    text = re.sub(rf"(?<!\S)(@[^\s:]+):{re.escape(server_of(bot))}(?![\w-]|\.\w)", r"\1", text)

    listed = content.get("m.mentions", {}).get("user_ids") or ()
    mentions = [*(id for id in listed if isinstance(id, str)), *(person for person, _ in pills)]
    name = re.escape(handle(bot, bot))
    called = rf"\A\s*(?:@{name}(?![\w-]|[.:]\w)|{name}[:,](?=\s))[\s:,]*|(?<=\s)@{name}\s*\Z"
    text, calls = re.subn(called, "", text, flags=re.IGNORECASE)
    return text.strip(), list(dict.fromkeys([*mentions, *[bot] * bool(calls)]))
