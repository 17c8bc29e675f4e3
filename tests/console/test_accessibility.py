"""axe-core finds nothing serious on any page: wide and light, or narrow and dark."""

import pytest
from axe_playwright_python.async_playwright import Axe

from askbot.contracts.records import Who
from askbot.testing.fixtures import database_url  # noqa: F401 (SQLite alone)
from tests.console.browsing import answered, card, delivering, press
from tests.loop.scenes import at_the_airport, campaign, request


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
async def test_every_page(stage, chat, console, page, tmp_path, width, scheme):
    settings = delivering(review=["answer"])
    watch = {"any": ["canteen"]}
    settings["campaigns"]["lunch"] = campaign(question="Long?", watch=watch, review=["people"])
    link = await console(settings)
    await answered(stage, chat, "10 minutes", "20 minutes", "Between us, an hour")
    await stage.desk.release(1)
    at_the_airport(chat, "dee", "eve", subject="SFO")
    post, _ = (chat.post(person, "In the canteen") for person in ("fay", "gus"))
    chat.tell("hal", "30 minutes")
    await stage.wait("2m")
    for ask in chat.asks[3:]:
        chat.reply(ask, "5 minutes")
    await stage.desk.set_topics(Who("chat", "ann"), ["terraform"], ["billing"])
    await stage.desk.request(request(question="Who maintains the zeppelin hangar doors?"))
    await stage.wait("2m")
    await page.set_viewport_size({"width": width, "height": 800})
    await page.emulate_media(color_scheme=scheme)
    problems = []

    async def check(name):
        await page.evaluate("for (const one of document.querySelectorAll('details')) one.open = 1")
        await page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        assert await page.evaluate("document.documentElement.scrollWidth") <= width, name
        for found in (await Axe().run(page)).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                problems.append((name, found["id"], [node["html"] for node in found["nodes"]]))

    for name, path in {
        "sign-in": "/",
        "overview": link.path_qs,
        "trouble": "/nowhere",
        "workbench": f"/workbench?campaign=lunch&post={post.id}",
        "inquiries": "/inquiries",
        "inquiry": "/inquiries/1",
        "unmatched": "/unmatched",
        "withheld": "/unmatched?list=withheld",
        "people": "/people",
        "search": "/search?q=airport",
        "ask": "/ask",
        "review": "/review",
    }.items():
        await page.goto(f"{link.origin()}{path}")
        await check(name)
    await press(card(page, "Fay"), "Approve")
    await press(page, "Stop all sending")
    await check("decided")
    assert problems == []
