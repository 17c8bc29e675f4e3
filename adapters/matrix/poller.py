"""What is new since a sync token, and the history of the listed rooms."""

from msgspec import Struct, json
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.records import Post
from askbot.contracts.time import DAY, WEEK

from ..connection import Json
from .api import server_of
from .people import People
from .reader import SAID, Found, Reader

KEY_PATIENCE = 30.0  # seconds for which a message's key may still be on its way
_PAGE = 100  # also the most events or to-device messages that one sync gives
_NEWS = [*SAID, "m.reaction", "m.room.redaction"]
_SETTINGS = [f"m.room.{k}" for k in ("join_rules", "history_visibility", "encryption", "tombstone")]
_FILTER = {
    "timeline": {"limit": _PAGE, "types": [*_NEWS, *_SETTINGS, "m.room.member"]},
    "state": {"types": _SETTINGS},
}


class Cursor(Struct, omit_defaults=True):
    """A sync shows each thing once, so whatever is left to do about it is kept here."""

    since: str | None = None
    gaps: list[tuple[str, str, str]] = []  # a room, and the tokens around what a sync left out
    invitations: dict[str, float] = {}  # rooms to join, and since when
    locked: dict[str, tuple[str, float]] = {}  # by id, the room of a message that awaits its key


class Poller:
    def __init__(self, reader: Reader, people: People) -> None:
        self.reader, self.people, self.rooms, self.api = reader, people, reader.rooms, reader.api

    async def poll(self, cursor: str | None, wait: float = 0) -> Batch:
        """With `wait`, the server holds the request open until there is news."""
        at, found = json.decode(cursor or "{}", type=Cursor), Found()
        device = await self.reader.encryption.keys.device()
        listed_anew = await self.rooms.join_listed()
        batch = await (self._fill_gap(at, found) if at.gaps else self._sync(at, found, wait))
        joined = await self._accept_invitations(at)
        unreadable = [] if batch.more else await self._unlock(at, found)
        at.locked = {p.id: (p.channel, self.api.host.now()) for p in found.locked} | at.locked
        closed = list(batch.closed_channels)
        for id in self.rooms.listed if listed_anew else ():
            closed += [] if (await self.rooms.get(id)).public else [id]
        authors = [post.author for post in (*found.posts, *unreadable)]
        return replace(
            batch,
            posts=found.posts,
            deleted=found.deleted,
            unreadable=unreadable,
            people=await self.people.known([*authors, *batch.invitees]),
            cursor=json.encode(at).decode(),
            more=batch.more or joined or bool(at.gaps),
            closed_channels=closed,
            warnings=[*self.rooms.problems, *device.warnings],
        )

    async def _sync(self, at: Cursor, found: Found, wait: float) -> Batch:
        news = await self.api.sync(_FILTER, since=at.since, timeout=int(wait * 1000))
        to_device, rooms = news.get("to_device", {}).get("events", []), news.get("rooms", {})
        await self.reader.encryption.receive(to_device)
        closed, moved = list(rooms.get("leave", ())), []
        for id, update in (rooms.get("leave", {}) | rooms.get("join", {})).items():
            timeline = update.get("timeline", {})
            events = timeline.get("events", [])
            kinds = {
                event["type"] for event in (*events, *update.get("state", {}).get("events", ()))
            }
            changed = id in closed or not kinds.isdisjoint(_SETTINGS)
            if changed and at.since and id in self.rooms.listed:
                await self.rooms.join_listed(again=True)
            room = await self.rooms.get(id, fresh=changed)
            closed += [id] if changed and id in self.rooms.listed and not room.public else []
            if at.since and room.partner and "m.room.member" in kinds:
                moved.append(room.partner)
            if at.since and timeline.get("limited") and "prev_batch" in timeline:
                at.gaps.append((id, at.since, timeline["prev_batch"]))
            if at.since or room.invite_only:
                await self.reader.read(room, events, found, news=True)
        if at.since is None:  # a first start hears only what was said to it in private
            found.posts = [post for post in found.posts if post.direct]
            found.locked = [p for p in found.locked if p.created_at > self.api.host.now() - DAY]
        for id, update in rooms.get("invite", {}).items():
            if await self._is_welcome(update.get("invite_state", {}).get("events", [])):
                at.invitations.setdefault(id, self.api.host.now())
        await self.people.fresh(moved)
        at.since = news["next_batch"]
        return Batch(closed_channels=closed, invitees=moved, more=len(to_device) >= _PAGE)

    async def _fill_gap(self, at: Cursor, found: Found) -> Batch:
        id, start, end = at.gaps.pop(0)
        page = await self.api.messages(
            id, start, to=end, dir="f", limit=_PAGE, filter={"types": _NEWS}
        )
        await self.reader.read(await self.rooms.get(id), page["chunk"], found, news=True)
        if page.get("end", start) != start:
            at.gaps.insert(0, (id, page["end"], end))
        return Batch(more=True)

    async def _is_welcome(self, state: list[Json]) -> bool:
        """Members may invite the bot anywhere. A guest may only open a direct room."""
        bot = (await self.api.me()).user
        return any(
            server_of(event["sender"]) == server_of(bot) or event["content"].get("is_direct")
            for event in state
            if (event["type"], event.get("state_key")) == ("m.room.member", bot)
        )

    async def _accept_invitations(self, at: Cursor) -> bool:
        joined = False
        for id, since in list(at.invitations.items()):
            try:
                await self.rooms.join(id)
                joined = True
            except Refused:
                pass  # it was withdrawn
            except RetryLater:
                if self.api.host.now() < since + WEEK:
                    continue
            del at.invitations[id]
        if joined and self.rooms.problems:
            await self.rooms.join_listed(again=True)
        return joined

    async def _unlock(self, at: Cursor, found: Found) -> list[Post]:
        """Read again what had no key. Returns the messages that have waited long enough."""
        unreadable = []
        for id, (room, since) in list(at.locked.items()):
            again = Found(found.posts, found.deleted)
            if event := await self.reader.event(room, id):
                await self.reader.read(await self.rooms.get(room), [event], again, news=True)
            if not (again.locked and 0 <= self.api.host.now() - since < KEY_PATIENCE):
                unreadable += again.locked
                del at.locked[id]
        return unreadable

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        """One page of one room. The cursor lists the rooms left, each with where to go on."""
        await self.rooms.join_listed()
        if cursor is None and not self.rooms.settled:
            raise RetryLater("; ".join(self.rooms.problems))
        left: list[tuple[str, str | None]] = [(id, None) for id in self.rooms.listed]
        left = json.decode(cursor, type=list[tuple[str, str | None]]) if cursor else left
        if not left:
            return Batch()
        (id, start), found = left.pop(0), Found()
        if self.rooms.is_read(room := await self.rooms.get(id)):
            page = await self.api.messages(
                id, start, dir="b", limit=5 * _PAGE, filter={"types": SAID}
            )
            recent = [event for event in page["chunk"] if event["origin_server_ts"] >= since * 1000]
            await self.reader.read(room, recent[::-1], found, news=False)
            if len(recent) == len(page["chunk"]) and page.get("end", start) != start:
                left.insert(0, (id, page["end"]))
        people = await self.people.known(post.author for post in found.posts)
        cursor = json.encode(left).decode()
        return Batch(posts=found.posts, people=people, cursor=cursor, more=bool(left))
