"""The questions that members put to the room, and who really answered them."""

import math
import re

import numpy as np

from askbot.contracts.records import Post, Question
from askbot.contracts.time import DAY, HOUR

from .store import History
from .text import own_words

# Without threads, "soon after" lasts for the channel's next 50 posts, from an hour up to a day.
_SOON_POSTS = 50
_FEWEST_WORDS = 4

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[?？])(?=\w)|\n")
_MENTION = re.compile(r"(?<!\w)@(?!(?:here|channel|everyone|all)\b)\w")
_TO_THE_ROOM = re.compile(
    r"\b(?:any|some)(?:one|body| one)\b|\b(?:you (?:all|guys|folks)|y'?all|of you)\b"
    r"|\bany (?:idea|advice|tip|suggestion|recommendation|help|hint|pointer)"
    r"|#(?:help|ask|question|lazyweb)"
)
_FOLLOW_UP = re.compile(
    r"\W*(?:or|and|but|yeah|yes|yep|no|nope|oh|ah|cool|nice|awesome|sweet|great|thanks|lol|haha"
    r"|sounds|very|good idea|wow|hm+)\b"
)
_TO_ONE_PERSON = re.compile(
    r"(?<!how )(?<!what )(?<!where )(?<!which )\b(?:did|are|were|have|will|do) (?:you|u)\b"
    r"(?! (?:know|have any|recommend))|\byour\b"
)
_RHETORICAL = re.compile(
    r"\b(?:who (?:cares|knew|knows\W*$)|guess wh|why (?:not|me|bother)\W*$|what'?s up\W*$"
    r"|how (?:are|r) (?:you|u|y'?all|things)(?: all| guys| doing| today)*\W*$|what could go wrong"
    r"|how(?:'s| is) (?:it going|every)|how (?:cool|great|awesome|hard|dare) |are you kidding"
    r"|any(?:one|body) (?:here|there|around|online|awake)\W*$|isn'?t (?:it|that) \w+\W*$)"
    r"|, (?:right|eh|huh|no|ok|okay|you know)\W*$"
)


def is_real_question(text: str) -> bool:
    """Does it want an answer, from anyone who has one?

    The four filters of Soulier et al., section 5.2, for chat and forums: (1) any sentence of the
    author's own may carry the question mark; (2) it addresses nobody, and links are dropped
    rather than disqualifying; (3) a hashtag or an appeal to the room counts for it but is not
    required; (4) rules stand in for the crowd that judged which questions were rhetorical.
    """
    if "?" not in text and "？" not in text:
        return False
    words = own_words(text).strip().lower().replace("’", "'")
    if _MENTION.match(words):
        return False
    sentences = [sentence for sentence in _SENTENCE_END.split(words) if sentence]
    follows_up = _FOLLOW_UP.match(words)
    for sentence in sentences:
        if not {"?", "？"} & set(sentence[-4:]) or _MENTION.search(sentence):
            continue
        if _RHETORICAL.search(sentence):
            continue
        if _TO_THE_ROOM.search(sentence):
            return True
        enough = len(sentence.split()) >= _FEWEST_WORDS or ("？" in sentence and len(sentence) > 6)
        if enough and not follows_up and not _TO_ONE_PERSON.search(sentence):
            return True
    return False


def real_replies(history: History, question: Question, within: float) -> dict[str, Post]:
    """The first post of each other person who took the question up in time, earliest first."""
    asked = question_post(history, question)
    posts, threaded = _aftermath(history, asked)
    askers = {asked.id, *(post.id for post in posts if post.author == asked.author)}
    replies: dict[str, Post] = {}
    for post in posts:
        in_time = 0 <= post.created_at - asked.created_at <= within
        joined = threaded or asked.author in post.mentions or post.reply_to in askers
        if in_time and joined and post.author != asked.author and not post.repost:
            replies.setdefault(post.author, post)
    return replies


def conversation_of(history: History, question: Question) -> tuple[str, ...]:
    """The ids of the question and of every post that would give its answerers away.

    Without threads that is all that the channel said soon after, whoever said it: hiding only
    the answerers' posts would single them out too.
    """
    posts, _ = _aftermath(history, question_post(history, question))
    return tuple(dict.fromkeys([question.id, *(post.id for post in posts)]))


def is_threaded(history: History, question: Question) -> bool:
    """Would replies to it be in a thread? If not, only those that address its author are found."""
    return _aftermath(history, question_post(history, question))[1]


def question_post(history: History, question: Question) -> Post:
    """The question as it was posted; made from its own fields if the archive lacks it."""
    at = math.inf if question.created_at is None else question.created_at
    return history.get(question.id) or Post(
        question.id, question.author or "", at, question.text, question.channel
    )


def _aftermath(history: History, asked: Post) -> tuple[list[Post], bool]:
    """The posts among which answers are found, and whether they are the question's thread."""
    view = history.everything()
    if thread := view.thread(asked.thread or asked.id):
        return thread, True
    until = asked.created_at + DAY
    # An archive may begin before its platform had threads.
    if history.threads and np.any(history.column("thread")[history.column("time") < until] >= 0):
        return [], True
    channel = history.channels.of([asked.channel])
    rows = view.gather(history.by_channel, channel, since=asked.created_at, before=until).rows
    first_hour = np.count_nonzero(history.column("time")[rows] <= asked.created_at + HOUR)
    return view.posts(rows[: max(_SOON_POSTS + 1, int(first_hour))]), False
