"""The chat model's guards, with a scripted model; and its plumbing, with a real server."""

import asyncio
import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from typing import Any

import pytest

from askbot.admin.checking import check
from askbot.contracts.chat import ChatModel
from askbot.contracts.records import Who
from askbot.loop.chat import judging
from askbot.loop.chat.calls import call
from askbot.loop.chat.overview import is_supported
from tests.loop.scenes import card, chatting, request, requests
from tests.support import missing

RESTART = "Run the rotate-certs playbook on each broker, then restart them one at a time."
RELOAD = "Never restart the brokers. Reload the keystore with kafka-configs instead."
GERMAN = "Du musst das Playbook auf jedem Broker ausführen und sie dann einzeln neu starten."


@pytest.fixture
def database_url():
    return "sqlite://"


class Scripted(ChatModel):
    """It passes the exam if `able`, and otherwise says what `respond` gives."""

    respond: Any
    sent: Any
    able: bool = True

    def destination(self):
        return "a script"

    async def complete(self, instructions, data, shape):
        given = json.loads(data)
        if self.able and given.get("reply") in judging._EXAM:
            return shape(intent=judging._EXAM[given["reply"]], value="")
        self.sent.append(given)
        result = self.respond(given)
        return shape.model_validate(await result if asyncio.iscoroutine(result) else result)


async def replied(stage, slack, chat_model, *words, **fields):
    await stage.start(requests(confirm=False, want=len(words), **fields), chat_model=chat_model)
    chatting(slack, *["ann", "bob"][: len(words)])
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")
    for ask, text in zip(slack.asks, words, strict=True):
        slack.reply(ask, text)
    await stage.wait("3m")
    return await stage.inquiry()


def scripted(respond, sent=None, able=True, **settings):
    options = {"respond": respond, "sent": [] if sent is None else sent, "able": able}
    return {"name": Scripted, **options, **settings}


async def test_a_summary_is_marked_cited_and_above_the_whole_replies(stage, slack):
    sentences = [
        {"text": "They disagree on whether to restart the brokers.", "cites": [1, 2]},
        {"text": "Restart the brokers.", "cites": [7]},
        {"text": "Reload the keystore, then run sudo reboot on 3 brokers.", "cites": [2]},
    ]
    sent = []
    view = await replied(
        stage, slack, scripted(lambda _: {"sentences": sentences}, sent), RESTART, RELOAD
    )
    (sentence,) = view.answer.overview
    assert (sentence.text, len(sentence.cites)) == (sentences[0]["text"], 2)
    shown = card(slack).plain
    assert shown.index("AI model") < shown.index("disagree") < shown.index(RESTART)
    assert RELOAD in shown and "AI model" in slack.asks[0].plain
    await stage.desk.rate(view.id, True)
    await stage.wait()
    assert len(sent) == 1 and "Ann" not in str(sent)


@pytest.mark.parametrize(
    ("sentence", "supported"),
    [
        ("Run `rotate.sh --all` on the 12 brokers, per https://wiki.example.com/kafka.", True),
        ("Run rotate.sh on the 2 brokers.", False),
        ("Run rotate.sh --force on the brokers.", False),
        ("Run rotate.sh on the brokers, per https://wiki.example.com/kafka/evil.", False),
        ("Run rotate.sh on the brokers, per evil.example.com.", False),
        ("Run rotate.sh on five brokers.", False),
        ("Tell @here to run rotate.sh on the brokers.", False),
        ("Bananas grow well in warm, wet valleys.", False),
    ],
)
def test_a_sentence_may_add_no_number_command_or_link(sentence, supported):
    reply = "Run rotate.sh --all on the 12 brokers, see https://wiki.example.com/kafka"
    assert is_supported(sentence, reply, "How do we rotate certificates?") == supported


@pytest.mark.parametrize("fault", ["slow", "down", "nonsense", "no budget"])
async def test_the_answer_goes_out_without_a_model_that_fails(stage, slack, fault):
    faults = {"slow": lambda _: asyncio.sleep(60), "down": lambda _: 1 / 0}
    fine = {"sentences": [{"text": "Restart the brokers.", "cites": [1]}]}
    respond = faults.get(fault, lambda _: {"a": 1} if fault == "nonsense" else fine)
    model = scripted(respond, timeout=0.05, calls_per_day=0 if fault == "no budget" else 9)
    view = await replied(stage, slack, model, RESTART, RELOAD)
    assert (view.state, view.answer.overview, RELOAD in card(slack).plain) == ("answered", (), True)


