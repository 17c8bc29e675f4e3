"""The adapter alone, through slack-bolt and slack-sdk, against the fake."""

import asyncio
import json
import logging
import time
import traceback

import jsonschema
import pytest
from aiohttp import web
from slack_bolt.async_app import AsyncApp, AsyncBoltRequest
from slack_sdk.web.async_client import AsyncWebClient

from askbot.adapters.slack import SlackAdapter, SlackOptions
from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused, RetryLater
from askbot.contracts.time import DAY, HOUR
from tests.fakes.server import Fault
from tests.fakes.slack import until
from tests.fakes.slack_api import APP_TOKEN, BOT, BOT_TOKEN
from tests.fakes.slack_core import message, ts
from tests.support import shared

PRIVATE_SCOPES = {"groups:history", "groups:read"}


async def test_traffic_is_checked_against_the_published_descriptions(slack, core):
    wrapper = json.loads(shared("specs/slack/slack_common_event_wrapper_schema.json").read_text())
    await core.start(listen=True)
    await slack.say(slack.ana, slack.ops, "hello")
    jsonschema.Draft7Validator(wrapper).validate(slack.envelopes[0][1])
    assert slack.spec.request_faults("POST", "/api/users.info", {"usr": "U1"}, None)


async def test_pushed_posts_edits_and_deletions(slack, core):
    await core.start(listen=True)
    first = await slack.say(slack.ana, slack.ops, f"ask <@{slack.ben}> &amp; see <#{slack.ops}>")
    (post,) = core.posts.values()
    assert (post.text, post.mentions, post.to_bot) == ("ask @ben & see #ops", (slack.ben,), False)
    assert post.url == f"https://acme.slack.example/archives/{slack.ops}/p{first.replace('.', '')}"
    assert core.people[slack.ana].timezone == "Europe/Paris"
    await slack.edit(slack.ops, first, "never mind")
    assert core.posts[post.id].text == "never mind"
    reply = await slack.say(slack.ben, slack.ops, "too late", thread=first)
    await slack.delete(slack.ops, first)
    await slack.delete(slack.ops, reply)
    assert core.deleted == [post.id, f"{slack.ops}:{reply}"]


async def test_a_mention_arrives_twice_and_is_one_post(slack, core):
    await core.start(listen=True)
    await slack.say(slack.rae, slack.ops, f"<@{BOT}> who runs Kafka?")
    (post,) = core.posts.values()
    assert len(slack.envelopes) == 2
    assert (post.text, post.to_bot, post.mentions) == ("who runs Kafka?", True, ())


async def test_an_event_is_acknowledged_only_once_it_is_stored(slack, core, monkeypatch):
    await core.start(listen=True)
    stored = asyncio.Event()
    monkeypatch.setattr(core, "ingest", lambda account, batch: stored.wait())
    saying = asyncio.create_task(slack.say(slack.ana, slack.ops, "hello"))
    assert not (await asyncio.wait([saying], timeout=0.3))[0]
    stored.set()
    await asyncio.wait_for(saying, 5)


async def test_an_event_that_could_not_be_stored_is_found_by_the_next_poll(slack, core):
    await core.start(listen=True)
    core.ingest, slack.patience = None, 0.3
    await slack.say(slack.ana, slack.dm(slack.ana), "stop")
    assert await slack.redeliver() == [None]
    del core.ingest
    await core.poll()
    assert core.said["stop"].direct


async def test_a_quiet_poll_is_free_however_many_asks_are_open(slack, core):
    await core.start(listen=True)
    for number in range(30):
        await core.send(to=slack.add_user(f"p{number}x"), direct=True)
    slack.calls.clear()
    await core.poll()
    await core.poll()
    assert slack.calls == []


async def test_a_reconnection_is_followed_by_a_catch_up(slack, core):
    await core.start(listen=True)
    slack.write(slack.ana, slack.ops, "said between two sockets")
    await slack.refresh()
    await slack.say(slack.ben, slack.ops, "said on the new one")
    await core.poll()
    assert set(core.said) == {"said between two sockets", "said on the new one"}


async def test_a_first_start_begins_now_and_joins_its_channels(slack, core):
    slack.write(slack.ana, slack.ops, "old", at=time.time() - 30)
    travel = slack.add_channel("travel", joined=False)
    await core.start(channels=["#travel", "trvel"])
    slack.write(slack.ana, travel, "new")
    await core.poll()
    assert list(core.said) == ["new"]
    assert "#trvel" in core.warnings[0]


