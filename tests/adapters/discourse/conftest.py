import pytest

from askbot.adapters.discourse import DiscourseAdapter, DiscourseOptions
from askbot.contracts.time import SimulatedClock
from askbot.testing.conformance import Driver, Session
from askbot.testing.host import RecordingHost
from tests.fakes.discourse import FakeDiscourse, discourse_spec
from tests.fakes.server import DRIVER_FAULTS


class ForumDriver(Driver):
    person = "alice"

    def __init__(self, forum):
        self.forum = forum
        self.host = RecordingHost(clock=forum.clock)
        self.options = {}
        self.adapters = []
        forum.add_user("Alice")
        forum.add_user("bystander")
        forum.groups = {"staff": ["bystander"], "everyone": ["bystander"]}

    def connect(self):
        options = DiscourseOptions(**self.forum.account | self.options)
        self.adapters.append(DiscourseAdapter(options, self.host))
        return self.adapters[-1]

    async def post(self, text):
        self.forum.reply(self.forum.add_post("bystander", "Flying today"), "alice", text)

    async def reply(self, receipt, text):
        self.forum.reply(self.forum.post(receipt.post), "alice", text)

    async def delete(self, post):
        self.forum.delete(self.forum.post(post.id))

    async def sent(self):
        return [post.raw for post in self.forum.sent()]

    async def notified(self):
        return self.forum.notified()

    async def fail(self, fault):
        if fault == "revoked":
            self.forum.api_key = "another"
        else:
            self.forum.fail("POST /posts.json", DRIVER_FAULTS[fault])


@pytest.fixture
async def forum():
    async with FakeDiscourse(discourse_spec(), clock=SimulatedClock(1.8e9)) as forum:
        yield forum


@pytest.fixture
async def driver(forum):
    driver = ForumDriver(forum)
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
