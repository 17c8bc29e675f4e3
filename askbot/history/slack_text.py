"""Slack's text format, turned into what Slack shows: emoji as characters, styles as Markdown."""

import re
from collections.abc import Mapping
from functools import cache
from sys import intern

_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_FOOTER = re.compile(r"\*Sent using\* <@\w+(?:\|[^<>]*)?>\s*\Z")  # added by an app that posts
# Code and links, in which Slack sees neither styles nor emoji.
_VERBATIM = re.compile(r"```(?s:.+?)```|`[^`\n]+`|<[^<>]+>")
_HELD = re.compile("\0(\\d+)\0")
_STYLES = [
    re.compile(rf"(?<![^\W_]|{mark})({mark})(?=\S)([^{mark}\n]+)(?<=\S){mark}(?![^\W_]|{mark})")
    for mark in (r"\*", "~")
]
_EMOJI = re.compile(r":([a-z0-9_+-]{1,60}):(?::skin-tone-([2-6]):)?")
_OWN_NAMES = {  # Slack's names for common emoji that have another elsewhere
    "simple_smile": "slightly_smiling_face",
    "face_palm": "facepalm",
    "octagonal_sign": "stop_sign",
    "smiling_face_with_3_hearts": "smiling_face_with_hearts",
}


def plain_text(text: str, names: Mapping[str, str]) -> tuple[str, tuple[str, ...]]:
    """A message as Slack shows it, and the ids of the people it mentions."""
    mentioned: dict[str, None] = {}
    held: list[str] = []

    def spell(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        sigil, name = target[0], target[1:]
        if sigil == "@":
            mentioned[intern(name)] = None
            return f"@{names.get(name) or label or name}"
        if sigil == "#":
            return f"#{label or names.get(name) or name}"
        if sigil == "!":  # <!here>, <!subteam^S1|@team>, <!date^...|Jan 2>
            return label if label and "^" in name else f"@{name}"
        return _link(target, label)

    def hold(verbatim: re.Match[str]) -> str:
        held.append(
            _MARKUP.sub(spell, _fenced(verbatim) if verbatim[0][:3] == "```" else verbatim[0])
        )
        return f"\0{len(held) - 1}\0"

    if footer := _FOOTER.search(text):
        text = text[: footer.start()].rstrip()
    text = _VERBATIM.sub(hold, text.replace("\0", ""))
    if "*" in text or "~" in text:
        for style in _STYLES:
            text = style.sub(r"\1\1\2\1\1", text)
    text = _HELD.sub(lambda place: held[int(place[1])], _EMOJI.sub(_emoji, text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), tuple(mentioned)


def code_block(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join((fence, code.strip("\n"), fence))


def _fenced(code: re.Match[str]) -> str:
    """Slack's fences may stand anywhere in a line; Markdown's need lines of their own."""
    before, after = code.string[code.start() - 1 : code.start()], code.string[code.end() :][:1]
    return "\n" * (before not in "\n") + code_block(code[0][3:-3]) + "\n" * (after not in "\n")


def _link(target: str, label: str | None) -> str:
    """Slack turns whatever looks like an address into a link, even `setup.py`."""
    if not label or target in (label, f"https://{label}"):
        return target
    automatic = target == f"http://{label}" or target.startswith(("mailto:", "tel:"))
    return label if automatic and target.endswith(label) else f"{label} ({target})"


def _emoji(code: re.Match[str]) -> str:
    """A workspace's own emoji have no character, so they keep their names."""
    text, start, end = code.string, code.start(), code.end()
    if text[start - 1 : start].isalnum() and text[end : end + 1].isalnum():  # 1:100:3
        return code[0]
    return emoji_named(code[1], code[2]) or f":{code[1]}:"


def emoji_named(name: str, tone: str | None = None) -> str | None:
    if re.fullmatch("flag-[a-z]{2}", name):
        return "".join(chr(ord(letter) - ord("a") + ord("🇦")) for letter in name[5:])
    by_name, characters = _known_emoji()
    name = _OWN_NAMES.get(name, name).replace("-", "_")
    elsewhere = re.sub("^large_", "", re.sub("^female_", "woman_", re.sub("^male_", "man_", name)))
    found = by_name.get(name) or by_name.get(elsewhere)
    if found and tone:
        toned = found[0] + chr(ord("🏻") + int(tone) - 2) + found[1:].removeprefix("\ufe0f")
        return toned if toned in characters else found
    return found


@cache
def _known_emoji() -> tuple[dict[str, str], set[str]]:
    """A table of our own, because `emojize` searches its whole list for each new name."""
    import emoji

    whole = {
        c: e for c, e in emoji.EMOJI_DATA.items() if e["status"] <= emoji.STATUS["fully_qualified"]
    }
    names = [(entry["en"], character) for character, entry in whole.items()]
    names += [
        (name, character) for character, entry in whole.items() for name in entry.get("alias", ())
    ]
    return {name.strip(":").replace("-", "_"): character for name, character in names}, set(whole)
