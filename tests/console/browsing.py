"""Small steps that the console's tests share."""

import re

from playwright.async_api import expect

from tests.loop.scenes import at_the_airport, waits

MANUAL = ["people", "question", "answer"]


def delivering(**changes):
    return waits(deliver=[{"account": "chat", "channel": "travel"}], **changes)


async def answered(stage, chat, *texts):
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait("2m")
    for ask, text in zip(sorted(chat.asks, key=lambda ask: ask.to), texts, strict=False):
        chat.reply(ask, text)
    await stage.wait("2m")


def ask_to(chat, person):
    return next(ask for ask in chat.asks if ask.to == person)


async def press(scope, name):
    await scope.get_by_role("button", name=name, exact=True).click()
    await settled(getattr(scope, "page", scope))


async def settled(page):
    """No click is on its way."""
    await expect(page.locator("[aria-busy=true]")).to_have_count(0)


async def click_twice(page, button, gap):
    """On one spot. The second click comes at once, or when the page has answered the first."""
    await button.scroll_into_view_if_needed()
    box = await button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if gap == "quick":
        await page.mouse.dblclick(*spot)
    else:
        await page.mouse.click(*spot)
        await settled(page)
        await page.mouse.click(*spot)
    await settled(page)


async def refresh(page):
    await page.clock.fast_forward(3100)


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


async def follow(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name).first.click()


async def shows(scope, text):
    await expect(scope).to_contain_text(text)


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
