import asyncio
import base64
import hmac
import json
import sys

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer
from openapi_spec_validator import validate

from askbot.admin import keys
from askbot.contracts.records import Who
from tests.api.conftest import HOW, KAFKA, until

SECRET = "a-long-enough-webhook-secret"


async def test_a_question_goes_through_a_question_back_to_a_cited_answer(service):
    await service.start()
    number = await service.ask(context="The broker logs SSLHandshakeException", people=["@ann"])
    ask = await service.asked("ann")
    assert service.chat.asked == ["ann"]
    for words in ("deploy-agent", "a program", "the platform team", "SSLHandshakeException"):
        assert words in ask.plain

    waiting = asyncio.create_task(service.call("GET", f"/inquiries/{number}?wait=25s"))
    service.chat.reply(ask, "Which cluster?")
    _, inquiry = await waiting
    (question,) = inquiry["questions_back"]
    assert (question["by"], question["text"]) == ("Ann", "Which cluster?")
    await service.call("POST", f"/inquiries/{number}/respond", {"text": "Staging @here"})
    (relay,) = await until(lambda: service.chat.sent_as("relay"))
    assert (relay.to, "Staging @here" in relay.plain) == ("ann", True)
    assert (await service.call("POST", f"/inquiries/{number}/respond", {"text": "Hi"}))[0] == 409

    service.chat.reply(ask, HOW)
    _, inquiry = await service.call("GET", f"/inquiries/{number}?wait=25s")
    (statement,) = inquiry["answer"]["statements"]
    assert (inquiry["state"], inquiry["questions_back"]) == ("answered", [])
    assert (statement["text"], statement["by"], len(statement["cites"])) == (HOW, ["Ann"], 1)
    await service.call("POST", f"/inquiries/{number}/rate", {"helpful": True})
    assert (await service.bot.desk.inquiry(number)).helpful


async def test_a_program_never_sees_words_that_were_not_meant_for_it(service):
    await service.start()
    number = await service.ask()
    ann, bob = await service.asked("ann"), await service.asked("bob")
    service.chat.reply(bob, "I'm on holiday until Monday, call 555-0134")
    service.chat.reply(ann, "Can I take medical leave without telling my manager?")
    await until(lambda: service.chat.sent_as("notice"))
    _, inquiry = await service.call("GET", f"/inquiries/{number}?wait=1s")
    assert (inquiry["answer"], inquiry["questions_back"], inquiry["pointers"]) == (None, [], [])


async def test_a_key_sees_only_its_own_inquiries_and_nothing_of_the_console(service):
    await service.start()
    number, other = await service.ask(), service.key("other")
    for method, path in (("GET", ""), ("POST", "/cancel")):
        assert (await service.call(method, f"/inquiries/{number}{path}", token=other))[0] == 404
    for token in ("wrong", service.console.query["token"]):
        assert (await service.call("GET", f"/inquiries/{number}", token=token))[0] == 401
    headers = {"Authorization": f"Bearer {service.token}"}
    for path, status in (("/", 401), ("/metrics", 401), ("/inquiries/1", 401), ("/livez", 200)):
        async with aiohttp.request("GET", service.url.with_path(path), headers=headers) as page:
            assert page.status == status
    assert keys.revoke(service.settings, "deploy-agent") == 1
    assert (await service.call("GET", f"/inquiries/{number}"))[0] == 401
    assert (await service.bot.desk.inquiry(number)).state == "cancelled"


async def test_search_and_experts_show_public_content_only(service):
    secret, query = {"channel": "board", "audience": "board"}, {"q": service.chat.events[0].text}
    asked = service.chat.post("cy", query["q"], **secret)
    service.chat.post("dee", "Kafka certificates expire for the merger.", thread=asked.id, **secret)
    await service.start()
    _, found = await service.call("GET", "/search", params=query)
    assert [[one["by"] for one in thread["answers"]] for thread in found["found"]] == [["Ann"]]
    _, experts = await service.call("GET", "/experts", params=query)
    assert "chat:ann" in [person["id"] for person in experts["people"]]
    assert "chat:dee" not in [person["id"] for person in experts["people"]]
    await service.bot.desk.stop(Who("chat", "ann"))
    _, experts = await service.call("GET", "/experts", params=query)
    assert "chat:ann" not in [person["id"] for person in experts["people"]]


async def test_a_repeated_idempotency_key_opens_nothing_across_a_restart(service):
    async def post(question=KAFKA):
        body, headers = {"question": question}, {"Idempotency-Key": "try-1"}
        return await service.call("POST", "/inquiries", body, headers=headers)

    await service.start(key={"per_day": 1})
    first = await asyncio.gather(post(), post())
    await service.start()
    assert [ticket["id"] for _, ticket in (*first, await post())] == [1, 1, 1]
    status, problem = await post("Another question?")
    assert (status, problem["field"]) == (400, "Idempotency-Key")
    assert (await service.call("POST", "/inquiries", {"question": KAFKA}))[0] == 429


async def test_an_agent_in_a_loop_cannot_get_anyone_asked_past_their_limit(service):
    await service.start(key={"per_day": 1000})
    numbers = [await service.ask(f"Kafka question {n}?", people=["ann"]) for n in range(30)]
    await until(lambda: len(service.chat.asks) >= 4)
    for number in numbers:
        await service.call("POST", f"/inquiries/{number}/cancel")
    last = await service.ask("One more about Kafka?", people=["ann"])
    _, inquiry = await service.call("GET", f"/inquiries/{last}?wait=2s")
    assert (inquiry["asked"], sorted(service.chat.asked)) == (0, ["ann", "ann", "bob", "bob"])


