"""Direct rooms. The server never drops a repeated `createRoom`, so the bot looks first."""

import asyncio
from collections import defaultdict

from ..connection import Json
from .api import path, safe_to_repeat
from .rooms import OPENED_FOR, Room, Rooms

MEGOLM = "m.megolm.v1.aes-sha2"
_TOPIC = "A bot has a message for you. Accept to read it, or decline to be left alone for a month."


class DirectRooms:
    def __init__(self, rooms: Rooms) -> None:
        self.rooms, self.api = rooms, rooms.api
        self.groups: set[str] = set()  # joined rooms that are known to be nobody's direct room
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def index(self) -> dict[str, list[str]]:
        """Each person's rooms, oldest first.

        `m.direct` holds them, and only clients write it. It is mended from the joined rooms, which
        finds one that someone else opened, or that was made just before a crash.
        """
        stored = await self.api.account_data("m.direct")
        index = {person: list(ids) for person, ids in stored.items() if isinstance(ids, list)}
        known = self.groups.union(*index.values())
        for id in await self.rooms.joined():
            if id not in known:
                room = await self.rooms.get(id)
                if room.partner:
                    index.setdefault(room.partner, []).append(id)
                else:
                    self.groups.add(id)
        if index != stored:
            await self.api.set_account_data("m.direct", index)
        return index

    async def of(self, person: str, index: dict[str, list[str]] | None = None) -> list[Room]:
        """Newest first, whether or not they are still private."""
        ids = (await self.index() if index is None else index).get(person, [])
        return [await self.rooms.get(id) for id in reversed(ids)]

    async def open(self, person: str, preferred: str = "") -> Room:
        """A room that only they and the bot can see. They are in it, or invited."""
        async with self._locks[person]:
            rooms = [await self.rooms.get(preferred)] if preferred.startswith("!") else []
            joined = await self.rooms.joined()

            def best(*memberships: str | None) -> Room | None:
                usable = [r for r in rooms if r.id in joined and r.is_private_with(person)]
                fits = (
                    r for wanted in memberships for r in usable if r.membership(person) == wanted
                )
                return next(fits, None)

            if room := best("join"):
                return room
            rooms = await self.of(person)
            room = best("join", "invite", None) or await self._create(person)
            if room.membership(person) is None:  # the server made it, and failed to invite them
                with safe_to_repeat():
                    where = path("v3/rooms", room.id, "state", "m.room.member", person)
                    invitation = {"membership": "invite", "is_direct": True}
                    await self.api.call("PUT", where, invitation, rate=f"invitations to {room.id}")
                room = await self.rooms.get(room.id)
            return room

    async def _create(self, person: str) -> Room:
        settings: Json = {
            "preset": "private_chat",
            "is_direct": True,
            "invite": [person],
            "topic": _TOPIC,
            "creation_content": {OPENED_FOR: person},
            "initial_state": [{"type": "m.room.encryption", "content": {"algorithm": MEGOLM}}]
            * self.api.options.encrypt,
        }
        with safe_to_repeat():
            made = await self.api.call("POST", "v3/createRoom", settings, rate="new rooms")
        return await self.rooms.get(made["room_id"])
