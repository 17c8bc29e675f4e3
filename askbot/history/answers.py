"""Find the posts that already answer a question."""

import math
import re
from itertools import pairwise

import numpy as np

from askbot.contracts.records import Post
from askbot.contracts.time import DAY, HOUR

from .retrieval import Matches, match
from .store import HistoryView
from .terms import terms
from .text import asks_something

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_SEEKING = re.compile(
    r"\b(?:any(?:one|body)|looking for|wondering|(?:please|need|pls) help|trying to|how do [iw]"
    r"|(?:i|we) (?:need|want|would like|can.?t|cannot|don.?t know)|no idea|not sure|same problem)",
    re.IGNORECASE,
)


def earlier_answers(view: HistoryView, question_text: str, limit: int = 3) -> list[Post]:
    """Posts that very likely answer a question already. None, unless something is close.

    They are the replies to the same question put earlier, and statements that hold all its terms.
    """
    matches = match(view, question_text)
    asked = set(matches.terms.tolist())
    # Words so common that they would meet in some post by chance say nothing.
    if len(asked) < 2 or (matches.posts > 100 and matches.idf.sum() < math.log(10 * matches.posts)):
        return []
    weights = dict(zip(matches.terms.tolist(), matches.idf / matches.idf.sum(), strict=True))
    answers: dict[str, Post] = {}
    for post in view.posts(matches.best(20)[0]):
        sentences = _SENTENCE_END.split(post.text[:5000])
        seeks = asks_something(post.text) or _SEEKING.search(post.text)
        for passage in (*sentences, *map(" ".join, pairwise(sentences))):
            own = set(terms(passage).tolist())
            held = sum(weights[term] for term in own & asked)
            focus = len(own & asked) / (len(own) or 1)
            if seeks and held >= 0.7 and focus >= 0.5 and len(own & asked) >= 2:
                found = _replies_to(post, matches)
            elif not seeks and len(asked) >= 3 and held >= 0.9 and focus >= 0.2:
                found = [post]
            else:
                continue
            answers |= {answer.id: answer for answer in found if _tells(answer, asked)}
            break
    return list(answers.values())[:limit]


def _tells(post: Post, asked: set[int]) -> bool:
    """It states something that the question does not."""
    told = [part for part in _SENTENCE_END.split(post.text) if not part.endswith("?")]
    statement = " ".join(part for part in told if not _SEEKING.search(part))
    news = set(terms(statement).tolist()) - asked
    return not post.repost and (len(news) >= 2 or "://" in statement)


def _replies_to(question: Post, matches: Matches) -> list[Post]:
    """What others said back, in its thread or soon after to its author: the most on topic first."""
    view, source, since = matches.view, matches.view.source, question.created_at
    opened = view.gather(source.by_thread, source.threads.of([question.id]), since=since).rows
    channel = source.channels.of([question.channel])
    after = view.gather(source.by_channel, channel, since=since, before=since + DAY).rows[:50]
    to_asker = [
        row
        for row, post in zip(after.tolist(), view.posts(after), strict=True)
        if post.reply_to == question.id
        or (
            question.author in post.mentions
            and post.thread == question.thread
            and post.created_at < since + HOUR
        )
    ]
    rows = np.array(list(dict.fromkeys([*opened[:10].tolist(), *to_asker[:3]])), np.intp)
    rows = rows[np.argsort(-matches.scores[rows], kind="stable")]
    return [post for post in view.posts(rows) if post.author != question.author]
