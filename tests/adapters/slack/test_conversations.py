"""Whole conversations: the real bot and ledger, through slack-bolt, against the fake."""

import asyncio
import time

from askbot.contracts.time import DAY
from tests.fakes.discourse import FakeDiscourse
from tests.fakes.server import Fault
from tests.fakes.slack import until
from tests.fakes.slack_blocks import EVERYONE, shown
from tests.fakes.slack_team import ANSWER, QUESTION


async def test_from_a_mention_to_a_credited_answer(slack, team):
    await team.start()
    question = await team.mention()
    card = await team.sees("I would ask")
    assert card["thread_ts"] == question
    assert "Ana" in shown(card) and not team.asks()

    await slack.press(slack.rae, card, "Send")
    await team.asked(slack.ana)
    await team.answer(slack.ana)
    answer = await team.sees("and 1 answered")
    assert answer["ts"] == card["ts"] and ANSWER in shown(answer)
    await team.sees("Your answer is in", slack.ops)
    assert slack.notified == {slack.rae}

    await slack.press(slack.rae, answer, "Helpful")
    await team.sees("Marked helpful")


async def test_a_mention_is_never_met_with_silence(slack, team):
    await team.start()
    hello = await team.mention("help")
    assert (await team.sees("Send me a question"))["thread_ts"] == hello
    await team.mention("how do i rotate the kafka certs")
    await team.sees("I would ask")


async def test_a_slash_command_starts_a_thread_where_questions_back_are_relayed(slack, team):
    await team.start(confirm=False)
    assert "in this channel" in await slack.command(slack.rae, slack.ops, QUESTION)
    ask = await team.asked(slack.ana)
    await team.answer(slack.ana, "Which cluster?", to=ask)
    relay = await team.sees("Which cluster?", slack.ops)
    assert relay["thread_ts"] == slack.sent(slack.ops)[0]["ts"]
    await slack.say(slack.rae, slack.ops, "The one in Frankfurt", relay["thread_ts"])
    assert (await team.asked(slack.ana, "The one in Frankfurt"))["thread_ts"] == ask["ts"]
    await team.answer(slack.ana, to=ask)
    await team.sees("and 1 answered", slack.ops)


async def test_a_question_by_direct_message_stays_private(slack, team):
    await team.start(confirm=False)
    await slack.say(slack.rae, slack.dm(slack.rae), QUESTION)
    await team.asked(slack.ana)
    await team.answer(slack.ana)
    await team.asked(slack.rae, "and 1 answered")
    assert slack.sent(slack.ops) == []

    await team.mention(by=slack.add_user("dee"))
    await team.sees(QUESTION, slack.ops)
    await team.settle()
    assert not any(ANSWER in shown(message) for message in slack.sent(slack.ops))


async def test_an_earlier_answer_is_offered_before_anyone_is_asked(slack, team):
    await team.start(confirm=False)
    await team.mention()
    await team.asked(slack.ana)
    await team.answer(slack.ana)
    await team.sees("and 1 answered")
    await team.settle()
    asks = team.asks()
    await slack.command(dee := slack.add_user("dee"), slack.ops, QUESTION)
    offer = await team.sees("answered already")
    assert ANSWER in shown(offer) and "Ask people anyway" in shown(offer)
    await slack.press(dee, offer, "That answers it")
    await team.sees("Marked helpful")
    assert team.asks() == asks


async def test_the_shortcut_answers_under_the_question_and_never_asks_its_author(slack, team):
    await team.start(confirm=False)
    question = await slack.say(slack.ben, slack.ops, QUESTION)
    await slack.shortcut(slack.rae, slack.ops, question)
    await slack.shortcut(slack.cy, slack.ops, question)
    await team.asked(slack.ana)
    await team.settle()
    assert [message["thread_ts"] for message in slack.sent(slack.ops)] == [question]
    assert slack.ben not in team.asks()
    assert [(who, "already" in text) for who, text in slack.whispers] == [
        (slack.rae, False),
        (slack.cy, True),
    ]


