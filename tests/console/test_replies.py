"""Releases, corrections and unmatched replies, judged by what each destination gets."""

import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from askbot.contracts.desk import Request
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Who
from askbot.testing.fixtures import database_url  # noqa: F401 (SQLite alone)
from tests.console.browsing import answered, ask_to, delivering, submit, text_of
from tests.loop.scenes import at_the_airport, chatting, requests, waits

LANES = {"answer": "text", "question": "Which lane is best at {{ subject }}?"}
SECRET = "Use the staff lane, the door code is hunter2."


@pytest.fixture
async def hook():
    async def receive(request):
        server.bodies.append(await request.text())
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    async with TestServer(app) as server:
        server.bodies = []
        yield server


async def reply_of(stage, name):
    return next(reply for reply in (await stage.inquiry()).replies if reply.name == name)


async def test_each_destination_gets_what_the_card_showed(stage, chat, hook):
    places = [{"account": "chat", "channel": "travel"}, {"webhook": str(hook.make_url("/"))}]
    await stage.start(waits(review=["answer"], deliver=places, **LANES))
    await answered(stage, chat, SECRET, "Take the north lane, it is shorter.")
    edit = "Take the north lane."
    (card,) = (await stage.desk.review_queue(edits={"answer-1": edit})).answers
    await stage.desk.release(1, edit, card.seen)
    await stage.wait("2m")
    went = [chat.sent_as("answer")[0].plain, *hook.bodies]
    assert went == [delivery.text for delivery in card.deliveries]
    assert json.loads(hook.bodies[0])["answer"]["value"] == edit

    # The summary lapses with an exclusion. The raw replies must then wait for another release.
    assert "without your summary" in await stage.desk.exclude((await reply_of(stage, "Bob")).id)
    await stage.wait("30m")
    assert (await stage.inquiry()).state == "review"
    assert "hunter2" not in str([*hook.bodies, *(message.plain for message in chat.sent)])
    assert await stage.desk.search("Which lane is best at JFK?") == []


async def test_a_late_reply_comes_back_as_a_correction(stage, chat, console, client):
    await text_of(client, link := await console(delivering(review=["answer"])))
    queue = link.with_path("/review")
    await answered(stage, chat, "10 minutes", "20 minutes")
    assert ">Correction<" not in await text_of(client, queue)
    await submit(client, queue, do="approve:answer-1")
    await stage.wait()
    status, text = await submit(client, queue, do="approve:answer-1")
    assert (status, "has been released already" in text) == (409, True)

    chat.reply(ask_to(chat, "cy"), "30 minutes")
    await stage.wait("30m")
    assert ">Correction<" in await text_of(client, queue)
    (card,) = (await stage.desk.review_queue()).answers
    assert card.deliveries[0].text != chat.sent_as("answer")[-1].plain
    assert (
        "Released the corrected answer" in (await submit(client, queue, do="approve:answer-1"))[1]
    )
    await stage.wait("30m")
    assert chat.sent_as("answer")[-1].plain == card.deliveries[0].text

    chat.reply(ask_to(chat, "cy"), "sorry, I meant 12 minutes")  # as many voices as before
    await stage.wait("30m")
    assert (await stage.inquiry()).state == "review"


async def test_corrections_are_undone_and_the_state_follows(stage, chat):
    await stage.start(waits())
    await answered(stage, chat, "10 minutes")
    await stage.wait("1h")
    assert (await stage.inquiry()).state == "partial"
    chat.reply(ask_to(chat, "bob"), "20 minutes")
    await stage.wait("2m")
    before, ann, desk = await stage.inquiry(), await reply_of(stage, "Ann"), stage.desk
    assert before.state == "answered"

    for do, undo, state in (
        (desk.correct(ann.id, "18 minutes"), desk.undo_correction(ann.id), "answered"),
        (desk.exclude(ann.id), desk.exclude(ann.id, False), "partial"),
    ):
        assert "Ann's reply" in await do
        await stage.wait()
        changed = await stage.inquiry()
        assert (changed.state, changed.answer != before.answer) == (state, True)
        await undo
        await stage.wait()
        assert await stage.inquiry() == before
    assert "Nothing changed" in await desk.undo_correction(ann.id)


