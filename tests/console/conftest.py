import re
import shutil
import subprocess
import time
from contextlib import AsyncExitStack

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect
from yarl import URL

from askbot.testing.fixtures import stage  # noqa: F401
from askbot.web.console.server import listen_on, serve
from tests.support import missing

QUIET_CHROMIUM = [
    "--headless",
    "--hide-scrollbars",
    "--no-sandbox",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def chat(stage):  # noqa: F811
    return stage.platform("chat")


@pytest.fixture
async def console(stage):  # noqa: F811
    """Starts the bot with some settings, and returns its console's sign-in link.

    Calling it again is a restart, on the same port.
    """
    async with AsyncExitStack() as stack:
        port = 0

        async def start(settings):
            nonlocal port
            await stack.aclose()
            await stage.start(settings)
            serving = serve(stage.desk, listen_on(f"127.0.0.1:{port}"))
            link = URL(await stack.enter_async_context(serving))
            port = link.port
            return link

        start.stop = stack.aclose
        yield start


@pytest.fixture
async def client():
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield session


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """The address of one browser for all the tests, since it is slow to start."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("needs Chromium on PATH")
    folder = tmp_path_factory.mktemp("chromium")
    command = [program, *QUIET_CHROMIUM, "--remote-debugging-port=0", f"--user-data-dir={folder}"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while not (found := re.search(r"ws://\S+(?=\n)", (folder / "log").read_text())):
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.05)
            yield found[0]
        finally:
            process.terminate()


@pytest.fixture
async def page(chromium):
    """A test fails on a script error, a breach of the policy, or a request to another host."""
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(chromium)
        tabs, errors, hosts = await browser.new_context(), [], set()
        tabs.on("weberror", lambda error: errors.append(str(error.error)))
        tabs.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        tabs.on("request", lambda request: hosts.add(URL(request.url).host))
        await tabs.clock.install()  # so that a test can bring on the next refresh
        yield await tabs.new_page()
        await tabs.close()
    assert (errors, hosts - {"127.0.0.1"}) == ([], set())
