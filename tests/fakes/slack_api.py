"""A Slack workspace's state, and the Web API methods that askbot uses."""

import json
from dataclasses import dataclass, field

from aiohttp import web

from tests.fakes import slack_blocks
from tests.fakes.server import CALL, FakeServer, Spec
from tests.support import ROOT

TEAM, BOT, BOT_ID = "T00000001", "UASKBOT00", "BASKBOT00"
BOT_TOKEN, APP_TOKEN = "xoxb-not-a-real-token", "xapp-not-a-real-token"
MANIFEST = json.loads((ROOT / "adapters/slack/manifest.json").read_text())
_SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "chat.delete": "chat:write",
    "files.info": "files:read",
    **dict.fromkeys(
        ("files.getUploadURLExternal", "files.completeUploadExternal", "files.delete"),
        "files:write",
    ),
    "conversations.join": "channels:join",
    "conversations.list": "channels:read",
    "conversations.open": "im:write",
    "dnd.info": "dnd:read",
    "usergroups.list": "usergroups:read",
    "users.info": "users:read",
    "users.list": "users:read",
}
_SCOPE_FAMILIES = {"public_channel": "channels", "private_channel": "groups", "im": "im"}


def published_spec():
    """The description is from 2021. None where it is not at hand; one test insists on it."""
    file = ROOT.parent / "shared/specs/slack/slack_web_openapi_v2.json"
    newer = ("/apps.connections.open", "/hooks/{id}", "metadata", "include_all_metadata", "team_id")
    newer += ("/files.getUploadURLExternal", "/files.completeUploadExternal", "/files/{id}")
    too_strict = ("additionalProperties", "required", "minItems")
    return Spec(file, newer, too_strict) if file.exists() else None


class SlackError(Exception):
    def __init__(self, code, **details):
        self.body = {"ok": False, "error": code, **details}


@dataclass
class Room:
    id: str
    name: str = ""
    kind: str = "public_channel"
    joined: bool = True
    external: bool = False
    read_only: bool = False
    user: str = ""  # of a direct message
    members: list = field(default_factory=list)  # besides the bot
    messages: dict = field(default_factory=dict)  # by ts, oldest first

    def describe(self):
        if self.kind == "im":
            return {"id": self.id, "is_im": True, "user": self.user}
        return {
            "id": self.id,
            "name": self.name,
            "is_private": self.kind == "private_channel",
            "is_member": self.joined,
            "is_ext_shared": self.external,
        }