async def test_downtime_loses_nothing_even_on_short_and_empty_pages(slack, core):
    month_old = slack.write(slack.ana, slack.ops, "month", at=time.time() - 30 * DAY)["ts"]
    day_old = slack.write(slack.ben, slack.ops, "day", at=time.time() - DAY)["ts"]
    idle = [slack.dm(slack.add_user(f"p{number}x")) for number in range(25)]
    await core.start(listen=True)
    in_thread = await core.send(to=slack.ana, thread=f"{slack.ops}:{month_old}")
    in_dm = await core.send(to=slack.cy, direct=True)
    if core.adapter:  # a test that skips never starts one
        await core.adapter.close()

    slack.page_size, slack.empty_pages = 2, True
    for number in range(5):
        slack.write(slack.ben, slack.ops, f"post {number}")
    slack.write(slack.ana, slack.ops, "answer in a channel", thread=month_old)
    slack.write(slack.ana, slack.ops, "chat in a thread", thread=day_old)
    slack.write(slack.cy, in_dm.channel, "answer in a DM thread", thread=ts(in_dm))
    slack.write(slack.rooms[idle[-1]].user, idle[-1], "stop")
    await slack.edit(slack.ops, day_old, "day, edited")
    await core.start(listen=True)

    assert len(core.said) == 10
    assert core.said["answer in a channel"].reply_to == in_thread.post
    assert core.said["answer in a DM thread"].thread == in_dm.thread
    to_bot = {text for text, post in core.said.items() if post.to_bot}
    assert to_bot == {"answer in a channel", "answer in a DM thread", "stop"}


async def test_a_throttled_catch_up_resumes_where_it_stopped(slack, core):
    await core.start()
    slack.write(slack.ana, slack.ops, "first")
    slack.write(slack.ana, slack.add_channel("dev"), "second")

    async def throttle_the_next(call):
        if call.matches("/api/conversations.history"):
            slack.after.clear()
            slack.fail(call.path, Fault.THROTTLE)

    slack.after.append(throttle_the_next)
    with pytest.raises(RetryLater):
        await core.poll()
    assert list(core.said) == ["first"]
    assert len(slack.requests("/api/conversations.history")) == 2  # it kept off when told to
    core.host.holds.clear()
    await core.poll()
    assert list(core.said) == ["first", "second"]


async def test_without_a_socket_idle_dms_are_read_in_turn(slack, core):
    idle = [slack.dm(slack.add_user(f"p{number}x")) for number in range(50)]
    await core.start()
    slack.write(slack.rooms[idle[-1]].user, idle[-1], "stop")
    core.host.clock = lambda: time.time() + 600
    for _ in range(2):
        slack.calls.clear()
        await core.poll()
        assert len(slack.requests("/api/conversations.history")) <= 30
    assert "stop" in core.said


async def test_a_reconnection_does_not_stall_a_bot_in_many_channels(slack, core):
    rooms = [slack.add_channel(f"room{number}") for number in range(100)]
    await core.start(listen=True)
    slack.write(slack.ana, rooms[-1], "missed")
    await slack.refresh()
    await core.poll()
    assert len(slack.requests("/api/conversations.history")) <= 50
    for _ in range(10):
        await core.poll()
    assert "missed" in core.said


async def test_what_a_hosts_connection_missed_is_found_within_minutes(slack, core):
    app = AsyncApp(client=AsyncWebClient(BOT_TOKEN, f"{slack.url}/api/"))
    began = time.time()
    core.host.clock = lambda: began
    await core.start()
    core.adapter.attach(app, core)
    await slack.say(slack.ana, slack.dm(slack.ana), "heard")
    await app.async_dispatch(AsyncBoltRequest(body=slack.envelopes[-1][1], mode="socket_mode"))
    assert list(core.said) == ["heard"]
    await core.poll()
    slack.write(slack.ben, slack.ops, "missed")
    slack.calls.clear()
    await core.poll()
    assert slack.calls == []
    core.host.clock = lambda: began + 300
    await core.poll()
    assert "missed" in core.said


