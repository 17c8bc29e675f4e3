"""A platform that a test scripts by hand. It outlives the bot, so the bot can be restarted."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from msgspec.structs import replace
from pydantic import InstanceOf

from askbot.contracts.adapter import Adapter, Batch, Host, Rules, SentPage
from askbot.contracts.errors import OutcomeUnknown, Refused
from askbot.contracts.messages import Message, Receipt, Trace
from askbot.contracts.options import Options
from askbot.contracts.records import Person, Post
from askbot.contracts.time import Clock


class ScriptedPlatform:
    """Errors put in `send_faults`, `poll_faults` and `audit_faults` are raised, one a call.

    A send that raises `OutcomeUnknown("arrived")` is delivered all the same. `events` is what
    polls serve; only `audit` finds what is in `vanished` and `edited`, by id.
    """

    def __init__(self, clock: Clock, **rules: Any) -> None:
        self.clock, self.rules = clock, Rules(**rules)
        self.people: dict[str, Person] = {}
        self.members: dict[str, list[str]] = {}  # of each channel or group
        self.events: list[Post | str | Batch] = []  # a string is the id of a deleted post
        self.vanished: set[str] = set()
        self.edited: dict[str, Post] = {}
        self.sent: list[Message] = []
        self.sent_at: dict[str, float] = {}
        self.receipts: dict[str, Receipt] = {}
        self.send_faults: list[BaseException] = []
        self.poll_faults: list[BaseException] = []
        self.audit_faults: list[BaseException] = []
        self._ids = count(1)

    def join(self, person: str, **profile: Any) -> None:
        self.people[person] = replace(Person(person, person.title(), person), **profile)

    def post(self, author: str, text: str, **fields: Any) -> Post:
        if author not in self.people:
            self.join(author)
        post = replace(Post(f"p{next(self._ids)}", author, self.clock(), text, "general"), **fields)
        self.events.append(post)
        return post

    def tell(self, author: str, text: str, **fields: Any) -> Post:
        """A private message to the bot."""
        private = {"channel": f"dm-{author}", "audience": f"dm-{author}"}
        return self.post(author, text, to_bot=True, direct=True, **private | fields)

    def reply(self, message: Message, text: str, author: str | None = None) -> Post:
        receipt = self.receipts[message.key]
        place = {"channel": receipt.channel, "thread": receipt.thread, "reply_to": receipt.post}
        say = self.tell if message.direct else partial(self.post, to_bot=True)
        return say(author or message.to or "", text, **place)

    def sent_as(self, purpose: str) -> list[Message]:
        return [message for message in self.sent if message.purpose == purpose]

    @property
    def asks(self) -> list[Message]:
        return self.sent_as("ask")

    @property
    def asked(self) -> list[str | None]:
        return [message.to for message in self.asks]


class ScriptedOptions(Options):
    platform: InstanceOf[ScriptedPlatform]


class ScriptedAdapter(Adapter):
    Options = ScriptedOptions

    def __init__(self, options: ScriptedOptions, host: Host) -> None:
        super().__init__(options, host)
        self.platform, self.rules = options.platform, options.platform.rules

    async def poll(self, cursor: str | None) -> Batch:
        if self.platform.poll_faults:
            raise self.platform.poll_faults.pop(0)
        events = self.platform.events[int(cursor or 0) :]
        posts = [event for event in events if isinstance(event, Post)]
        batches = [event for event in events if isinstance(event, Batch)]
        return Batch(
            closed_channels=[name for batch in batches for name in batch.closed_channels],
            closed_threads=[name for batch in batches for name in batch.closed_threads],
            invitees=[person for batch in batches for person in batch.invitees],
            warnings=batches[-1].warnings if batches else None,
            posts=posts,
            deleted=[event for event in events if isinstance(event, str)],
            people=await self.people([post.author for post in posts]),
            cursor=str(len(self.platform.events)),
        )

    async def audit(self, posts: Sequence[Post]) -> Batch:
        if self.platform.audit_faults:
            raise self.platform.audit_faults.pop(0)
        edited, vanished = self.platform.edited, self.platform.vanished
        return Batch(
            posts=[edited[post.id] for post in posts if post.id in edited],
            deleted=[post.id for post in posts if post.id in vanished],
        )

    async def send(self, message: Message) -> Receipt:
        fault = self.platform.send_faults.pop(0) if self.platform.send_faults else None
        if fault and not (isinstance(fault, OutcomeUnknown) and str(fault) == "arrived"):
            raise fault
        post = message.replaces or f"bot{len(self.platform.sent)}"
        channel = f"dm-{message.to}" if message.direct else message.channel
        self.platform.sent.append(message)
        self.platform.sent_at[message.key] = self.platform.clock()
        self.platform.receipts[message.key] = Receipt(post, channel, message.thread or post)
        if fault:
            raise fault
        return self.platform.receipts[message.key]

    async def find(self, message: Message) -> Receipt | None:
        return self.platform.receipts.get(message.key)

    async def sent_since(self, since: float, cursor: str | None) -> SentPage:
        sent_at, receipts = self.platform.sent_at, self.platform.receipts
        posted = (m for m in self.platform.sent if not m.replaces and sent_at[m.key] > since)
        return SentPage([Trace(m.key, sent_at[m.key], receipts[m.key], m.to) for m in posted])

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        return [self.platform.people.get(one) or Person(one, deactivated=True) for one in ids]

    async def members(self, name: str, group: bool = False) -> Sequence[Person]:
        if name not in self.platform.members:
            raise Refused(f"there is no {'group' if group else 'channel'} '{name}'")
        return await self.people(self.platform.members[name])

    def draft_link(self, message: Message) -> str:
        return f"https://example.com/compose/{message.key}"
