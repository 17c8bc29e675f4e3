"""Vectors are made once, in the background, and go with the words that they were made from."""

import asyncio
import time

import pytest
from msgspec.structs import replace

from askbot.admin.checking import check
from askbot.bot import Bot
from askbot.config.explain import validate
from askbot.config.settings import Settings
from askbot.contracts.adapter import Batch
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Who
from askbot.desk.status import status
from askbot.ledger.schema import vectors
from askbot.loop.search import indexing
from askbot.testing.platform import ScriptedAdapter, ScriptedPlatform
from tests.encoders import Thesaurus

QUESTION = "How do we rotate the Kafka certificates?"
HOW = "Run the script on the bastion, then restart each node."
REWORDED = "renew broker TLS"


@pytest.fixture
def encoder():
    return Thesaurus()


@pytest.fixture
async def thread(stage, chat, encoder, database_url):
    """A question and its answer, indexed."""
    stage.database = database_url
    await stage.start(search={"encoder": encoder}, keep_posts="30d")
    question = chat.post("bob", QUESTION)
    answer = chat.post("ann", HOW, thread=question.id)
    await stage.wait()
    assert [found.thread for found in await stage.desk.search(REWORDED)] == [question.id]
    return question, answer


async def stored(stage):
    rows = await stage.bot.loop.ledger.read(lambda db: db.execute(vectors.select()).all())
    return {row.post for row in rows}


async def test_a_restart_embeds_nothing_again_but_another_model_does(stage, thread):
    for name, embedded in (("thesaurus", 1), ("another", 3)):
        encoder = Thesaurus(name=name)
        await stage.start(search={"encoder": encoder})
        assert await stage.desk.search(REWORDED)
        assert len(encoder.texts) == embedded and encoder.texts[-1] == REWORDED


@pytest.mark.parametrize("how", ["deleted", "edited", "forgotten", "expired"])
async def test_a_question_takes_every_vector_that_holds_its_words(stage, chat, thread, how):
    question, answer = thread
    assert await stored(stage) == {question.id, answer.id}
    if how == "forgotten":
        await stage.desk.forget(Who("chat", "bob"))
    elif how == "expired":
        stage.skip("31d")
    else:
        chat.events.append(question.id if how == "deleted" else replace(question, text="Oops"))
    await stage.wait("2m")
    assert await stored(stage) == set()
    assert not await stage.desk.search(REWORDED)


async def test_a_post_deleted_while_it_is_embedded_leaves_no_vector(stage, chat, monkeypatch):
    await stage.start(search={"encoder": Thesaurus()})
    question = chat.post("bob", QUESTION)
    await stage.wait()
    loop = stage.bot.loop
    compute = loop.compute

    async def deleting_meanwhile(work, plugin=""):
        if plugin and loop.search.model:
            await stage.desk.ingest("chat", Batch(deleted=[question.id]))
        return await compute(work, plugin)

    monkeypatch.setattr(loop, "compute", deleting_meanwhile)
    await indexing.catch_up(loop, ["chat"])
    assert await stored(stage) == set()


async def test_an_encoder_that_fails_leaves_the_words_and_is_tried_again(stage, thread, encoder):
    encoder.faults.append(MemoryError("no room"))
    assert not await stage.desk.search(REWORDED)
    assert await stage.desk.search(QUESTION)
    assert await stage.desk.search_limits() == ["searching by words alone: MemoryError: no room"]
    stage.skip("2h")
    assert await stage.desk.search(REWORDED)
    assert await stage.desk.search_limits() == []


async def test_a_search_shows_nothing_private_and_nothing_gone(stage, chat):
    await stage.start()
    chat.post("bob", f"{QUESTION} {HOW}".replace("?", ":").replace("How do we", "To"), audience="x")
    gone = chat.post("ann", "Kafka certificates rotate by themselves every ninety days.")
    chat.join("guest", guest=True)
    chat.post("guest", "Hello")
    await stage.wait()
    member = stage.desk.for_member(Who("chat", "bob"))
    assert [found.thread for found in await member.search(QUESTION)] == [gone.id]
    chat.vanished.add(gone.id)
    assert not await member.search(QUESTION) and not await stage.desk.search(QUESTION)
    with pytest.raises(NotAllowed):
        await stage.desk.for_member(Who("chat", "guest")).search(QUESTION)
    for question, limit in ((" ", 3), ("x" * 5000, 3), (QUESTION, 0)):
        with pytest.raises(InputError):
            await member.search(question, limit)


async def test_a_live_bot_indexes_unasked_and_status_follows(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(indexing, "_IDLE", 0.05)
    platform = ScriptedPlatform(time.time)
    for n in range(30):
        platform.post("bob", f"How do I reset widget{n}?", created_at=time.time() - 100 + n)
    values = {
        "operator": "us",
        "database": f"sqlite:///{tmp_path / 'askbot.db'}",
        "accounts": {"chat": {"adapter": ScriptedAdapter, "platform": platform}},
        "search": {"encoder": encoder},
    }
    async with Bot(validate(Settings, values, "settings:")) as bot, asyncio.timeout(60):
        while True:
            (health,) = (await bot.loop.ledger.read(status, time.time())).accounts
            if str(health.indexing) == "30 threads indexed":
                break
            await asyncio.sleep(0.05)
    assert encoder.texts == [f"How do I reset widget{n}?" for n in reversed(range(30))]


@pytest.mark.parametrize(
    ("search", "ok", "says"),
    [
        ("", True, "a simulation fetches no model"),
        ('encoder = "minilm"', True, "warning: by words alone: Xenova/all-MiniLM-L6-v2 could not"),
        ('model = "nowhere"', False, "nowhere: it holds no onnx/model_quantized.onnx"),
        ('encoder = "none"', True, 'is "none"'),
    ],
)
async def test_check_says_why_search_goes_by_words(tmp_path, search, ok, says):
    path = tmp_path / "askbot.toml"
    path.write_text(f'operator = "us"\n[accounts.chat]\nadapter = "mock"\n[search]\n{search}')
    (finding,) = [one for one in await check(path) if one.text.startswith("search:")]
    assert finding.ok is ok and says in finding.text
