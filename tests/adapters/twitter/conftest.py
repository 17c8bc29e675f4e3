import pytest

from askbot.adapters.twitter import TwitterAdapter, TwitterOptions
from askbot.contracts.adapter import Interest
from askbot.contracts.time import SimulatedClock
from askbot.testing.conformance import Driver, Session
from askbot.testing.host import RecordingHost
from tests.fakes.server import DRIVER_FAULTS
from tests.fakes.twitter import FakeX, twitter_spec


class XDriver(Driver):
    def __init__(self, x):
        self.x = x
        self.host = RecordingHost("x", [Interest(campaign="wait", terms=("airport",))], x.clock)
        self.person = x.add_user("alice").id
        self.options = {}
        self.adapters = []
        x.add_user("bystander")

    def connect(self):
        options = TwitterOptions(**self.x.account | self.options)
        self.adapters.append(TwitterAdapter(options, self.host))
        return self.adapters[-1]

    async def post(self, text):
        self.x.add_post("alice", f"@askbot {text}")

    async def reply(self, receipt, text):
        self.x.reply(self.x.post(receipt.post), "alice", text)

    async def delete(self, post):
        self.x.delete(self.x.post(post.id))

    async def sent(self):
        return [tweet.typed for tweet in self.x.sent()]

    async def notified(self):
        return self.x.notified()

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
    driver = XDriver(x)
    yield driver
    for adapter in driver.adapters:
        await adapter.close()


@pytest.fixture
def start(driver):
    """A bot with these options that has made its first poll."""

    async def start(**options):
        driver.options = options
        session = Session(driver)
        await session.catch_up()
        return session

    return start