async def test_the_requester_changes_the_shortlist(slack, team):
    dee = slack.add_user("dee")
    await team.start()
    await team.mention()
    card = await team.sees("I would ask")
    await slack.press(slack.rae, card, "Change")
    assert "within" in (await slack.submit(slack.rae, within="soon"))["errors"]
    assert "30 days" in str(await slack.submit(slack.rae, within="9w"))
    reworded = "Who renews the Kafka certificates?"
    others = [f"slack:{slack.ben}", f"slack:{slack.cy}"]
    assert not await slack.submit(slack.rae, others, question=reworded, add=[dee], within="2h")
    card = await team.sees("Dee")
    assert "2 hours" in shown(card) and "Ben" not in shown(card)
    await slack.press(slack.rae, card, "Send")
    await team.asked(dee, reworded)
    await team.settle()
    assert team.asks() == [slack.ana, dee]
    await slack.press(slack.rae, card, "Change")
    assert "too late" in slack.whispers[-1][1]


async def test_the_requester_chooses_a_strategy_and_then_cancels(slack, team):
    await team.start()
    await team.mention()
    first = await team.sees("I would ask")
    await slack.press(slack.rae, first, "Change")
    assert not await slack.submit(slack.rae, strategy="craq")
    await team.settle()
    (card,) = slack.sent()
    assert "Ana" in shown(card) and shown(card) != shown(first)
    assert (await team.bot.desk.inquiry(1)).strategy == "craq"
    await slack.press(slack.rae, card, "Cancel")
    await team.sees("Cancelled")
    await slack.press(slack.rae, card, "Send")
    await team.settle()
    assert team.asks() == []


async def test_a_shortlist_that_is_never_sent_keeps_nobody_from_being_asked(slack, team):
    await team.start()
    for name in ("dee", "eli", "flo"):
        requester = slack.add_user(name)
        await slack.say(requester, slack.dm(requester), QUESTION)
        await team.asked(requester, "• Ana")


async def test_only_the_requester_decides(slack, team):
    await team.start()
    await team.mention()
    card = await team.sees("I would ask")
    for label in ("Send", "Change", "Cancel"):
        await slack.press(slack.cy, card, label)
    await team.settle()
    assert [(who, text[:4]) for who, text in slack.whispers] == [(slack.cy, "Only")] * 3
    assert slack.sent() == [card] and not slack.modals


async def test_the_three_buttons_of_an_ask(slack, team):
    dee = slack.add_user("dee")
    await team.start(confirm=False, want=2)
    await team.mention()
    await slack.press(slack.ana, await team.asked(slack.ana), "Stop asking me")
    ask = await team.asked(slack.ben)
    await slack.press(slack.ben, ask, "I don't know")
    await slack.press(slack.ben, ask, "Suggest someone")
    assert not await slack.submit(slack.ben, person=dee)
    assert "thought that you would know" in shown(await team.asked(dee))

    await team.mention("What is the Kafka retention period?")
    await team.asked(slack.ben, "retention")
    await team.settle()
    ask, confirmation = slack.sent(slack.dm(slack.ana))
    assert "retention" not in shown(ask) + shown(confirmation)


async def test_two_open_asks_are_answered_without_confusion(slack, team):
    await team.start(confirm=False, want=2)
    first = await team.mention()
    ask = await team.asked(slack.ana)
    second = await team.mention("What is the Kafka retention period?")
    await team.asked(slack.ana, "retention")
    await team.answer(slack.ana, "Topics keep their data for seven days.")
    await slack.press(slack.ana, await team.asked(slack.ana, "Which is it for"), "retention")
    await team.answer(slack.ana, to=ask)
    await team.settle()
    cards = {message["thread_ts"]: shown(message) for message in slack.sent(slack.ops)}
    assert ANSWER in cards[first] and "seven days" not in cards[first]
    assert "seven days" in cards[second] and ANSWER not in cards[second]


async def test_the_deadline_is_reported_and_a_late_reply_still_arrives(slack, team):
    await team.start(confirm=False, within=1.5)
    await team.mention()
    await team.sees("No answer came in time")
    await team.answer(slack.ana)
    await team.sees("A late reply from Ana")
    assert ANSWER in shown(await team.sees("and 1 answered"))