async def test_only_the_person_asked_in_a_thread_speaks_to_the_bot(slack, core):
    await core.start(listen=True)
    root = await slack.say(slack.ana, slack.ops, "at the airport")
    await slack.say(slack.ana, slack.ops, "before the ask", thread=root)
    # The reply comes before the core has stored the receipt.
    ask = await core.adapter.send(message(to=slack.ana, reply_to=f"{slack.ops}:{root}"))
    await slack.say(slack.ben, slack.ops, "which airport?", thread=root)
    await slack.say(slack.ana, slack.ops, "20 minutes", thread=root)
    await slack.edit(slack.ops, root, "at the airport now")
    assert [(p.text, p.reply_to) for p in core.posts.values() if p.to_bot] == [
        ("20 minutes", ask.post)
    ]


async def test_anyone_may_answer_a_call(slack, core):
    await core.start(listen=True)
    call = await core.send("call", channel="#ops")
    await slack.say(slack.ben, slack.ops, "20 minutes", thread=ts(call))
    assert core.said["20 minutes"].reply_to == call.post


@pytest.mark.parametrize("listen", [True, False])
async def test_private_and_shared_channels_are_read_only_if_listed(slack, core, listen):
    slack.scopes |= PRIVATE_SCOPES
    rooms = {name: slack.add_channel(name, private=True) for name in ("listed", "secret")}
    rooms["partner"] = slack.add_channel("partner", external=True)
    await core.start(listen, private_channels=["listed"])
    for name, room in rooms.items():
        await slack.say(slack.ana, room, name)
    await core.poll()
    assert {text: post.audience for text, post in core.said.items()} == {"listed": rooms["listed"]}


async def test_a_mention_in_a_private_channel_is_heard_and_stays_private(slack, core):
    secret = slack.add_channel("secret", private=True)
    await core.start(listen=True)
    await slack.say(slack.rae, secret, f"<@{BOT}> who runs Kafka?")
    (post,) = core.posts.values()
    assert (post.to_bot, post.audience) == (True, secret)
    assert (await core.send("progress", reply_to=post.id)).audience == secret
    await core.start()
    assert not core.warnings


async def test_backfill_resumes_reads_threads_and_revives_no_request(slack, core):
    now = time.time()
    slack.write(slack.ana, slack.ops, "too old", at=now - 9 * DAY)
    slack.write(slack.rae, slack.ops, f"<@{BOT}> an old question?", at=now - DAY)
    slack.write(slack.rae, slack.dm(slack.rae), "private", at=now - DAY)
    for number in range(30):
        author = slack.add_user(f"p{number}x")
        root = slack.write(author, slack.ops, f"root {number}", at=now - HOUR + number)["ts"]
        slack.write(slack.ben, slack.ops, f"reply {number}", thread=root, at=now - 99 + number)
    cursor, more = None, True
    while more:
        core.adapter = SlackAdapter(SlackOptions(**slack.settings()), core.host)
        batch = await core.adapter.backfill(now - 2 * DAY, cursor)
        await core.ingest("test", batch)
        cursor, more = batch.cursor, batch.more
    assert set(core.said) == {f"{kind} {n}" for kind in ("root", "reply") for n in range(30)}
    assert {post.author for post in core.posts.values()} <= core.people.keys()
    assert len(slack.requests("/api/conversations.replies")) == 30
    assert core.host.turns.count("backfill") == 31


async def test_audit_finds_what_changed_during_downtime(slack, core):
    await core.start()
    root = await slack.say(slack.ana, slack.ops, "root")
    kept, edited, gone = [await slack.say(slack.ben, slack.ops, t, root) for t in "abc"]
    await core.poll()
    await slack.edit(slack.ops, edited, "B")
    await slack.edit(slack.ops, kept, "a")
    await slack.delete(slack.ops, gone)
    batch = await core.adapter.audit(list(core.posts.values()))
    assert ([post.text for post in batch.posts], batch.deleted) == (["B"], [f"{slack.ops}:{gone}"])
    slack.rooms[slack.ops].joined = False
    batch = await core.adapter.audit(list(core.posts.values()))
    assert (batch.deleted, batch.unconfirmed) == ([], list(core.posts))


