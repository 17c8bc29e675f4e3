"""A member's encrypting app: matrix-nio's whole client, with a key store of its own."""

from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory
from uuid import uuid4

from nio import AsyncClient, AsyncClientConfig, RoomSendResponse

ENCRYPTED = [{"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}]


class App:
    def __init__(self, client):
        self.client = client

    async def sync(self):
        fresh = {"presence": {"types": [uuid4().hex]}}
        await self.client.sync(0, sync_filter=fresh, full_state=True)
        if self.client.should_upload_keys:
            await self.client.keys_upload()
        if self.client.should_query_keys:
            await self.client.keys_query()

    async def put(self, room, content):
        await self.sync()
        sent = await self.client.room_send(
            room, "m.room.message", content, ignore_unverified_devices=True
        )
        assert isinstance(sent, RoomSendResponse), sent
        return sent.event_id

    async def say(self, room, text, reply_to=None):
        related = {"m.relates_to": {"m.in_reply_to": {"event_id": reply_to}}} if reply_to else {}
        return await self.put(room, {"msgtype": "m.text", "body": text} | related)

    def change_key(self, room):
        self.client.invalidate_outbound_session(room)

    async def read(self, room, event):
        """Its content, decrypted."""
        await self.sync()
        return (await self.client.room_get_event(room, event)).event.source["content"]


@asynccontextmanager
async def _running(member):
    with TemporaryDirectory() as folder:
        config = AsyncClientConfig(max_timeouts=0, max_limit_exceeded=0)
        client = AsyncClient(member.home.upstream, store_path=folder, config=config)
        client.restore_login(member.id, member.device, member.token)
        try:
            await (app := App(client)).sync()
            yield app
        finally:
            await client.close()
            client.store.database.close()


async def app_of(member):
    """It is closed with the member's server."""
    return await member.home.cleanup.enter_async_context(_running(member))
