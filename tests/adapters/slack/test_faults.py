"""Channels that close or fail, sockets that miss events, and threads that vanish."""

import time

import pytest
from aiohttp import web

from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused, RetryLater
from askbot.contracts.messages import Action
from askbot.contracts.time import DAY
from tests.fakes.server import Fault
from tests.fakes.slack import elements, until
from tests.fakes.slack_core import message, ts

PRIVATE_SCOPES = {"groups:history", "groups:read"}
THROUGH_AN_APP = {"bot_id": "B0CLIENT00", "app_id": "A0CLIENT00"}


@pytest.mark.parametrize("down", [True, False])
@pytest.mark.parametrize("change", ["private", "private, with scopes", "deleted"])
async def test_a_channel_that_closes_is_reported_and_stalls_nothing(slack, core, change, down):
    dev = slack.add_channel("dev")
    await core.start(listen=True)
    await core.send("call", channel=dev)
    slack.make_private(dev)
    if change == "deleted":
        del slack.rooms[dev]
    elif change != "private":
        slack.scopes |= PRIVATE_SCOPES
    slack.write(slack.ana, slack.ops, "life goes on")
    await (core.start(listen=True) if down else core.wait(4))
    assert core.closed == [dev] and "life goes on" in core.said
    assert ["no longer public" in warning for warning in core.warnings] == [True]


async def test_a_channel_that_the_bot_has_left_closes_only_once_it_is_private(slack, core):
    await core.start()
    slack.rooms[slack.ops].joined = False
    await core.start()
    assert core.closed == []
    slack.make_private(slack.ops)
    await core.start()
    assert core.closed == [slack.ops]


async def test_a_channel_that_turns_private_in_mid_sweep_stalls_nothing(slack, core):
    dev = slack.add_channel("dev")
    await core.start()
    slack.write(slack.ana, dev, "life goes on")

    async def close_it(call):
        if call.matches("/api/conversations.history"):
            slack.make_private(slack.ops)

    slack.before.append(close_it)
    await core.poll()
    assert "life goes on" in core.said and "#ops cannot be read" in core.warnings[0]


async def test_an_audit_finds_a_closed_channel_in_two_requests_a_post(slack, core):
    dev = slack.add_channel("dev")
    await core.start(listen=True)
    for channel in (slack.ops, dev):
        await slack.say(slack.ana, channel, channel)
    slack.make_private(dev)
    slack.calls.clear()
    batch = await core.adapter.audit(list(core.posts.values()))
    assert (batch.deleted, batch.closed_channels) == ([core.said[dev].id], [dev])
    assert len(slack.calls) == 3


async def test_a_lost_scope_is_not_taken_for_closed_channels(slack, core):
    await core.start(listen=True)
    await slack.say(slack.ana, slack.ops, "hello")
    slack.scopes -= {"channels:read"}
    with pytest.raises(AccountUnusable, match="channels:read"):
        await core.adapter.audit(list(core.posts.values()))


async def polls(core, count):
    """How many of that many polls succeed."""
    succeeded = 0
    for _ in range(count):
        try:
            await core.poll()
            succeeded += 1
        except RetryLater:
            pass
    return succeeded


async def test_a_conversation_on_which_slack_fails_holds_up_only_its_person(slack, core):
    broken = [slack.dm(slack.ana)]
    await core.start()
    slack.write(slack.ana, slack.dm(slack.ana), "stop")
    slack.write(slack.ben, slack.dm(slack.ben), "hello")

    async def fail_there(call):
        if call.matches("/api/conversations.history") and call.arguments["channel"] in broken:
            call.fault = lambda: web.json_response({"ok": False, "error": "internal_error"})

    slack.before.append(fail_there)
    assert await polls(core, 3)
    assert "hello" in core.said and broken[0] in core.warnings[0]
    await core.send(to=slack.ben, direct=True)
    with pytest.raises(RetryLater, match="may hold a stop"):
        await core.send(to=slack.ana, direct=True)
    broken.clear()
    await core.poll()
    assert "stop" in core.said and not core.warnings


async def test_when_all_of_history_fails_the_bot_never_counts_as_caught_up(slack, core):
    slack.dm(slack.ana)
    await core.start()
    slack.fail("/api/conversations.history", Fault.HTML_503, times=99)
    assert await polls(core, 8) == 0


async def test_a_malformed_message_costs_only_itself(slack, core):
    await core.start()
    slack.write(slack.ana, slack.ops, "odd", files=["F00000001"])
    slack.write(slack.ana, slack.ops, "fine")
    slack.spec = None
    await core.poll()
    assert list(core.said) == ["fine"]


async def test_what_goes_to_a_second_socket_is_swept_up_and_the_socket_is_named(slack, core):
    await core.start(listen=True)
    async with slack.second_socket():
        await slack.say(slack.ana, slack.dm(slack.ana), "stop")
        assert core.said == {}
        await core.wait(3)
        assert "stop" in core.said
        await until(lambda: core.adapter._socket.others)
        await core.wait(1)
        assert "another socket" in core.warnings[0]
        assert any("other socket" in finding.text for finding in await core.adapter.check())
    await core.wait(3)
    await until(lambda: not core.adapter._socket.others)
    await core.wait(1)
    assert core.warnings == []


