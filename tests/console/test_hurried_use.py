"""Double clicks, Back, two tabs, restarts and refreshes, judged by what reaches the platform."""

import pytest
from playwright.async_api import expect

from askbot.testing.fixtures import database_url  # noqa: F401 (SQLite alone)
from tests.console.browsing import (
    answered,
    ask_to,
    card,
    click_twice,
    delivering,
    follow,
    press,
    refresh,
    settled,
    shows,
)
from tests.loop.scenes import at_the_airport, waits

PHONE = {"width": 360, "height": 640}


@pytest.fixture
async def queue(stage, chat, console, page):
    """The Review page, with asks to Ann, Bob, Cy and Dee, and room for two more."""
    link = await console(waits(review=["people"], k=6, want=6))
    at_the_airport(chat, "ann", "bob", "cy", "dee")
    await stage.wait("2m")
    await page.goto(str(link.with_path("/review", keep_query=True)))
    return link


async def names(page):
    return await page.locator("article .check b").all_inner_texts()


async def reject_elsewhere(stage, name):
    await stage.desk.reject(next(a.id for a in (await stage.inquiry()).asks if a.name == name))


async def ticked(page):
    return sorted(await page.locator("article:has(:checked) .check b").all_inner_texts())


@pytest.mark.parametrize("gap", ["quick", "slow"])
async def test_a_second_click_never_does_something_else(stage, chat, page, queue, gap):
    first = (await names(page))[0]
    await click_twice(page, card(page, first).get_by_role("button", name="Approve"), gap)
    await shows(page.get_by_role("status"), f"Approved the ask to {first}.")
    await stage.wait()
    assert chat.asked == [first.lower()]

    for size in (None, PHONE):
        await page.set_viewport_size(size or page.viewport_size)
        await click_twice(page, page.get_by_role("button", name="Stop all sending"), gap)
        assert (await stage.desk.alerts()).stopped
        await click_twice(page, page.get_by_role("button", name="Resume sending"), gap)
        assert not (await stage.desk.alerts()).stopped

    await follow(page, "Overview")
    pause = page.get_by_role("region", name="wait").get_by_role("button", name="Pause")
    await click_twice(page, pause, gap)
    assert "wait" in (await stage.desk.alerts()).campaigns


async def test_enter_pressed_twice_does_one_thing(stage, chat, page, queue):
    first = (await names(page))[0]
    for button in (card(page, first).get_by_role("button", name="Approve"), page.locator("#stop")):
        await button.focus()
        for _ in range(2):
            await page.keyboard.press("Enter")
            await settled(page)
    assert (await stage.desk.alerts()).stopped
    await stage.desk.resume()
    await stage.wait()
    assert chat.asked == [first.lower()]


async def test_ticks_and_text_follow_their_items_through_back(stage, chat, page, queue):
    one, two, three, four = await names(page)
    for name in (one, two):
        await card(page, name).get_by_role("checkbox").check()
    await card(page, four).get_by_label("Question").fill("How was JFK, ")
    await press(page, "Approve selected")
    await follow(page, "Overview")
    await page.go_back()
    assert (await names(page), await ticked(page)) == ([three, four], [])
    await press(page, "Approve selected")
    await shows(page.get_by_role("alert"), "Nothing was selected")

    await card(page, four).get_by_role("checkbox").check()
    await follow(page, "Overview")
    await reject_elsewhere(stage, three)
    await page.go_back()
    await expect(card(page, four).get_by_label("Question")).to_have_value("How was JFK, ")
    await card(page, four).get_by_label("Question").press("End")
    await page.keyboard.type("truly?")
    await press(page, "Save edits")
    assert await ticked(page) == [four]
    await press(page, "Approve selected")
    await stage.wait()
    assert sorted(chat.asked) == sorted(name.lower() for name in (one, two, four))
    assert "How was JFK, truly?" in ask_to(chat, four.lower()).plain


async def test_a_refresh_in_mid_decision_moves_nothing(stage, chat, page, queue):
    one, two, three, four = await names(page)
    await card(page, four).get_by_role("checkbox").check()
    await card(page, three).get_by_label("Question").click()
    await page.keyboard.press("Control+A")
    await page.keyboard.type("Was JFK slow?")
    await page.keyboard.press("ArrowLeft")
    await shows(card(page, three).locator(".message"), "Was JFK slow?")
    approve = card(page, three).get_by_role("button", name="Approve")
    await approve.hover()
    spot = await approve.bounding_box()

    await reject_elsewhere(stage, one)
    at_the_airport(chat, "eve", "fay")
    await stage.wait("10m")
    await stage.desk.pause()
    await refresh(page)
    await shows(page.locator("#news"), "2 new, 1 finished")
    await expect(page.get_by_text("All sending is stopped.", exact=True)).to_be_in_viewport()
    assert (await names(page), await ticked(page)) == ([one, two, three, four], [four])
    assert await approve.bounding_box() == spot
    await page.keyboard.type(" today")  # the focus and the caret are where they were
    await shows(card(page, three).locator(".message"), "Was JFK slow today?")
    shown = await card(page, three).locator(".message").text_content()

    await press(card(page, three), "Approve")
    await shows(page.get_by_role("status"), f"to {three}. It can't go now: all sending is stopped")
    assert await ticked(page) == [four]
    await page.locator("#news").click()
    await expect(card(page, "Eve")).to_be_visible()
    assert sorted(await names(page)) == sorted([two, four, "Eve", "Fay"])
    await press(page, "Resume sending")
    await stage.wait()
    assert [(ask.to, ask.plain) for ask in chat.asks] == [(three.lower(), shown)]


