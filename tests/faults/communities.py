"""The fake Discourse and Slack behind one face, so that a scenario runs on both."""

from typing import NamedTuple

from tests.fakes.discourse import FakeDiscourse
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_blocks import shown

QUESTION = "How long was the wait at"


class Ask(NamedTuple):
    """As the platform holds it. `place` is what a reply needs."""

    person: str
    subject: str
    at: float
    place: object


def _subject(text):
    return text.partition(f"{QUESTION} ")[2].partition("?")[0]


class Forum(FakeDiscourse):
    SEND, READ = "POST /posts.json", "GET /*.json"

    def keys(self):
        return self.account | {"adapter": "discourse", "requests_per_minute": 6000}

    def join(self, handle):
        return self.add_user(handle).name

    async def chat(self, person, text):
        self.add_post(person, text)

    async def answer(self, ask, text):
        self.reply(ask.place, ask.person, text)

    async def repeat_events(self):
        """A forum is only polled, and repeats itself whenever a cursor was not stored."""

    def asks(self):
        return [
            Ask(post.topic.members[1].name, _subject(post.raw), post.at, post)
            for post in self.sent()
            if "<!-- askbot ask-" in post.raw
        ]


class Workspace(FakeSlack):
    SEND, READ = "/api/chat.postMessage", "/api/conversations.*"
    patience = 1

    def __init__(self):
        super().__init__(checked=False)
        self.general = self.add_channel("general")

    def keys(self):
        return self.settings(adapter="slack")

    def join(self, handle):
        return self.add_user(handle)

    async def push(self, kind, payload):
        try:
            return await super().push(kind, payload)
        except ConnectionError:  # the bot died a moment ago
            return None

    async def chat(self, person, text):
        await self.say(person, self.general, text)

    async def answer(self, ask, text):
        await self.say(ask.person, self.dm(ask.person), text, ask.place)

    async def repeat_events(self):
        await self.redeliver(3)

    def asks(self):
        return [
            Ask(self.rooms[sent["channel"]].user, _subject(shown(sent)), float(ts), ts)
            for sent in self.sent()
            if sent["metadata"]["event_payload"]["key"].startswith("ask-") and (ts := sent["ts"])
        ]


COMMUNITIES = {"discourse": Forum, "slack": Workspace}
