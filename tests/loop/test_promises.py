"""Nobody is asked twice, no reply is lost, and people are treated well."""

import pytest

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import NotAllowed, OutcomeUnknown, RetryLater
from askbot.contracts.messages import START_PHRASE, STOP_PHRASE
from askbot.contracts.records import Who
from askbot.contracts.strategy import Plan, Strategy
from askbot.desk.status import status
from tests.loop.scenes import at_the_airport, campaign, waits

ANN = Who("chat", "ann")


class Crash(BaseException):
    pass


@pytest.mark.parametrize(("fault", "state"), [("arrived", "sent"), ("lost", "absent")])
async def test_an_unconfirmed_send_is_looked_for_and_never_repeated(stage, chat, fault, state):
    await stage.start(waits())
    chat.send_faults.append(OutcomeUnknown(fault))
    at_the_airport(chat, "ann")
    await stage.wait("50m")
    assert chat.asked == ["ann"] * (fault == "arrived")
    assert [ask.state for ask in (await stage.inquiry()).asks] == [state]


async def test_a_crash_in_mid_send_is_not_followed_by_another(stage, chat):
    await stage.start(waits())
    chat.send_faults.append(Crash())
    at_the_airport(chat, "ann")
    with pytest.raises(Crash):
        await stage.wait()
    await stage.start(waits())
    await stage.wait("30m")
    assert chat.sent == []
    assert (await stage.desk.holdings(ANN)).asks_this_week == 0


async def test_a_send_that_certainly_failed_is_tried_again(stage, chat):
    await stage.start(waits())
    chat.send_faults.append(RetryLater("rate limited", 90))
    at_the_airport(chat, "ann")
    await stage.wait("2m")
    assert chat.asked == []
    await stage.wait("1m")
    assert chat.asked == ["ann"]


async def test_one_post_that_two_campaigns_match_gets_one_ask(stage, chat):
    await stage.start(campaigns={"one": campaign(), "two": campaign()})
    at_the_airport(chat, "ann")
    await stage.wait("30m")
    assert chat.asked == ["ann"]


async def test_a_reply_that_outruns_the_receipt_or_comes_twice_counts_once(stage, chat):
    await stage.start(waits())
    chat.send_faults.append(OutcomeUnknown("arrived"))
    at_the_airport(chat, "ann")
    await stage.wait()
    reply = chat.reply(chat.asks[0], "10 minutes")
    await stage.desk.ingest("chat", Batch(posts=[reply]))
    await stage.wait("5m")
    (stored,) = (await stage.inquiry()).replies
    assert (stored.volunteer, stored.reading.value) == (False, 600)


async def test_replies_sent_during_downtime_count(stage, chat):
    await stage.start(waits(want=1))
    at_the_airport(chat, "ann")
    await stage.wait()
    chat.reply(chat.asks[0], "10 minutes")
    stage.skip("5h")
    await stage.start(waits(want=1))
    assert (await stage.inquiry()).state == "answered"


async def test_text_that_databases_dislike_does_not_stall_an_account(stage, chat):
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait()
    chat.post("bob", "half an emoji \ud83d and a nul \0")
    chat.reply(chat.asks[0], "10 minutes \ud83d \0")
    await stage.wait()
    assert (await stage.inquiry()).answer.value == pytest.approx(600)


async def test_a_stop_sent_during_downtime_is_heard_before_anything_is_sent(stage, chat):
    await stage.start(waits())
    chat.send_faults.append(RetryLater("down", 600))
    at_the_airport(chat, "ann")
    await stage.wait()
    chat.tell("ann", STOP_PHRASE)
    stage.skip("20m")
    chat.poll_faults += [RetryLater("still down", 60)] * 3
    await stage.start(waits())
    await stage.wait("10m")
    assert chat.asks == []


async def test_a_stop_holds_until_they_opt_back_in(stage, chat):
    await stage.start(waits(want=1))
    at_the_airport(chat, "ann")
    await stage.wait()
    chat.reply(chat.asks[0], "10 minutes. Don't message me again.")
    await stage.wait()
    at_the_airport(chat, "ann", subject="SFO")
    await stage.wait()
    assert chat.asked == ["ann"]
    assert (await stage.inquiries())[0].answer.value == pytest.approx(600)
    with pytest.raises(NotAllowed, match="stop"):
        await stage.desk.ask((await stage.inquiry()).id, ANN)

    chat.tell("ann", START_PHRASE)
    await stage.wait("10m")
    assert chat.asked == ["ann", "ann"]


async def test_a_stop_that_is_deleted_before_it_is_read_still_counts(stage, chat):
    await stage.start(waits())
    chat.events.append(chat.post("ann", STOP_PHRASE, to_bot=True).id)
    await stage.wait()
    assert (await stage.desk.holdings(ANN)).stopped


async def test_quoting_the_bot_is_not_a_stop(stage, chat):
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait()
    quoted = "\n".join(f"> {line}" for line in chat.asks[0].plain.splitlines())
    chat.reply(chat.asks[0], f"{quoted}\n\n25 minutes")
    await stage.wait()
    assert not (await stage.desk.holdings(ANN)).stopped