async def test_a_socket_that_misses_nothing_is_left_alone(slack, core):
    await core.start(listen=True)
    await slack.say(slack.ana, slack.ops, "hello")
    await core.wait(7)
    assert len(slack.requests("/api/apps.connections.open")) == 1


@pytest.mark.parametrize("listen", [True, False])
async def test_a_persons_message_through_an_app_is_theirs_and_a_bots_is_not(slack, core, listen):
    await core.start(listen)
    await slack.say(slack.ana, slack.dm(slack.ana), "stop :pray:", **THROUGH_AN_APP)
    await slack.say(slack.add_user("ci", is_bot=True), slack.ops, "Build passed", **THROUGH_AN_APP)
    await core.poll()
    assert [(post.author, post.text) for post in core.posts.values()] == [(slack.ana, "stop 🙏")]


async def test_a_read_only_channel_is_a_refusal_that_says_so(slack, core):
    await core.start()
    slack.rooms[slack.ops].read_only = True
    with pytest.raises(Refused, match="the channel is read-only"):
        await core.send("progress", channel=slack.ops)


@pytest.mark.parametrize("when", ["before", "meanwhile", "meanwhile, and the line drops"])
async def test_a_reply_to_a_deleted_message_leaves_nothing_in_the_channel(slack, core, when):
    await core.start()
    root = await slack.say(slack.rae, slack.ops, "a question")
    reply = message("progress", reply_to=f"{slack.ops}:{root}")

    async def delete(call):
        if when == "before" or call.matches("/api/chat.postMessage"):
            slack.rooms[slack.ops].messages.pop(root, None)

    slack.before.append(delete)
    if "drops" in when:
        slack.fail("/api/chat.postMessage", Fault.ACCEPT_THEN_DROP)
        with pytest.raises(OutcomeUnknown):
            await core.adapter.send(reply)
        assert await core.adapter.find(reply) is None
    else:
        with pytest.raises(Refused, match="deleted"):
            await core.adapter.send(reply)
    assert slack.sent() == []
    assert len(slack.requests("/api/chat.postMessage")) == (when != "before")


async def test_a_direct_reply_to_a_deleted_message_still_arrives(slack, core):
    await core.start()
    reply = message("answer", to=slack.rae, direct=True, thread=f"{slack.dm(slack.rae)}:1.000000")
    receipt = await core.adapter.send(reply)
    assert receipt.thread == receipt.post and await core.adapter.find(reply) == receipt


async def test_profiles_are_never_served_from_memory(slack, core):
    await core.start(listen=True)
    await slack.say(slack.ana, slack.ops, "hello")
    slack.users[slack.ana]["is_restricted"] = True
    slack.users[slack.ana]["profile"]["status_text"] = "#nobot"
    (ana,) = await core.adapter.people([slack.ana])
    assert ana.guest and ana.shuns_bots


async def test_a_remembered_profile_expires(slack, core):
    await core.start(listen=True)
    await slack.say(slack.ana, slack.ops, "hello")
    slack.users[slack.ana]["is_restricted"] = True
    core.skipped += 3601
    await slack.say(slack.ana, slack.ops, "hello again")
    assert core.people[slack.ana].guest


async def test_a_start_lists_all_that_was_sent_and_reads_no_idle_conversation_twice(slack, core):
    idle = [slack.dm(slack.add_user(f"p{number}x")) for number in range(25)]
    old = slack.write(slack.ben, slack.ops, "old", at=time.time() - 30 * DAY)["ts"]
    await core.start()
    since = time.time()
    ask = await core.send(to=slack.ana, direct=True)
    sent = {
        ask.post: slack.ana,
        (await core.send("notice", to=slack.ana, direct=True, thread=ask.post)).post: slack.ana,
        (await core.send("notice", to=slack.cy, direct=True)).post: slack.cy,
        (await core.send("answer", thread=f"{slack.ops}:{old}")).post: None,
    }
    dev = slack.add_channel("dev")
    slack.make_private(dev)
    slack.write(slack.rooms[idle[0]].user, idle[0], "stop")
    await core.restart()
    slack.calls.clear()
    traces, cursor = [], None
    while True:
        page = await core.adapter.sent_since(since, cursor)
        traces += page.messages
        if not (cursor := page.cursor):
            break
    await core.poll()
    assert {trace.receipt.post: trace.to for trace in traces} == sent and "stop" in core.said
    read = [call.arguments["channel"] for call in slack.requests("/api/conversations.history")]
    assert all(read.count(dm) == 1 for dm in idle[1:])


async def test_a_vote_has_up_to_25_buttons_and_an_edit_changes_or_removes_them(slack, core):
    await core.start()
    votes = tuple(Action("vote", str(number), f"Option {number}") for number in range(25))
    ask = await core.send(to=slack.ana, direct=True, actions=votes)
    assert len(elements(slack.rooms[ask.channel].messages[ts(ask)])) == 25
    for actions in (votes[:1], ()):
        await core.send("progress", replaces=ask.post, actions=actions)
        assert len(elements(slack.sent()[0])) == len(actions)
