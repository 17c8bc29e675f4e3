"""Formats that askbot does not read, so that an error can say what a file is and what to do."""

import re
from collections.abc import Iterable

_CONVERT = (
    "Convert it to CSV or JSON Lines with one message a row: id, author, created_at, text and,"
    " if it has them, channel and thread."
)
_FROM_X = "X's terms forbid profiling people and training on its data, so use another community."
_AS_CSV = "Save it as 'CSV UTF-8'."
_FROM_DISCOURSE = "Use `askbot fetch`, a Data Explorer query or topics saved as /t/ID.json."

# What a file's first bytes match, what it is, and the cure. The first match wins.
_BY_CONTENT = [
    (rb"\A\W*From \S+ .*\d\d:\d\d.*\n[\w-]+: ", "a mailbox (mbox)", _CONVERT),
    (rb"\A\W*window\.YTD\.", "part of an X (Twitter) archive, with one person's posts", _FROM_X),
    (rb'(?s)"guild"\s*:.*"channel"\s*:', "a Discord export (DiscordChatExporter)", _CONVERT),
    (
        rb"\A\W*AuthorID\W+Author\W+Date\W+Content",
        "a Discord export, without message ids",
        _CONVERT,
    ),
    (rb'"date_unixtime"\s*:', "a Telegram export", _CONVERT),
    (rb'"zerver_\w+"\s*:|"sender_full_name"\s*:', "a Zulip export", _CONVERT),
    (rb'\A\W*\{\s*"type"\s*:\s*"version"', "a Mattermost export", _CONVERT),
    (rb'"@odata\.context"|"createdDateTime"\s*:', "a Microsoft Teams export", _CONVERT),
    (rb'"topic_list"\s*:', "a list of Discourse topics, without their posts", _FROM_DISCOURSE),
    (rb'"latest_posts"\s*:', "one page of a Discourse forum's posts", _FROM_DISCOURSE),
    (rb'(?s)"columns"\s*:\s*\[.*"rows"\s*:', "a query's result as JSON", "Download it as CSV."),
    (
        rb'"ts"\s*:\s*"\d+\.\d+"|"is_archived"\s*:|"real_name"\s*:',
        "one file of a Slack export",
        "Name the whole export: its zip, or the folder that holds channels.json.",
    ),
    (rb"mx_MatrixChat|mx_EventTile", "Element's HTML export", "Export the chat as JSON instead."),
    (rb"(?i)\A\W*(?:!doctype html|html)\b", "a web page", "Export the messages as JSON or CSV."),
    (rb"\A\W*xml\b", "XML", _CONVERT),
    (rb"\A\W*\d{1,4}[./-]\d\d?[./-]\d{1,4}, \d\d?:\d\d", "a chat log in plain text", _CONVERT),
    (rb"\APGDMP|PostgreSQL database dump|MySQL dump", "a database backup", _CONVERT),
    (rb"\ASQLite format 3", "a SQLite database", _CONVERT),
    (rb"\APAR1", "a Parquet file", _CONVERT),
    (rb"\A%PDF", "a PDF", "Export the messages as JSON or CSV."),
    (rb"\A\xd0\xcf\x11\xe0", "an old Excel workbook", _AS_CSV),
    (rb"(?s)\A.{257}ustar|\A7z\xbc\xaf|\ARar!", "a tar, 7z or rar archive", "Unpack it first."),
    (rb"\ABZh\d1AY|\A\xfd7zXZ|\A\x28\xb5\x2f\xfd", "packed with bzip2, xz or zstd", "Unpack it."),
]
# The same, for the name of a file in a folder or a zip.
_BY_MEMBER = [
    (r"tweets?\.js", "an X (Twitter) archive, with one person's posts", _FROM_X),
    (r"realm\.json", "a Zulip export", _CONVERT),
    (r"dump\.sql(?:\.gz)?", "a Discourse backup", _FROM_DISCOURSE),
    (r"messages\d*\.html", "a chat exported as HTML", "Export it as JSON instead."),
    (r".*\.mbox", "a set of mailboxes (mbox)", _CONVERT),
    (r"workbook\.xml", "a workbook", _AS_CSV),
    (r".*\.zip", "a set of zips", "Name one, or unpack each into a folder of its own there."),
]


def explain_file(start: bytes) -> str | None:
    found = ((what, cure) for sign, what, cure in _BY_CONTENT if re.search(sign, start))
    return next((f"is {what}, which askbot does not read. {cure}" for what, cure in found), None)


def explain_bundle(names: Iterable[str]) -> str | None:
    files = {name.rpartition("/")[2].lower() for name in names}
    for sign, what, cure in _BY_MEMBER:
        if any(re.fullmatch(sign, name) for name in files):
            return f"is {what}, which askbot does not read. {cure}"
    return None
