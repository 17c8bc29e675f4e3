"""A message as Discourse markdown, in which only a `Mention` notifies and only a `Link` links."""

import re
import textwrap
from datetime import UTC, datetime
from functools import reduce
from urllib.parse import quote

import regex
from yarl import URL

from askbot.contracts.messages import Link, Mention, Message, Quote

from .escaping import block_quote, disarm, escape
from .options import USERNAME
from .shown import with_emoji

SHORTEST_POST = 20
MARKED = re.compile(r"(?:<!-- to (?P<to>\S+) -->\n)?<!-- askbot (?P<key>[\w-]+) -->\s*\Z")

_PICTURE = regex.compile(
    r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]|.\ufe0f\u20e3)\X"
)


def marker(message: Message) -> str:
    """Unseen by readers. `find` looks for it, and it keeps the forum from refusing the same
    question to a second person as a duplicate."""
    return f"<!-- askbot {message.key} -->"


def render(message: Message, forum: str) -> str:
    pieces, words = [], ""  # neighbouring words are escaped as one, or two halves could join
    for part in message.parts:
        match part:
            case Mention() if re.fullmatch(USERNAME, part.person):
                piece = f"@{part.person}"
            case Link() if re.match(r"https?://", part.url):
                piece = _link(part, forum)
            case Quote(block=True):
                piece = f"\n\n{block_quote(part.text, forum)}\n\n"
            case Mention():
                words += part.handle or part.person
                continue
            case _:
                words += part.label if isinstance(part, Link) else part.text
                continue
        pieces += [escape(words), piece]
        words = ""
    text = reduce(_join, [*pieces, escape(words)]).strip()
    if len(text) < SHORTEST_POST:
        text += "\n\nThis message is from a bot."
    to = f"<!-- to {message.to} -->\n" if re.fullmatch(USERNAME, message.to or "") else ""
    return f"{text}\n\n{to}{marker(message)}"


def title(message: Message) -> str:
    """Within the forum's limits: 15 to 255 characters, no endless word or run of emoji, and
    new if public."""
    text = _PICTURE.sub(" ", with_emoji(message.title or message.plain))
    words = (word[:30] for word in text.split())
    text = textwrap.shorten(disarm(" ".join(words)), 200, placeholder="…") or "A message"
    if message.direct:
        return text if len(text) >= 15 else f"{text} (from the bot)"
    return f"{text} ({datetime.fromtimestamp(message.created_at, UTC):%Y-%m-%d %H:%M:%S} UTC)"


def _join(left: str, right: str) -> str:
    """With at most one blank line between them."""
    head, tail = left.rstrip("\n"), right.lstrip("\n")
    return head + "\n" * min(2, len(left + right) - len(head + tail)) + tail


def _link(link: Link, forum: str) -> str:
    url = link.url
    if url.startswith(f"{forum}/"):  # or the linked post's author is notified
        url = str(URL(url).update_query(silent="true"))
    label = escape(" ".join(link.label.split())) or "link"
    return f"[{label}]({quote(url, safe=':/?&=#%+,;')})"
