"""A real Synapse, behind a proxy that spoils requests, with the face of the other communities."""

import asyncio

from tests.adapters.matrix.app import ENCRYPTED, app_of
from tests.faults.communities import Ask, _subject
from tests.synapse import SEND, Homeserver

MEMBERS, ENCRYPTING = 8, 3


class MatrixCommunity(Homeserver):
    """Some members have opened an encrypted room. The others must be invited to one."""

    SEND, READ = SEND, "GET /_matrix/*"

    async def __aenter__(self):
        await super().__aenter__()
        self.CHANNEL = self.address
        self.members, self.apps, self._sent = {}, {}, {}
        self._apps_in_use = asyncio.Lock()
        for number in range(MEMBERS):
            member = await self.member(f"member{number}")
            self.members[member.id] = member
            if number < ENCRYPTING:
                self.apps[member.id] = await app_of(member)
                await member.open_direct(self.bot, initial_state=ENCRYPTED)
        self._unused = iter(self.members)
        self.after.append(self._read_back)
        return self

    def account_keys(self):
        return self.settings(adapter="matrix")

    def join(self, handle):
        return next(self._unused)

    async def chat(self, person, text):
        await self.members[person].say(self.ops, text)

    async def answer(self, ask, text):
        room, event = ask.place
        if app := self.apps.get(ask.person):
            async with self._apps_in_use:
                await app.say(room, text, reply_to=event)
        else:
            await self.members[ask.person].join(room)
            await self.members[ask.person].say(room, text, thread=event)

    async def repeat_events(self):
        """The listener and the poller each bring every event."""

    async def press_stop(self, ask):
        return False

    async def _read_back(self, call):
        """After each send, learn from the server what that room now holds."""
        for event in await self.sent(call.path.split("/")[5]) if call.matches(SEND) else ():
            if event["event_id"] not in self._sent:
                stamp, content = event["content"]["askbot.message"], event["content"]
                if event["type"] == "m.room.encrypted":
                    async with self._apps_in_use:
                        app = self.apps[stamp["to"]]
                        content = await app.read(event["room_id"], event["event_id"])
                self._sent[event["event_id"]] = event | stamp | {"text": content["body"]}

    def _of_kind(self, kind):
        return [sent for sent in self._sent.values() if sent["key"].startswith(f"{kind}-")]

    def texts_sent(self, kind, to=None):
        return [sent["text"] for sent in self._of_kind(kind) if to in (None, sent["to"])]

    def asks(self):
        return [
            Ask(
                sent["to"],
                _subject(sent["text"]),
                sent["origin_server_ts"] / 1000,
                (sent["room_id"], sent["event_id"]),
            )
            for sent in self._of_kind("ask")
        ]
