"""Signing in, cross-site protection, bad addresses, and the probes."""

import re

import pytest
from prometheus_client.parser import text_string_to_metric_families

from askbot.contracts.errors import AccountUnusable, InputError
from askbot.web.console.server import listen_on
from tests.console.browsing import submit, text_of
from tests.loop.scenes import at_the_airport, waits

PAGES = ["/", "/workbench", "/review", "/inquiries", "/unmatched", "/people", "/ask"]
TOKEN = "a-token-from-the-settings"


async def test_nothing_is_shown_without_the_token(chat, console, client):
    link = await console(waits())
    for path in (*PAGES, "/inquiries/1", "/healthz", "/metrics", "/nowhere"):
        for query in ({}, {"token": "wrong"}, {"token": "é"}):
            async with client.get(link.with_path(path).with_query(query)) as response:
                assert response.status == 401
                assert "help desk" not in await response.text()

    async with client.get(link, allow_redirects=False) as response:
        assert response.headers["Location"] == "/"
        cookie = response.headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert link.query["token"] not in cookie
    for path in PAGES:
        async with client.get(link.with_path(path)) as response:
            assert response.status == 200
            assert response.headers["Cache-Control"] == "no-store"
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy
            assert "unsafe" not in policy


async def test_a_configured_token_is_typed_in_and_never_printed(chat, console, client):
    link = await console({"console": {"token": TOKEN}})
    assert TOKEN not in str(link)
    async with client.post(link / "review", data={"token": TOKEN}) as response:
        assert (response.status, response.url.path) == (200, "/review")
        assert TOKEN not in await response.text()


async def test_a_change_needs_the_consoles_own_form(chat, console, client):
    link = await console(waits())
    home = link.with_query(None)
    key = re.search(r'name="form_key" value="(\w+)"', await text_of(client, link))[1]
    for sent, headers in (
        ("", {}),
        ("0" * len(key), {}),
        (key, {"Origin": "http://127.0.0.1:1"}),
        (key, {"Origin": "null"}),
        (key, {"Sec-Fetch-Site": "same-site"}),
    ):
        form = {"do": "pause", "form_key": sent}
        async with client.post(home, data=form, headers=headers) as response:
            assert response.status == 403
    assert "is stopped" not in await text_of(client, home.with_query(do="pause", form_key=key))
    assert "All sending is stopped" in (await submit(client, home, do="pause"))[1]


async def test_bad_input_gets_its_cause(stage, chat, console, client):
    await text_of(client, link := await console(waits()))
    for path, status, cause in (
        ("/inquiries/99", 404, "no such inquiry"),
        ("/inquiries/99999999999999", 404, "Not Found"),
        ("/inquiries?before=-1", 400, "whole number"),
        ("/inquiries?from=31/03/2026", 400, "write a date like"),
        ("/inquiries?to=9999-12-31", 400, "write a date like"),
        ("/inquiries?state=anwsered", 400, "Did you mean"),
        ("/unmatched?list=all", 400, "no list called"),
        ("/review?only=wiat", 400, "Did you mean"),
        ("/workbench?campaign=none&post=1", 200, "That post is gone"),
        ("/static/none.css", 404, "Not Found"),
    ):
        async with client.get(f"{link.origin()}{path}") as response:
            assert response.status == status, path
            assert cause in await response.text()
    asking = {"do": "request", "key": "k", "question": "Why?", "accounts": "chat"}
    for fields, cause in (
        ({"do": "dance"}, "does nothing"),
        ({"do": "pause:nobody"}, "no campaign or account"),
        ({"do": "approve"}, "Nothing was selected"),
        ({"do": "approve:7"}, "is no item"),
        (asking | {"question": " "}, "question is empty"),
        (asking | {"question": "x" * 5000}, "4,000 characters"),
        (asking | {"want": "0"}, "whole number"),
        (asking | {"within": "99w"}, "30 days"),
        (asking | {"question": "?"}, "question is empty"),
        (asking | {"within": "1s"}, "Nobody can reply within 1 second"),
        (asking | {"answer": "choice"}, "two choices"),
        (asking | {"accounts": "other"}, "no account called"),
    ):
        status, text = await submit(client, link.with_path("/ask"), **fields)
        assert (status, cause in text) == (400, True), cause
    for _ in range(2):  # a double click
        await submit(client, link.with_path("/ask"), **asking)
    assert len(await stage.inquiries()) == 1


async def test_probes(stage, chat, console, client):
    link = await console(waits())
    client.headers["Authorization"] = f"Bearer {link.query['token']}"
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait("2m")
    chat.reply(chat.asks[0], "5 minutes")
    chat.tell("dee", "stop")
    await stage.wait("2m")
    families = text_string_to_metric_families(await text_of(client, link.with_path("/metrics")))
    found = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert found["askbot_asks_total", "wait"] == 3
    assert found["askbot_replies_total", "wait"] == 1
    assert found["askbot_inquiries", "open"] == 1
    assert found["askbot_opt_outs", "chat"] == 1
    assert '"ok"' in await text_of(client, link.with_path("/healthz"))

    chat.poll_faults.append(AccountUnusable("the token was revoked"))
    chat.post("ann", "hello")
    await stage.wait("2m")
    async with client.get(link.with_path("/healthz")) as response:
        assert response.status == 503
        assert (await response.json())["problems"] == {"chat": "the token was revoked"}
    assert "The token was revoked." in await text_of(client, link.with_path("/"))


def test_a_port_in_use_gives_way_and_a_bad_one_is_refused(caplog):
    with listen_on("127.0.0.1:0") as first:
        port = first.getsockname()[1]
        with listen_on(f"127.0.0.1:{port}") as second:
            assert second.getsockname()[1] != port
    assert f"127.0.0.1:{port} is in use" in caplog.text
    with pytest.raises(InputError, match="65535"):
        listen_on("127.0.0.1:70000")
