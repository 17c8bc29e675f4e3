"""Finding inquiries and people, and what a page says of its figures."""

import re

from askbot.contracts.records import Who
from askbot.contracts.time import DAY
from askbot.desk import overview
from askbot.desk.status import lift
from askbot.ledger.tallies import Tally
from askbot.testing.fixtures import database_url  # noqa: F401 (SQLite alone)
from tests.console.browsing import answered, submit, text_of
from tests.loop.scenes import at_the_airport, later, request, waits
from tests.plugins.strategies.test_who_fits import DAYS, DENTIST, posts


async def words_of(client, address):
    return " ".join(re.sub(r"<[^>]+>", " ", await text_of(client, address)).split())


async def test_inquiries_are_found_by_words_subject_state_and_date(stage, chat, console, client):
    await text_of(client, link := await console(waits(question="Warteschlange Ü {{ subject }}?")))
    await answered(stage, chat, "20 minutes", "20 minutes")
    await later(stage, "1d")
    at_the_airport(chat, "dee", subject="SFO")
    await stage.wait("2m")
    for query, expected in (
        ({}, "21"),
        ({"q": "ü SFO"}, "2"),
        ({"q": "20 minutes"}, "1"),
        ({"q": "strategy"}, ""),
        ({"q": "%"}, ""),
        ({"subject": "JFK"}, "1"),
        ({"state": "open"}, "2"),
        ({"from": "2026-03-03"}, "2"),
        ({"to": "2026-03-02"}, "1"),
    ):
        text = await text_of(client, link.with_path("/inquiries") % query)
        assert "".join(re.findall(r'id="inquiry-(\d+)"', text)) == expected, query
    assert "02 Mar 2026, 12:0" in await text_of(client, link.with_path("/inquiries"))
    status, text = await submit(client, link.with_path("/inquiries/1"), do="cancel")
    assert (status, "had closed already" in text) == (409, True)


async def test_a_long_stop_hides_no_answer(stage, chat, console, client, monkeypatch):
    monkeypatch.setattr(overview, "POINTS", 2)
    settings = waits(answer="yes-no", want=3, question="Is it busy at {{ subject }}?")
    await text_of(client, link := await console(settings))
    await answered(stage, chat, "yes", "yes", "no")
    for _ in range(3):
        await later(stage, "2h")
        await stage.desk.open_inquiry("wait", "JFK")
    await stage.desk.pause()
    text = await words_of(client, link.with_path("/"))
    for words in ("67% 2 of 3 (25% to 92%)", "From 3 people", "On hold: all sending is stopped"):
        assert words in text


def test_the_lift_is_the_ratio_of_its_counts():
    found = lift("wait", Tally(40, 20), Tally(10, 1))
    assert found.interval[0] < found.ratio == 5 < found.interval[1]


async def test_topics_and_allowances(stage, chat, console, client):
    await text_of(client, link := await console(waits()))
    await answered(stage, chat)
    await stage.desk.set_topics(Who("chat", "ann"), ["terraform"], ["billing"])
    await stage.desk.set_limit(Who("chat", "ann"), 4)
    text = await words_of(client, link.with_path("/people"))
    for words in ("3 of 4 asks a week left", "questions on terraform", "on billing"):
        assert words in text
    assert "Bob" not in await words_of(client, link.with_path("/people") % {"q": "Terraform"})
    assert "coverage: A few who" in await text_of(client, link.with_path("/ask"))


async def test_a_question_that_nobody_fits_is_listed(stage, chat, console, client):
    await text_of(client, link := await console({}))
    await stage.wait()
    shift = stage.clock.now - DAYS * DAY
    for post in posts():
        moved = {"id": post.id, "thread": post.thread, "created_at": post.created_at + shift}
        chat.post(post.author, post.text, **moved)
    await stage.wait("2m")
    await stage.desk.request(request(question=DENTIST))
    await stage.wait("1s")
    assert f"{DENTIST} Nobody seems to know" in await words_of(client, link.with_path("/people"))
    assert "Nobody fitted 1 question" in await words_of(client, link.with_path("/"))
