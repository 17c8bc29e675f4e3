import pytest

from askbot.adapters.slack import SlackAdapter, SlackOptions
from askbot.testing.conformance import AdapterConformance, Driver
from askbot.testing.host import RecordingHost
from tests.fakes.server import Fault
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_blocks import shown

FAULTS = {
    "dropped": Fault.ACCEPT_THEN_DROP,
    "throttled": Fault.THROTTLE,
    "throttled bare": Fault.BARE_THROTTLE,
    "unavailable": Fault.HTML_503,
}


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


class SlackDriver(Driver):
    stranger = "UNOBODY00"

    def __init__(self, slack, ask_in):
        self.slack, self.ask_in = slack, ask_in
        self.host = RecordingHost()
        self.person, self.bystander = slack.add_user("ana"), slack.add_user("ben")
        self.channel = slack.add_channel("travel")

    def connect(self):
        return SlackAdapter(SlackOptions(**self.slack.settings(ask_in=self.ask_in)), self.host)

    async def post(self, text):
        await self.slack.say(self.person, self.channel, escaped(text))

    async def reply(self, receipt, text):
        root = receipt.thread.partition(":")[2]
        await self.slack.say(self.person, receipt.channel, escaped(text), root)

    async def delete(self, post):
        await self.slack.delete(*post.id.split(":"))

    async def sent(self):
        return [shown(message) for message in self.slack.sent()]

    async def notified(self):
        return self.slack.notified

    async def fail(self, fault):
        if fault == "revoked":
            self.slack.tokens.clear()
        else:
            self.slack.fail("/api/chat.postMessage", FAULTS[fault])


class TestSlack(AdapterConformance):
    @pytest.fixture(params=["dm", "thread"])
    async def driver(self, request):
        async with FakeSlack() as slack:
            yield SlackDriver(slack, request.param)
