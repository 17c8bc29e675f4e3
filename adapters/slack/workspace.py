"""Who and what is in the workspace, remembered so that most messages need no request."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from askbot.contracts.errors import PlatformError, Refused
from askbot.contracts.records import PUBLIC, Person
from askbot.contracts.time import HOUR
from askbot.history.slack_format import parse_user

from ..connection import Json
from .api import Api, MissingScope, Rejected
from .options import SlackOptions

_CHANNEL_ID = re.compile(r"[CGD][A-Z0-9]{6,}")
_WORTH_LISTING_EVERYONE = 25  # unknown people in one batch


class Identity(Struct, frozen=True):
    user_id: str
    team_id: str
    team: str = ""
    user: str = ""
    url: str = ""
    enterprise_id: str | None = None


class Channel(Struct, frozen=True):
    id: str
    name: str = ""
    private: bool = True
    external: bool = False  # shared with another organisation
    member: bool = False

    @property
    def direct(self) -> bool:
        return self.id.startswith("D")

    @property
    def audience(self) -> str:
        return self.id if self.private else PUBLIC


class Workspace:
    def __init__(self, api: Api, options: SlackOptions) -> None:
        self.api = api
        self.options = options
        self.names: dict[str, str] = {}  # of people and channels, by id
        self.people: dict[str, Person] = {}
        self.humans: set[str] = set()
        self.public: set[str] = set()  # channels, as last seen
        self._profiled_at: dict[str, float] = {}
        self._me: Identity | None = None
        self._channels: dict[str, Channel] = {}
        self._dms: dict[str, str] = {}
        self._listed_everyone_at = -HOUR

    async def me(self) -> Identity:
        if self._me is None:
            raw = await self.api.call("auth.test")
            self._me = Identity(
                **{key: raw[key] for key in Identity.__struct_fields__ & raw.keys()}
            )
            self.names[self._me.user_id] = self._me.user
        return self._me

    async def link(self, channel: str, ts: str, thread_ts: str | None = None) -> str:
        link = f"{(await self.me()).url.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
        return link if thread_ts in (None, ts) else f"{link}?thread_ts={thread_ts}&cid={channel}"

    def is_read(self, channel: Channel) -> bool:
        """Whether the bot may keep what people say to each other there."""
        if channel.private or channel.external:
            return not {channel.id, channel.name}.isdisjoint(self.options.private_channels)
        return True

    async def channel(self, id: str, *, fresh: bool = False) -> Channel:
        """One that Slack will not describe counts as private."""
        if id.startswith("D"):
            return Channel(id)
        if fresh or id not in self._channels:
            raw = await self.api.maybe("conversations.info", channel=id)
            self._note_channel(raw.get("channel") or {"id": id, "is_private": True})
        return self._channels[id]

    async def is_public(self, id: str) -> bool:
        """As it stands now. It raises unless Slack's answer settles that."""
        try:
            raw = (await self.api.call("conversations.info", channel=id))["channel"]
        except (Rejected, MissingScope) as refusal:
            gone = isinstance(refusal, Rejected) and refusal.code == "channel_not_found"
            # With the scope for public channels, a missing one can only be for private ones.
            hidden = isinstance(refusal, MissingScope) and self.api.has_scopes({"channels:read"})
            if not (gone or hidden):
                raise
            raw = {"id": id, "name": self.names.get(id, ""), "is_private": True}
        return not self._note_channel(raw).private

    def concerns_only(self, channel: Channel, error: PlatformError) -> bool:
        """Whether a refusal to read a conversation leaves the rest of the account working."""
        if isinstance(error, MissingScope):
            return not channel.direct and self.api.has_scopes({"channels:history"})
        return isinstance(error, Rejected)

    async def channel_id(self, name: str) -> str:
        name = name.removeprefix("#")
        if _CHANNEL_ID.fullmatch(name):
            return name
        found = _named(name, self._channels.values()) or _named(name, (await self.joined())[0])
        if found is None:
            raise Refused(f"the bot is in no channel called #{name}; add it to `channels`")
        return found.id

    async def dm(self, person: str) -> str:
        if person not in self._dms:
            opened = await self.api.call("conversations.open", users=person)
            self._dms[person] = opened["channel"]["id"]
        return self._dms[person]

    async def joined(self) -> tuple[list[Channel], dict[str, str]]:
        """The channels that the bot is in and may read, and whom each direct message is with."""
        kinds = "public_channel,im" + (",private_channel" if self.options.private_channels else "")
        found = await self.api.every(
            "users.conversations", "channels", types=kinds, exclude_archived=True
        )
        dms = {raw["user"]: raw["id"] for raw in found if raw.get("is_im")}
        self._dms |= dms
        rooms = [self._note_channel({**raw, "is_member": True}) for raw in found if "name" in raw]
        return [room for room in rooms if self.is_read(room)], {id: who for who, id in dms.items()}

    async def absent(self) -> dict[str, Channel | None]:
        """The configured channels that the bot is not reading, each with the one to join."""
        inside, _ = await self.joined()
        wanted = (*self.options.channels, *self.options.private_channels)
        names = [name for name in wanted if not _named(name, inside)]
        if not set(names) & set(self.options.channels):
            return dict.fromkeys(names)
        listed = await self.api.every("conversations.list", "channels", exclude_archived=True)
        public = [room for room in map(self._note_channel, listed) if self.is_read(room)]
        return {name: _named(name, public) for name in names}

    async def join(self) -> list[str]:
        """Join the configured channels. Returns the names of those that it could not."""
        missed = []
        for name, room in (await self.absent()).items():
            if room and await self.api.maybe("conversations.join", channel=room.id):
                self._channels[room.id] = replace(room, member=True)
            else:
                missed.append(name)
        return missed

    async def profile(self, id: str) -> Person:
        try:
            return await self._note_person((await self.api.call("users.info", user=id))["user"])
        except Rejected as refusal:
            gone = refusal.code == "user_not_found"
            self.people[id] = Person(id, deactivated=gone, guest=True)
            self._profiled_at[id] = self.api.host.now()
            return self.people[id]

    async def learn(self, ids: Iterable[str]) -> None:
        """Look up whichever of these people are new to us, or were last seen long ago."""
        now = self.api.host.now()
        wanted = set(ids) - {(await self.me()).user_id}
        unknown = {id for id in wanted if self._profiled_at.get(id, -HOUR) <= now - HOUR}
        if len(unknown) > _WORTH_LISTING_EVERYONE:
            await self.list_everyone()
        for id in unknown:
            if self._profiled_at.get(id, -HOUR) < now:
                await self.profile(id)

    async def list_everyone(self) -> None:
        """Once an hour at most: if the list is too long, the next try goes one by one."""
        if (now := self.api.host.now()) - self._listed_everyone_at >= HOUR:
            self._listed_everyone_at = now
            for raw in await self.api.every("users.list", "members"):
                await self._note_person(raw)

    async def busy_until(self, id: str) -> float | None:
        status, now = await self.api.maybe("dnd.info", user=id), self.api.host.now()
        until = status.get("snooze_endtime", 0) if status.get("snooze_enabled") else 0
        if status.get("dnd_enabled") and status.get("next_dnd_start_ts", 0) <= max(now, until):
            until = max(until, status.get("next_dnd_end_ts", 0))
        return float(until) if until > now else None

    async def _note_person(self, raw: Json) -> Person:
        me, person = await self.me(), parse_user(raw)
        enterprise = (raw.get("enterprise_user") or {}).get("enterprise_id", "")
        if raw.get("team_id", me.team_id) != me.team_id and enterprise != me.enterprise_id:
            person = replace(person, guest=True)
        elif self.options.link_by_email and raw.get("is_email_confirmed"):
            person = replace(person, email=raw["profile"].get("email"))
        self.people[person.id], self.names[person.id] = person, person.handle
        self._profiled_at[person.id] = self.api.host.now()
        if not person.is_bot:
            self.humans.add(person.id)
        return person

    def _note_channel(self, raw: Json) -> Channel:
        channel = self._channels[raw["id"]] = Channel(
            raw["id"],
            raw.get("name", ""),
            private=any(raw.get(flag) for flag in ("is_private", "is_group", "is_mpim", "is_im")),
            external=bool(raw.get("is_ext_shared")),
            member=bool(raw.get("is_member")),
        )
        self.names[channel.id] = channel.name
        (self.public.discard if channel.private else self.public.add)(channel.id)
        return channel


def _named(name: str, channels: Iterable[Channel]) -> Channel | None:
    return next((channel for channel in channels if name in (channel.id, channel.name)), None)
