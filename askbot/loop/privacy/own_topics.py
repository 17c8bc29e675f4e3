"""A person names the topics that they would like to be asked about, and those to be spared."""

import re
from collections.abc import Iterable, Sequence

from askbot.contracts.errors import InputError
from askbot.contracts.records import Who
from askbot.ledger import Connection, people
from askbot.ledger.rows import Consent

MOST_TOPICS, LONGEST_TOPIC = 30, 40

_UNWANTED = re.compile(r"(?:but )?(?:(?:not|no|never|except)\s+|[-!])", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\n]|\s(?:and|or|&|but)\s|\s(?=-\w)", re.IGNORECASE)
_COMMAND = re.compile(
    r"(?:/(?:askbot )?)?(?:please )?(?:set )?(?:my )?topics(?:[.?]?|(:|\s)([^?]*))", re.IGNORECASE
)
_A_REMARK = re.compile(
    r"\s*(?:are|were|have|get|keep|can|should|will|must|need|do|don't|in|on|for|with|that)\s",
    re.IGNORECASE,
)


def list_in(text: str) -> str | None:
    """What follows `topics`; None for anything else, such as "Topics expire after seven days"."""
    if not (command := _COMMAND.fullmatch(text.strip())):
        return None
    listed = command[2] or ""
    items = (_UNWANTED.sub("", item.strip(), count=1) for item in _SEPARATOR.split(listed))
    is_remark = _A_REMARK.match(listed) or any(len(item.split()) > 3 for item in items)
    return None if is_remark and command[1] != ":" else listed


def topics_of(db: Connection, who: Who) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Wanted, and unwanted."""
    consent = people.consent(db, [who]).get(who) or Consent(who)
    return consent.topics, consent.unwanted_topics


def set_topics(db: Connection, who: Who, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
    """A topic in both lists is unwanted."""
    unwanted = _cleaned(unwanted)
    people.change_consent(
        db, who, topics=_without(_cleaned(wanted), unwanted), unwanted_topics=unwanted
    )


def change_topics(db: Connection, who: Who, typed: str) -> None:
    """Obey a list such as `kafka, terraform, not billing`; all after a `not` are unwanted.

    Wanted topics replace the earlier ones. Unwanted ones add up, so that none returns by oversight.
    """
    if typed.casefold().strip(" .!") in ("none", "clear", "reset"):
        return set_topics(db, who, (), ())
    wanted: list[str] = []
    unwanted: list[str] = []
    after_not = False
    for item in map(str.strip, _SEPARATOR.split(typed)):
        mark = _UNWANTED.match(item)
        after_not = after_not or bool(mark and mark[0] not in "-!")
        (unwanted if mark or after_not else wanted).append(item[mark.end() :] if mark else item)
    old_wanted, old_unwanted = topics_of(db, who)
    new = _cleaned(wanted)
    return set_topics(db, who, new or old_wanted, [*_without(old_unwanted, new), *unwanted])


def _cleaned(topics: Iterable[str]) -> tuple[str, ...]:
    trimmed = (
        " ".join(topic.split()).strip("\"'`*_“”! ").lstrip("#").rstrip(".") for topic in topics
    )
    kept = tuple({t.casefold(): t for t in trimmed if re.search(r"\w", t)}.values())
    if len(kept) > MOST_TOPICS or any(len(topic) > LONGEST_TOPIC for topic in kept):
        raise InputError(
            f"name up to {MOST_TOPICS} topics, of {LONGEST_TOPIC} characters at most, "
            'like this: "topics kafka, terraform, not billing"'
        )
    return kept


def _without(topics: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    gone = {topic.casefold() for topic in others}
    return tuple(topic for topic in topics if topic.casefold() not in gone)
