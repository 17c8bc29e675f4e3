"""The three modes from post to answer, and the pages' script, in Chromium."""

from playwright.async_api import expect

from askbot.contracts.records import Who
from askbot.testing.fixtures import database_url  # noqa: F401 (SQLite alone)
from tests.console.browsing import MANUAL, delivering, follow, press, refresh, shows
from tests.loop.scenes import at_the_airport, chatting, waits

MARKUP = """<img src=x onerror="document.title='run'"></textarea><b id="theirs">{{ 7*7 }}</b>"""


async def test_manual_mode(stage, chat, console, page):
    await page.goto(str(await console(delivering(review=MANUAL, k=1, max_asks=3))))
    await shows(page.get_by_role("region", name="wait"), "Manual")
    await follow(page, "Workbench")
    await shows(page.locator(".stream"), "No matching posts yet")

    chatting(chat, "ann", "bob", "cy")
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait("2m")
    await refresh(page)
    await shows(page.locator("#stream"), "At the airport, JFK again")  # with no reload
    assert chat.asks == []

    (proposed,) = (await stage.inquiry()).asks
    other = next(name for name in ("Ann", "Bob") if name != proposed.name)
    await follow(page, other)
    for text in ("chance of a reply within 1 hour", "Lunch was good", "from 2 posts"):
        await shows(page.locator("#person"), text)
    await page.get_by_label("Question").fill("Was the queue long at JFK today?")
    await shows(page.locator("#preview"), "Was the queue long at JFK today?")
    length = await page.locator("#length").inner_text()
    await press(page, "Send")
    await stage.wait()
    (by_hand,) = chat.asks
    assert by_hand.to == other.lower()
    assert "Was the queue long at JFK today?" in by_hand.plain
    assert "I'm a bot" in by_hand.plain
    assert length == f"{len(by_hand.plain)} of 4,000 characters"

    await follow(page, proposed.name)
    await press(page, "Send")
    await stage.wait()
    assert chat.asked == [other.lower(), proposed.who.person]
    for ask in chat.asks:
        chat.reply(ask, "20 minutes")
    await stage.wait("2m")
    assert chat.sent_as("answer") == []

    await follow(page, "Review")
    await page.get_by_label("Summary").fill("Twenty minutes, say two travellers.")
    await press(page, "Release")
    await stage.wait()
    assert "Twenty minutes, say two travellers." in chat.sent_as("answer")[0].plain
    await follow(page, "Overview")
    await shows(page.get_by_role("region", name="wait"), "Twenty minutes, say two travellers.")


async def test_mixed_mode(stage, chat, console, page):
    await page.goto(str(await console(delivering(review=["people"]))))
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait("2m")
    await follow(page, "Review")
    card = {name: page.locator("article", has_text=name) for name in ("Ann", "Bob", "Cy")}

    await card["Ann"].get_by_label("Question").fill("Ann, how was JFK?")
    await page.mouse.click(0, 0)
    await stage.wait("5m")
    await refresh(page)
    await shows(page.locator(".clock"), "12:07")  # it has refreshed, and kept the edit
    await press(card["Cy"], "Reject")
    await expect(card["Ann"].get_by_label("Question")).to_have_value("Ann, how was JFK?")
    await stage.wait()
    assert chat.asks == []

    await page.get_by_label("Select all").check()
    await press(page, "Approve selected")
    await shows(page.get_by_role("status"), "Approved the ask to Bob.")
    await stage.wait()
    asks = {ask.to: ask for ask in chat.asks}
    assert set(asks) == {"ann", "bob"}
    assert "Ann, how was JFK?" in asks["ann"].plain
    assert "How long was the wait at JFK?" in asks["bob"].plain

    for ask in chat.asks:
        chat.reply(ask, "half an hour")
    await stage.wait("2m")
    assert "30 minutes" in chat.sent_as("answer")[0].plain  # with no further decision
    await follow(page, "Overview")
    await shows(page.get_by_role("region", name="wait"), "Mixed")
    await shows(page.locator(".headline"), "30 minutes")


