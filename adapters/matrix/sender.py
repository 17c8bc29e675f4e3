"""Send a message, and find one again."""

from hashlib import sha256

from msgspec.structs import replace

from askbot.contracts.errors import Refused
from askbot.contracts.messages import Message, Quote, Receipt, Text
from askbot.contracts.records import PRESSED
from askbot.contracts.time import MINUTE
from askbot.contracts.wording import clip, excerpt

from ..connection import Json
from . import markup, reactions, sent, words
from .api import MESSAGES, path, safe_to_repeat
from .direct import DirectRooms
from .encryption import ENCRYPTED
from .reader import Reader
from .rooms import Room

_CLOCK_SKEW = 10 * MINUTE
_MOST_FILES = 10
_OF_A_FILE = ("msgtype", "url", "file", "info")


class Sender:
    def __init__(self, reader: Reader, direct: DirectRooms) -> None:
        self.reader, self.direct, self.rooms, self.api = reader, direct, reader.rooms, reader.api
        self.reactions = reactions.Reactions(self.api)

    async def send(self, message: Message) -> Receipt:
        """The message itself goes last, so that no other failure hides that it was sent."""
        room = await self._destination(message)
        if message.direct and not room.has_joined(message.to or ""):
            self.reactions.count_message()  # a new room uses up a message too
        place = await self._place(room, message)
        if not message.replaces:
            message = await self._pass_files_on(room, message, place)
        labels, transaction = reactions.labels(message), message.key
        content: Json = markup.content(message) | ({reactions.LABELS: labels} if labels else {})
        if message.replaces:
            # A waiting edit may be reworded under its key, which the server takes for a repeat.
            transaction += "." + sha256(repr(content).encode()).hexdigest()[:12]
            fallback = {"msgtype": "m.text", "body": "* " + clip(content["body"], 300)}
            content = fallback | {"m.mentions": {}, "m.new_content": content}
        event = await self._put(room, transaction, content, place, markup.stamp(message))
        receipt = sent.receipt(room, event, (await self.api.me()).user)
        if message.replaces and message.thread:
            receipt = replace(receipt, thread=message.thread)
        if labels or message.replaces:
            self.reactions.show(room.id, message.replaces or event["event_id"], len(labels))
        return receipt

    async def find(self, message: Message) -> Receipt | None:
        if not message.direct:
            rooms = [await self.rooms.get(await self.rooms.resolve(message.channel))]
        else:
            rooms = await self.direct.of(message.to or "")
            rooms += [await self.rooms.get(message.channel)] if message.channel else []
        for room in rooms:
            start, since = None, message.created_at - _CLOCK_SKEW
            while True:
                own, start = await sent.own_messages(self.api, room.id, since, start)
                if events := [event for stamp, event in own if stamp["key"] == message.key]:
                    receipt = sent.receipt(room, events[0], (await self.api.me()).user)
                    declined = receipt.invited and message.to not in room.present
                    return None if declined else receipt
                if start is None:
                    break
        return None

    async def _destination(self, message: Message) -> Room:
        await self.api.host.pace(MESSAGES, 0)  # invite nobody to a room that must stay empty
        if message.direct and message.to:
            return await self.direct.open(message.to, message.channel)
        if not message.channel:
            raise Refused("a message on Matrix needs a room or a person to go to")
        return await self.rooms.get(await self.rooms.resolve(message.channel))

    async def _place(self, room: Room, message: Message) -> Json:
        """The relation that makes it an edit, a reply or part of a thread."""
        if message.replaces:
            if not ((old := await self.reader.event(room.id, message.replaces)) and old["content"]):
                raise Refused("the message to edit is gone, or its room is no longer private")
            return {"rel_type": "m.replace", "event_id": message.replaces}
        if message.direct and message.channel != room.id:
            return {}  # the conversation was in another room
        parent = message.reply_to
        if parent and parent.startswith(PRESSED):  # apps cannot show a reply to a reaction
            parent = None
        if message.thread:
            reply = {"m.in_reply_to": {"event_id": parent or message.thread}}
            return reply | {
                "rel_type": "m.thread",
                "event_id": message.thread,
                "is_falling_back": True,
            }
        return {"m.in_reply_to": {"event_id": parent}} if parent else {}

    async def _pass_files_on(self, room: Room, message: Message, place: Json) -> Message:
        """A file is an event that points to its upload. The message names any that is gone."""
        missing = [file.name for file in message.attachments[_MOST_FILES:]]
        for number, file in enumerate(message.attachments[:_MOST_FILES]):
            source, _, id = file.id.partition(" ")
            event = await self.reader.event(source, id) if file.shareable else None
            shown = (
                (await self.reader.encryption.decrypt(source, event))["content"] if event else {}
            )
            if shown.get("msgtype") not in words.MEDIA:
                missing.append(file.name)
                continue
            content = {key: shown[key] for key in _OF_A_FILE if key in shown}
            content |= {"body": file.name, "m.mentions": {}}
            with safe_to_repeat():
                await self._put(room, f"{message.key}.{number}", content, place, {})
        if not missing:
            return message
        note = Text("\nI could not pass on: "), Quote(excerpt(", ".join(missing), 200))
        return replace(message, parts=(*message.parts, *note))

    async def _put(
        self, room: Room, transaction: str, content: Json, place: Json, stamp: Json
    ) -> Json:
        """The server drops a repeat of a transaction id, for a day."""
        kind = "m.room.message"
        if room.encrypted:
            kind, content = ENCRYPTED, await self.reader.encryption.encrypt(room, kind, content)
        content = content | {markup.STAMP: stamp} | ({"m.relates_to": place} if place else {})
        self.reactions.count_message()
        where = path("v3/rooms", room.id, "send", kind, transaction)
        made = await self.api.call("PUT", where, content, rate=MESSAGES)
        return {"event_id": made["event_id"], "content": content}