async def test_a_member_can_decline_programs_and_still_take_colleagues_questions(service):
    await service.start()
    service.chat.tell("ann", "no programs")
    await until(lambda: service.chat.sent_as("notice"))
    number = await service.ask(people=["ann"], within="2 hours")
    await service.asked("bob")
    assert (await service.call("GET", f"/inquiries/{number}"))[1][
        "note"
    ] == "Ann could not be asked"
    assert service.chat.asked == ["bob"]
    service.chat.tell("cy", "Where can I download our VPN client?")
    assert "program" not in (await service.asked("ann")).plain


async def test_a_key_may_need_the_operators_approval(service):
    await service.start(key={"needs_approval": True})
    await service.ask(people=["ann"])
    while not (held := (await service.bot.desk.review_queue()).asks):
        await asyncio.sleep(0.05)
    assert service.chat.asks == []
    await service.bot.desk.approve(int(held[0].item.removeprefix("ask-")))
    await service.asked("ann")


async def test_a_webhook_is_signed_and_goes_only_where_the_owner_listed(service):
    calls = []

    async def receive(request):
        calls.append((request.headers, await request.read()))
        return web.Response()

    app = web.Application()
    app.router.add_post("/hook", receive)
    async with TestServer(app) as receiver:
        url = str(receiver.make_url("/hook"))
        await service.start(programs={"deploy-agent": {"webhooks": url, "webhook_secret": SECRET}})
        for token, hook in ((None, url + "/../other"), (service.key("other"), url)):
            body = {"question": KAFKA, "webhook": hook}
            status, problem = await service.call("POST", "/inquiries", body, token)
            assert (status, problem["field"]) == (400, "webhook")
        await service.ask(webhook=url, people=["ann"])
        ask = await service.asked("ann")
        service.chat.reply(ask, "Which cluster?")
        await until(lambda: calls)
        service.chat.reply(ask, HOW)
        await until(lambda: len(calls) == 2)
    for headers, body in calls:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(SECRET.encode(), signed, "sha256")).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"
    first, last = (json.loads(body) for _, body in calls)
    assert (first["questions_back"][0]["text"], last["state"]) == ("Which cluster?", "answered")
    await service.stop()
    stored = b"".join(path.read_bytes() for path in service.folder.iterdir())
    assert not any(secret.encode() in stored for secret in (url, SECRET, service.token))


BAD_INPUT = [
    ("/inquiries", {}, "question"),
    ("/inquiries", {"question": "?"}, "question"),
    ("/inquiries", {"question": "x" * 4001}, "question"),
    ("/inquiries", {"question": KAFKA, "want": "2"}, "want"),
    ("/inquiries", {"question": KAFKA, "within": "soon"}, "within"),
    ("/inquiries", {"question": KAFKA, "within": "520w"}, "within"),
    ("/inquiries", {"question": KAFKA, "answer": "essay"}, "answer"),
    ("/inquiries", {"question": KAFKA, "answer": "choice"}, "choices"),
    ("/inquiries", {"question": KAFKA, "people": ["nobody"]}, "people"),
    ("/inquiries", {"question": KAFKA, "deadline": "1h"}, "deadline"),
    ("/inquiries", [], "body"),
    ("/inquiries/1/rate", {"helpful": "yes"}, "helpful"),
    ("/inquiries/1?wait=10m", None, "wait"),
    ("/search", None, "q"),
    ("/search?q=%20", None, "q"),
]


async def test_bad_input_names_its_field(service):
    await service.start()
    for path, body, field in BAD_INPUT:
        status, problem = await service.call("GET" if body is None else "POST", path, body)
        assert (status, problem["field"]) == (400, field), problem
    assert service.chat.sent == []


async def test_limits_on_size_and_rate(service, monkeypatch):
    await service.start()
    assert (await service.call("POST", "/inquiries", data=b" " * 70_000))[0] == 413
    assert (await service.call("GET", "/nothing"))[0] == 404
    monkeypatch.setattr("askbot.web.api.server.CALLS_A_SECOND", 0.01)
    monkeypatch.setattr("askbot.web.api.server.BURST", 3.5)
    statuses = [(await service.call("GET", "/inquiries/9"))[0] for _ in range(5)]
    assert statuses == [404, 404, 404, 429, 429]
    assert (await service.call("GET", "/inquiries/9", token=service.key("calm")))[0] == 404


async def test_two_hundred_waiting_callers_all_hear(service):
    await service.start()
    number = await service.ask(people=["ann"])
    ask = await service.asked("ann")
    path = f"/inquiries/{number}?wait=25s"
    waiting = asyncio.gather(*(service.call("GET", path) for _ in range(200)))
    assert (await service.call("GET", f"/inquiries/{number}"))[1]["state"] == "open"
    service.chat.reply(ask, HOW)
    assert {inquiry["state"] for _, inquiry in await waiting} == {"answered"}


async def test_the_description_is_valid_and_schemathesis_finds_no_mismatch(service, tmp_path):
    await service.start(key={"per_day": 1000})
    await service.call("POST", f"/inquiries/{await service.ask()}/cancel")
    validate((await service.call("GET", "/openapi.json"))[1])
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance,negative_data_rejection,ignored_auth,unsupported_method"
    run = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {service.token}", "--checks", checks),
        *("--seed", "1", "--max-examples", "15", "--phases", "coverage,fuzzing"),
        *("--suppress-health-check", "all", "--request-timeout", "60"),
        stdout=asyncio.subprocess.PIPE,
        cwd=tmp_path,
    )
    output = (await run.communicate())[0].decode()
    assert (run.returncode, "Tested: 7" in output) == (0, True), output
