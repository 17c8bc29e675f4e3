"""Profiles, and whether a person can be reached."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from askbot.contracts.errors import Refused
from askbot.contracts.records import Person
from askbot.contracts.time import DAY, HOUR

from ..connection import BadAnswer
from .api import Rejected, path, server_of
from .direct import DirectRooms
from .rooms import Room
from .sent import own_messages
from .words import handle

AFTER_DECLINING = 30 * DAY


class People:
    def __init__(self, direct: DirectRooms) -> None:
        self.direct, self.rooms, self.api = direct, direct.rooms, direct.api
        self._known: dict[str, tuple[float, Person]] = {}

    async def known(self, ids: Iterable[str]) -> list[Person]:
        """Profiles up to an hour old. Someone who was gone may be back, so they are read again."""
        wanted, recent = sorted(set(ids)), self.api.host.now() - HOUR
        kept = {id for id, (at, one) in self._known.items() if at > recent and not one.deactivated}
        with suppress(BadAnswer):  # a post is worth having without its author's profile
            await self.fresh([id for id in wanted if id not in kept])
        return [self._known[id][1] for id in wanted if id in self._known]

    async def fresh(self, ids: Sequence[str]) -> list[Person]:
        index = await self.direct.index() if ids else {}
        for id in ids:
            person = await self._person(id, await self.direct.of(id, index))
            self._known[id] = self.api.host.now(), person
        return [self._known[id][1] for id in ids]

    async def in_room(self, name: str) -> list[Person]:
        """Those who have joined it, as far as the room shows them."""
        room, bot = await self.rooms.resolve(name), (await self.api.me()).user
        if room not in await self.rooms.joined():
            raise Refused(f"the bot is not in {name}; `askbot run` joins the rooms in `channels`")
        joined = (await self.api.call("GET", path("v3/rooms", room, "joined_members")))["joined"]
        return [
            Person(
                id,
                name=profile.get("display_name") or "",
                handle=handle(id, bot),
                guest=server_of(id) != server_of(bot),
            )
            for id, profile in joined.items()
            if id != bot
        ]

    async def _person(self, id: str, direct: Sequence[Room]) -> Person:
        bot = (await self.api.me()).user
        is_guest, profile, exists = server_of(id) != server_of(bot), {}, True
        try:
            profile = await self.api.call("GET", path("v3/profile", id))
        except Rejected as refusal:
            exists = refusal.status == 403  # the server hides profiles
        except BadAnswer:
            if not is_guest:  # a guest's own server may be down for good
                raise
        text = {key: value for key, value in profile.items() if isinstance(value, str)}
        in_a_room = await self._is_in_a_room(id, direct)
        return Person(
            id,
            name=text.get("displayname", ""),
            handle=handle(id, bot),
            bio=" ".join(re.findall(r"#\w+", text.get("displayname", ""))),  # such as #nobot
            timezone=text.get("m.tz"),
            is_bot=id == bot,
            deactivated=not (exists if in_a_room is None else in_a_room),
            guest=is_guest,
            busy_until=await self._unreachable_until(id, direct),
        )

    async def _is_in_a_room(self, id: str, direct: Sequence[Room]) -> bool | None:
        """None if they never were in one of the bot's groups.

        A deactivated account may keep its profile, but it leaves every room.
        """
        if any(room.membership(id) == "join" for room in direct):
            return True
        found = None
        for room in sorted(self.direct.groups, key=lambda room: room not in self.rooms.listed):
            member = await self.api.get(path("v3/rooms", room, "state", "m.room.member", id))
            if member and member["membership"] == "join":
                return True
            if member and member["membership"] in ("leave", "ban"):
                found = False
        return found

    async def _unreachable_until(self, id: str, direct: Sequence[Room]) -> float | None:
        """No second ask goes behind an open invitation, or soon after a declined one."""
        if any(room.membership(id) == "join" and room.is_private_with(id) for room in direct):
            return None
        for room in direct:
            if room.membership(id) == "leave" and not room.has_joined(id):
                return float(room.members[id]["origin_server_ts"] / 1000 + AFTER_DECLINING)
            if room.membership(id) == "invite":
                own, _ = await own_messages(self.api, room.id)
                if any(stamp["key"].startswith("ask-") for stamp, _ in own):
                    return self.api.host.now() + DAY
        return None
