"""A real archive played back. Someone who is asked replies only if they really did."""

import heapq
import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from pydantic import InstanceOf

from askbot.contracts.adapter import Adapter, Batch, Host
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.options import Options
from askbot.contracts.records import PUBLIC, Person, Post, Question
from askbot.contracts.time import MINUTE
from askbot.history import History
from askbot.history.archive.files import load_history, read_questions
from askbot.history.questions import question_post, real_replies
from askbot.reading.requests import find_questions

_PAGE = 20_000
_TIME = attrgetter("created_at")


class ReplayOptions(Options):
    history: InstanceOf[History] | Path
    questions: tuple[InstanceOf[Question], ...] | Path | None = None  # None: find them
    posts: bool = True  # if not, it gives only replies, to a bot that reads the archive in place


class ReplayAdapter(Adapter):
    """A cursor is two counts: of the archive's posts and of the replies that were given out."""

    Options = ReplayOptions
    options: ReplayOptions

    def __init__(self, options: ReplayOptions, host: Host) -> None:
        super().__init__(options, host)
        self._receipts: dict[str, Receipt] = {}
        self._coming: list[tuple[float, int, Post]] = []
        self._arrived: list[Post] = []

    @cached_property
    def archive(self) -> History:
        return load_history(self.options.history)

    @cached_property
    def questions(self) -> dict[str, Question]:
        given = self.options.questions
        if given is None:
            return {question.id: question for question in find_questions(self.archive)}
        return {q.id: q for q in (read_questions(given) if isinstance(given, Path) else given)}

    @cached_property
    def _posts(self) -> list[Post]:
        return list(self.archive) if self.options.posts else []

    async def poll(self, cursor: str | None) -> Batch:
        now = self.host.now()
        while self._coming and self._coming[0][0] <= now:
            self._arrived.append(heapq.heappop(self._coming)[2])
        present = bisect_right(self._posts, now, key=_TIME)
        start, replies = map(int, cursor.split(":")) if cursor else (present, 0)
        end = max(start, min(present, start + _PAGE))
        posts = [*self._posts[start:end], *self._arrived[replies:]]
        return self._batch(posts, f"{end}:{len(self._arrived)}", more=end < present)

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        present = bisect_right(self._posts, self.host.now(), key=_TIME)
        start = int(cursor) if cursor else bisect_left(self._posts, since, key=_TIME)
        end = min(present, start + _PAGE)
        return self._batch(self._posts[start:end], str(end), more=end < present)

    def _batch(self, posts: list[Post], cursor: str, *, more: bool) -> Batch:
        known = self.archive.people
        authors = dict.fromkeys(post.author for post in posts) if known else {}
        people = [known[author] for author in authors if author in known]
        return Batch(posts=posts, people=people, cursor=cursor, more=more)

    async def send(self, message: Message) -> Receipt:
        number = len(self._receipts)
        channel = f"dm-{message.to}" if message.direct else message.channel
        audience = channel if message.direct else PUBLIC
        receipt = Receipt(f"askbot-{number}", channel, audience=audience)
        self._receipts[message.key] = receipt
        question = self.questions.get(message.origin or "")
        labels = {action.name: action.label for action in message.actions}
        if message.purpose == "notice" and {"stop", "private"} <= labels.keys():
            # Their words were never meant for a bot, so they were no stop. Silence here would
            # keep them from being asked for the rest of the replay.
            self._reply(receipt, Post("no-stop", message.to or "", 0, labels["private"]), MINUTE)
        if message.purpose != "ask" or question is None:
            return receipt
        if real := real_replies(self.archive, question, math.inf).get(message.to or ""):
            asked_at = question_post(self.archive, question).created_at
            self._reply(receipt, real, real.created_at - asked_at)
        return receipt

    def _reply(self, to: Receipt, said: Post, delay: float) -> None:
        reply = Post(
            id=f"{to.post}-{said.id}",
            author=said.author,
            created_at=self.host.now() + delay,
            text=said.text,
            channel=f"dm-{said.author}",
            reply_to=to.post,
            audience=f"dm-{said.author}",
            url=said.url,
            to_bot=True,
            direct=True,
        )
        heapq.heappush(self._coming, (reply.created_at, len(self._receipts), reply))

    async def find(self, message: Message) -> Receipt | None:
        return self._receipts.get(message.key)

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        return [self.archive.people.get(person) or Person(person) for person in ids]

    def next_event(self) -> float:
        """Only replies count: the archive's own posts can wait for the next poll."""
        return self._coming[0][0] if self._coming else math.inf
