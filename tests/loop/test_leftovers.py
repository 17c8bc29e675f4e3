"""A post's words leave every copy when it is deleted, expires, or its author is forgotten."""

import pytest
from msgspec.structs import replace

from askbot.contracts.records import Who
from askbot.contracts.time import HOUR
from askbot.ledger.schema import metadata
from tests.loop.scenes import card, chatting, later, request, requests, waits

QUOTING = 'You wrote "{{ post }}". How long was the wait?'
X = {"unprompted": False, "ask_directly": False, "thanks": False, "keep_for": 23 * HOUR}


async def stored(stage):
    def dump(db):
        return repr([db.exec_driver_sql(f"SELECT * FROM {name}").all() for name in metadata.tables])

    return await stage.bot.loop.ledger.read(dump)


async def test_deleting_a_question_ends_its_request(stage, slack):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann")
    post = slack.post("rae", "@askbot Why does the password hunter2 fail?", to_bot=True)
    await stage.wait()
    slack.events.append(post.id)
    chatting(slack, "bob")
    await later(stage, "5h")
    assert slack.asked == ["ann"]
    assert "hunter2" not in card(slack).plain + await stored(stage)
    assert card(slack).replaces


async def test_deleting_a_question_posts_nothing_new(stage, chat):
    await stage.start(requests(pick_up={"channels": ["general"]}))
    waiting = chat.post("sam", "Does anyone know where the VPN guide is?")
    asked = chat.post("rae", "@askbot Who owns Kafka?", to_bot=True)
    await stage.wait()
    before = list(chat.sent)
    chat.events += [waiting.id, asked.id]
    await later(stage, "5h")
    assert chat.sent == before


async def test_forgetting_reaches_a_question_that_someone_else_passed_on(stage, slack):
    await stage.start(requests())
    post = slack.post("sam", "Where is the narwhal dashboard?")
    await stage.wait()
    await stage.desk.request(replace(request("rae", post.text), origin=post.id, author="sam"))
    await stage.wait()
    await stage.desk.forget(Who("chat", "sam"))
    assert "narwhal" not in await stored(stage)


async def test_forgetting_reaches_the_bots_own_notes_about_a_person(stage, slack):
    await stage.start(requests(confirm=False))
    slack.join("u7", name="Quillon Vexley", handle="qv")
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request("u7", "Where is the narwhal dashboard?", key="2"))
    await stage.desk.request(request())
    await stage.wait("1s")
    slack.tell("ann", "It is on the wiki, under Networking.")
    await stage.wait()
    await stage.desk.refer(Who("chat", "ann"), slack.asks[1].key, "u7")
    await stage.desk.forget(Who("chat", "u7"))
    everything = await stored(stage)
    assert [word for word in ("narwhal", "Quillon") if word in everything] == []


@pytest.mark.parametrize("how", ["deleted", "expired"])
async def test_an_ask_that_quotes_a_post_goes_with_it(stage, chat, how):
    await stage.start(waits(question=QUOTING), keep_posts="2d")
    post = chat.post("ann", "At the airport with my zeppelin, JFK again")
    await stage.wait()
    assert "zeppelin" in chat.asks[0].plain
    chat.events += [post.id] * (how == "deleted")
    await later(stage, "1m" if how == "deleted" else "4d")
    assert "zeppelin" not in await stored(stage)


async def test_expiry_takes_the_words_and_leaves_the_figures(stage):
    x = stage.platform("chat", **X)
    await stage.start(waits())
    x.post("ann", "@askbot At the airport, JFK again", to_bot=True)
    x.post("cy", "@askbot I like zeppelins", to_bot=True, thread="elsewhere")
    x.post("rae", "@askbot Where is the narwhal dashboard?", to_bot=True)
    await stage.wait()
    x.reply(x.asks[0], "20 minutes, with my axolotl")
    await stage.wait("2h")
    before, sent = (await stage.inquiries())[0], len(x.sent)
    await later(stage, "3d")
    everything = await stored(stage)
    assert [word for word in ("zeppelin", "narwhal", "axolotl") if word in everything] == []
    after = (await stage.inquiries())[0]
    assert (after.state, after.answer.value) == (before.state, 20 * 60)
    assert len(x.sent) == sent


async def test_an_answer_in_words_expires_quietly(stage, slack):
    await stage.start(requests(confirm=False), keep_posts="2d")
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")
    slack.reply(slack.asks[0], "Use the marzipan playbook, and restart each broker in turn.")
    await stage.wait()
    await stage.desk.request(request("sam", key="2"))
    await later(stage, "25h")
    sent = len(slack.sent)
    await later(stage, "3d")
    assert "marzipan" not in await stored(stage)
    assert [view.state for view in await stage.inquiries()] == ["answered", "answered"]
    assert len(slack.sent) == sent


async def test_where_profiling_is_forbidden_a_profile_goes_with_the_last_post(stage):
    x = stage.platform("chat", profiling=False, **X)
    await stage.start()
    x.join("u7", bio="keeps axolotls")
    chatting(x, "u7")
    await later(stage, "3d")
    assert "axolotls" not in await stored(stage)


@pytest.mark.parametrize("kind", ["opinion", "text"])
async def test_chatter_after_expiry_does_not_undo_an_answer(stage, kind):
    x = stage.platform("chat", **X)
    await stage.start(waits(answer=kind, want=1, call=True))
    x.post("ann", "@askbot At the airport, JFK again", to_bot=True)
    await stage.wait()
    x.reply(x.asks[0], "The wait was really short, I loved the new zeppelin lane.")
    await stage.wait("3m")
    await later(stage, "2d")
    x.reply(x.sent_as("call")[0], "lol", author="bob")
    await stage.wait()
    view = await stage.inquiry()
    assert (view.state, view.answer.voices) == ("answered", 1)
    assert "zeppelin" not in await stored(stage)
