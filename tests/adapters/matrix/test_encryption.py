import json

import pytest
import vodozemac
from nio import Api
from nio.crypto import encrypt_attachment

from askbot.adapters.matrix.keys import TAKEN, UNSIGNED
from askbot.adapters.matrix.poller import KEY_PATIENCE
from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.messages import Action, Quote
from tests.adapters.matrix.app import ENCRYPTED, app_of
from tests.adapters.matrix.rig import Rig, message
from tests.fakes.server import Fault
from tests.synapse import SERVER


@pytest.fixture
async def app(ana):
    return await app_of(ana)


@pytest.fixture
async def room(rig, ana, app):
    return await rig.direct_room(ana, initial_state=ENCRYPTED)


async def test_keys_outlive_a_restart_another_worker_and_an_old_cursor(home, rig, ana, app, room):
    backup = rig.cursor
    await app.say(room, "one")
    assert await rig.heard() == ["one"]
    ask = await rig.connect().send(message(to=ana))  # a worker that never polls
    assert (await app.read(room, ask.post))["body"] == "How long was the wait?"
    for text in ("two", "three"):
        app.change_key(room)
        await app.say(room, text)
        rig.restart()
        assert await rig.heard() == [text]
    await rig.poll()  # the server has now deleted the keys that it delivered
    rig.restart()
    rig.cursor = backup
    assert await rig.heard() == ["one", "two", "three"]


async def test_a_key_that_could_not_be_stored_is_delivered_again(home, rig, app, room):
    await app.say(room, "one")
    home.fail("PUT */account_data/askbot.keys.*", Fault.DROP)
    with pytest.raises(RetryLater):
        await rig.poll()
    assert await rig.heard() == ["one"]


async def test_the_server_sees_no_words_and_a_keycap_still_works(home, rig, ana, app, room):
    vote = Action("vote", "0", "Terminal four")
    ask = await rig.adapter.send(message(Quote("Which terminal?"), to=ana, actions=(vote,)))
    await ana.react(room, ask.post, "1\ufe0f\u20e3")
    rig.restart()
    assert await rig.heard() == ["Terminal four"]
    assert "erminal" not in json.dumps([call.body for call in home.calls])


async def test_an_encrypted_edit_and_file_are_read(home, rig, ben, app, room):
    post = await app.say(room, "Ten minutes")
    new = {"msgtype": "m.text", "body": "Twenty minutes"}
    related = {"rel_type": "m.replace", "event_id": post}
    await app.put(room, new | {"m.new_content": new, "m.relates_to": related})
    file = encrypt_attachment(b"plan")[1] | {"url": f"mxc://{SERVER}/plan"}
    await app.put(room, {"msgtype": "m.file", "body": "plan.txt", "file": file})
    *_, edited, shared = (await rig.poll()).posts
    assert (edited.id, edited.text) == (post, "Twenty minutes")
    relayed = await rig.adapter.send(
        message(purpose="relay", to=ben, attachments=shared.attachments)
    )
    assert (await home.sent(relayed.channel))[0]["content"]["file"] == file


async def test_the_longest_message_fits_when_encrypted_and_edited(rig, ana, app, room):
    size = rig.adapter.rules.max_length // 24 - 10
    longest = message(Quote("🙂" * size), purpose="progress", to=ana)
    assert 0.98 < rig.adapter.measure(longest) / rig.adapter.rules.max_length <= 1
    first = await rig.adapter.send(longest)
    await rig.adapter.send(message(*longest.parts, purpose="progress", to=ana, replaces=first.post))


async def test_a_new_device_can_read_the_next_message(home, rig, ana, app, room):
    await rig.adapter.send(message(to=ana))
    phone = await app_of(await home.log_in(ana))
    receipt = await rig.adapter.send(message(to=ana))
    for device in (app, phone):
        assert (await device.read(room, receipt.post))["body"] == "How long was the wait?"


async def test_a_late_key_is_waited_for_and_a_missing_one_is_reported(home, rig, ana, app, room):
    held = []

    async def hold_back(method, path, data=None, *more, **options):
        if "/sendToDevice/" in path:
            held.append(json.loads(data))
            data = '{"messages": {}}'
        return await send(method, path, data, *more, **options)

    send, app.client.send = app.client.send, hold_back
    await app.say(room, "late")
    app.change_key(room)
    lost = await app.say(room, "lost")
    batch = await rig.poll()
    assert not (batch.posts or batch.unreadable)
    await ana.call("PUT", "sendToDevice/m.room.encrypted/late", held[0])
    rig.restart()
    rig.ahead = KEY_PATIENCE
    batch = await rig.poll()
    assert [post.text for post in batch.posts] == ["late"]
    assert [(post.id, post.author) for post in batch.unreadable] == [(lost, ana.id)]
    assert not (await rig.poll()).unreadable


async def test_the_owner_can_have_the_bots_own_rooms_encrypted(home, rig, ana, ben, app):
    rig.restart(encrypt=True)
    receipt = await rig.adapter.send(message(to=ana))
    await ana.join(receipt.channel)
    assert (await home.sent())[0]["type"] == "m.room.encrypted"
    assert (await app.read(receipt.channel, receipt.thread))["body"] == "How long was the wait?"
    with pytest.raises(Refused, match="decrypt"):
        await rig.adapter.send(message(to=ben))


async def test_the_device_is_cross_signed_and_so_is_the_next(home, rig, app, room):
    await app.say(room, "one")
    before = rig.cursor
    await rig.poll()
    home.bot = await home.log_in(home.bot)
    rig.restart()
    rig.cursor = before
    batch = await rig.poll()
    assert ([post.text for post in batch.posts], batch.warnings) == (["one"], [])
    keys = await home.owner.call("POST", "keys/query", {"device_keys": {home.bot.id: []}})
    ((name, signer),) = keys["self_signing_keys"][home.bot.id]["keys"].items()
    first, second = keys["device_keys"][home.bot.id].values()
    for device in (first, second):
        signature = vodozemac.Ed25519Signature.from_base64(device["signatures"][home.bot.id][name])
        signed = {key: device[key] for key in device.keys() - {"signatures", "unsigned"}}
        public = vodozemac.Ed25519PublicKey.from_base64(signer)
        public.verify_signature(Api.to_canonical_json(signed).encode(), signature)


async def test_a_token_that_another_ledger_used_is_named(home, rig):
    other = Rig(home)
    assert [f.text for f in await other.adapter.check() if not f.ok] == [TAKEN]
    assert (await other.poll()).warnings == [TAKEN, UNSIGNED]