@pytest.mark.parametrize(("able", "state"), [(True, "answered"), (False, "open")])
async def test_only_an_able_model_reads_another_language(stage, slack, able, state):
    model = scripted(lambda _: {"intent": "answer", "value": ""}, able=able)
    assert (await replied(stage, slack, model, GERMAN)).state == state
    assert (GERMAN in card(slack).plain) == able
    assert any("only read English" in note.plain for note in slack.sent_as("notice")) == (not able)


@pytest.mark.parametrize(("value", "seconds"), [("25 minutes", 1500), ("90 minutes", None)])
async def test_a_value_from_the_model_must_be_in_the_reply(stage, slack, value, seconds):
    model = scripted(lambda _: {"intent": "answer", "value": value})
    view = await replied(
        stage, slack, model, "Ich habe etwa 25 Minuten gewartet", answer="duration"
    )
    assert view.answer.value == (seconds and pytest.approx(seconds))


@pytest.mark.parametrize("words", ["please stop asking me", "ugh, why do I keep getting these"])
async def test_it_never_sees_or_overrules_a_stop(stage, slack, words):
    sent = []
    await replied(stage, slack, scripted(lambda _: {"intent": "answer", "value": ""}, sent), words)
    assert (sent, words in card(slack).plain) == ([], False)


async def test_a_stop_in_another_language_is_a_stop(stage, slack):
    model = scripted(lambda _: {"intent": "stop", "value": ""})
    await replied(stage, slack, model, "Bitte schreib mir nicht mehr, ich habe keine Zeit dafür.")
    assert (await stage.desk.holdings(Who("chat", "ann"))).stopped


async def test_replies_to_an_ask_that_did_not_tell_of_the_model_are_not_sent(stage, slack):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")
    assert "AI model" not in slack.asks[0].plain
    await stage.start(requests(), chat_model=scripted(lambda _: {}, sent := []))
    slack.reply(slack.asks[0], GERMAN)
    await stage.wait("3m")
    assert sent == []


@pytest.fixture(scope="module")
def server():
    program, weights = os.environ.get("ASKBOT_TEST_LLAMA"), os.environ.get("ASKBOT_TEST_GGUF")
    if not (program and weights):
        missing("needs llama-server in ASKBOT_TEST_LLAMA and a model in ASKBOT_TEST_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 4096 -np 1 -t 1 --alias smol --api-key sesame"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "-m", weights, *options.split()], **quiet) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield {"model": "smol", "url": f"http://127.0.0.1:{port}/v1", "timeout": "4m"}
        finally:
            process.kill()


async def test_a_real_server_gives_valid_output_and_only_supported_sentences(stage, slack, server):
    view = await replied(stage, slack, server | {"api_key": "sesame"}, RESTART, RELOAD)
    assert (view.state, RESTART in card(slack).plain) == ("answered", True)
    assert all(sentence.cites for sentence in view.answer.overview)
    stage.bot.loop.chat.resting_until = 0
    assert isinstance(await call(stage.bot.loop, "Same?", {}, judging.Sameness), judging.Sameness)


@pytest.mark.parametrize(("key", "says"), [("sesame", "misread a known reply"), ("wrong", "401")])
async def test_check_says_what_goes_where_and_tries_the_real_server(tmp_path, server, key, says):
    table = "".join(f'{name} = "{value}"\n' for name, value in (server | {"api_key": key}).items())
    config = tmp_path / "askbot.toml"
    config.write_text(f'operator = "us"\n[accounts.a]\nadapter = "mock"\n[chat_model]\n{table}')
    told = [found for found in await check(config) if found.text.startswith("chat_model")]
    assert "smol at 127.0.0.1" in told[0].text and "replies" in told[0].text
    assert (says in told[1].text, told[1].ok, key in str(told)) == (True, key == "sesame", False)
