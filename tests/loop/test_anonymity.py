"""Nothing ties an anonymous answer to a person."""

import logging

import pytest
from msgspec import to_builtins

from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Who
from askbot.desk.status import status
from askbot.ledger.schema import metadata
from askbot.ledger.views import unplaced_replies
from tests.loop.scenes import later
from tests.loop.test_polls import poll, tap, team

VOTERS = ["ann", "bob", "cyd", "dee", "eve", "fay", "gus"]
CHOICES = ["Overworked", "Content"]
COMMENT = "The release schedule has eaten three of my weekends."
UNREADABLE = "The one that the planning meeting settled on works best."


async def start(stage, platform, **changes):
    team(platform, VOTERS)
    asked = {"question": "How are you?", "answer": "choice", "choices": CHOICES, "anonymous": True}
    await stage.start(campaigns={"pulse": poll(**asked | changes)})
    await stage.wait()
    return {ask.to: ask for ask in platform.asks}


async def vote(stage, platform, asks):
    for name in VOTERS[:3]:
        await tap(stage, asks[name], "Content")
    await stage.wait()
    await tap(stage, asks["ann"], "Overworked")
    platform.reply(asks["dee"], "Overworked")
    platform.tell("eve", "1")
    platform.reply(asks["fay"], UNREADABLE)
    await stage.wait()
    platform.reply(asks["ann"], COMMENT)
    platform.reply(asks["bob"], "Though there are too many meetings")  # no change of vote
    await stage.wait("2m")


async def on_show(stage):
    """All that the operator can see, apart from the asks' own words."""
    read, view = stage.bot.loop.ledger.read, to_builtins(await stage.inquiry())
    assert all(ask.pop("text") and ask["replied_at"] is None for ask in view["asks"])
    lists = [await stage.desk.reply_page(which) for which in ("unmatched", "withheld")]
    return str([view, await read(status, stage.clock.now), await read(unplaced_replies), lists])


async def rows_naming(stage, names):
    """An ask lists every option, so it tells nothing."""

    def dump(db):
        rows = (row for table in metadata.sorted_tables for row in db.execute(table.select()))
        return [str(row) for row in rows if getattr(row, "purpose", "") != "ask"]

    rows = await stage.bot.loop.ledger.read(dump)
    return " ".join(row for row in rows if any(f"'{n}'" in row or f"-{n}" in row for n in names))


async def test_nothing_shows_while_open_and_no_row_ties_a_value_after(stage, slack, caplog):
    caplog.set_level(logging.DEBUG, "askbot")
    asks = await start(stage, slack)
    assert "nothing at all if fewer than five answer" in asks["ann"].plain
    await vote(stage, slack, asks)
    secrets = (*CHOICES, COMMENT, UNREADABLE)
    assert [secret for secret in secrets if secret in await on_show(stage)] == []
    assert "Overworked" in await rows_naming(stage, VOTERS)  # so that a vote can be changed

    await later(stage, "1h")
    view = await stage.inquiry()
    assert (view.answer.counts, view.answer.unread) == ({"Overworked": 3, "Content": 2}, 1)
    assert {(r.name, r.who.person, r.at) for r in view.replies} == {
        ("Anonymous", "", view.closed_at)
    }
    assert COMMENT in slack.sent_as("answer")[0].plain and UNREADABLE not in await on_show(stage)
    assert (await stage.desk.totals()).funnels["pulse"] == (7, 7, 6, 5)
    named = await rows_naming(stage, VOTERS)
    assert [secret for secret in secrets if secret in named or secret in caplog.text] == []


async def test_the_result_is_final(stage, slack):
    asks = await start(stage, slack)
    await vote(stage, slack, asks)
    await later(stage, "1h")
    before, sent = (await stage.inquiry()).answer, len(slack.sent)
    with pytest.raises(NotAllowed, match="has closed"):
        await tap(stage, asks["gus"], "Content")
    slack.reply(asks["gus"], "Content")
    slack.events += [event for event in slack.events if event.author == "dee"]  # served again
    await stage.wait()
    assert "Content" not in await rows_naming(stage, ["gus"])
    await stage.desk.forget(next(a.who for a in (await stage.inquiry()).asks if a.name == "Ann"))
    await stage.wait("5m")
    assert (await stage.inquiry()).answer == before
    told = [message for message in slack.sent[sent:] if message.to != "ann"]
    assert [(m.to, "has closed" in m.plain) for m in told] == [("gus", True)]


@pytest.mark.parametrize("cancelled", [False, True])
async def test_too_few_votes_or_a_cancelled_poll_leave_nothing(stage, slack, cancelled):
    asks = await start(stage, slack)
    for name in VOTERS[: 6 if cancelled else 4]:
        slack.reply(asks[name], "Overworked")
    await stage.wait()
    if cancelled:
        await stage.desk.cancel((await stage.inquiry()).id)
    await later(stage, "1h")
    assert "Overworked" not in await on_show(stage) + await rows_naming(stage, VOTERS)
    assert slack.sent_as("answer") == []
    assert cancelled or "fewer than 5" in (await stage.inquiry()).shortfall


async def test_a_reply_that_fits_two_asks_is_not_listed_or_kept(stage, slack):
    team(slack, VOTERS)
    campaigns = {"pulse": poll(anonymous=True), "other": poll(question="Rate the food, 1 to 5?")}
    await stage.start(campaigns=campaigns, limits={"keep_for_requests": 0})
    await stage.wait()
    slack.tell("ann", "1, utterly miserable")
    await stage.wait()
    assert "Which is it for?" in slack.sent[-1].plain
    assert "miserable" not in await on_show(stage)
    await later(stage, "1h")
    assert "miserable" not in await rows_naming(stage, VOTERS)


async def test_it_asks_in_private_and_a_stop_outlives_the_seal(stage):
    chat = stage.platform("chat", ask_directly=False)
    watching = {"audience": None, "watch": {"channels": ["general"]}, "anonymous": True}
    await stage.start(campaigns={"pulse": poll(**watching, strategy={"name": "top-k", "k": 7})})
    for name in VOTERS:
        chat.post(name, "Morning")
    await stage.wait()
    assert [ask.direct for ask in chat.asks] == [True] * 7
    for ask in chat.asks[:5]:
        chat.reply(ask, "2")
    await stage.wait()
    late = chat.reply(chat.asks[-1], "please stop asking me")
    await stage.wait()
    view = await stage.inquiry()
    assert (view.state, view.answer.value) == ("answered", 2)
    assert (await stage.desk.holdings(Who("chat", late.author))).stopped
