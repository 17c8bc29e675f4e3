from contextlib import aclosing

import pytest

from askbot.adapters.twitter import TwitterAdapter
from askbot.contracts.adapter import Interest
from askbot.contracts.time import SimulatedClock
from askbot.testing.host import RecordingHost
from tests.fakes.server import DRIVER_FAULTS
from tests.fakes.server_driver import HttpDriver
from tests.fakes.twitter import FakeX, twitter_spec


class XDriver(HttpDriver):
    def __init__(self, x):
        self.x = x
        interests = [Interest(campaign="wait", terms=("airport",))]
        super().__init__(TwitterAdapter, x, RecordingHost("x", interests, x.clock))
        self.person = x.add_user("alice").id
        x.add_user("bystander")

    async def post(self, text):
        self.x.add_post("alice", f"@askbot {text}")

    async def reply(self, receipt, text):
        self.x.reply(self.x.post(receipt.post), "alice", text)

    async def delete(self, post):
        self.x.delete(self.x.post(post.id))

    async def restrict(self, post):
        self.x.users["alice"].protected = True

    async def edit_bio(self, text):
        self.x.users["alice"].bio = text

    async def sent(self):
        return [tweet.typed for tweet in self.x.sent()]

    async def fail(self, fault):
        if fault == "revoked":
            self.x.keys["access_token"] = "another"
        else:
            self.x.fail("POST /2/tweets", DRIVER_FAULTS[fault])


@pytest.fixture
async def x():
    async with FakeX(twitter_spec(), clock=SimulatedClock(1.8e9)) as x:
        yield x


@pytest.fixture
async def driver(x):
    async with aclosing(XDriver(x)) as driver:
        yield driver


@pytest.fixture
def start(driver):
    return driver.start