async def test_two_tabs(stage, chat, page, queue):
    other = await page.context.new_page()
    await other.goto(page.url)
    await card(other, "Ann").get_by_label("Question").fill("Reworded elsewhere?")
    await press(other, "Save edits")
    await refresh(page)
    await shows(page.locator("#news"), "1 changed")
    await expect(card(page, "Ann").get_by_label("Question")).to_have_value(
        "How long was the wait at JFK?"
    )

    await click_twice(page, card(page, "Ann").get_by_role("button", name="Approve"), "quick")
    await shows(page.get_by_role("alert"), "The ask to Ann has changed since you read it")
    await shows(card(page, "Ann").locator(".message"), "Reworded elsewhere?")
    await stage.wait()
    assert chat.asks == []
    await press(card(page, "Ann"), "Approve")
    await stage.wait()
    assert ["Reworded elsewhere?" in ask.plain for ask in chat.asks] == [True]
    await refresh(other)
    await expect(card(other, "Ann").get_by_role("button", name="Approve")).to_be_disabled()


async def test_a_late_reply_after_saved_edits_is_shown_first(stage, chat, console, page):
    question = "Which lane is best at {{ subject }}?"
    link = await console(delivering(review=["answer"], answer="text", question=question))
    await answered(stage, chat, "Take the north lane, it is shorter.", "Use the south lane.")
    await stage.wait("5m")
    await page.goto(str(link.with_path("/review", keep_query=True)))
    await page.get_by_label("Summary").fill("Either lane will do.")
    await press(page, "Save edits")
    chat.reply(ask_to(chat, "cy"), "Both lanes are closed, so use terminal 5.")
    await stage.wait("2m")
    await press(page, "Release")
    await shows(page.get_by_role("alert"), "has changed since you read it")
    await shows(page.locator("article"), "Both lanes are closed")
    await stage.wait("2m")
    assert chat.sent_as("answer") == []


async def test_a_restart_under_an_open_tab(stage, chat, console, page, queue):
    await card(page, "Ann").get_by_label("Question").fill("Still there?")
    await console.stop()
    await press(page, "Stop all sending")
    await shows(page.get_by_role("alert"), "“Stop all sending” may not have been done")
    await expect(page.get_by_text("Sending is on.")).to_be_hidden()

    link = await console(waits(review=["people"], k=6, want=6))
    await press(page, "Stop all sending")
    await shows(page.get_by_role("alert"), "“Stop all sending” was not done. askbot has restarted")
    await expect(page.get_by_role("link", name="sign in again")).to_be_visible()
    assert not (await stage.desk.alerts()).stopped

    await (await page.context.new_page()).goto(str(link))  # the new link, in another tab
    await refresh(page)
    await expect(page.locator("#offline")).to_be_hidden()
    await press(card(page, "Ann"), "Approve")
    await stage.wait()
    assert [(ask.to, "Still there?" in ask.plain) for ask in chat.asks] == [("ann", True)]

    await page.get_by_role("button", name="Sign out").click()
    await shows(page.locator("h1"), "Sign in")
    assert (await page.goto(str(link.with_path("/review")))).status == 401


async def test_the_workbench_by_keyboard(stage, chat, console, page):
    link = await console(waits(review=["people"], k=1, max_asks=2))
    at_the_airport(chat, *(f"p{number}" for number in range(30)))
    await stage.wait("2m")
    await page.goto(str(link.with_path("/workbench", keep_query=True)))
    await follow(page, "P17")
    for _ in range(4):  # a skip link to the content, and then one to the question
        await page.keyboard.press("Tab")
        if "Skip" in await page.locator(":focus").inner_text():
            await page.keyboard.press("Enter")
    await expect(page.get_by_label("Question")).to_be_focused()
    await page.keyboard.press("Control+A")
    await page.keyboard.type("Long queue?")
    await page.keyboard.press("Tab")
    await shows(page.locator("#preview"), "Long queue?")
    shown = await page.locator("#preview .message").text_content()
    await page.keyboard.press("Enter")
    await shows(page.get_by_role("status"), "on its way to P17")
    await stage.wait()
    assert [(ask.to, ask.plain) for ask in chat.asks] == [("p17", shown)]
