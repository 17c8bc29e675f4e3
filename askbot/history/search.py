"""Find the earlier threads that may answer a question, and say whether one surely does."""

import math
import re
from dataclasses import dataclass

import numpy as np

from askbot.contracts.model import Bools
from askbot.contracts.records import Post
from askbot.contracts.time import HOUR

from .ranking import Ranking, rank_threads
from .sameness import same_question
from .store import HistoryView
from .terms import terms
from .text import asks_something, own_words, sentences
from .threads import threads_of

ANSWERS = 3  # from each thread
MOST = 100  # threads from one search
BEHIND_THE_BEST = 0.4  # a thread with less than this share of the best closeness is noise
_LONE_REMARK = 0.45  # a chat is full of remarks that only touch on a topic
_REPLIES_READ = 50
_SEEKING = re.compile(
    r"\b(?:any(?:one|body) (?:know|have|seen|else|here|got|able)|looking for|wondering"
    r"|(?:please|need|pls) help|trying to|how (?:do|can) [iw]|same (?:problem|issue|question|here)"
    r"|(?:i|we) (?:need|want|would like)\b.*\b(?:too|also|as well)|me too)",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    r"\b(?:no idea|not sure|dunno|(?:don|can).?t (?:know|remember|help|say)|following|bump"
    r"|(?:let me|i.?ll|will) (?:check|look|ask|see|try|find out|take a look|have a look|get back)"
    r"|looking into|on (?:pto|holiday|vacation|leave)|out of (?:the )?office|good question"
    r"|thanks?|thx|cheers|that (?:worked|did it|helped)|worked (?:perfectly|great)|lol|haha)\b",
    re.IGNORECASE,
)
_SHORT = 12  # words; a longer sentence says something besides its "thanks" or "not sure"


@dataclass(frozen=True)
class Found:
    """An earlier thread."""

    opener: Post
    answers: tuple[Post, ...]  # oldest first; the opener itself, if it tells rather than asks
    closeness: float  # as in `Ranking`
    score: float
    sure: bool  # it asks the same question, and someone else answered

    @property
    def thread(self) -> str:
        return self.opener.id


def search(view: HistoryView, question: str, limit: int = 3) -> list[Found]:
    """Related threads that hold an answer, best first. None, for a question unlike any."""
    ranking = rank_threads(view, question)
    asked = set(terms(question).tolist())
    found: dict[str, Found] = {}
    close = _close_enough(ranking)
    for looked_at, place in enumerate(np.flatnonzero(close).tolist()):
        if len(found) >= limit and looked_at >= 10:  # far enough down for a sure one too
            break
        opener, *replies = _conversation(view, int(ranking.threads[place]))
        if not (replies or opener.thread) and ranking.closeness[place] < _LONE_REMARK:
            continue
        if answers := _answers(opener, replies[:_REPLIES_READ], asked):
            answered = any(post.author != opener.author for post in answers)
            sure = answered and same_question(question, opener.text)
            closeness, score = float(ranking.closeness[place]), float(ranking.scores[place])
            found.setdefault(opener.id, Found(opener, answers, closeness, score, sure))
    return sorted(found.values(), key=lambda thread: not thread.sure)[:limit]


def _close_enough(ranking: Ranking) -> Bools:
    """The more threads there are, the closer the closest comes by chance."""
    size = min(math.log(ranking.searched + 1), 8)
    floor = np.where(ranking.by_meaning, max(0.22, 0.11 + 0.0275 * size), max(0.2, 0.05 * size))
    best = ranking.closeness.max(initial=0)
    close: Bools = ranking.closeness >= np.maximum(floor, BEHIND_THE_BEST * best)
    return close


def _conversation(view: HistoryView, thread: int) -> list[Post]:
    """A thread's posts. In a chat without threads, replies name the asker soon after."""
    rows = threads_of(view.source).rows(thread)
    posts = view.posts(rows[view.visible(rows)])
    if len(posts) > 1 or (post := posts[0]).thread:
        return posts
    if len(post.mentions) == 1 and not asks_something(post.text):
        before = _nearby(view, post, post.created_at - HOUR, post.created_at)[-_REPLIES_READ:]
        asked = [p for p in before if p.author in post.mentions and asks_something(p.text)]
        return [*asked[-1:], post]
    after = _nearby(view, post, post.created_at, post.created_at + HOUR)[:_REPLIES_READ]
    return [post, *(reply for reply in after if post.author in reply.mentions and reply != post)]


def _nearby(view: HistoryView, post: Post, since: float, before: float) -> list[Post]:
    source = view.source
    channel = source.channels.of([post.channel])
    rows = view.gather(source.by_channel, channel, since=since, before=before).rows
    return [other for other in view.posts(rows) if not other.thread]


def _answers(opener: Post, replies: list[Post], asked: set[int]) -> tuple[Post, ...]:
    """The posts that tell something: others' before the asker's own, then the most on topic."""
    seeks = asks_something(opener.text) or _SEEKING.search(opener.text) or opener.to_bot
    posts = replies if seeks or replies else [opener]
    known = set(terms(opener.text).tolist()) if replies else asked
    telling = [
        post for post in posts if _tells(post, known, 3 if post.author == opener.author else 1)
    ]
    if not telling and not seeks and replies and _tells(opener, asked, 3):
        return (opener,)
    telling.sort(
        key=lambda p: (p.author == opener.author, -len(asked & set(terms(p.text).tolist())))
    )
    return tuple(sorted(telling[:ANSWERS], key=lambda post: post.created_at))


def _tells(post: Post, known: set[int], fewest: int) -> bool:
    """It states something new, besides thanks, a question back, "me too" or "let me check"."""
    if post.repost or post.to_bot:
        return False
    told = " ".join(
        part
        for part in sentences(post.text[:5000])
        if len(part.split()) > _SHORT or not (part.endswith("?") or _NO_ANSWER.search(part))
        if not _SEEKING.search(part)
    )
    news = {term for term in terms(re.sub(r"\+1\b", "", told)).tolist() if term not in known}
    says_no = re.match(r"\W*no\b", own_words(told), re.IGNORECASE)  # "no" is not a term
    return len(news) >= fewest or "://" in told or bool(says_no)
