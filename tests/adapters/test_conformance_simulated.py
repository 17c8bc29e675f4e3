import pytest

from askbot.adapters.mock import MockAdapter, MockOptions
from askbot.adapters.replay import ReplayAdapter, ReplayOptions
from askbot.contracts.adapter import Interest
from askbot.contracts.records import Post, Question
from askbot.contracts.time import DAY, HOUR, MINUTE, SimulatedClock
from askbot.history import History
from askbot.testing.conformance import AdapterConformance, Driver
from askbot.testing.host import RecordingHost

START = 1_700_000_000.0


class SimulatedDriver(Driver):
    """People act when the clock reaches them."""

    scripted = False

    def __init__(self, *interests):
        self.clock = SimulatedClock(START)
        self.host = RecordingHost(interests=interests, clock=self.clock)


class MockDriver(SimulatedDriver):
    """A community in which everyone posts on the topic, and replies."""

    def __init__(self):
        super().__init__(
            Interest(campaign="wait", terms=("airport", "security"), answer="duration")
        )
        self.adapters = []

    def connect(self):
        options = MockOptions(
            people=50,
            posts_per_day=300,
            topic_share=1,
            on_topic_rate=1,
            opt_out_rate=0,
            flag_rate=0,
            unreachable_share=0,
        )
        self.adapters.append(MockAdapter(options, self.host))
        return self.adapters[-1]

    async def post(self, text):
        before, self.clock.now = self.clock.now, self.clock.now + HOUR
        posts = self.adapters[-1].world.posts(before, self.clock.now)
        self.person = next(p.author for p in posts if "airport" in p.text or "security" in p.text)

    async def reply(self, receipt, text):
        self.clock.now += 3 * DAY

    async def sent(self):
        return [message.plain for adapter in self.adapters for message in adapter.sent]


class ReplayDriver(SimulatedDriver):
    """An archive with a question every hour, which one member answers in ten minutes."""

    person = "ana"
    stranger = None
    durable = False

    def connect(self):
        posts, questions = [], []
        for hour in range(1, 6):
            id, at = f"q{hour}", START + hour * HOUR
            questions.append(Question(id, "How is the queue?", "ben", at))
            posts.append(Post(id, "ben", at, "How is the queue?", thread=id))
            posts.append(Post(f"r{hour}", "ana", at + 10 * MINUTE, "Short today.", thread=id))
        return ReplayAdapter(ReplayOptions(history=History(posts), questions=questions), self.host)

    async def post(self, text):
        self.clock.now += HOUR

    async def reply(self, receipt, text):
        self.clock.now += 15 * MINUTE


class TestMock(AdapterConformance):
    @pytest.fixture
    def driver(self):
        return MockDriver()


class TestReplay(AdapterConformance):
    @pytest.fixture
    def driver(self):
        return ReplayDriver()