async def test_redelivery_and_double_clicks_make_one_inquiry_and_one_ask(slack, team):
    await team.start()
    await team.mention()
    await slack.redeliver(2)
    card = await team.sees("I would ask")
    await asyncio.gather(*(slack.press(slack.rae, card, "Send") for _ in range(3)))
    await slack.command(slack.cy, slack.ops, "Who owns the lunch rota?")
    await slack.redeliver()
    await team.asked(slack.ana)
    await team.settle()
    assert len(slack.sent(slack.ops)) == 2
    assert len(team.asks()) == len(set(team.asks()))


async def test_a_send_that_drops_is_found_and_not_repeated(slack, team):
    await team.start()
    await team.mention()
    card = await team.sees("I would ask")
    slack.fail("/api/chat.postMessage", Fault.ACCEPT_THEN_DROP)
    await slack.press(slack.rae, card, "Send")
    async with asyncio.timeout(20):
        while any(ask.state != "sent" for ask in (await team.bot.desk.inquiry(1)).asks):
            await asyncio.sleep(0.05)
    assert slack.requests("/api/chat.postMessage")[1].status is None
    assert len(team.asks()) == len(set(team.asks()))


async def test_restarts_lose_nothing_and_old_buttons_work(slack, team):
    await team.start()
    await team.mention()
    card = await team.sees("I would ask")
    await team.stop()
    await slack.say(slack.ben, slack.dm(slack.ben), "please stop asking me")
    await team.start()
    await slack.press(slack.rae, card, "Send")
    ask = await team.asked(slack.ana)
    await team.stop()
    await team.answer(slack.ana, to=ask)
    await team.start()
    assert (await team.sees("and 1 answered"))["ts"] == card["ts"]
    assert team.asks().count(slack.ana) == 1 and slack.ben not in team.asks()


async def test_mass_mentions_and_long_texts_are_harmless(slack, team):
    noise = "<!channel> @here <!subteam^S1|@ops> <@UCY000000> 😀" * 50
    await team.start(confirm=False)
    await team.mention(f"{QUESTION} {noise}")
    await team.asked(slack.ana)
    await team.answer(slack.ana, f"{ANSWER} {noise * 12}")
    await team.sees("and 1 answered")
    await slack.open_home(slack.rae)
    assert EVERYONE not in slack.notified and slack.notified <= {slack.rae}
    assert "at most" in await slack.command(slack.rae, slack.ops, "why so long " * 400)


async def test_channel_mode_picks_up_only_what_nobody_answered(slack, team):
    await team.start(pick_up={"channels": ["ops"], "after": 1})
    answered = await slack.say(slack.cy, slack.ops, "Does anyone know where the Kafka logs are?")
    await slack.say(slack.ben, slack.ops, "In the usual bucket.", answered)
    ignored = await slack.say(slack.rae, slack.ops, QUESTION)
    await team.sees("I would ask")
    await team.settle()
    assert [message["thread_ts"] for message in slack.sent()] == [ignored]


async def test_the_answer_comes_from_the_forum(slack, team, tmp_path):
    async with FakeDiscourse() as forum:
        for name in ("fay", "rae_forum"):
            forum.add_user(name)
            for days in (3, 5):
                text = f"We moved the Kafka certificates to the vault, step {days}"
                forum.add_post(name, text, at=time.time() - days * DAY)
        links = tmp_path / "links.csv"
        links.write_text("human,account,person\nrae,slack,rae\nrae,forum,rae_forum\n")
        team.settings["links"] = links
        team.settings["accounts"]["forum"] = {
            "adapter": "discourse",
            "poll_every": 0.5,
            "requests_per_minute": 6000,
            **forum.account,
        }
        await team.start(accounts=["forum"])
        await team.mention()
        card = await team.sees("fay on forum")
        await slack.press(slack.rae, card, "Change")
        assert "elsewhere" in (await slack.submit(slack.rae, elsewhere="fay"))["errors"]
        assert "can't be asked" in str(await slack.submit(slack.rae, elsewhere="forum:rae_forum"))
        await slack.press(slack.rae, card, "Send")
        (ask,) = await until(forum.sent)
        forum.reply(ask, "fay", ANSWER)
        assert ANSWER in shown(await team.sees("and 1 answered", slack.ops))
        assert forum.notified() == {"fay"}  # not the requester, under her other name
        await team.stop()
