"""A message as Discourse markdown, in which only a `Mention` notifies and only a `Link` links."""

import re
import textwrap
from datetime import UTC, datetime
from functools import reduce
from urllib.parse import quote

from yarl import URL

from askbot.contracts.messages import Link, Mention, Message, Quote

from .options import USERNAME

SHORTEST_POST = 20
JOINER = "\u2060"  # invisible, and no part of any name

# An address goes in a code span, where it is not linked and can still be copied.
_ADDRESS = re.compile(
    r"((?<![\w.+-])(?:[a-z]{2,9}://|[\w-][\w.+-]{0,80}(?:@[\w.-]{1,80})?\.[a-z]{2,}\b)"
    r"(?:[^\s`\[\]<>]*[^\s`\[\]<>.,;:!?)'\"”])?)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[\\`*_~|$<>\[\]]|&(?=#?\w+;)|(?<=/)/|!\Z")
_LINE_START = re.compile(r"^( ?\d{1,9}(?=[.)](?:\s|$))| ?(?=[-+=#]))(.)", re.MULTILINE)
# Entities for whatever the forum also looks for in the source, where a backslash would not count.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "[": "&#91;", "]": "&#93;", "`": "&#96;"}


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
                piece = f"\n\n{_block(part.text)}\n\n"
            case Mention():
                words += part.handle or part.person
                continue
            case _:
                words += part.label if isinstance(part, Link) else part.text
                continue
        pieces += [_escape(words), piece]
        words = ""
    text = reduce(_join, [*pieces, _escape(words)]).strip()
    if len(text) < SHORTEST_POST:
        text += "\n\nThis message is from a bot."
    return f"{text}\n\n{marker(message)}"


def title(message: Message) -> str:
    """Within the forum's limits: 15 to 255 characters, no endless word, and new if public."""
    words = (word[:30] for word in (message.title or message.plain).split())
    text = textwrap.shorten(_disarm(" ".join(words)), 200, placeholder="…") or "A message"
    if message.direct:
        return text if len(text) >= 15 else f"{text} (from the bot)"
    return f"{text} ({datetime.fromtimestamp(message.created_at, UTC):%Y-%m-%d %H:%M:%S} UTC)"


def _join(left: str, right: str) -> str:
    """With at most one blank line between them."""
    head, tail = left.rstrip("\n"), right.lstrip("\n")
    return head + "\n" * min(2, len(left + right) - len(head + tail)) + tail


def _escape(text: str) -> str:
    text = re.sub(r"[ \t]+", " ", re.sub(r"(?:\r\n?|\n)[ \t]*", "\n", text))
    pieces = _ADDRESS.split(text)
    pieces[0::2] = [_MARKUP.sub(_literal, _disarm(piece)) for piece in pieces[0::2]]
    pieces[1::2] = [f"`{address}`" for address in pieces[1::2]]
    return _LINE_START.sub(r"\1\\\2", "".join(pieces))


def _literal(sign: re.Match[str]) -> str:
    return _ENTITIES.get(sign[0], f"\\{sign[0]}")


def _disarm(text: str) -> str:
    """Mentions and hashtags are found after escapes are undone, so the name is cut off instead."""
    return re.sub(r"@|(?<![^\W_])#(?=\w)", rf"\g<0>{JOINER}", text)


def _block(text: str) -> str:
    if "`" not in text and not re.search(r"\n[ \t]", text):
        return textwrap.indent(_escape(text.strip()), "> ", lambda line: True)
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", text)), default=0))
    # Whoever a quote tag names is notified, even from inside a fence.
    code = re.sub(r"\[(?=/?quote)", f"[{JOINER}", text, flags=re.IGNORECASE)
    return f"{fence}text\n{code}\n{fence}"


def _link(link: Link, forum: str) -> str:
    url = link.url
    if url.startswith(f"{forum}/"):  # or the linked post's author is notified
        url = str(URL(url).update_query(silent="true"))
    label = _escape(" ".join(link.label.split())) or "link"
    return f"[{label}]({quote(url, safe=':/?&=#%+,;')})"
