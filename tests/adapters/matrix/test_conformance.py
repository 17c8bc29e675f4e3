import pytest

from askbot.adapters.matrix import MatrixAdapter, MatrixOptions
from askbot.testing.conformance import AdapterConformance, Driver
from tests.adapters.matrix.app import ENCRYPTED, app_of
from tests.fakes.server import DRIVER_FAULTS
from tests.synapse import SEND, SERVER


class MatrixDriver(Driver):
    stranger = f"@nobody:{SERVER}"

    def __init__(self, rig, ana, ben, ask_in, app):
        self.home, self.host, self.ask_in = rig.home, rig.host, ask_in
        self.ana, self.ben, self.app = ana, ben, app
        self.person, self.bystander = ana.id, ben.id[1:]

    def connect(self):
        return MatrixAdapter(MatrixOptions(**self.home.settings(ask_in=self.ask_in)), self.host)

    async def post(self, text):
        await self.ana.say(self.home.ops, text)

    async def reply(self, receipt, text):
        if self.app:
            await self.app.say(receipt.channel, text, reply_to=receipt.post)
        else:
            await self.ana.say(receipt.channel, text, thread=receipt.thread)

    async def delete(self, post):
        await self.ana.redact(post.channel, post.id)

    async def restrict(self, post):
        await self.home.owner.set(post.channel, "join_rules", join_rule="invite")

    async def edit_bio(self, text):
        await self.ana.call(
            "PUT", f"profile/{self.person}/displayname", {"displayname": f"Ana {text}"}
        )

    async def sent(self):
        events = await self.home.sent()
        if not self.app:
            return [event["content"]["body"] for event in events]
        latest = [e["unsigned"].get("m.relations", {}).get("m.replace", e) for e in events]
        return [(await self.app.read(e["room_id"], e["event_id"]))["body"] for e in latest]

    async def notified(self):
        """A room's members are told of every message in it. A mention is what highlights one."""
        return {
            member.id
            for member in (self.ana, self.ben, self.home.owner)
            for note in await member.notifications()
            for action in note["actions"]
            if action in ({"set_tweak": "highlight"}, {"set_tweak": "highlight", "value": True})
        }

    async def fail(self, fault):
        if fault == "revoked":
            old, self.home.bot = self.home.bot, await self.home.log_in(self.home.bot)
            await old.call("POST", "logout")
        else:
            self.home.fail(SEND, DRIVER_FAULTS[fault])


class TestMatrix(AdapterConformance):
    @pytest.fixture(params=["encrypted dm", "thread"])
    async def driver(self, request, home, rig, ana, ben):
        app = await app_of(ana) if request.param == "encrypted dm" else None
        await rig.direct_room(ana, initial_state=ENCRYPTED if app else [])
        return MatrixDriver(rig, ana, ben, "dm" if app else "thread", app)
