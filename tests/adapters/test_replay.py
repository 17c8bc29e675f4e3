import math

import pytest

from askbot.adapters.replay import ReplayAdapter
from askbot.contracts.messages import Message, Text
from askbot.contracts.records import Post
from askbot.contracts.time import SimulatedClock
from askbot.history import History
from askbot.history.archive.files import write_posts
from askbot.testing.host import RecordingHost

POSTS = [
    Post("old", "bo", 50, "Hello"),
    Post("q", "ann", 100, "How do we rotate the certificates?", thread="q"),
    Post("a", "bo", 160, "Run renew", thread="q"),
]


@pytest.fixture(params=["object", "path"])
def replay(request, tmp_path):
    write_posts(tmp_path, POSTS)
    history = History(POSTS) if request.param == "object" else tmp_path
    host = RecordingHost(clock=SimulatedClock(75))
    return ReplayAdapter(ReplayAdapter.Options(history=history), host)


def ask(person, purpose="ask"):
    return Message(person + purpose, purpose, (Text("?"),), 0, person, direct=True, origin="q")


async def test_posts_appear_as_the_clock_passes_them(replay):
    assert (await replay.backfill(0, None)).posts == POSTS[:1]
    start = await replay.poll(None)
    replay.host.clock.now = 150
    assert (start.posts, (await replay.poll(start.cursor)).posts) == ([], POSTS[1:2])


async def test_a_real_answerer_replies_after_their_real_delay_from_the_ask(replay):
    replay.host.clock.now = 1000
    cursor = (await replay.poll(None)).cursor
    receipt = await replay.send(ask("bo"))
    assert await replay.find(ask("bo")) == receipt
    assert (await replay.poll(cursor)).posts == []
    replay.host.clock.now = replay.next_event()
    batch = await replay.poll(cursor)
    [reply] = batch.posts
    assert (reply.author, reply.text, reply.created_at) == ("bo", "Run renew", 1060)
    assert (reply.reply_to, reply.channel, reply.direct) == (receipt.post, receipt.channel, True)
    assert (await replay.poll(cursor)).posts == [reply]  # until its cursor is stored
    assert (await replay.poll(batch.cursor)).posts == []


async def test_nobody_else_replies_and_only_to_asks(replay):
    for message in (ask("cy"), ask("ann"), ask("bo", "thanks")):
        await replay.send(message)
    assert replay.next_event() == math.inf
