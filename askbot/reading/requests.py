"""Which posts ask a community for help that a stranger could give.

This is the filter of Soulier et al., section 5.2, with the reader in place of their crowd. The
reader sees only a few lines at a time, so a post's wording and its place are weighed too.
"""

import math
import re
from collections.abc import Callable

from askbot.contracts.records import Post, Question
from askbot.contracts.time import MINUTE
from askbot.history import History
from askbot.history.text import own_words

from .intent import request_chance

_MOST_READ = 6000  # characters
_LATELY = 30 * MINUTE
_GOES_ON = 10 * MINUTE  # a person's second request within this time is part of their first
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
# A question, with its mark or in the word order of one.
_ASKING = re.compile(
    r"[?？].{0,3}$|(?:^|, )(?:is there|what is the|any ?(?:one|body) know|any idea)"
    r"|\b(?:can|could|does|has|is) (?:any|some) ?(?:one|body)\b|\bhow (?:do|can) i\b"
)
_TO_THE_ROOM = re.compile(
    r"\b(?:any|some) ?(?:one|body)(?: \w+){0,2} (?:kn[oe]ws?|explain|tell|help|recommend|point|give"
    r"|familiar|experience|used|tried|seen|ha(?:ve|s|d|ving) (?:an?|any|issues))\b"
    r"|\bany (?:\w+ )?(?:idea|advice|tip|suggestion|recommendation|help|hint|pointer|clue)"
    r"|\bin advance\b|\bappreciated\b|\b(?:please|need|pls) help|\bhelp (?:me|please)|\bmy question"
)
_SEEKING = re.compile(
    r"\bhow (?:to|(?:do|can|could|would|should) (?:i|we|one)|i can|do you)\b|\b(?:is|are) there\b"
    r"|\bis (?:it )?possible|\b(?:do|don't) we have|\b(?:best|easiest|proper|right|better) way"
    r"|\bdifference between|\bam i (?:doing|missing)|\bi(?:'m| am| was)? (?:wonder|looking for)"
    r"|\b(?:like|want) to know|\bwho (?:owns|maintains|manages|handles|runs|knows about)\b"
)
_IN_TROUBLE = re.compile(
    r"\b(?:i'?m|i am|i was|been) (?:trying|attempting|struggling|stuck|having|getting)"
    r"|\bi (?:tried|try|get|keep|can'?t|cannot|don'?t (?:know|understand))\b"
    r"|\bnot (?:really )?sure\b|\b(?:errors?|fails|(?:a|the) (?:problem|issue))\b"
    r"|\b(?:doesn'?t|does not|not|won'?t) work"
)
_TO_ONE_PERSON = re.compile(r"(?<!\bhow do )\b(?:you|u|your|ya)\b(?! (?:guys|all|folks))")
_ADDRESSED = re.compile(r"@(?!(?:here|channel|everyone|all|room)\b)\w")
# A whole question, with no word that points back into a conversation.
_SELF_CONTAINED = re.compile(
    r"(?:@\w+\W+|(?:hi|hey|hello)\b[^,!-]{0,12}[,!-]\s*)?"
    r"(?:who|what|where|which|why|how|when|is|are|does|do|can|should|has|any\w*)\b"
    r"(?!.*\b(?:it|that|this|these|those|they|them|he|she)\b)\S*(?: +\S+){3}"
)
_SOCIAL = re.compile(
    r"\bany ?(?:one|body)(?: \w+){0,2} (?:going|planning|attending|want|wanna|interested|from"
    r"|up for|around|online|there|active)\b|\bhow(?: is|'s| are) (?:every|things|it going)"
)
_SHARING = re.compile(
    r"\bi(?:'ve| have)? (?:wrote|written|released|put together|been working on|started working)"
    r"|\bi thought (?:i|this)|\b(?:to|i'd) share\b|\bhope\b.{0,30}\b(?:useful|helps)|\bfeel free\b"
)
_FOLLOW_UP = re.compile(
    r"\W*(?:or|and|but|so|then|like|yea?h?|yes|yep|no|nope|oh|ah|ok\w*|cool|nice|awesome|great"
    r"|thanks|lol|haha\w*|sounds|wow|hm+)\b"
)
_HASHTAG = re.compile(r"(?<!\S)#(?!help|ask|question|lazyweb)[a-z]{4}")
# Log odds that a post is a request. `python -m benchmarks.questions` scores them on other posts.
_WEIGHTS = {
    "any post": -1.9,
    "topic": 0.7,
    "length": 0.5,
    "question": 0.9,
    "question with context": 1.1,
    "statement in chat": -1.9,
    "self-contained": 1.4,
    "to the room": 1.7,
    "seeking": 2.2,
    "in trouble": 1.7,
    "addressed": -10.0,
    "to one person": -1.0,
    "follow-up": -1.6,
    "social": -1.9,
    "sharing": -2.0,
    "hashtag": -1.7,
}
_MID_CONVERSATION = -2.0
_READER_WEIGHT = 0.4
_READER_LEAST, _READER_MOST = -0.8, 1.6  # it may not have seen the request, so its no counts less