async def test_automatic_mode_with_the_switch_and_a_correction(stage, chat, console, page):
    await page.goto(str(await console(waits(want=3))))
    await press(page, "Stop all sending")
    at_the_airport(chat, "ann", "bob", "cy")
    await stage.wait("5m")
    assert chat.sent == []
    await press(page, "Resume sending")
    await stage.wait()
    said = {"ann": "10 minutes", "bob": "12 minutes", "cy": "14 minutes"}
    for ask in chat.asks:
        chat.reply(ask, said[ask.to])
    await stage.wait("2m")

    await page.reload()
    await shows(page.locator(".headline"), "12 minutes")
    funnel = await page.locator(".campaign .aside .measure b").all_inner_texts()
    assert funnel == ["3"] * 5
    await expect(page.locator(".trend .interval")).to_have_count(1)
    await follow(page, "Evidence")
    await shows(page.locator("#asks"), "likely to reply")
    reply = {name: page.locator("#replies article", has_text=name) for name in ("Ann", "Bob")}
    await reply["Ann"].get_by_role("textbox").fill("soonish")
    await press(reply["Ann"], "Correct")
    await shows(page.get_by_role("alert"), "No value can be read from 'soonish'")
    await reply["Ann"].get_by_role("textbox").fill("14 min")
    await press(reply["Ann"], "Correct")
    await press(reply["Bob"], "Exclude")
    await stage.wait()
    answer = (await stage.inquiry()).answer
    assert (answer.value, answer.voices) == (840, 2)
    await page.reload()
    await shows(page.locator("#answer"), "About 14 minutes")


async def test_a_request_keeps_what_was_typed_until_it_is_valid(stage, chat, console, page):
    await page.goto(str(await console({"requests": {"strategy": {"name": "top-k", "k": 1}}})))
    chatting(chat, "ann", "bob")
    await stage.wait("2m")
    await follow(page, "ask one question")
    await page.get_by_label("Question").fill("Tea or coffee?")
    await expect(page.get_by_label("Choices")).to_be_hidden()
    await page.get_by_label("Kind of answer").select_option("choice")
    await page.get_by_label("Choices").fill("tea\ncoffee")
    await page.get_by_label("Replies wanted").fill("1")
    await page.get_by_label("Within").fill("a while")
    await press(page, "Ask")
    await shows(page.get_by_role("alert"), "is not a length of time")
    await page.get_by_label("Within").fill("2h")
    await press(page, "Ask")
    await page.wait_for_url("**/inquiries/1")
    await stage.wait()
    (ask,) = chat.asks
    chat.reply(ask, "coffee please")
    await stage.wait("2m")
    await page.reload()
    await shows(page.locator("#answer"), "Coffee")
    view = await stage.inquiry()
    assert (view.question, view.want, view.within) == ("Tea or coffee?", 1, 7200)


async def test_peoples_text_stays_text_and_fits_a_phone(stage, chat, console, page):
    question = "What of {{ post }}?"
    link = await console(waits(review=MANUAL, answer="text", want=1, question=question))
    for name in ("ann", "bob"):
        chat.join(name, name=MARKUP, bio=MARKUP)
        text = f"{MARKUP} airport JFK {'w' * 150}"
        post = chat.post(name, text, url="javascript:alert(1)", channel=MARKUP)
    chat.post("ann", f"airport SFO {MARKUP}")
    await stage.wait("2m")
    await stage.desk.ask(1, Who("chat", "bob"), post.id)
    await stage.wait()
    chat.reply(chat.asks[0], f"Take the north lane. {MARKUP}")
    chat.tell("dee", MARKUP, url="data:text/html,x")
    await stage.wait("2m")

    await page.set_viewport_size({"width": 360, "height": 700})
    await page.goto(str(link))
    chosen = f"/workbench?campaign=wait&subject=JFK&post={post.id}"
    for path in (chosen, "/review", "/inquiries", "/inquiries/1", "/unmatched", "/people"):
        await page.goto(f"{link.origin()}{path}")
        await shows(page.locator("main"), "<img src=x")
        live = page.locator("main img, #theirs, a:not([href^='/'], [href^='#'])")
        assert await live.count() == 0, path
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360, path
