import pytest
from aiohttp import web

from askbot.contracts.errors import RetryLater
from askbot.contracts.records import PUBLIC
from tests.adapters.matrix.rig import Rig, eventually, message
from tests.fakes.server import Fault
from tests.synapse import SERVER


async def test_a_post_is_read_as_people_see_it(home, rig, ana, ben):
    root = await ana.say(home.ops, "Who runs Kafka?")
    pill = f'<a href="https://matrix.to/#/{ana.id}">Ana Lima</a>'
    await ben.say(home.ops, "Ana Lima does", thread=root, formatted_body=f"{pill} does")
    await ben.say(home.ops, f"> <{ana.id}> Who runs Kafka?\n\nNot me", reply_to=root)
    await ben.say(home.ops, f"or [Ana](https://matrix.to/#/{ana.id}), or {ana.id}.")
    await ben.say(home.ops, "Build 7 passed", msgtype="m.notice")
    await ben.say(home.ops, "cat.png", msgtype="m.image", url=f"mxc://{SERVER}/cat")
    first, threaded, reply, spelled, file = (await rig.poll()).posts
    assert (first.audience, first.channel_name, first.to_bot) == (PUBLIC, home.address[1:], False)
    assert (threaded.text, threaded.mentions) == (f"@{ana.handle} does", (ana.id,))
    assert (threaded.thread, threaded.reply_to) == (root, None)
    assert (reply.text, reply.reply_to) == ("Not me", root)
    assert spelled.text == f"or @{ana.handle}, or @{ana.handle}."
    assert (file.text, file.media, file.attachments[0].name) == ("", True, "cat.png")


async def test_the_bot_hears_a_mention_a_reply_and_an_answer_in_its_thread(home, rig, ana, ben):
    ask = await rig.adapter.send(message(to=ana, channel=home.ops))
    await ana.say(home.ops, "Who runs Kafka?", mention=home.bot)
    await ana.say(home.ops, f"{home.bot.handle}: and Redis?")
    await ben.say(home.ops, "Not me", reply_to=ask.post)
    await ben.say(home.ops, "She would know", thread=ask.post)
    await ana.say(home.ops, "Ten minutes", thread=ask.post)
    await ana.say(home.ops, f"{home.bot.handle} is handy")
    posts = [(p.text, p.reply_to) for p in (await rig.poll()).posts if p.to_bot]
    asked = [("Who runs Kafka?", None), ("and Redis?", None)]
    assert posts == [*asked, ("Not me", ask.post), ("Ten minutes", ask.post)]


async def test_only_its_author_can_edit_a_post(home, rig, ana, ben):
    post = await ana.say(home.ops, "Ten minutes")
    await rig.poll()
    await ana.edit(home.ops, post, "Twenty minutes")
    await ben.edit(home.ops, post, "Ana is wrong")
    assert [(p.id, p.text) for p in (await rig.poll()).posts] == [(post, "Twenty minutes")]
    await ana.edit(home.ops, post, "Thirty minutes")
    await ana.redact(home.ops, post)
    batch = await rig.poll()
    assert not batch.posts and post in batch.deleted


async def test_malformed_events_hold_up_nothing(home, rig, ana):
    for odd in ({"formatted_body": [1]}, {"m.relates_to": {"m.in_reply_to": 1}}):
        await ana.say(home.ops, "odd", **odd)
    await ana.put(home.ops, {"session_id": 3}, "m.room.encrypted")
    await ana.put(home.ops, {"m.relates_to": "x"}, "m.reaction")
    await ana.say(home.ops, "fine")
    assert (await rig.heard())[-1] == "fine"


async def test_downtime_that_leaves_a_gap_loses_nothing(home, rig, ana):
    room = await rig.direct_room(ana)
    said = [f"line {number}" for number in range(215)]
    for text in said:
        await ana.say(room, text)
    rig.restart()
    assert sorted(set(await rig.heard())) == sorted(said)
    assert home.requests("GET */messages")


async def test_what_was_said_before_the_bot_joined_or_after_it_left_is_heard(home, rig, ana):
    room = await ana.open_direct(home.bot)
    await ana.say(room, "Who runs Kafka?")
    home.fail("POST */join/*", Fault.DROP)
    assert not await rig.heard()
    rig.restart()
    assert await rig.heard() == ["Who runs Kafka?"]
    await ana.say(room, "stop")
    await ana.call("POST", f"rooms/{room}/leave")
    await home.bot.leave(room)
    assert [(post.text, post.direct) for post in (await rig.poll()).posts] == [("stop", True)]


async def test_a_repeated_sync_is_never_stale(home, rig, ana):
    before = rig.cursor
    await ana.say(home.ops, "one")
    await rig.poll()
    await ana.say(home.ops, "two")
    rig.cursor = before
    assert await rig.heard() == ["one", "two"]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("join_rules", {"join_rule": "invite"}),
        ("join_rules", {"join_rule": "restricted", "allow": []}),
        ("history_visibility", {"history_visibility": "joined"}),
        ("encryption", {"algorithm": "m.megolm.v1.aes-sha2"}),
    ],
)
async def test_a_room_that_closes_is_no_longer_read(home, rig, ana, kind, content):
    await ana.say(home.ops, "In the open")
    (post,) = (await rig.poll()).posts
    await home.owner.set(home.ops, kind, **content)
    await ana.say(home.ops, "Among ourselves")
    batch = await rig.poll()
    assert not batch.posts and batch.closes(post)
    assert "private_channels" in batch.warnings[0]
    assert (await rig.adapter.audit([post])).deleted == [post.id]


