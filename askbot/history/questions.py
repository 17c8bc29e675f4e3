"""Who really took a question up, and in which conversation."""

import math

import numpy as np

from askbot.contracts.records import Post, Question
from askbot.contracts.time import DAY, HOUR

from .store import History

# Without threads, "soon after" lasts for the channel's next 50 posts, from an hour up to a day.
_SOON_POSTS = 50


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
