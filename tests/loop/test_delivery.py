"""Results arrive, an ask that never left costs nothing, and one bad item stalls nothing else."""

import math

import pytest
from msgspec.structs import replace

from askbot.contracts.errors import OutcomeUnknown, Refused, RetryLater
from askbot.contracts.messages import STOP_PHRASE
from askbot.contracts.records import Who
from askbot.ledger import accounts, due, inquiries
from askbot.loop import jobs
from askbot.testing.platform import ScriptedAdapter
from tests.loop.scenes import at_the_airport, card, chatting, request, requests, waits

ANSWER = "Use the marzipan playbook, and restart each broker in turn."


async def asked_for_rae(stage, platform, **settings):
    await stage.start(requests(confirm=False, **settings))
    platform.join("rae")
    chatting(platform, "ann")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("5s")


def refuse(monkeypatch, is_refused, error=Refused("restricted_action")):  # noqa: B008
    send = ScriptedAdapter.send

    async def picky(self, message):
        if is_refused(message):
            raise error
        return await send(self, message)

    monkeypatch.setattr(ScriptedAdapter, "send", picky)


def answers(platform):
    return [m for m in platform.sent if m.to == "rae" and "marzipan" in m.plain]


@pytest.mark.parametrize("faults", [["lost"], ["lost"] * 3, ["arrived"], ["lost", "arrived"]])
async def test_an_answer_is_sent_again_only_if_it_is_not_found(stage, chat, monkeypatch, faults):
    await asked_for_rae(stage, chat)
    left = [OutcomeUnknown(fault) for fault in faults]

    def spoil(message):
        chat.send_faults += [left.pop(0)] if left and message.to == "rae" else []

    refuse(monkeypatch, spoil)
    chat.reply(chat.asks[0], ANSWER)
    await stage.wait("15m")
    assert (len(answers(chat)), left) == (1, [])


async def test_an_answer_is_still_sent_after_a_long_pause(stage, chat):
    await asked_for_rae(stage, chat)
    await stage.desk.pause()
    chat.reply(chat.asks[0], ANSWER)
    await stage.wait("10m")
    stage.skip("5d")
    await stage.desk.resume()
    await stage.wait("5m")
    assert len(answers(chat)) == 1


@pytest.mark.parametrize("editable", [True, False])
async def test_a_requester_whose_channel_refuses_hears_directly(stage, monkeypatch, editable):
    platform = stage.platform("chat", editable=editable)
    refuse(monkeypatch, lambda message: not message.direct)
    await asked_for_rae(stage, platform)
    platform.reply(platform.asks[0], ANSWER)
    await stage.wait("10m")
    assert answers(platform)[-1].direct
    posted = [message for message in platform.sent_as("progress") if not message.replaces]
    assert len(posted) == (1 if editable else 2)
    assert "couldn't post this where you asked" in posted[0].plain


async def test_a_card_that_can_no_longer_be_edited_moves_once(stage, slack, monkeypatch):
    await asked_for_rae(stage, slack, want=2)
    refuse(monkeypatch, lambda message: not message.direct)
    slack.reply(slack.asks[0], ANSWER)
    await stage.wait("10m")
    moved = card(slack)
    assert (moved.direct, moved.replaces) == (True, None)
    await stage.desk.cancel((await stage.inquiry()).id)
    await stage.wait()
    assert card(slack).replaces == slack.receipts[moved.key].post


async def test_an_ask_that_never_left_costs_nothing_and_is_replaced(stage, chat):
    await stage.start(waits(k=1, want=1, limits={"asks_per_person_per_week": 1}))
    chat.send_faults.append(OutcomeUnknown("lost"))
    at_the_airport(chat, "ann", "bob")
    await stage.wait("5m")
    lost, replacement = (await stage.inquiry()).asks
    assert [ask.who for ask in (await stage.inquiry()).asked] == [replacement.who]
    assert chat.asked == [replacement.who.person]
    assert (await stage.desk.holdings(lost.who)).asks_this_week == 0
    at_the_airport(chat, lost.who.person, subject="SFO")
    await stage.wait("5m")
    assert chat.asked[1:] == [lost.who.person]


