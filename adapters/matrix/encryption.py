"""End-to-end encryption, with matrix-nio's Olm machine and the keys in the vault.

The bot sends at most one message on any Olm session: its first. A stored session then reads all
that follows without being stored again, so workers share no state that changes.
"""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from nio import KeysClaimResponse, KeysQueryResponse, OlmEvent, ToDeviceEvent
from nio.crypto import (
    DeviceStore,
    GroupSessionStore,
    InboundGroupSession,
    Olm,
    OlmAccount,
    Session,
    SessionStore,
)

from askbot.contracts.errors import Refused

from ..connection import MALFORMED, Json
from .api import Api, path, safe_to_repeat
from .keys import Keys
from .rooms import Room

ENCRYPTED = "m.room.encrypted"
_SESSIONS_KEPT = 20  # for each device; an app writes on the one that it heard from last

logging.getLogger("nio").setLevel(logging.CRITICAL)  # it logs decrypted payloads that it rejects


class _Store:
    """What a new `Olm` loads: the account alone. It saves nothing, and trusts or bars nobody."""

    load_sessions = SessionStore
    load_inbound_group_sessions = GroupSessionStore
    load_device_keys = DeviceStore
    load_outgoing_key_requests = dict

    def __init__(self, account: OlmAccount) -> None:
        self.load_account = lambda: account

    def __getattr__(self, name: str) -> Callable[..., bool]:
        return lambda *arguments: False


class Encryption:
    def __init__(self, api: Api) -> None:
        self.api, self.keys = api, Keys(api)
        self.vault = self.keys.vault
        self._writers: dict[str, tuple[Any, Olm]] = {}  # by room: who has its key, and the machine
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def receive(self, to_device: Iterable[Json]) -> None:
        """Store the room keys among these messages. The next sync deletes them from the server."""
        for raw in to_device:
            try:
                if isinstance(event := ToDeviceEvent.parse_event(raw), OlmEvent):
                    olm, secret = await self._machine(), await self.vault.secret()
                    for sealed in (await self.vault.get("olm", event.sender_key)).get("all", ()):
                        session = Session.from_pickle(sealed.encode(), datetime.now(UTC), secret)
                        olm.session_store.add(event.sender_key, session)
                    olm.decrypt_event(event)
                    await self._keep_room_keys(olm, event.sender)
            except MALFORMED:
                continue  # whatever it would have unlocked is reported to its sender

    async def decrypt(self, room: str, event: Json) -> Json:
        """The event as it was written. If that cannot be had, its type stays `ENCRYPTED`."""
        outer = event["content"]
        if event["type"] != ENCRYPTED or not outer:
            return event
        entry = await self.vault.get("megolm", room, event["sender"], str(outer.get("session_id")))
        try:
            sealed, secret = entry["key"].encode(), await self.vault.secret()
            key = InboundGroupSession.from_pickle(sealed, "", "", room, secret)
            inner = json.loads(key.decrypt(outer["ciphertext"])[0])
            relation = {name: outer[name] for name in ("m.relates_to",) if name in outer}
            written = {"type": inner["type"], "content": inner["content"] | relation}
            return event | written if inner["room_id"] == room else event
        except MALFORMED:
            return event

    async def encrypt(self, room: Room, kind: str, content: Json) -> Json:
        """For the devices that the room's people have now. A change of those means a new key."""
        async with self._locks[room.id]:
            with safe_to_repeat():
                wanted: Json = {"device_keys": {person: [] for person in room.present}}
                found = (await self.api.call("POST", "v3/keys/query", wanted))["device_keys"]
                devices = {
                    (person, *sorted(device["keys"].values()))
                    for person, theirs in found.items()
                    for device in theirs.values()
                    if "keys" in device
                }
                reached, olm = self._writers.get(room.id, (None, None))
                if olm is None or reached != devices or olm.should_share_group_session(room.id):
                    olm = await self._share_new_key(room, found)
                    self._writers[room.id] = devices, olm
            return dict(olm.group_encrypt(room.id, {"type": kind, "content": content}))

    async def _share_new_key(self, room: Room, devices: Json) -> Olm:
        olm, secret = await self._machine(), await self.vault.secret()
        olm.handle_response(KeysQueryResponse(devices, {}))
        missing = olm.get_missing_sessions(room.present)
        wanted = {who: dict.fromkeys(ids, "signed_curve25519") for who, ids in missing.items()}
        claimed = await self.api.call("POST", "v3/keys/claim", {"one_time_keys": wanted})
        olm.handle_response(KeysClaimResponse(claimed["one_time_keys"], {}))
        shares = [*olm.share_group_session_parallel(room.id, room.present, True)]
        if not shares:
            raise Refused("the room is encrypted, and nobody in it has an app that could decrypt")
        for device_key, sessions in olm.session_store.items():
            kept = (await self.vault.get("olm", device_key)).get("all", [])
            kept += [session.pickle(secret).decode() for session in sessions]
            await self.vault.put({"all": kept[-_SESSIONS_KEPT:]}, "olm", device_key)
        await self._keep_room_keys(olm, olm.user_id)
        for _, messages in shares:
            await self.api.call("PUT", path("v3/sendToDevice", ENCRYPTED, uuid4().hex), messages)
        olm.outbound_group_sessions[room.id].mark_as_shared()
        return olm

    async def _keep_room_keys(self, olm: Olm, owner: str) -> None:
        """A key is filed under its sender, so that it unlocks nobody else's messages."""
        for key in olm.inbound_group_store:
            name = "megolm", key.room_id, owner, key.id
            kept = await self.vault.get(*name)
            if not kept or key.first_known_index < kept["from"]:
                sealed = key.pickle(await self.vault.secret()).decode()
                await self.vault.put({"key": sealed, "from": key.first_known_index}, *name)

    async def _machine(self) -> Olm:
        return Olm(*await self.api.me(), _Store((await self.keys.device()).account))
