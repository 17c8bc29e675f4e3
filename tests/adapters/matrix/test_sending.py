import asyncio

import pytest
from msgspec.structs import replace

from askbot.contracts.adapter import SentPage
from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.messages import Action, Link, Mention, Quote, Text
from askbot.contracts.records import PRESSED
from askbot.contracts.time import DAY
from tests.adapters.matrix.rig import Rig, eventually, message
from tests.fakes.server import Fault
from tests.synapse import SEND, SERVER, Homeserver, synapse

ONE, TWO, THREE = (f"{digit}\ufe0f\u20e3" for digit in "123")


def card(*labels, **fields):
    actions = tuple(Action("proceed", "1", label) for label in labels)
    return message(purpose="progress", actions=actions, numbered=True, **fields)


async def shows(home, receipt, keycaps):
    async def probe():
        return await home.keycaps(receipt.channel, receipt.post or receipt.thread) == keycaps

    await eventually(probe)


async def test_an_ask_has_not_arrived_until_the_invitation_is_accepted(home, rig, ana):
    receipt = await rig.adapter.send(ask := message(to=ana))
    assert receipt.post is None and (await rig.adapter.find(ask)).post is None
    assert (await rig.adapter.people([ana.id]))[0].busy_until
    await rig.poll()
    await ana.join(*await ana.invitations())
    batch = await rig.poll()
    assert batch.invitees == [ana.id] and batch.people[0].busy_until is None
    (seen,) = await ana.events(receipt.channel, types=["m.room.message"])
    assert (await rig.adapter.find(ask)).post == seen["event_id"]


async def test_someone_who_declines_is_left_alone_for_a_month(home, rig, ana):
    receipt = await rig.adapter.send(ask := message(to=ana))
    await ana.leave(receipt.channel)
    assert await rig.adapter.find(ask) is None
    assert (await rig.adapter.people([ana.id]))[0].busy_until > rig.host.now() + 29 * DAY


async def test_someone_who_left_their_room_gets_a_new_one(home, rig, ana):
    await ana.leave(old := await rig.direct_room(ana))
    assert (await rig.adapter.people([ana.id]))[0].busy_until is None
    receipt = await rig.adapter.send(message(to=ana))
    assert await ana.invitations() == [receipt.channel] != [old]


async def test_a_lost_answer_or_two_sends_at_once_make_one_room(home, rig, ana, ben):
    home.fail("POST */createRoom", Fault.ACCEPT_THEN_DROP)
    with pytest.raises(RetryLater):
        await rig.adapter.send(ask := message(to=ana))
    assert (await rig.adapter.people([ana.id]))[0].busy_until is None  # nothing waits there yet
    rig.restart()
    await asyncio.gather(*map(rig.adapter.send, (ask, message(to=ben), message(to=ben))))
    assert len(await ana.invitations()) == len(await ben.invitations()) == 1


async def test_a_blocked_invitation_is_refused_and_leaves_one_room(home, rig, ana):
    blocked = f"user/{ana.id}/account_data/m.invite_permission_config"
    await ana.call("PUT", blocked, {"default_action": "block"})
    for _ in range(2):
        with pytest.raises(Refused):
            await rig.adapter.send(message(to=ana))
    assert len(await home.bot.rooms()) == 2 and not await home.sent()


async def test_a_repeated_send_lands_once(home, rig, ana):
    await rig.direct_room(ana)
    first = await rig.adapter.send(ask := message(to=ana))
    rig.restart()
    assert await rig.adapter.send(ask) == first
    assert len(await home.sent()) == 1


async def test_an_edit_that_is_reworded_under_its_key_still_lands(home, rig, ana):
    receipt = await rig.adapter.send(card(to=ana, channel=home.ops))
    edit = card(to=ana, channel=home.ops, replaces=receipt.post)
    for words in ("Asking two", "Asking three"):
        await rig.adapter.send(replace(edit, parts=(Text(words),)))
    assert [event["content"]["body"] for event in await home.sent()] == ["Asking three"]


async def test_a_third_person_ends_a_rooms_privacy(home, rig, ana, ben):
    room = await rig.direct_room(ana)
    shown = await rig.adapter.send(card(to=ana))
    await ana.say(room, "Just between us")
    ask = await rig.adapter.send(message(to=ana))
    await ana.invite(room, ben)
    for text in ("Ten minutes", "Ben, what do you make of it?", "please stop asking me"):
        await ana.say(room, text)
    before, answer, stop = (await rig.poll()).posts
    assert before.direct and not answer.direct and answer.reply_to == ask.post
    assert (stop.text, stop.to_bot, stop.direct) == ("please stop asking me", True, False)
    there = {"to": ana, "channel": room, "direct": True, "thread": shown.thread}
    with pytest.raises(Refused):
        await rig.adapter.send(card(**there, replaces=shown.post))
    assert (await rig.adapter.send(message(purpose="notice", **there))).channel != room


