from contextlib import aclosing

import pytest

from askbot.adapters.discourse import DiscourseAdapter
from askbot.contracts.time import SimulatedClock
from askbot.testing.host import RecordingHost
from tests.fakes.discourse import FakeDiscourse, discourse_spec
from tests.fakes.server import DRIVER_FAULTS
from tests.fakes.server_driver import HttpDriver


class ForumDriver(HttpDriver):
    person = "alice"

    def __init__(self, forum):
        self.forum = forum
        super().__init__(DiscourseAdapter, forum, RecordingHost(clock=forum.clock))
        forum.add_user("Alice")
        forum.add_user("bystander")
        forum.groups = {"staff": ["bystander"], "everyone": ["bystander"]}

    async def post(self, text):
        self.forum.reply(self.forum.add_post("bystander", "Flying today"), "alice", text)

    async def reply(self, receipt, text):
        self.forum.reply(self.forum.post(receipt.post), "alice", text)

    async def delete(self, post):
        self.forum.delete(self.forum.post(post.id))

    async def restrict(self, post):
        self.forum.post(post.id).topic.category.restricted = True

    async def edit_bio(self, text):
        self.forum.users["alice"].profile["bio_raw"] = text

    async def sent(self):
        return [post.raw for post in self.forum.sent()]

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
    async with aclosing(ForumDriver(forum)) as driver:
        yield driver


@pytest.fixture
def start(driver):
    return driver.start