async def test_an_ask_that_never_left_gives_back_the_accounts_allowance_at_once(stage, chat):
    await stage.start(waits(k=1, want=1, limits={"asks_per_day": 1}))
    chat.send_faults.append(OutcomeUnknown("lost"))
    at_the_airport(chat, "ann")
    at_the_airport(chat, "bob", subject="SFO")
    await stage.wait("3m")
    assert len(chat.asked) == 1


async def test_other_words_to_the_bot_do_not_show_that_an_ask_arrived(stage, chat):
    await stage.start(waits(k=1, want=1))
    chat.send_faults.append(OutcomeUnknown("lost"))
    at_the_airport(chat, "ann")
    await stage.wait()
    chat.post("ann", "Just landed in Doha", to_bot=True)
    await stage.wait("5m")
    assert [ask.state for ask in (await stage.inquiry()).asks] == ["absent"]


async def test_an_ask_is_not_written_off_while_searches_fail(stage, chat, monkeypatch):
    async def unreachable(self, message):
        raise RetryLater("down")

    await stage.start(waits(k=1, want=1))
    chat.send_faults.append(OutcomeUnknown("arrived"))
    with monkeypatch.context() as patch:
        patch.setattr(ScriptedAdapter, "find", unreachable)
        at_the_airport(chat, "ann", "bob")
        await stage.wait("20m")
        assert [ask.state for ask in (await stage.inquiry()).asks] == ["unknown"]
    await stage.wait("10m")
    assert [ask.state for ask in (await stage.inquiry()).asks] == ["sent"]


@pytest.mark.parametrize("change", [{"guest": True}, {"bio": "#nobot"}, {"deactivated": True}])
async def test_the_gate_decides_on_the_profile_as_it_is_at_the_ask(stage, slack, change):
    await stage.start(requests())
    chatting(slack, "ann", "bob")
    await stage.wait()
    inquiry = await stage.desk.request(request())
    await stage.wait("5s")
    assert len((await stage.inquiry()).asks) == 2
    slack.people["ann"] = replace(slack.people["ann"], **change)
    await stage.desk.press(Who("chat", "rae"), "proceed", str(inquiry))
    await stage.wait()
    assert slack.asked == ["bob"]


@pytest.mark.parametrize("runs_campaigns", [False, True])
async def test_a_backlog_of_campaigns_keeps_no_request_waiting(stage, slack, runs_campaigns):
    await stage.start(waits())
    at_the_airport(slack, "ann")
    await stage.wait()
    loop = stage.bot.loop

    def pile_up(db):
        first = inquiries.get(db, 1)
        for number in range(due.MOST_OF_A_SHARE + 1):
            inquiries.add(db, replace(first, key=f"old-{number}", due_at=first.opened_at))

    await loop.ledger.write(pile_up)
    loop.run_campaigns = runs_campaigns
    inquiry = await stage.desk.request(request())
    assert jobs.Job("advance", str(inquiry)) in await jobs.due_now(loop)


@pytest.mark.parametrize(
    "flaw",
    [{"id": "half \ud83d"}, {"created_at": math.nan}, {"channel": None}, {"mentions": (7,)}],
    ids=lambda flaw: next(iter(flaw)),
)
async def test_one_bad_post_stalls_nothing_else(stage, chat, flaw):
    await stage.start(waits())
    loop = stage.bot.loop
    loop.on_fault = lambda error: None  # as in a live run
    chat.events.append(replace(chat.post("cy", "Hello", to_bot=True), **{"id": "bad"} | flaw))
    chat.tell("bob", STOP_PHRASE)
    at_the_airport(chat, "ann", "bob")
    await stage.wait()
    assert chat.asked == ["ann"]
    assert "could not be stored" in (await loop.ledger.read(accounts.get, "chat")).gap


async def test_a_value_that_postgresql_rejects_is_no_outage(stage, chat):
    await stage.start(waits())
    stage.bot.loop.on_fault = lambda error: None
    chat.post("cy", "Hello", id="nul \0")
    at_the_airport(chat, "ann")
    await stage.wait()
    assert chat.asked == ["ann"]
