"""The mock platform's side of the adapter contract."""

import math
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from random import Random
from zlib import crc32

from askbot.contracts.adapter import Adapter, Batch, Finding, Host
from askbot.contracts.answers import Value
from askbot.contracts.errors import (
    AccountUnusable,
    InputError,
    OutcomeUnknown,
    Refused,
    RetryLater,
    suggest,
)
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.records import PUBLIC, Person, Post
from askbot.contracts.time import DAY, WEEK

from . import groups
from .options import MockOptions
from .reactions import Approach, Reaction, react
from .topics import KINDS
from .world import World

_REMEMBERED = 10_000  # messages
_RATE_LIMIT = 30.0
_AT = attrgetter("at")


class MockAdapter(Adapter):
    """A cursor is a time. `sent` holds the latest messages that reached the platform."""

    Options = MockOptions
    options: MockOptions

    def __init__(self, options: MockOptions, host: Host) -> None:
        super().__init__(options, host)
        self.sent: deque[Message] = deque(maxlen=_REMEMBERED)
        self._receipts: dict[str, Receipt] = {}
        self._approaches: dict[int, list[Approach]] = {}  # the last week's, for each person
        self._reactions: list[Reaction] = []  # in order of time
        self._flags: list[float] = []
        self._suspended_at = math.inf
        self._introduced: set[str] = set()
        self._polled: float | None = None
        self._faults = Random(options.seed)

    @cached_property
    def world(self) -> World:
        return World(self.options, self.host.interests)

    def truth(self, campaign: str, subject: str, at: float) -> Value:
        """The hidden answer that replies scatter around; for a poll, that of the whole group."""
        topics = {topic.name: topic for topic in self.world.topics}
        if campaign not in topics:
            raise InputError(f"the mock has no topic '{campaign}'. {suggest(campaign, topics)}")
        topic = topics[campaign]
        if topic.interest.audience:
            return groups.group_view(self.world.people, topic, at)
        return topic.truth(self.options.seed, subject if topic.interest.subjects else "", at)

    async def poll(self, cursor: str | None) -> Batch:
        if self._fails("poll"):
            raise RetryLater("the mock platform is briefly down")
        now = self.host.now()
        after = now if cursor is None else float(cursor)
        resuming = after != self._polled  # after a restart, or a batch that was not stored
        if resuming:
            self._introduced.clear()
        if resuming or self.host.now() > now:  # on a running clock, other workers may be sending
            for receipt in await self.host.conversations():
                self._provoke(receipt)
        until = self._polled = max(after, min(now, after + DAY))
        del self._reactions[: self._count(after - WEEK)]
        due = self._reactions[self._count(after) : self._count(until)]
        replies = [reaction.post for reaction in due if reaction.post]
        posts = self.world.posts(after, until) + replies
        return self._batch(posts, until, now, flags=len(due) - len(replies))

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        now = self.host.now()
        earliest = math.nextafter(max(since, now - self.options.history), -math.inf)
        after = earliest if cursor is None else float(cursor)
        if cursor is None:
            self._introduced.clear()
        until = min(now, after + DAY)
        return self._batch(self.world.posts(after, until), until, now)

    def _batch(self, posts: list[Post], until: float, now: float, flags: int = 0) -> Batch:
        new = sorted({post.author for post in posts} - self._introduced)
        self._introduced.update(new)
        people = [self._profile(person) for person in new]
        return Batch(posts=posts, people=people, cursor=repr(until), more=until < now, flags=flags)

    def _count(self, until: float) -> int:
        return bisect_right(self._reactions, until, key=_AT)

    def next_event(self) -> float:
        return min(self.next_reply(), self.world.next_post(self._polled or self.host.now()))

    def next_reply(self) -> float:
        index = self._count(self._polled or self.host.now())
        return self._reactions[index].at if index < len(self._reactions) else math.inf

    async def send(self, message: Message) -> Receipt:
        if self.host.now() >= self._suspended_at:
            raise AccountUnusable("the account is suspended: too many people reported it as spam")
        people = self.world.people
        person = people.numbers.get(message.to or "", -1)
        if message.purpose == "ask" and (person < 0 or people.barrier[person] == "closed"):
            raise Refused(f"{message.to} does not take direct messages")
        failed = self._fails("send")
        if not failed or self._faults.random() < 0.5:  # half of the failed sends still arrive
            receipt = self._deliver(message, person)
            if not failed:
                return receipt
        raise OutcomeUnknown("the mock platform dropped the connection")

    def _deliver(self, message: Message, person: int) -> Receipt:
        post_id = f"bot_{message.key}"
        choices = tuple(action.label for action in message.actions if action.name == "vote")
        if message.purpose in ("ask", "call"):
            now = round(self.host.now() * 1000)
            earlier = len(self._lately(person, now)) if person >= 0 else 0
            serial = crc32(message.key.encode())
            wanted = KINDS.index(message.answer) if message.answer in KINDS else -1, len(choices)
            post_id = Approach(now, person, *self._about(message), earlier, serial, *wanted).post_id
        if message.direct:
            receipt = Receipt(post_id, f"dm-{message.to}", audience=f"dm-{message.to}")
        else:
            receipt = Receipt(post_id, message.channel, message.thread or post_id, PUBLIC)
        self.sent.append(message)
        self._receipts[message.key] = receipt
        if len(self._receipts) > _REMEMBERED:
            del self._receipts[next(iter(self._receipts))]
        self._provoke(receipt, choices)
        return receipt

    def _about(self, message: Message) -> tuple[int, int]:
        """A message's topic and subject: its campaign's, or else what its words suggest."""
        topics = self.world.topics
        scores = [
            math.inf
            if topic.name == message.campaign
            else (not topic.interest.audience) * topic.mentions_in(message.plain)
            for topic in topics
        ]
        if not max(scores):
            return -1, -1
        best = scores.index(max(scores))
        subjects = topics[best].subjects
        return best, subjects.index(message.subject) if message.subject in subjects else -1

    def _lately(self, person: int, milliseconds: float) -> list[Approach]:
        since = milliseconds - WEEK * 1000
        recent = [a for a in self._approaches.get(person, ()) if a.milliseconds > since]
        self._approaches[person] = recent
        return recent

    def _provoke(self, receipt: Receipt, choices: tuple[str, ...] = ()) -> None:
        """Schedule what a message leads to, once."""
        approach = Approach.from_id(receipt.post)
        if approach is None:
            return
        now = self.host.now() * 1000
        known = self._lately(approach.person, now)
        if approach in known or approach.milliseconds <= now - WEEK * 1000:
            return
        known.append(approach)
        for reaction in react(self.world, approach, receipt, choices):
            insort(self._reactions, reaction, key=_AT)
            if reaction.post is None:
                flags = [*(at for at in self._flags if at > reaction.at - WEEK), reaction.at]
                self._flags = sorted(flags)
                if len(flags) >= (limit := self.options.flags_to_suspend):
                    self._suspended_at = min(self._suspended_at, self._flags[limit - 1])

    def _fails(self, endpoint: str) -> bool:
        """Inject faults: raise a rate limit, or say that this call is to fail."""
        if self._faults.random() < self.options.rate_limit_rate:
            raise RetryLater(f"the mock platform is rate limiting {endpoint}", _RATE_LIMIT)
        return self._faults.random() < self.options.failure_rate

    async def find(self, message: Message) -> Receipt | None:
        return self._receipts.get(message.key)

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        return [self._profile(person) for person in ids]

    async def members(self, name: str, group: bool = False) -> Sequence[Person]:
        return [self.world.people.profile(n) for n in groups.members(self.world.people, name)]

    def _profile(self, person: str) -> Person:
        number = self.world.people.numbers.get(person)
        return (
            Person(person, deactivated=True)
            if number is None
            else self.world.people.profile(number)
        )

    async def check(self) -> Sequence[Finding]:
        return [Finding(True, f"{self.options.people:,} simulated people; nobody real is asked")]
