"""Keep a forgotten person out of what others write, and out of all that comes in later."""

import re
from collections.abc import Collection
from hashlib import sha256

from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.records import Person, Post, Who
from askbot.ledger import Connection, consent_changes, people, rewriting

NOBODY = "someone"
_MENTION = re.compile(
    r"(?<![\w@/])@([^\s@]{1,100}(?: [^\s@]{1,50}){0,3})"
)  # some handles have spaces
_END_OF_HANDLE = re.compile(r"(?<=\w)(?![\w-]|\.\w)")


def handle_digest(handle: str) -> str:
    spelling = handle.removeprefix("@").casefold().encode(errors="replace")
    return "#" + sha256(spelling).hexdigest()[:32]


def without_handles(text: str, digests: Collection[str]) -> str:
    def unnamed(mention: re.Match[str]) -> str:
        words = mention[1]
        ends = [end.start() for end in _END_OF_HANDLE.finditer(words)]
        for end in reversed(ends):
            if handle_digest(words[:end]) in digests:
                return f"@{NOBODY}{words[end:]}"
        return mention[0]

    return _MENTION.sub(unnamed, text) if "@" in text else text


def unname(db: Connection, who: Who, profile: Person, revision: int) -> set[int]:
    """Replace their handle and full name in all that is stored. Returns the inquiries touched.

    A name of one word may be an ordinary word, so it goes only where it stands alone.
    """
    digests = {handle_digest(name) for name in (profile.handle, who.person) if name}
    alone = {profile.name, profile.handle} - {""}
    full_name = re.compile(rf"(?<!\w){re.escape(profile.name)}(?!\w)", re.IGNORECASE)

    def change(text: str) -> str:
        text = NOBODY if text in alone else without_handles(text, digests)
        return full_name.sub(NOBODY, text) if " " in profile.name.strip() else text

    if profile.handle:
        rewriting.keep_handle_digest(db, who, handle_digest(profile.handle))
    return rewriting.rewrite(db, who.account, revision, change)


def without_forgotten(db: Connection, account: str, batch: Batch) -> Batch:
    """What they say to the bot afterwards is let through, since it may opt them back in."""
    erased_at = {
        who.person: at
        for who, at in consent_changes.last_forgotten(db).items()
        if who.account == account
    }
    if not erased_at:
        return batch
    whos = [who for who in people.forgotten(db) if who.account == account]
    ids = {who.person for who in whos}
    handles = (*ids, *(person.handle for person in batch.people if person.id in ids))
    digests = rewriting.handle_digests(db, whos) | set(map(handle_digest, handles))

    def is_kept(post: Post) -> bool:
        if post.author not in erased_at:
            return True
        return post.created_at > erased_at[post.author] and (post.to_bot or post.author not in ids)

    def unnamed(post: Post) -> Post:
        mentions = tuple(person for person in post.mentions if person not in ids)
        return replace(post, text=without_handles(post.text, digests), mentions=mentions)

    return replace(
        batch,
        posts=[unnamed(post) for post in batch.posts if is_kept(post)],
        people=[person for person in batch.people if person.id not in ids],
    )