def is_request(post: Post, history: History) -> bool:
    """Does a post open a conversation by asking for something that a stranger could give?"""
    odds = _wording_odds(post)
    if odds + _READER_MOST > 0 and _is_mid_conversation(post, history):
        odds += _MID_CONVERSATION
    if odds + _READER_LEAST <= 0 < odds + _READER_MOST:  # otherwise the reader cannot change it
        odds += _reader_odds(post.text)
    return odds > 0


def may_be_request(post: Post) -> bool:
    """False if `is_request` surely is. It runs no model."""
    return _wording_odds(post) + _READER_MOST > 0


def find_questions(
    history: History,
    latest: int | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> list[Question]:
    """The requests in a history, oldest first: all of them, or only the `latest`."""
    found: dict[str, Post] = {}
    following: dict[tuple[str, str], Post] = {}  # each person's next request in each channel
    for position, post in enumerate(reversed(list(history))):
        if len(found) == latest:
            break
        if position % 100 == 0:
            progress(max(position / len(history), len(found) / (latest or math.inf)))
        if is_request(post, history):
            later = following.get((post.channel, post.author))
            if later and not later.thread and later.created_at <= post.created_at + _GOES_ON:
                del found[later.id]
            found[post.id] = following[post.channel, post.author] = post
    oldest_first = reversed(found.values())
    return [Question(p.id, p.text, p.author, p.created_at, p.channel) for p in oldest_first]


def _is_mid_conversation(post: Post, history: History) -> bool:
    """Had its author lately written, or been addressed, in the open channel?"""
    if post.thread == post.id:
        return False
    view, author = history.everything(), history.authors.of([post.author])
    since, before = post.created_at - _LATELY, post.created_at
    return any(
        other.channel == post.channel and other.thread in (None, other.id)
        for timelines in (history.by_author, history.by_mention)
        for other in view.posts(view.gather(timelines, author, since=since, before=before).rows)
    )


def _reader_odds(text: str) -> float:
    chance = min(max(request_chance(text), 0.001), 0.999)
    return min(max(_READER_WEIGHT * math.log(chance / (1 - chance)), _READER_LEAST), _READER_MOST)


def _wording_odds(post: Post) -> float:
    addressed = post.to_bot or post.mentions or post.reply_to
    if addressed or post.repost or post.thread not in (None, post.id):
        return -math.inf
    signs = _signs(post)
    if not any(signs[sign] for sign in ("question", "to the room", "seeking", "in trouble")):
        return -math.inf  # such as news, which the reader may take for a report of trouble
    return sum(_WEIGHTS[sign] * value for sign, value in signs.items())


def _signs(post: Post) -> dict[str, float]:
    words = own_words(post.text[:_MOST_READ]).strip().lower().replace("’", "'")
    asking = [part for part in _SENTENCE_END.split(words) if _ASKING.search(part)]
    to_anyone = [part for part in asking if not _TO_ONE_PERSON.search(part)]
    length = len(words.split())
    return {
        "any post": 1,
        "topic": post.thread == post.id,
        "length": math.log(min(max(length, 3), 40) / 10),
        "question": bool(asking),
        "statement in chat": not asking and post.thread != post.id,
        "question with context": bool(asking) and length > 25,
        "self-contained": any(_SELF_CONTAINED.match(part) for part in to_anyone),
        "addressed": bool(_ADDRESSED.match(words)),
        "social": bool(_SOCIAL.search(words)),
        "sharing": bool(_SHARING.search(words)),
        "to the room": bool(_TO_THE_ROOM.search(words)),
        "seeking": bool(_SEEKING.search(words)),
        "in trouble": bool(_IN_TROUBLE.search(words)),
        "to one person": bool(asking) and not to_anyone,
        "follow-up": bool(_FOLLOW_UP.match(words)),
        "hashtag": bool(_HASHTAG.search(words)),
    }
