"""What is new since a sync token."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct, json
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.records import Post
from askbot.contracts.time import DAY, MINUTE, WEEK

from ..connection import MALFORMED, BadAnswer, Json
from .api import server_of
from .people import People
from .reader import SAID, Found, Reader
from .rooms import Room

KEY_PATIENCE = 30.0  # seconds for which a message's key may still be on its way
_PAGE = 100  # also the most events or to-device messages that one sync gives
_TRIES = 3  # polls that one room may fail before the others go on without it
_CLOCK_SKEW = 5 * MINUTE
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
    stalled: dict[str, str | None] = {}  # rooms that the server fails over, and where to go on
    invitations: dict[str, float] = {}  # rooms to join, and since when
    locked: dict[str, tuple[str, float]] = {}  # by id, the room of a message that awaits its key


class Poller:
    def __init__(self, reader: Reader, people: People) -> None:
        self.reader, self.people, self.rooms, self.api = reader, people, reader.rooms, reader.api
        self._failures = Counter[str]()

    async def poll(self, cursor: str | None, wait: float = 0) -> Batch:
        """With `wait`, the server holds the request open until there is news."""
        at, found = json.decode(cursor or "{}", type=Cursor), Found()
        device = await self.reader.encryption.keys.device()
        await self.rooms.join_listed()
        batch = await (self._fill_gap(at, found) if at.gaps else self._sync(at, found, wait))
        joined = await self._accept_invitations(at)
        more = batch.more or joined or bool(at.gaps) or await self._retry_stalled(at, found)
        unreadable = [] if more else await self._unlock(at, found)
        at.locked = {p.id: (p.channel, self.api.host.now()) for p in found.locked} | at.locked
        authors = [post.author for post in (*found.posts, *unreadable)]
        stalled = [
            f"the server fails to serve the room {id}; it is tried again" for id in at.stalled
        ]
        return replace(
            batch,
            posts=found.posts,
            deleted=found.deleted,
            unreadable=unreadable,
            people=await self.people.known([*authors, *batch.invitees]),
            cursor=json.encode(at).decode(),
            more=more,
            warnings=[*self.rooms.problems, *stalled, *device.warnings],
        )

    async def _sync(self, at: Cursor, found: Found, wait: float) -> Batch:
        news = await self.api.sync(_FILTER, since=at.since, timeout=int(wait * 1000))
        to_device, rooms = news.get("to_device", {}).get("events", []), news.get("rooms", {})
        await self.reader.encryption.receive(to_device)
        closed, invitees, relist = list(rooms.get("leave", ())), [], False
        for id, update in (rooms.get("leave", {}) | rooms.get("join", {})).items():
            timeline, state = update.get("timeline", {}), update.get("state", {})
            events = timeline.get("events", [])
            kinds = {event["type"] for event in (*events, *state.get("events", ()))}
            changed = id in closed or not kinds.isdisjoint(_SETTINGS)
            relist |= changed and id in self.rooms.listed
            with self._or_stall(at, id, at.since):
                room = await self.rooms.get(id, fresh=changed)
                if changed and not room.public and (id in self.rooms.listed or not room.partner):
                    closed.append(id)
                if at.since is None:
                    await self._read_first(room, events, found)
                    continue
                await self.reader.read(room, events, found, news=True)
                if timeline.get("limited") and "prev_batch" in timeline:
                    at.gaps.append((id, at.since, timeline["prev_batch"]))
                if room.partner and "m.room.member" in kinds:
                    invitees += await self.people.fresh([room.partner])
        for id, update in rooms.get("invite", {}).items():
            if await self._is_welcome(update.get("invite_state", {}).get("events", [])):
                at.invitations.setdefault(id, self.api.host.now())
        if relist and at.since:
            await self.rooms.join_listed(again=True)
        at.since, more = news["next_batch"], len(to_device) >= _PAGE
        return Batch(closed_channels=closed, invitees=[one.id for one in invitees], more=more)

    async def _read_first(self, room: Room, events: list[Json], found: Found) -> None:
        """A first start hears what was said to it in private, and otherwise only what is new."""
        now = self.api.host.now()
        oldest = 0 if room.partner else now - _CLOCK_SKEW
        events = [event for event in events if event["origin_server_ts"] > oldest * 1000]
        await self.reader.read(room, events, found, news=True)
        found.locked = [post for post in found.locked if post.created_at > now - DAY]

    async def _fill_gap(self, at: Cursor, found: Found) -> Batch:
        id, start, end = at.gaps.pop(0)
        with self._or_stall(at, id, start):
            if rest := await self._read_page(id, start, end, found):
                at.gaps.insert(0, (id, rest, end))
        return Batch(more=True)

    async def _retry_stalled(self, at: Cursor, found: Found) -> bool:
        """True if a room is served again, and has more to read."""
        for id, start in list(at.stalled.items()):
            with suppress(BadAnswer):
                if rest := await self._read_page(id, start, None, found):
                    at.stalled[id] = rest
                    return True
                del at.stalled[id]
        return False

    async def _read_page(self, id: str, start: str | None, end: str | None, found: Found) -> str:
        """Returns where the next page starts, or nothing after the last."""
        only = {"types": _NEWS}
        page = await self.api.messages(id, start, to=end, dir="f", limit=_PAGE, filter=only)
        await self.reader.read(await self.rooms.get(id), page["chunk"], found, news=True)
        return str(page["end"]) if page.get("end", start) != start else ""

    @contextmanager
    def _or_stall(self, at: Cursor, room: str, start: str | None) -> Iterator[None]:
        """A failure fails the poll, as the room may hold a stop. A lasting one stalls the room."""
        try:
            yield
        except BadAnswer:
            self._failures[room] += 1
            if self._failures[room] < _TRIES and room not in at.stalled:
                raise
            at.stalled.setdefault(room, start)
        else:
            del self._failures[room]

    async def _is_welcome(self, state: list[Json]) -> bool:
        """Members may invite the bot anywhere. A guest may only open a direct room."""
        bot = (await self.api.me()).user
        with suppress(*MALFORMED):  # the inviter's own server wrote this state
            return any(
                server_of(event["sender"]) == server_of(bot) or event["content"].get("is_direct")
                for event in state
                if (event["type"], event.get("state_key")) == ("m.room.member", bot)
            )
        return False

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
            with self._or_stall(at, room, None):
                if event := await self.reader.event(room, id):
                    await self.reader.read(await self.rooms.get(room), [event], again, news=True)
            if not (again.locked and 0 <= self.api.host.now() - since < KEY_PATIENCE):
                unreadable += again.locked
                del at.locked[id]
        return unreadable
