import shutil
from contextlib import AsyncExitStack

import aiohttp
import pytest
from playwright.async_api import async_playwright
from yarl import URL

from askbot.testing.fixtures import stage  # noqa: F401
from askbot.web.console.server import listen_on, serve
from tests.support import missing

QUIET_CHROMIUM = [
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
    """Starts the bot with some settings, and returns its console's sign-in link."""
    async with AsyncExitStack() as stack:

        async def start(settings):
            await stage.start(settings)
            serving = serve(stage.desk, listen_on("127.0.0.1:0"))
            return URL(await stack.enter_async_context(serving))

        yield start


@pytest.fixture
async def client():
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield session


@pytest.fixture
async def page():
    """A test fails on a script error, a breach of the policy, or a request to another host."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("needs Chromium on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        page, errors, hosts = await browser.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.on("request", lambda request: hosts.add(URL(request.url).host))
        await page.clock.install()  # so that a test can bring on the next refresh
        yield page
        await browser.close()
    assert (errors, hosts) == ([], {"127.0.0.1"})
