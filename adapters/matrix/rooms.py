"""Who can see a room, and which rooms the bot joins and reads."""

import asyncio
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.records import PUBLIC
from askbot.contracts.time import MINUTE

from ..connection import Json
from .api import Api, Rejected, path, safe_to_repeat, server_of

OPENED_FOR = "askbot.for"  # in the creation event of a direct room that the bot opened
_OPEN_HISTORY = ("shared", "world_readable")
_PRESENT = ("join", "invite")
_LISTING_KEEPS = 10 * MINUTE  # an upgraded room takes its address with it


@dataclass(frozen=True)
class Room:
    id: str
    seen_at: float = -math.inf
    public_since: float = math.inf  # in milliseconds; what came before is hidden from newcomers
    invite_only: bool = False
    encrypted: bool = False
    partner: str | None = None  # the person, if it began as their direct room with the bot
    members: dict[str, Json] = field(default_factory=dict)  # latest events, but for the bot's
    alone_until: float = 0  # when a third person was first let into a direct room

    @classmethod
    def from_state(cls, id: str, events: Iterable[Json], bot: str, now: float) -> "Room":
        members, state = {}, {}
        for event in events:
            if event["type"] == "m.room.member":
                members[event["state_key"]] = event
            elif event["state_key"] == "":
                state[event["type"].removeprefix("m.room.")] = event
        members.pop(bot, None)
        settings = {kind: event["content"] for kind, event in state.items()}
        rule = settings.get("join_rules", {}).get("join_rule", "invite")
        history = settings.get("history_visibility", {}).get("history_visibility", "shared")
        since = math.inf
        if rule == "public" and history in _OPEN_HISTORY and "encryption" not in state:
            change = state.get("history_visibility", {})
            before = change.get("unsigned", {}).get("prev_content", {}).get("history_visibility")
            since = 0 if before in (None, *_OPEN_HISTORY) else change["origin_server_ts"]
        creator = state["create"]["sender"]
        invite_only = rule == "invite" and history != "world_readable"
        partner = settings["create"].get(OPENED_FOR) if creator == bot else creator
        is_named = settings.get("name", {}).get("name") or settings.get("canonical_alias")
        if not invite_only or (creator != bot and is_named):
            partner = None
        return cls(id, now, since, invite_only, "encryption" in state, partner, members)

    @property
    def public(self) -> bool:
        """Anyone on the server can join it, and then read what was said before."""
        return self.public_since < math.inf

    @property
    def present(self) -> list[str]:
        return [person for person in self.members if self.membership(person) in _PRESENT]

    def membership(self, person: str) -> str | None:
        return self.members[person]["content"].get("membership") if person in self.members else None

    def has_joined(self, person: str) -> bool:
        """Now or earlier. A declined invitation also ends as `leave`."""
        before = self.members.get(person, {}).get("unsigned", {}).get("prev_content", {})
        return "join" in (self.membership(person), before.get("membership"))

    def audience(self, at: float = math.inf) -> str:
        return PUBLIC if self.public and at >= self.public_since else self.id

    def is_private_with(self, person: str, at: float = math.inf) -> bool:
        """Nobody else was in the room or invited to it, at that time in milliseconds."""
        was_alone = person == self.partner and at < self.alone_until
        return self.invite_only and (was_alone or set(self.present) <= {person})


class Rooms:
    def __init__(self, api: Api) -> None:
        self.api, self.options = api, api.options
        self.listed: dict[str, str] = {}  # the names of the joined rooms in the settings, by id
        self.problems: list[str] = []
        self._known: dict[str, Room] = {}
        self._listed_at = -math.inf
        self._joining = asyncio.Lock()

    async def get(self, id: str, fresh: bool = False) -> Room:
        """A public room's state is large, so without `fresh` it is read at most once a minute."""
        known, now = self._known.get(id), self.api.host.now()
        if known and known.public and not fresh and 0 <= now - known.seen_at < MINUTE:
            return known
        if (state := await self.api.get(path("v3/rooms", id, "state"))) is None:
            return known if known and not known.public else Room(id)  # the bot is banned
        bot = (await self.api.me()).user
        room = Room.from_state(id, state, bot, now)
        # Neither `/state` nor `/event` says what an event replaced, but `/context` does.
        changes = [e for e in state if room.public and e["type"] == "m.room.history_visibility"]
        if room.partner and room.membership(room.partner) == "leave":
            changes.append(room.members[room.partner])
        for event in changes:
            where = path("v3/rooms", id, "context", event["event_id"])
            context = await self.api.get(where, limit=0, filter={"lazy_load_members": True})
            event |= context["event"] if context else {}
        room = Room.from_state(id, state, bot, now) if changes else room
        if room.partner and not room.is_private_with(room.partner):
            page = await self.api.messages(id, dir="f", filter={"types": ["m.room.member"]})
            moves = [*page["chunk"], *room.members.values()]
            third = [
                e["origin_server_ts"] for e in moves if e["state_key"] not in (bot, room.partner)
            ]
            room = replace(room, alone_until=min(third))
        self._known[id] = room
        return room

    async def joined(self) -> list[str]:
        return list((await self.api.call("GET", "v3/joined_rooms"))["joined_rooms"])

    async def address(self, name: str) -> str:
        """`ops` and `#ops` are short for `#ops:` and the bot's own server."""
        if name.startswith("!"):
            return name
        server = "" if ":" in name else f":{server_of((await self.api.me()).user)}"
        return f"#{name.removeprefix('#')}{server}"

    async def resolve(self, name: str) -> str:
        if (address := await self.address(name)).startswith("!"):
            return address
        if not (found := await self.api.get(path("v3/directory/room", address))):
            raise Refused(f"there is no room with the address {address}")
        return str(found["room_id"])

    async def join(self, room: str) -> None:
        with safe_to_repeat():
            await self.api.call("POST", path("v3/join", room), {}, rate="joins")

    async def join_listed(self, again: bool = False) -> None:
        """A room that cannot be joined is a problem, and stops no other."""
        async with self._joining:
            now, home = self.api.host.now(), server_of((await self.api.me()).user)
            if not again and 0 <= now - self._listed_at < _LISTING_KEEPS:
                return
            joined, listed, problems, complete = await self.joined(), {}, [], True
            for name in (*self.options.channels, *self.options.private_channels):
                address, id = await self.address(name), None
                try:
                    if (id := await self.resolve(address)) not in joined:
                        await self.join(address)
                    listed[id] = name
                    if name in self.options.channels and not (await self.get(id, True)).public:
                        problems.append(not_public(name))
                except Refused as refusal:
                    cure = "; invite the bot" if isinstance(refusal, Rejected) else ""
                    problems.append(f"cannot join {name}: {refusal}{cure}")
                except RetryLater as error:
                    if id is None and server_of(address) == home:
                        raise  # or its posts would be passed over, as those of an unlisted room
                    problems.append(f"cannot read {name} yet: {error}")
                    earlier = [old for old, known in self.listed.items() if known == name]
                    listed |= dict.fromkeys([id] if id else earlier, name)
                    complete = False
            self.listed, self.problems = listed, problems
            self._listed_at = now if complete else -math.inf

    @property
    def settled(self) -> bool:
        """No listed room is still waiting to be joined."""
        return self._listed_at > -math.inf

    def is_read(self, room: Room) -> bool:
        name = self.listed.get(room.id)
        return name is not None and (room.public or name in self.options.private_channels)


def not_public(name: str) -> str:
    return (
        f"{name} is not read, since it is encrypted, closed to some or hides its history; "
        "list it under `private_channels`"
    )
