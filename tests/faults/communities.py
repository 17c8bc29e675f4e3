"""The fake Discourse, Slack and X behind one face, so that a scenario runs on each."""

import asyncio
from typing import NamedTuple

from askbot.contracts.messages import STOP_PHRASE
from tests.fakes.discourse import FakeDiscourse
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_blocks import shown
from tests.fakes.twitter import FakeX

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
    CHANNEL = "general"

    def account_keys(self):
        return self.account | {"adapter": "discourse", "requests_per_minute": 6000}

    def join(self, handle):
        return self.add_user(handle).name

    async def chat(self, person, text):
        self.add_post(person, text)

    async def answer(self, ask, text):
        self.reply(ask.place, ask.person, text)

    async def repeat_events(self):
        """A forum is only polled, and repeats itself whenever a cursor was not stored."""

    async def press_stop(self, ask):
        return False

    def texts_sent(self, kind):
        return [post.raw for post in self.sent() if f"<!-- askbot {kind}-" in post.raw]

    def asks(self):
        return [
            Ask(post.topic.members[1].name, _subject(post.raw), post.at, post)
            for post in self.sent()
            if "<!-- askbot ask-" in post.raw
        ]


class Workspace(FakeSlack):
    SEND, READ = "/api/chat.postMessage", "/api/conversations.*"
    CHANNEL = "general"
    patience = 1

    def __init__(self):
        super().__init__(checked=False)
        self.general = self.add_channel("general")

    def account_keys(self):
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
        events = [each for each in self.envelopes[-3:] if each[0] == "events_api"]
        await asyncio.gather(*(self.push(*each) for each in events))

    async def press_stop(self, ask):
        """A stop that leaves no message of theirs. False unless the bot acknowledged it."""
        return await self.command(ask.person, self.general, "stop") is not None

    def texts_sent(self, kind, to=None):
        return [
            shown(sent)
            for sent in self.sent()
            if sent["metadata"]["event_payload"]["key"].startswith(f"{kind}-")
            if to in (None, self.rooms[sent["channel"]].user)
        ]

    def asks(self):
        return [
            Ask(self.rooms[sent["channel"]].user, _subject(shown(sent)), float(ts), ts)
            for sent in self.sent()
            if sent["metadata"]["event_payload"]["key"].startswith("ask-") and (ts := sent["ts"])
        ]


class Timeline(FakeX):
    """The bot may only reply to those who address it, so everyone here does."""

    SEND, READ = "POST /2/tweets", "GET /2/*"
    CHANNEL = "timeline"

    def account_keys(self):
        return self.account | {"adapter": "twitter", "daily_budget": 1000}

    def join(self, handle):
        return self.add_user(handle).id

    def _username(self, person):
        return next(user.handle for user in self.users.values() if user.id == person)

    async def chat(self, person, text):
        self.add_post(self._username(person), f"@askbot {text}")

    async def answer(self, ask, text):
        self.reply(ask.place, self._username(ask.person), text)

    async def repeat_events(self):
        """X is only polled."""

    async def press_stop(self, ask):
        return False

    def texts_sent(self, kind):
        assert kind == "answer", "posts on X hold no key"
        return [tweet.text for tweet in self.sent() if tweet.parent is None]

    def asks(self):
        return [
            Ask(tweet.parent.author.id, _subject(tweet.text), tweet.at, tweet)
            for tweet in self.sent()
            if tweet.parent and QUESTION in tweet.text and STOP_PHRASE in tweet.text
        ]


COMMUNITIES = {"discourse": Forum, "slack": Workspace, "x": Timeline}