class SlackApi(FakeServer):
    def __init__(self, checked=True, **options):
        super().__init__(spec=published_spec() if checked else None, **options)
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.tokens = {BOT_TOKEN, APP_TOKEN}
        self.page_size = 1000
        self.empty_pages = False  # put an empty page, with a cursor, before each real one
        self.users, self.rooms, self.dnd = {}, {}, {}
        self.groups = {}  # each user group's members, by its handle
        self.notified = set()
        self.whispers = []  # (user, text) of what only one person sees
        self.modals, self.homes = {}, {}  # by user
        self.triggers = {}
        self._last_ts = 0
        self.add_user("askbot", is_bot=True)

    def add_user(self, handle, **fields):
        id = f"U{handle.upper():0<8}"
        profile = {"real_name": handle.title(), "email": f"{handle}@example.com"}
        self.users[id] = {"id": id, "team_id": TEAM, "name": handle, "profile": profile}
        self.users[id] |= {"tz": "Europe/Paris", "is_email_confirmed": True, **fields}
        return id

    def add_channel(self, name, private=False, **fields):
        id = f"C{len(self.rooms):08}"
        self.rooms[id] = Room(
            id, name, "private_channel" if private else "public_channel", **fields
        )
        return id

    def dm(self, user):
        id = f"D{user[1:]}"
        return self.rooms.setdefault(id, Room(id, kind="im", user=user)).id

    def write(self, user, channel, text, thread=None, at=None, **fields):
        """Store a message without telling the bot, as if it were written while the bot was down."""
        if at is None:
            self._last_ts = max(self._last_ts + 1, int(self.clock() * 1e6) + 1)
        ts = "{}.{:06}".format(*divmod(self._last_ts if at is None else int(at * 1e6), 10**6))
        messages = self.rooms[channel].messages
        message = {"type": "message", "user": user, "text": text, "ts": ts, **fields}
        if thread:
            root = messages[thread]
            root |= {"thread_ts": thread, "latest_reply": ts}
            root["reply_count"] = root.get("reply_count", 0) + 1
            if user not in (repliers := root.setdefault("reply_users", [])):
                repliers += [user] * (len(repliers) < 5)
                root["reply_users_count"] = root.get("reply_users_count", 0) + 1
            message |= {"thread_ts": thread, "parent_user_id": root["user"]}
        messages[ts] = message
        return message

    def sent(self, channel=None):
        """The bot's messages, each with its `channel`. Files that it shared are left out."""
        found = [
            message | {"channel": room.id}
            for room in self.rooms.values()
            for message in room.messages.values()
            if message["user"] == BOT and channel in (None, room.id) and "files" not in message
        ]
        return sorted(found, key=lambda message: message["ts"])

    def routes(self):
        return [web.route("*", "/api/{method}", self._call), web.post("/hooks/{user}", self._hook)]

    def is_success(self, status, body):
        return body.get("ok")

    def throttled(self):
        headers = {"Retry-After": str(self.retry_after)}
        return web.json_response(SlackError("ratelimited").body, status=429, headers=headers)

    def refuse(self, method, code, times=None):
        self.fail(f"/api/{method}", lambda: web.json_response(SlackError(code).body), times)

    async def _call(self, request):
        method = request.match_info["method"]
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            if token not in self.tokens:
                raise SlackError("invalid_auth")
            if (token == APP_TOKEN) != method.startswith("apps."):
                raise SlackError("not_allowed_token_type")
            self._need(_SCOPES.get(method))
            body = {"ok": True, **getattr(self, method.replace(".", "_"))(request[CALL].arguments)}
        except SlackError as error:
            body = error.body
        return web.json_response(body, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    async def _hook(self, request):
        body = request[CALL].body
        self._check(slack_blocks.message_faults(body))
        self.whispers.append((request.match_info["user"], slack_blocks.shown(body)))
        return web.Response(text="ok")

    def _need(self, scope):
        if scope and scope not in self.scopes:
            raise SlackError("missing_scope", needed=scope)

    def _check(self, faults):
        self.violations += faults
        if faults:
            raise SlackError("invalid_blocks")

    def _room(self, given, scope=None, joined=True):
        room = self.rooms.get(given["channel"])
        if room is None or (room.kind != "public_channel" and not room.joined):
            raise SlackError("channel_not_found")
        self._need(scope and f"{_SCOPE_FAMILIES[room.kind]}:{scope}")
        if joined and not room.joined:
            raise SlackError("not_in_channel")
        return room

    def _page(self, given, key, items):
        cursor = given.get("cursor", "0")
        if self.empty_pages and not cursor.endswith("!"):
            return {key: [], "response_metadata": {"next_cursor": f"{cursor}!"}}
        start = int(cursor.rstrip("!"))
        end = start + min(int(given.get("limit", 100)), self.page_size)
        following = str(end) if end < len(items) else ""
        return {key: items[start:end], "response_metadata": {"next_cursor": following}}

    def _messages(self, given, messages, first=()):
        oldest, latest = float(given.get("oldest", 0)), float(given.get("latest", "inf"))
        edges = (oldest, latest) if given.get("inclusive") else ()
        found = [m for m in messages if oldest < float(m["ts"]) < latest or float(m["ts"]) in edges]
        hidden = () if given.get("include_all_metadata") else ("metadata",)
        found = [{k: v for k, v in m.items() if k not in hidden} for m in (*first, *found)]
        return self._page(given, "messages", found)

    def _profile(self, user):
        if "users:read.email" in self.scopes:
            return user
        return user | {"profile": {k: v for k, v in user["profile"].items() if k != "email"}}

    def auth_test(self, given):
        me = {"user": "askbot", "user_id": BOT, "bot_id": BOT_ID}
        return {"url": "https://acme.slack.example/", "team": "Acme", "team_id": TEAM, **me}

    def users_info(self, given):
        if given["user"] not in self.users:
            raise SlackError("user_not_found")
        return {"user": self._profile(self.users[given["user"]])}

    def users_list(self, given):
        return self._page(given, "members", list(map(self._profile, self.users.values())))

    def dnd_info(self, given):
        start, end = self.dnd.get(given["user"], (1, 1))
        return {"dnd_enabled": end > 1, "next_dnd_start_ts": start, "next_dnd_end_ts": end}

    def users_conversations(self, given):
        kinds = given.get("types", "public_channel").split(",")
        for kind in kinds:
            self._need(f"{_SCOPE_FAMILIES[kind]}:read")
        rooms = [room for room in self.rooms.values() if room.joined and room.kind in kinds]
        return self._page(given, "channels", [room.describe() for room in rooms])

    def conversations_list(self, given):
        rooms = [room for room in self.rooms.values() if room.kind == "public_channel"]
        return self._page(given, "channels", [room.describe() for room in rooms])

    def conversations_info(self, given):
        return {"channel": self._room(given, "read", joined=False).describe()}

    def conversations_members(self, given):
        room = self._room(given, "read", joined=False)
        return self._page(given, "members", [*room.members, *[BOT] * room.joined])

    def usergroups_list(self, given):
        groups = [
            {"id": f"S{number:08}", "handle": handle, "name": handle.title()}
            | ({"users": users} if given.get("include_users") else {})
            for number, (handle, users) in enumerate(self.groups.items())
        ]
        return {"usergroups": groups}

    def conversations_join(self, given):
        room = self._room(given, joined=False)
        room.joined = True
        return {"channel": room.describe()}

    def conversations_open(self, given):
        if self.users_info({"user": given["users"]})["user"].get("deleted"):
            raise SlackError("user_disabled")
        return {"channel": {"id": self.dm(given["users"])}}

    def conversations_history(self, given):
        messages = sorted(self._room(given, "history").messages.items(), reverse=True)
        listed = [
            message
            for ts, message in messages
            if message.get("thread_ts", ts) == ts or message.get("subtype") == "thread_broadcast"
        ]
        return self._messages(given, listed)

    def conversations_replies(self, given):
        messages, root = self._room(given, "history").messages, given["ts"]
        if root not in messages:
            raise SlackError("thread_not_found")
        replies = [m for ts, m in messages.items() if m.get("thread_ts") == root != ts]
        return self._messages(given, replies, first=[messages[root]])

    def chat_postMessage(self, given):
        room = self._room(given)
        if room.read_only:
            raise SlackError("restricted_action_read_only_channel")
        self._check(slack_blocks.message_faults(given))
        if given.get("unfurl_links") is not False or given.get("unfurl_media") is not False:
            self.violations.append("a message of the bot's may unfurl links")
        thread = given.get("thread_ts")
        if thread not in room.messages:  # under a deleted message, it lands at the top level
            thread = None
        kept = {key: given[key] for key in ("blocks", "metadata") if key in given}
        message = self.write(BOT, room.id, given["text"], thread, bot_id=BOT_ID, **kept)
        self.notified |= slack_blocks.notified(given)
        return {"channel": room.id, "ts": message["ts"], "message": message}

    def chat_update(self, given):
        message = self._room(given).messages.get(given["ts"])
        if message is None or message["user"] != BOT:
            raise SlackError("cant_update_message" if message else "message_not_found")
        self._check(slack_blocks.message_faults(given))
        message |= {key: given[key] for key in ("text", "blocks", "metadata") if key in given}
        self.notified |= slack_blocks.notified(given)
        return {"channel": given["channel"], "ts": given["ts"], "text": given["text"]}

    def chat_delete(self, given):
        messages = self._room(given).messages
        if messages.get(given["ts"], {}).get("user") != BOT:
            raise SlackError("message_not_found")
        del messages[given["ts"]]
        return {"channel": given["channel"], "ts": given["ts"]}

    def chat_postEphemeral(self, given):
        self._room(given)
        self._check(slack_blocks.message_faults(given))
        self.whispers.append((given["user"], slack_blocks.shown(given)))
        return {"message_ts": f"{self.clock():.6f}"}

    def views_open(self, given):
        if given["trigger_id"] not in self.triggers:
            raise SlackError("exchanged_trigger_id")
        self._check(slack_blocks.view_faults(given["view"]))
        self.modals[self.triggers.pop(given["trigger_id"])] = given["view"]
        return {}

    def views_publish(self, given):
        self._check(slack_blocks.view_faults(given["view"]))
        self.homes[given["user_id"]] = given["view"]
        return {}