async def test_peoples_words_stay_words(home, rig, ana):
    words = "<img src=x> @room **now** https://example.com/a?b&c\n```sh\nrm <it>\n```\nsee `a<b`"
    link = Link("javascript:alert(1)", "<b>here</b>")
    parts = Mention(ana.id, "ana"), Text(" said:\n"), Quote(words, block=True), link
    await rig.adapter.send(message(*parts, purpose="answer", channel=home.address))
    (event,) = await home.sent()
    assert event["content"]["m.mentions"] == {"user_ids": [ana.id]}
    assert "@room" not in event["content"]["body"]
    assert event["content"]["formatted_body"] == (
        f'<a href="https://matrix.to/#/{ana.id}">ana</a> said:<blockquote>&lt;img src=x&gt; '
        "@\u2060room <strong>now</strong> <code>https://example.com/a?b&amp;c</code>"
        "<pre><code>rm &lt;it&gt;\n</code></pre>see <code>a&lt;b</code></blockquote>"
        "&lt;b&gt;here&lt;/b&gt;"
    )


async def test_a_file_is_passed_on_unless_it_is_gone(home, rig, ana, ben):
    room, other = await rig.direct_room(ana), await rig.direct_room(ben)
    for name in ("plan.pdf", "oops.pdf"):
        event = await ana.say(room, name, msgtype="m.file", url=f"mxc://{SERVER}/{name[:4]}")
    files = tuple(post.attachments[0] for post in (await rig.poll()).posts)
    await ana.redact(room, event)
    relay = message(purpose="relay", to=ben, attachments=files)
    home.fail(SEND, Fault.ACCEPT_THEN_DROP)
    with pytest.raises(RetryLater):
        await rig.adapter.send(relay)
    await rig.adapter.send(relay)
    file, words = (event["content"] for event in await home.sent(other))
    assert (file["body"], file["url"]) == ("plan.pdf", f"mxc://{SERVER}/plan")
    assert words["body"].endswith("I could not pass on: oops.pdf")


async def test_a_keycap_is_the_label_that_it_stood_for_at_the_time(home, rig, ana, ben):
    rig.restart(messages_per_minute=6000)
    shown = await rig.adapter.send(card("Send", "Edit", "Cancel", to=ana, channel=home.ops))
    await shows(home, shown, [ONE, TWO, THREE])
    await ben.react(home.ops, shown.post, ONE)  # the card is not his
    await ana.react(home.ops, shown.post, "👍")
    await ana.react(home.ops, shown.post, "3\u20e3")
    await rig.adapter.send(card("Helpful", to=ana, channel=home.ops, replaces=shown.post))
    await ana.react(home.ops, shown.post, ONE)
    await ana.react(home.ops, shown.post, TWO)
    await shows(home, shown, [ONE])
    rig.restart()
    pressed = [(p.text, p.reply_to, p.thread, p.to_bot) for p in (await rig.poll()).posts]
    assert pressed == [(label, shown.post, shown.post, True) for label in ("Cancel", "Helpful")]


async def test_only_an_asks_votes_get_keycaps(home, rig, ana):
    room = await rig.direct_room(ana)
    votes = Action("vote", "0", "Yes"), Action("vote", "1", "No")
    ask = await rig.adapter.send(message(to=ana, actions=(*votes, Action("stop", "", "Stop"))))
    await shows(home, ask, [ONE, TWO])
    await ana.react(room, ask.post, THREE)
    vote = await ana.react(room, ask.post, TWO)
    assert [(post.text, post.direct) for post in (await rig.poll()).posts] == [("No", True)]
    await ana.redact(room, vote)
    assert (await rig.poll()).deleted == [PRESSED + vote]


async def test_what_the_bot_sent_is_read_back(home, rig, ana, ben):
    await rig.adapter.send(message(to=ben))
    await asyncio.sleep(0.01)
    since, asks = rig.host.now(), [message(to=ana), message(to=ben, channel=home.ops)]
    receipts = [await rig.adapter.send(ask) for ask in asks]
    await home.owner.redact(home.ops, receipts[1].post)
    page = await rig.connect().sent_since(since, None)
    assert {(t.key, t.to) for t in page.messages} == {(asks[0].key, ana.id), (asks[1].key, None)}
    assert await rig.adapter.sent_since(since, page.cursor) == SentPage([], None)


@pytest.fixture(scope="module")
def limited_url():
    with synapse(default_limits=True) as url:
        yield url


async def test_under_default_limits_each_ask_goes_once_and_reactions_take_no_turn(limited_url):
    async with Homeserver(limited_url) as home:
        rig, ana = Rig(home), await home.member("ana")
        await rig.poll()
        room = await rig.direct_room(ana)
        first = await rig.adapter.send(card(*"abcdefghi", to=ana))
        await eventually(lambda: home.keycaps(room, first.post))
        await asyncio.sleep(2)  # time enough for the reactions to take all that they will
        asks = [message(to=ana) for _ in range(5)]
        for ask in asks[:3]:
            await rig.adapter.send(ask)
        assert not [call for call in home.calls if call.status == 429]

        with pytest.raises(RetryLater) as limit:
            while True:
                await rig.adapter.send(ask := message(to=ana))
        assert 0 < limit.value.seconds < 11
        assert await rig.adapter.find(ask) is None
        await asyncio.sleep(limit.value.seconds)
        await rig.adapter.send(ask)


async def test_a_limit_on_new_rooms_holds_back_no_other_message(home, rig, ana, ben):
    await rig.direct_room(ana)
    home.fail("POST */createRoom", Fault.THROTTLE)
    for _ in range(2):
        with pytest.raises(RetryLater):
            await rig.adapter.send(message(to=ben))
    assert len(home.requests("POST */createRoom")) == 1
    assert (await rig.adapter.send(message(to=ana))).post