async def test_unmatched_replies_are_attached_dismissed_or_obeyed(stage, chat, console, client):
    await text_of(client, link := await console(waits(want=3)))
    await answered(stage, chat, "10 minutes")
    for person, words in (("dee", "30 minutes"), ("eve", "lovely weather"), ("fay", "meh")):
        chat.tell(person, words)
    await stage.wait("2m")
    found = {one.reply.name: one for one in (await stage.desk.reply_page("unmatched"))[0]}

    async def do(action, name, page="/unmatched", **fields):
        fields = {"reply": found[name].reply.id, "seen": found[name].seen} | fields
        _, text = await submit(client, link.with_path(page), do=action, **fields)
        await stage.wait()
        return text

    assert "has changed since you read it" in await do("attach", "Dee", to=1, seen="other")
    assert "Attached Dee" in await do("attach", "Dee", to=1)
    assert (await stage.inquiry()).answer.voices == 2
    assert "unmatched again" in await do("detach", "Dee", "/inquiries/1")
    assert (await stage.inquiry()).answer.voices == 1
    assert "lovely weather" not in await do("dismiss", "Eve")
    assert "lovely weather" in await do("restore", "Eve")
    assert "Fay will never be asked again" in await do("stop", "Fay")
    assert "Nothing changed" in await do("stop", "Fay")
    assert (await stage.desk.holdings(Who("chat", "fay"))).stopped
    at_the_airport(chat, "fay", subject="SFO")
    await stage.wait("5m")
    assert "fay" not in chat.asked
    assert "Fay" not in await text_of(client, link.with_path("/workbench"))


async def test_no_click_publishes_words_that_were_kept_back(stage, chat, console, client):
    await text_of(client, link := await console(delivering(want=1, **LANES)))
    await answered(stage, chat, f"Between us: {SECRET}")
    chat.tell("dee", SECRET)  # she was never told who would see it
    await stage.wait("2m")
    ann = await reply_of(stage, "Ann")
    (dee,) = (await stage.desk.reply_page("unmatched"))[0]
    assert "hunter2" in await text_of(client, link.with_path("/unmatched") % {"list": "withheld"})
    assert 'value="correct"' not in await text_of(client, link.with_path("/inquiries/1"))
    assert dee.homes == []
    with pytest.raises(NotAllowed, match="said to keep it private"):
        await stage.desk.correct(ann.id, SECRET)
    with pytest.raises(NotAllowed, match="said in private"):
        await stage.desk.attach(dee.reply.id, 1)
    await stage.desk.exclude(ann.id)
    await stage.desk.exclude(ann.id, False)
    await stage.wait("2h")
    quoting = {(m.purpose, m.to, m.direct) for m in chat.sent if "hunter2" in m.plain}
    assert quoting <= {("notice", "ann", True)}  # she alone is asked what she meant by it


async def test_the_operator_responds_to_a_question_back_once(stage, chat, console, client):
    await text_of(client, link := await console(requests()))
    chatting(chat, "ann", "bob")
    await stage.wait("2m")
    await stage.desk.request(Request(key="1", question="How do we rotate the Kafka certificates?"))
    await stage.wait()
    chat.reply(ask_to(chat, "ann"), "Which cluster do you mean?")
    await stage.wait("2m")
    page, ann = link.with_path("/inquiries/1"), await reply_of(stage, "Ann")
    assert "Your response to Ann" in await text_of(client, page)
    for status in (200, 409):
        fields = {"do": "respond", "reply": ann.id, "response": "The staging one."}
        assert (await submit(client, page, **fields))[0] == status
        await stage.wait()
    assert [message.to for message in chat.sent if "staging one" in message.plain] == ["ann"]
