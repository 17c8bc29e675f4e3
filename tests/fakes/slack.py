"""A fake Slack: the Web API, Socket Mode, and the things that people do in a Slack client."""

import asyncio
import itertools
import json
import time
from contextlib import asynccontextmanager

from aiohttp import ClientSession, web

from tests.fakes import slack_blocks
from tests.fakes.slack_api import APP_TOKEN, BOT, BOT_TOKEN, TEAM
from tests.fakes.slack_files import SlackFiles

_CHANNEL_TYPES = {
    "public_channel": ("channel", "channels:history"),
    "private_channel": ("group", "groups:history"),
    "im": ("im", "im:history"),
}


async def until(probe, seconds=20):
    """The first true value of `probe()`."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.01)
    return value


def elements(shown):
    """The buttons and menus of a message or a view."""
    return [node for node in slack_blocks.nodes(shown["blocks"]) if "action_id" in node]


class FakeSlack(SlackFiles):
    """Each event goes to one socket alone. With none, it is lost."""

    patience = 10  # seconds for an acknowledgement. Slack gives 3; tests share a busy machine

    def __init__(self, **options):
        super().__init__(**options)
        self.sockets = []
        self.choose_socket = lambda sockets: sockets[-1]  # Slack promises no particular one
        self.envelopes = []  # (type, payload) of all that was pushed
        self._acks = {}
        self._serial = itertools.count(1)

    def settings(self, **more):
        """An account's keys."""
        return {"url": self.url, "bot_token": BOT_TOKEN, "app_token": APP_TOKEN, **more}

    def routes(self):
        return [*super().routes(), web.get("/socket", self._socket)]

    def apps_connections_open(self, given):
        return {"url": f"ws://127.0.0.1:{self.port}/socket?ticket={next(self._serial)}"}

    async def _socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.sockets.append(socket)
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})
            async for frame in socket:
                ack = json.loads(frame.data)
                if (waiting := self._acks.pop(ack["envelope_id"], None)) and not waiting.done():
                    waiting.set_result(ack.get("payload") or {})
        finally:
            self.sockets.remove(socket)
        return socket

    @asynccontextmanager
    async def second_socket(self):
        """Another program with the app's token, which acknowledges and drops all that it gets."""

        async def swallow(socket):
            async for frame in socket:
                await socket.send_json({"envelope_id": frame.json()["envelope_id"]})

        address = self.apps_connections_open({})["url"]
        async with ClientSession() as session, session.ws_connect(address) as socket:
            await socket.receive_json()
            ours, swallowing = self.sockets[-1], asyncio.create_task(swallow(socket))
            try:
                yield
            finally:
                swallowing.cancel()
        await until(lambda: ours not in self.sockets)

    async def refresh(self):
        """Ask the bot to reconnect, as Slack does every few hours."""
        old = self.sockets[-1]
        await old.send_json({"type": "disconnect", "reason": "refresh_requested"})
        await until(lambda: self.sockets and old not in self.sockets)

    async def push(self, kind, payload):
        """Returns the acknowledgement's payload, or None if none came."""
        self.envelopes.append((kind, payload))
        if not self.sockets:
            return None
        id = f"envelope-{next(self._serial)}"
        ack = self._acks[id] = asyncio.get_running_loop().create_future()
        envelope = {"envelope_id": id, "type": kind, "payload": payload, "retry_attempt": 0}
        await self.choose_socket(self.sockets).send_json(envelope)
        try:
            return await asyncio.wait_for(ack, self.patience)
        except TimeoutError:
            return None

    async def redeliver(self, count=1):
        """The latest envelopes again, all at once and still marked as first attempts."""
        return await asyncio.gather(*(self.push(*each) for each in self.envelopes[-count:]))

    async def event(self, event, **more):
        wrapper = {"type": "event_callback", "token": "unused", "team_id": TEAM, "event": event}
        wrapper |= {"api_app_id": "A00000001", "event_id": f"Ev{next(self._serial):08}"}
        wrapper |= {"event_time": int(self.clock()), "authed_users": [BOT], **more}
        event["event_ts"] = f"{self.clock():.6f}"
        return await self.push("events_api", wrapper)

    async def _message_event(self, channel, event):
        room = self.rooms[channel]
        channel_type, scope = _CHANNEL_TYPES[room.kind]
        event = {**event, "type": "message", "channel": channel}
        mentioned = f"<@{BOT}>" in event.get("text", "") and room.kind != "im"
        events = [event | {"channel_type": channel_type}] * (scope in self.scopes)
        events += [event | {"type": "app_mention"}] * mentioned
        if room.joined:
            shared = {"is_ext_shared_channel": room.external}
            await asyncio.gather(*(self.event(each, **shared) for each in events))

    async def say(self, user, channel, text, thread=None, **fields):
        message = self.write(user, channel, text, thread, **fields)
        await self._message_event(channel, message)
        return message["ts"]

    async def edit(self, channel, ts, text):
        message = self.rooms[channel].messages[ts]
        message |= {"text": text, "edited": {"user": message["user"], "ts": f"{self.clock():.6f}"}}
        await self._message_event(channel, {"subtype": "message_changed", "message": message})

    async def delete(self, channel, ts):
        messages = self.rooms[channel].messages
        if messages[ts].get("reply_count"):
            messages[ts] |= {"subtype": "tombstone", "user": "USLACKBOT", "text": "Deleted."}
            event = {"subtype": "message_changed", "message": messages[ts]}
        else:
            del messages[ts]
            event = {"subtype": "message_deleted", "deleted_ts": ts}
        await self._message_event(channel, event)

    def make_private(self, channel):
        """The channel keeps its id and its members. The app is not told."""
        self.rooms[channel].kind = "private_channel"

    def _gesture(self, user):
        trigger = f"trigger.{next(self._serial)}"
        self.triggers[trigger] = user
        return {"trigger_id": trigger, "response_url": f"{self.url}/hooks/{user}"}

    async def _interact(self, kind, user, **fields):
        who = {"type": kind, "user": {"id": user, "team_id": TEAM}, "team": {"id": TEAM}}
        return await self.push("interactive", who | self._gesture(user) | fields)

    async def command(self, user, channel, text, name="/askbot"):
        """Returns the words that the acknowledgement shows."""
        where = {"team_id": TEAM, "channel_id": channel, "user_id": user}
        payload = {"command": name, "text": text, **where, **self._gesture(user)}
        ack = await self.push("slash_commands", payload)
        self.violations += slack_blocks.message_faults(ack or {})
        return None if ack is None else slack_blocks.shown(ack)

    async def shortcut(self, user, channel, ts):
        about = {"channel": {"id": channel}, "message": self.rooms[channel].messages[ts]}
        return await self._interact("message_action", user, callback_id="askbot:ask", **about)

    async def open_home(self, user):
        self.homes.pop(user, None)
        opened = {"type": "app_home_opened", "user": user, "channel": self.dm(user), "tab": "home"}
        await self.event(opened)
        return await until(lambda: self.homes.get(user))

    async def press(self, user, shown, label):
        """Press a button, or choose from a menu, in one of `sent()` or in a Home view."""
        for element in elements(shown):
            for choice in element.get("options", [element]):
                if label in choice["text"]["text"]:
                    action = element | ({} if choice is element else {"selected_option": choice})
                    where = {"view": shown}
                    if "channel" in shown:
                        where = {"channel": {"id": shown["channel"]}, "message": shown}
                    return await self._interact("block_actions", user, actions=[action], **where)
        raise AssertionError(f"no {label!r} in {slack_blocks.shown(shown)!r}")

    async def submit(self, user, uncheck=(), **entries):
        """Submit a person's open dialog. Fields that are not named stay as they were shown."""
        view, values = self.modals[user], {}
        for block in view["blocks"]:
            element, entry = block["element"], entries.pop(block["block_id"], None)
            match element["type"]:
                case "plain_text_input":
                    state = {"value": entry or element.get("initial_value")}
                case "checkboxes":
                    ticked = [o for o in element["initial_options"] if o["value"] not in uncheck]
                    state = {"selected_options": ticked}
                case "static_select":
                    chosen = [o for o in element["options"] if o["value"] == entry]
                    state = {"selected_option": chosen[0] if entry else element["initial_option"]}
                case "users_select":
                    state = {"selected_user": entry}
                case "multi_users_select":
                    state = {"selected_users": entry or []}
            values[block["block_id"]] = {element["action_id"]: {"type": element["type"], **state}}
        assert not entries, f"the dialog has no {list(entries)}"
        return await self._interact(
            "view_submission", user, view=view | {"state": {"values": values}}
        )
