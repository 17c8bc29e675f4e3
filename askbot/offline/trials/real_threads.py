"""What really became of an archive's questions, without askbot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from askbot.contracts.records import Post, Question
from askbot.history import History
from askbot.history.questions import conversation_of, is_threaded, question_post, real_replies
from askbot.history.search import Found, search


@dataclass(frozen=True)
class RealThread:
    question: Post
    replies: list[Post]  # the first of each other person who took it up in time
    after: list[Post]  # the rest of its thread; without threads, what the channel said next
    threaded: bool

    @property
    def wait(self) -> float | None:
        """Seconds until the first reply."""
        return self.replies[0].created_at - self.question.created_at if self.replies else None

    @property
    def outcome(self) -> Literal["replied", "unclear", "silent"]:
        """Unclear if, without threads, the next person to speak addressed nobody."""
        if self.replies:
            return "replied"
        spoke = next((post for post in self.after if post.author != self.question.author), None)
        return "unclear" if spoke and not (self.threaded or spoke.mentions) else "silent"


def real_threads(
    archive: History, questions: Sequence[Question], within: float
) -> list[RealThread]:
    threads = []
    for question in questions:
        asked = question_post(archive, question)
        posts = filter(None, map(archive.get, conversation_of(archive, question)[1:]))
        after = [post for post in posts if post.created_at >= asked.created_at]
        replies = list(real_replies(archive, question, within).values())
        threads.append(RealThread(asked, replies, after, is_threaded(archive, question)))
    return threads


def earlier_threads(
    archive: History, threads: Sequence[RealThread], progress: Callable[[float], None]
) -> list[Found | None]:
    """For each question, the best earlier thread that a search by words finds, if any."""
    found = []
    for done, thread in enumerate(threads):
        asked = thread.question
        found.append(next(iter(search(archive.as_of(asked.created_at), asked.text, 1)), None))
        progress(done / len(threads))
    return found