async def test_profiles(slack, core):
    slack.scopes.add("users:read.email")
    now = int(time.time())
    slack.dnd = {slack.ana: (now - 60, now + 600), slack.ben: (now + 600, now + 900)}
    guest = slack.add_user("gus", is_restricted=True)
    outsider = slack.add_user("oz", team_id="T00000002")
    unconfirmed = slack.add_user("una", is_email_confirmed=False)
    ids = [slack.ana, slack.ben, guest, outsider, unconfirmed, BOT]
    await core.start(link_by_email=True)
    ana, ben, gus, oz, una, bot = await core.adapter.people(ids)
    assert (ana.busy_until, ben.busy_until) == (now + 600, None)
    assert (ana.guest, gus.guest, oz.guest, bot.is_bot) == (False, True, True, True)
    assert (ana.email, oz.email, una.email) == ("ana@example.com", None, None)
    await core.start()
    assert not any(person.email for person in await core.adapter.people(ids))


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("fatal_error", OutcomeUnknown),
        ("internal_error", OutcomeUnknown),
        ("message_limit_exceeded", RetryLater),
        ("service_unavailable", RetryLater),
        ("not_in_channel", Refused),
        ("restricted_action_read_only_channel", Refused),
        ("token_revoked", AccountUnusable),
        ("missing_scope", AccountUnusable),
    ],
)
async def test_errors_of_a_send(slack, core, code, kind, caplog):
    caplog.set_level(logging.DEBUG)
    await core.start(listen=True)
    slack.refuse("chat.postMessage", code)
    with pytest.raises(kind) as caught:
        await core.send(to=slack.ana, direct=True)
    assert len(slack.requests("/api/chat.postMessage")) == 1
    told = caplog.text + "".join(traceback.format_exception(caught.value))
    assert BOT_TOKEN not in told and APP_TOKEN not in told


def broken_json():
    return web.Response(text="{", content_type="application/json")


@pytest.mark.parametrize("fault", [Fault.ACCEPT_THEN_500, Fault.DROP, broken_json])
async def test_only_a_new_message_is_ever_in_doubt(slack, core, fault):
    await core.start()
    first = await core.send("progress", channel=slack.ops)
    slack.fail("/api/*", fault, times=3)
    with pytest.raises(OutcomeUnknown):
        await core.send("notice", channel=slack.ops)
    with pytest.raises(RetryLater):
        await core.send("answer", replaces=first.post)
    with pytest.raises(RetryLater):
        await core.send(to=slack.ana, direct=True)  # it failed while opening the conversation


async def test_a_send_that_cannot_connect_may_be_tried_again(slack, core):
    await core.start()
    await slack.stop()
    with pytest.raises(RetryLater):
        await core.send(channel=slack.ops)


async def test_a_direct_message_never_lands_in_a_channel(slack, core):
    await core.start()
    root = await slack.say(slack.ana, slack.ops, "hello")
    receipt = await core.send(
        to=slack.ana, direct=True, channel=slack.ops, thread=f"{slack.ops}:{root}"
    )
    assert (receipt.channel, slack.sent(slack.ops)) == (slack.dm(slack.ana), [])


async def test_a_bad_app_token_is_reported_at_once(slack, core):
    with pytest.raises(AccountUnusable, match="app_token"):
        await core.start(listen=True, app_token="xapp-wrong")


async def test_a_socket_that_stays_down_is_opened_afresh(slack, core):
    slack.fail("/api/apps.connections.open", Fault.HTML_503)
    with pytest.raises(RetryLater):
        await core.start(listen=True)
    core.host.clock = lambda: time.time() + 90
    await core.poll()
    await until(lambda: slack.sockets)


async def test_check_says_what_is_missing(slack, core):
    async def failures(**options):
        core.adapter = SlackAdapter(SlackOptions(**slack.settings(**options)), core.host)
        return " | ".join(finding.text for finding in await core.adapter.check() if not finding.ok)

    assert "check bot_token" in await failures(bot_token="xoxb-wrong")
    assert "check app_token" in await failures(app_token=BOT_TOKEN)
    assert "groups:history, groups:read" in await failures(private_channels=["hr"])
    assert "users:read.email" in await failures(link_by_email=True)
    slack.scopes |= PRIVATE_SCOPES
    assert "/invite @askbot" in await failures(private_channels=["hr"])
    travel = slack.add_channel("travel", joined=False)
    assert "no public channel #trvel" in await failures(channels=["trvel"])
    assert not await failures(channels=["travel"])
    assert not slack.rooms[travel].joined
