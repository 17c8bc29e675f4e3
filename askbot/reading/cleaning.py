"""A person's own words as their platform shows them: no quotes, echo of the ask or signature."""

import re

from askbot.contracts.messages import STOP_PHRASE
from askbot.history.slack_text import emoji_named

from .words import plain, sentences

_QUOTE_TAG = re.compile(r"(\[quote(?:[= ][^\[\]\n]{0,200})?\]|\[/quote\])", re.IGNORECASE)
# A message of one line that starts "> 30" means "more than 30".
_QUOTED_LINE = re.compile(r"^(?!\A> ?[$€£]?\d.*\Z)[ \t]*+(?:>(?!\d)|&gt;).*\n?", re.MULTILINE)
_ATTRIBUTION = re.compile(r"^On .{5,200}(?:\n.{0,100})?wrote: *$", re.MULTILINE)
_SIGNATURE = re.compile(
    r"^(?:-- ?$|-{2,20} ?Original Message|From: .{1,200}\n(?:Sent|Date|To): )"
    r"|(?<=\n)(?:(?:best|kind|warm) )?(?:regards|wishes|cheers|best|thanks|sincerely),? ?\n"
    r"(?-i:[A-Z])[\w. ]{0,30}(?<![.])(?:\n.{0,80}){0,5}\Z",
    re.MULTILINE | re.IGNORECASE,
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")  # pasted from a terminal; "32m" is no wait
_CODE_BLOCK = re.compile(r"(```.*?```)", re.DOTALL)
_CODE_OR_LINK = re.compile(r"(```.*?```|`[^`\n]{1,500}`|https?://\S+)", re.DOTALL)
_STRUCK = re.compile(
    r"(?<![\w~])(~~?)(?=[^\s~])[^~\n]{1,300}+(?<=[^\s(/-])\1(?![\w~/]) ?"
    r"|<(s|del|strike)>[^<]{0,300}+</\2> ?|\[s\][^[]{1,300}+\[/s\] ?"
)
_EMOJI_NAME = re.compile(r":[a-z0-9_+-]{1,60}:")
# Not the middle of `10:100:5`, `host:key:value` or `ns::cat::name`.
_EMOJI_NAMES = re.compile(rf"(?<![\d:])(?:{_EMOJI_NAME.pattern}){{1,30}}+(?![\w:])")
_SKIN_TONE = re.compile(r"(?<=:)(?::skin-tone-\d|t\d):")
_FOOTER = re.compile(
    r"[*_]?\b(?:Sent from my (?:i?phone|ipad|android|samsung|galaxy|mobile|blackberry)"
    r"|Sent (?:from|via|using) (?:outlook|mail|yahoo|tapatalk)|Get Outlook for"
    r"|(?-i:Sent) (?:via|using)[*_]? @).{0,40}\Z",
    re.IGNORECASE,
)


def as_shown(text: str) -> str:
    """Emoji names become emoji; struck-out words and a client's footer go. Code is left alone."""
    pieces = _CODE_OR_LINK.split(text.strip())
    for place in range(0, len(pieces), 2):
        piece = _SKIN_TONE.sub("", _STRUCK.sub("", pieces[place]))
        pieces[place] = _EMOJI_NAMES.sub(_emoji, piece)
    return _FOOTER.sub("", "".join(pieces)).strip()


def _emoji(names: re.Match[str]) -> str:
    return _EMOJI_NAME.sub(lambda name: emoji_named(name[0][1:-1]) or name[0], names[0])


def clean(text: str, asked: str = "") -> str:
    """`asked` is the bot's message, which a reply may repeat with no markup around it."""
    text = as_shown(without_quotes(text, asked))
    signature = _SIGNATURE.search(text)
    return text[: signature.start()].strip() if signature else text


def without_quotes(text: str, asked: str = "") -> str:
    text = _COLOUR_CODE.sub("", text).replace("\r\n", "\n").strip()
    pieces = _CODE_BLOCK.split(_without_quote_tags(text))
    pieces[::2] = [_QUOTED_LINE.sub("", _ATTRIBUTION.sub("", piece)) for piece in pieces[::2]]
    return _without_echo("".join(pieces), asked).strip()


def _without_quote_tags(text: str) -> str:
    """Quotes nest. One that is never closed hides nothing, as on the forum itself."""
    kept: list[str] = []
    opened: list[int] = []
    for place, piece in enumerate(_QUOTE_TAG.split(text)):
        if place % 2 == 0:
            kept.append(piece)
        elif piece[1] != "/":
            opened.append(len(kept))
        elif opened:
            kept[opened.pop() :] = ["\n"]
    return "".join(kept)


def _without_echo(text: str, asked: str) -> str:
    said = plain(text) if asked else ""
    if said.count(" ") < 3:
        return text
    whole = plain(asked)
    # A copy that is cut short still shows itself by the bot's words around the stop phrase.
    around = re.findall(rf"(?=((?:\w+ ){{2}}{STOP_PHRASE}|{STOP_PHRASE}(?: \w+){{4}}))", whole)
    for echo in (whole, *map(plain, sentences(asked)), *around):
        if echo.count(" ") >= 3 and echo in said and echo != STOP_PHRASE:
            words = ("['’]?".join(word) for word in echo.split())
            between = r"(?:https?://\S{1,300}+|@[\w.-]{1,60}+|[\W_]){1,20}?"
            text = re.sub(rf"\b{between.join(words)}\b[.?!\"”)]*", "", text, flags=re.IGNORECASE)
    return text
