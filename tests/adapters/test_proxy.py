"""HTTPS_PROXY and NO_PROXY, against a proxy on the loopback interface that forwards nothing."""

import asyncio
from contextlib import aclosing

import pytest

from askbot.adapters.discourse import DiscourseAdapter
from askbot.adapters.twitter import TwitterAdapter
from askbot.contracts.errors import RetryLater
from askbot.testing.host import RecordingHost
from tests.fakes.discourse import FakeDiscourse
from tests.fakes.server_driver import HttpDriver
from tests.fakes.twitter import FakeX


class ProxiedDriver(HttpDriver):
    post = reply = None  # nobody writes here


@pytest.fixture
async def proxy(monkeypatch):
    """The first line of each request that it gets."""
    seen = []

    async def refuse(reader, writer):
        seen.append((await reader.readuntil(b"\r\n\r\n")).decode().splitlines()[0])
        writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as server:
        for name in ("http_proxy", "https_proxy", "no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"me:hunter2@127.0.0.1:{server.sockets[0].getsockname()[1]}")
        yield seen


@pytest.mark.parametrize(
    ("kind", "server"), [(DiscourseAdapter, FakeDiscourse), (TwitterAdapter, FakeX)]
)
async def test_requests_go_through_the_proxy_unless_exempt(proxy, monkeypatch, kind, server):
    async with server() as fake, aclosing(ProxiedDriver(kind, fake, RecordingHost())) as driver:
        with pytest.raises(RetryLater, match="the proxy answered 407") as failure:
            await driver.start(url=f"https://127.0.0.1:{fake.port}")
        assert proxy == [f"CONNECT 127.0.0.1:{fake.port} HTTP/1.1"]
        assert "hunter2" not in str(failure.value)

        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        await driver.start()
        assert len(proxy) == 1