async def test_what_newcomers_cannot_read_stays_private_after_a_room_opens(home, rig, ana):
    await home.owner.set(home.ops, "history_visibility", history_visibility="joined")
    await ana.say(home.ops, "Among ourselves")
    await home.owner.set(home.ops, "history_visibility", history_visibility="shared")
    await ana.say(home.ops, "In the open")
    rig.restart()
    posts = (await rig.adapter.backfill(0, None)).posts
    assert [post.text for post in posts if post.audience == PUBLIC] == ["In the open"]


async def test_an_unlisted_room_is_joined_but_only_heard_when_it_calls(home, rig, ana, ben):
    room = await ana.create(name="Team", invite=[ben.id, home.bot.id])
    await ana.say(room, "Lunch?")
    await ana.say(room, "Who runs Kafka?", mention=home.bot)
    (post,) = (await rig.poll()).posts
    assert (post.text, post.audience, post.direct) == ("Who runs Kafka?", room, False)
    rig.restart(private_channels=[room])
    await ana.say(room, "Dinner?")
    assert [(p.text, p.audience) for p in (await rig.poll()).posts] == [("Dinner?", room)]


async def test_an_upgraded_room_is_followed(home, rig, ana):
    upgrade = await home.owner.call("POST", f"rooms/{home.ops}/upgrade", {"new_version": "12"})
    await ana.join(room := upgrade["replacement_room"])
    await rig.poll()
    await ana.say(room, "Over here")
    assert [(p.text, p.audience) for p in (await rig.poll()).posts] == [("Over here", PUBLIC)]


async def test_history_has_each_post_as_it_now_reads(home, ana):
    old = await ana.say(home.ops, "Too old")
    since = (await ana.call("GET", f"rooms/{home.ops}/event/{old}"))["origin_server_ts"] + 1
    await ana.edit(home.ops, await ana.say(home.ops, "Ten minutes"), "Twenty minutes")
    await ana.redact(home.ops, await ana.say(home.ops, "Oops"))
    batch = await Rig(home).adapter.backfill(since / 1000, None)
    assert ([post.text for post in batch.posts], batch.more) == (["Twenty minutes"], False)
    assert [person.id for person in batch.people] == [ana.id]


async def test_an_outage_is_never_taken_for_a_deletion(home, rig, ana):
    await ana.say(home.ops, "Ten minutes")
    posts = (await rig.poll()).posts
    home.fail("GET */event/*", lambda: web.Response(status=404, text="<h1>No such page</h1>"))
    with pytest.raises(RetryLater):
        await rig.adapter.audit(posts)


async def test_profiles(home, rig, ana, ben):
    await ana.call("PUT", f"profile/{ana.id}/m.tz", {"m.tz": "Europe/Lisbon"})
    await ana.call("PUT", f"profile/{ana.id}/displayname", {"displayname": "Ana Lima"})
    who = {"identifier": {"type": "m.id.user", "user": ben.id}, "password": "correct horse"}
    await ben.call("POST", "account/deactivate", {"auth": who | {"type": "m.login.password"}})
    here, guest = await rig.adapter.people([ana.id, "@cy:elsewhere.test"])
    assert (here.name, here.handle, here.timezone) == ("Ana Lima", ana.handle, "Europe/Lisbon")
    assert not (here.guest or here.deactivated)
    assert (guest.guest, guest.handle) == (True, "cy:elsewhere.test")

    async def is_gone():
        return (await rig.adapter.people([ben.id]))[0].deactivated

    await eventually(is_gone, 15)


async def test_a_room_that_the_server_fails_over_stalls_no_other(home, rig, ana):
    room = await rig.direct_room(ana)
    await ana.say(room, "stop")
    await ana.say(home.ops, "Lunch?")
    home.fail(f"GET */rooms/{room}/*", Fault.HTML_503, rate=1)
    for _ in range(2):
        with pytest.raises(RetryLater):
            await rig.poll()
    batch = await rig.poll()
    assert [post.text for post in batch.posts] == ["Lunch?"] and room in batch.warnings[0]
    home.heal()
    rig.restart()
    batch = await rig.poll()
    assert [post.text for post in batch.posts] == ["stop"] and not batch.warnings


async def test_a_failure_to_look_up_a_room_loses_none_of_its_posts(home, rig, ana):
    await ana.say(home.ops, "Lunch?")
    rig.restart()
    home.fail("GET */directory/*", Fault.HTML_503)
    with pytest.raises(RetryLater):
        await rig.poll()
    assert await rig.heard() == ["Lunch?"]


async def test_a_group_chat_with_no_name_is_not_direct(home, rig, ana, ben):
    room = await ana.create(invite=[ben.id, home.bot.id])
    await ana.say(room, "Lunch?")
    await ben.join(room)
    assert not await rig.heard()