@pytest.mark.parametrize("by", ["file", "email"])
async def test_consent_and_limits_follow_a_link(stage, chat, tmp_path, by):
    forum = stage.platform("forum")
    links = tmp_path / "links.csv"
    links.write_text("human,account,person\nA,chat,ann\nA,forum,@Annie\nB,chat,bob\nB,forum,f2\n")
    for platform, person, handle, email in [
        (chat, "ann", "ann", "a@example.com"),
        (forum, "f1", "annie", "A@example.com"),
        (chat, "bob", "bob", "b@example.com"),
        (forum, "f2", "bobby", "b@example.com"),
    ]:
        platform.join(person, handle=handle, email=email if by == "email" else None)
    await stage.start(
        campaigns={"one": campaign(), "two": campaign(account="forum")},
        limits={"asks_per_person_per_week": 1},
        links=links if by == "file" else None,
    )
    chat.tell("ann", STOP_PHRASE)
    at_the_airport(chat, "bob")
    await stage.wait()
    at_the_airport(forum, "f1", "f2", "f3")
    await stage.wait()
    assert (chat.asked, forum.asked) == (["bob"], ["f3"])


@pytest.mark.parametrize(
    "profile",
    [
        {"is_bot": True},
        {"deactivated": True},
        {"bio": "Traveller. #NoBot"},
        {"handle": "the-boss"},
        {"timezone": "Asia/Kamchatka"},
        {"busy_until": 2e9},
    ],
)
async def test_some_people_are_left_alone(stage, chat, profile):
    await stage.start(waits(limits={"never_ask": ["@The-Boss"]}))
    at_the_airport(chat, "ann", "bob")
    await stage.desk.ingest("chat", Batch(posts=list(chat.events)))
    chat.events.clear()
    chat.join("ann", **profile)  # the bot learns of it only when it is about to ask
    await stage.wait("30m")
    assert chat.asked == ["bob"]


async def test_an_ask_approved_at_night_waits_for_the_morning(stage, chat):
    stage.skip("9h30m")
    await stage.start(waits(review=["people"], within="1d"))
    at_the_airport(chat, "ann")
    await stage.wait("1h")
    await stage.desk.approve((await stage.inquiry()).asks[0].id)
    await stage.wait("9h")
    assert chat.sent == []
    await stage.wait("31m")
    assert chat.asked == ["ann"]


@pytest.mark.parametrize(("hours", "asked"), [("22:00-08:00", []), ("none", ["ann"])])
async def test_weekends_are_quiet_unless_quiet_hours_are_lifted(stage, chat, hours, asked):
    stage.skip("5d")
    await stage.start(waits(limits={"quiet_hours": hours}))
    at_the_airport(chat, "ann")
    await stage.wait()
    assert chat.asked == asked


async def test_limits_for_a_person_and_for_an_account(stage, chat):
    subjects = {name: [name] for name in ("JFK", "SFO", "LAX")}
    await stage.start(waits(k=9, watch={"subjects": subjects}, limits={"asks_per_day": 5}))
    for subject in subjects:
        at_the_airport(chat, "ann", subject=subject)
    await stage.wait()
    assert chat.asked == ["ann", "ann"]
    at_the_airport(chat, *"bcdefg")
    await stage.wait("30m")
    assert len(chat.asked) == 5


async def test_a_person_can_snooze_or_lower_their_limit(stage, chat):
    await stage.start(waits())
    await stage.desk.snooze(ANN, 1200)
    await stage.desk.set_limit(Who("chat", "bob"), 0)
    at_the_airport(chat, "ann", "bob")
    await stage.wait("15m")
    assert chat.asked == []
    await stage.wait("15m")
    assert chat.asked == ["ann"]


async def test_an_account_pauses_itself_when_opt_outs_climb(stage, chat):
    await stage.start(waits(k=9))
    at_the_airport(chat, *"abcde")
    await stage.wait()
    for ask in chat.asks:
        chat.reply(ask, STOP_PHRASE)
    await stage.wait()
    at_the_airport(chat, "fay")
    await stage.wait("10m")
    (account,) = (await stage.bot.loop.ledger.read(status, stage.clock.now)).accounts
    assert "opt-outs: 5" in account.paused
    assert "fay" not in chat.asked
    await stage.desk.resume("chat")
    await stage.wait()
    assert "fay" in chat.asked


@pytest.mark.parametrize("what", ["", "wait", "chat"])
async def test_the_operator_can_stop_sending(stage, chat, what):
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait()
    await stage.desk.pause(what)
    at_the_airport(chat, "bob")
    await stage.wait("10m")
    assert chat.asked == ["ann"]
    await stage.desk.resume(what)
    await stage.wait("1s")
    assert chat.asked == ["ann", "bob"]


async def test_one_accounts_outage_stalls_no_other_and_shows(stage, chat):
    stage.platform("forum").poll_faults += [RetryLater("HTTP 503")] * 50
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait()
    health = (await stage.bot.loop.ledger.read(status, stage.clock.now)).accounts
    assert chat.asked == ["ann"]
    assert [account.problem for account in health] == [None, "HTTP 503"]


async def test_a_stop_outlives_a_change_of_name(stage, chat):
    chat.join("ann", lasting_id="7")
    await stage.start(waits())
    chat.tell("ann", STOP_PHRASE)
    await stage.wait()
    chat.join("annie", lasting_id="7")
    at_the_airport(chat, "annie", "bob")
    await stage.wait()
    assert chat.asked == ["bob"]


@pytest.mark.parametrize(("words", "seen"), [(START_PHRASE, 1), ("You may read my posts.", 3)])
async def test_where_profiling_is_forbidden_a_history_needs_its_own_consent(stage, words, seen):
    class Looking(Strategy):
        def plan(self, situation):
            shown.append(len(situation.history.posts_by("ann")))
            return Plan()

    x, shown = stage.platform("chat", unprompted=False, profiling=False), []
    await stage.start(waits(strategy=Looking()))
    x.post("ann", "Breakfast first")
    x.post("ann", f"@bot {words}", to_bot=True)
    at_the_airport(x, "ann")
    await stage.wait()
    assert shown[-1] == seen
