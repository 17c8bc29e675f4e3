"""A message as an event's content, in which only a `Mention` notifies and only a `Link` links."""

import re
from html import escape
from urllib.parse import quote

from askbot.contracts.messages import Link, Mention, Message, Part, Quote

from ..connection import Json

STAMP = "askbot.message"  # the content key by which the bot knows its own messages again
_AWAITS_REPLY = ("ask", "relay", "call")

_FENCED = re.compile(r"^ {0,3}(`{3,})[\w+#-]* *\n(.*?)\n? {0,3}\1 *$\n?", re.MULTILINE | re.DOTALL)
_SPAN = re.compile(
    r"`(?P<code>[^`\n]+)`"
    r"|(?P<address>https?://[^\s`<>]*[^\s`<>.,;:!?)'\"”])"
    r"|(?<![\w*])\*\*(?P<strong>[^\s*][^\n]{0,500}?)(?<=\S)\*\*(?!\w)"
    r"|(?<![\w~])~~(?P<del>[^\s~][^\n]{0,500}?)(?<=\S)~~(?!\w)"
)


def link_to(room: str, event: str, server: str) -> str:
    return f"https://matrix.to/#/{quote(room, safe='!:')}/{quote(event, safe='$')}?via={server}"


def content(message: Message) -> Json:
    """A notice would notify nobody, so only thanks go as one."""
    mentioned = [part.person for part in message.parts if isinstance(part, Mention)]
    return {
        "msgtype": "m.notice" if message.purpose == "thanks" else "m.text",
        "body": body(message),
        "format": "org.matrix.custom.html",
        "formatted_body": _tidy("".join(map(_html, message.parts))),
        "m.mentions": {"user_ids": sorted(set(mentioned))} if mentioned else {},
    }


def stamp(message: Message) -> Json:
    """What the server may see, even in an encrypted room."""
    asks_back = message.purpose == "notice" and bool(message.actions)
    awaits = message.purpose in _AWAITS_REPLY or asks_back
    return {"key": message.key, "to": message.to, "awaits": awaits}


def stamp_of(event: Json) -> Json:
    found = event["content"].get(STAMP)
    return found if isinstance(found, dict) else {}


def body(message: Message) -> str:
    """Older apps alert the whole room on `@room`, so an invisible joiner breaks that word."""
    text = "".join(map(_plain, message.parts))
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"@(?=room\b)", "@\u2060", text)).strip()


def _plain(part: Part) -> str:
    match part:
        case Mention():
            return part.person
        case Link():
            return f"{part.label} ({part.url})"
        case Quote(block=True):
            return "\n" + "".join(f"> {line}\n" for line in part.text.splitlines())
    return part.text


def _html(part: Part) -> str:
    match part:
        case Mention():
            target = f"https://matrix.to/#/{quote(part.person, safe='@:')}"
            return f'<a href="{target}">{escape(part.handle or part.person)}</a>'
        case Link() if re.match(r"https?://", part.url):
            return f'<a href="{escape(part.url)}">{_words(part.label)}</a>'
        case Link():
            return _words(part.label)
        case Quote(block=True):
            pieces = _FENCED.split(part.text)  # prose, then a fence, its code and prose in turn
            html = _spans(pieces[0].strip("\n"))
            for code, prose in zip(pieces[2::3], pieces[3::3], strict=True):
                html += f"<pre><code>{escape(code)}\n</code></pre>" + _spans(prose.strip("\n"))
            return f"<blockquote>{html}</blockquote>"
        case Quote():
            return _spans(part.text)
    return _words(part.text)


def _spans(text: str) -> str:
    """An address goes in as code, which apps do not preview."""
    html, position = "", 0
    for span in _SPAN.finditer(text):
        kind = span.lastgroup or ""
        tag = "code" if kind == "address" else kind
        inner = escape(span[kind]) if tag == "code" else _spans(span[kind])
        html += f"{_words(text[position : span.start()])}<{tag}>{inner}</{tag}>"
        position = span.end()
    return html + _words(text[position:])


def _words(text: str) -> str:
    return re.sub(r"@(?=room\b)", "@\u2060", escape(text, quote=False)).replace("\n", "<br>")


def _tidy(html: str) -> str:
    """A quotation stands on lines of its own already."""
    return re.sub(r"(?:<br>)?(</?blockquote>)(?:<br>)?", r"\1", html).removesuffix("<br>")
