"""Small steps that the console's tests share."""

import re

from playwright.async_api import expect

from tests.loop.scenes import waits

MANUAL = ["people", "question", "answer"]


def delivering(**changes):
    return waits(deliver=[{"account": "chat", "channel": "travel"}], **changes)


async def press(scope, name):
    page = getattr(scope, "page", scope)
    async with page.expect_navigation():
        await scope.get_by_role("button", name=name, exact=True).click()


async def follow(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name).first.click()


async def shows(scope, text):
    await expect(scope).to_contain_text(text, timeout=30_000)


async def text_of(client, address):
    async with client.get(address) as response:
        assert response.status == 200
        return await response.text()


async def submit(client, address, **fields):
    """The status and the page that a form leads to. It has the hidden fields of the page."""
    found = re.findall(
        r'type="hidden" name="(form_key|seen[\w-]*)" value="(\w*)"', await text_of(client, address)
    )
    async with client.post(address, data=dict(found) | fields) as response:
        return response.status, await response.text()
