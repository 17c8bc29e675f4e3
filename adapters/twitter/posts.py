"""X's objects as posts and people."""

import re
from datetime import datetime
from xml.sax.saxutils import unescape

from askbot.contracts.records import Person, Post
from askbot.contracts.time import HOUR

from ..connection import Json

# X wants a post dropped within a day of its deletion. Only not keeping it that long is certain.
KEEP_FOR = 23 * HOUR

POST_FIELDS = [
    "attachments",
    "author_id",
    "conversation_id",
    "created_at",
    "display_text_range",
    "entities",
    "in_reply_to_user_id",
    "note_tweet",
    "referenced_tweets",
]
RENAMED = {"note_tweet": "note_post", "referenced_tweets": "referenced_posts"}
USER_FIELDS = ["description", "public_metrics"]


def is_id(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,19}", text) is not None


def link(post: str) -> str:
    return f"https://x.com/i/status/{post}"


def created(row: Json) -> float:
    return datetime.fromisoformat(row["created_at"]).timestamp()


def versions(row: Json) -> list[str]:
    """Each edit gives a post a new id. Oldest first."""
    return row.get("edit_history_tweet_ids") or row.get("edit_history_post_ids") or [row["id"]]


def referenced(row: Json, kind: str) -> str | None:
    references = row.get("referenced_tweets") or row.get("referenced_posts") or ()
    return next((each["id"] for each in references if each["type"] == kind), None)


def mentioned(row: Json, typed: bool = False) -> list[str]:
    """A reply inherits its parent's mentions, ahead of the text that its author `typed`."""
    start = _start(row) if typed else 0
    mentions = row.get("entities", {}).get("mentions", ())
    return [each["id"] for each in mentions if "id" in each and each["start"] >= start]


def addresses(row: Json, bot: str) -> bool:
    meant = (*mentioned(row, typed=True), row.get("in_reply_to_user_id"))
    return bot in meant and not referenced(row, "retweeted")


def to_post(row: Json, bot: Json) -> Post:
    note = row.get("note_tweet") or row.get("note_post")
    text = unescape(note["text"] if note else row["text"][_start(row) :])
    text = re.sub(rf"(?i)(?<!\w)@{re.escape(bot['username'])}\b[,:]? ?", "", text)
    id = versions(row)[0]
    people = dict.fromkeys(mentioned(row, typed=True))
    return Post(
        id=id,
        author=row["author_id"],
        created_at=created(row),
        text=text.strip(),
        thread=thread if (thread := row.get("conversation_id", id)) != row["id"] else id,
        reply_to=referenced(row, "replied_to"),
        mentions=tuple(person for person in people if person != bot["id"]),
        repost=referenced(row, "retweeted") is not None,
        media="media_keys" in row.get("attachments", {}),
        url=link(id),
        to_bot=addresses(row, bot["id"]),
    )


def to_person(row: Json) -> Person:
    counts = row.get("public_metrics", {})
    return Person(
        id=row["id"],
        name=row["name"],
        handle=row["username"],
        bio=row.get("description", ""),
        followers=counts.get("followers_count"),
        following=counts.get("following_count"),
        likes=counts.get("like_count"),
        post_count=counts.get("tweet_count", counts.get("post_count")),
    )


def _start(row: Json) -> int:
    return int(row.get("display_text_range", (0,))[0])
