"""What Slack does with a message's blocks: checks their limits, shows them, notifies people."""

import json
import re

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View

EVERYONE = "*"


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(child)


def faults(blocks, most=50):
    """The limits that the SDK's own models know, and those in Block Kit's reference."""
    found = []
    try:
        for block in Block.parse_all(blocks):
            block.to_dict()
    except SlackObjectFormationError as error:
        found.append(str(error))
    if len(blocks) > most:
        found.append(f"{len(blocks)} blocks")
    for node in nodes(blocks):
        if "" in (node.get("text"), node.get("value")) or [] in (
            node.get("elements"),
            node.get("options"),
        ):
            found.append(f"empty: {node}")
        if node.get("type") == "checkboxes" and len(node["options"]) > 10:
            found.append("more than 10 checkboxes")
        if node.get("type") == "actions":
            ids = [element["action_id"] for element in node["elements"]]
            found += ["more than 25 buttons"] * (len(ids) > 25)
            found += ["repeated action_id"] * (len(set(ids)) < len(ids))
        if len(node.get("initial_value", "")) > 3000:
            found.append("initial_value too long")
    return found


def message_faults(arguments):
    blocks = arguments.get("blocks", [])
    found = faults(blocks)
    if len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")).encode()) > 12_000:
        found.append("msg_blocks_too_long")
    if len(arguments.get("text", "").encode()) > 4000:
        found.append("msg_too_long")
    return found


def view_faults(view):
    found = faults(view["blocks"], most=100)
    try:
        View(**view).to_dict()
    except SlackObjectFormationError as error:
        found.append(str(error))
    return found


def shown(message):
    """The words that a reader sees."""

    def spell(node):
        match node:
            case {"type": "text" | "link" | "plain_text", "text": str(text)}:
                return text + "\n" * (node["type"] == "plain_text")
            case {"type": "link"}:
                return node["url"]
            case {"type": "user"}:
                return f"@{node['user_id']}"
            case {"type": "rich_text_section" | "rich_text_quote" | "actions" | "header"}:
                return "\n"
            case {"type": "rich_text_preformatted"}:
                return "\n"
        return ""

    return "".join(map(spell, nodes(message.get("blocks", [])))).strip() or message.get("text", "")


def notified(arguments):
    """Who is notified. Where Slack's documents leave doubt, a name counts as a mention."""
    texts, people = [arguments.get("text", "")], set()
    for node in nodes(arguments.get("blocks", [])):
        if node.get("type") == "mrkdwn":
            texts.append(node["text"])
        elif node.get("type") in ("user", "usergroup", "broadcast"):
            people.add(node.get("user_id", EVERYONE))
    for text in texts:
        people.update(re.findall(r"<@(\w+)", text))
        if re.search(r"<!(here|channel|everyone|subteam)|@(here|channel|everyone)\b", text):
            people.add(EVERYONE)
    return people
