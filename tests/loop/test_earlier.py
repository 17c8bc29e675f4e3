"""A request is shown what is already written, and the bot remembers what worked."""

import pytest
from msgspec.structs import replace

from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Who
from askbot.ledger.schema import metadata
from tests.encoders import Thesaurus
from tests.loop.scenes import card, chatting, later, press, request, requests, waits

QUESTION = "How do we rotate the Kafka certificates?"
LIGHTLY, NEAR = "how do i rotate kafka certs?", "When do the Kafka certificates expire?"
HOW = "Run marzipan.sh on the bastion, then restart each broker in turn."
OTHER = "Use the nougat playbook, and restart each broker in turn."


async def start(stage, platform, **changes):
    await stage.start(requests(**changes), search={"encoder": Thesaurus()})
    chatting(platform, *"cdefgh")
    await stage.wait()


async def old_thread(stage, platform, question=QUESTION, answer=HOW, by="ann"):
    asked = platform.post("bob", question)
    stage.skip("1m")
    answered = platform.post(by, answer, thread=asked.id)
    await stage.wait("2m")
    return asked, answered


async def ask(stage, question, key, person="sam", **place):
    await stage.desk.request(request(person, question, key, **place))
    await stage.wait()
    return await stage.inquiry()


async def past_request(stage, slack, answer=HOW, key="1"):
    """Rae asks, people are asked, and one replies."""
    await stage.desk.request(replace(request(key=key), look_first=False))
    await stage.wait()
    await press(stage, "rae", card(slack), "proceed")
    reply = slack.reply(slack.asks[-1], answer)
    await stage.wait("3m")
    assert (await stage.inquiry()).state == "answered"
    return reply


async def everything_stored(stage):
    def dump(db):
        return repr([db.execute(table.select()).all() for table in metadata.sorted_tables])

    return await stage.bot.loop.ledger.read(dump)


async def test_a_near_miss_is_listed_beside_the_shortlist_with_who_and_when(stage, slack):
    await start(stage, slack)
    await old_thread(stage, slack)
    await later(stage, "65d")
    chatting(slack, *"cdefgh")
    await stage.wait()
    assert (await ask(stage, NEAR, "2")).state == "shortlisted"
    assert f"• {QUESTION} — Ann, 2 months ago: {HOW}" in card(slack).plain
    assert "answered already" not in card(slack).plain
    await ask(stage, "Where can I buy sourdough?", "3")
    assert "may help" not in card(slack).plain


async def test_at_most_three_threads_are_listed(stage, slack):
    await start(stage, slack)
    for place in ("Oslo", "Lima", "Pune", "Graz"):
        await old_thread(stage, slack, f"How do we rotate Kafka certificates in {place}?")
    await ask(stage, NEAR, "2")
    assert card(slack).plain.count("marzipan") == 3


async def test_a_forum_gets_the_threads_in_its_one_receipt(stage, chat):
    chat.join("sam")
    await start(stage, chat)
    await old_thread(stage, chat)
    await ask(stage, NEAR, "2")
    (receipt,) = chat.sent_as("progress")
    assert "looking into it" in receipt.plain and HOW in receipt.plain


async def test_an_answer_marked_helpful_is_offered_for_other_words_and_ranks_first(stage, slack):
    await start(stage, slack)
    await past_request(stage, slack)
    await press(stage, "rae", card(slack), "helpful")
    await later(stage, "1d")
    await old_thread(stage, slack, answer=OTHER)
    asked = len(slack.asks)
    assert (await ask(stage, LIGHTLY, "2")).state == "offered"
    assert "wrote 1 day ago" in card(slack).plain and HOW in card(slack).plain
    assert len(slack.asks) == asked
    first, second = await stage.desk.search(NEAR)
    assert (first.helpful, first.answers[0].text, second.answers[0].text) == (True, HOW, OTHER)


@pytest.mark.parametrize("verdict", ["unhelpful", "excluded", "taken back"])
async def test_a_rejected_answer_never_returns_even_from_a_request_that_reused_it(
    stage, slack, verdict
):
    await start(stage, slack)
    reply, first_card = await past_request(stage, slack), card(slack)
    first = await stage.inquiry()
    await ask(stage, LIGHTLY, "2")
    await press(stage, "sam", card(slack), "helpful")
    assert await stage.desk.search(QUESTION)
    if verdict == "unhelpful":
        await press(stage, "rae", first_card, "unhelpful")
    elif verdict == "excluded":
        await stage.desk.exclude(first.replies[0].id)
    else:
        await stage.desk.press(Who("chat", reply.author), "take-back", str(first.id))
    await stage.wait()
    assert not await stage.desk.search(QUESTION)


async def test_an_offered_thread_that_did_not_help_never_returns(stage, slack):
    await start(stage, slack)
    await old_thread(stage, slack)
    await stage.desk.rate((await ask(stage, LIGHTLY, "2")).id, False)
    await stage.wait()
    assert (await stage.inquiry()).state == "shortlisted"
    assert not await stage.desk.search(QUESTION)


async def test_the_operators_correction_is_what_is_reused(stage, slack):
    await start(stage, slack)
    await past_request(stage, slack)
    await stage.desk.correct((await stage.inquiry()).replies[0].id, OTHER)
    await stage.wait()
    for key, question in (("2", LIGHTLY), ("3", NEAR)):
        await ask(stage, question, key)
        assert OTHER in card(slack).plain and "marzipan" not in card(slack).plain


async def test_replies_to_a_campaign_are_never_found(stage):
    forum = stage.platform("chat", ask_directly=False)
    await stage.start(waits(k=1, answer="text", question="How is the airport lounge?"))
    forum.post("ann", "At the airport, JFK again. Which lounge is best?")
    await stage.wait("2m")
    (asked,) = forum.asks
    forum.post("ann", "The airport lounge has marzipan, showers and beds.", thread=asked.thread)
    await stage.wait("2m")
    assert (await stage.inquiry()).replies
    assert not await stage.desk.search("Which JFK airport lounge is best?")


@pytest.mark.parametrize("says", ["Yes", "yep, still right", "No, we use the nougat playbook now."])
async def test_its_author_alone_is_asked_if_an_old_answer_is_still_right(stage, slack, says):
    await start(stage, slack)
    await old_thread(stage, slack)
    await ask(stage, LIGHTLY, "2")
    offer = card(slack)
    for _ in range(2):
        await press(stage, "sam", offer, "recheck")
    await stage.wait("1h")
    assert slack.asked == ["ann"]
    assert HOW in slack.asks[0].plain and "still right?" in slack.asks[0].plain
    slack.reply(slack.asks[0], says)
    await stage.wait("3m")
    assert (await stage.inquiry()).state == "answered"
    assert HOW in card(slack).plain and says in card(slack).plain
    assert "Is it still right?" in card(slack).plain
    (found,) = await stage.desk.search(QUESTION)
    assert [answer.text for answer in found.answers] == [HOW, says]


async def test_an_author_who_opted_out_is_not_asked_again(stage, slack):
    await start(stage, slack)
    await old_thread(stage, slack)
    await stage.desk.stop(Who("chat", "ann"))
    await ask(stage, LIGHTLY, "2")
    with pytest.raises(NotAllowed, match="can't be asked right now"):
        await press(stage, "sam", card(slack), "recheck")
    assert (await stage.inquiry()).state == "offered" and not slack.asks


async def test_a_program_gets_a_sure_answer_with_its_age_and_nobody_is_asked(stage, chat):
    await start(stage, chat)
    await old_thread(stage, chat)
    await later(stage, "3d")
    answer = await stage.bot.ask(LIGHTLY)
    assert HOW in answer.summary and "written 3 days ago" in answer.caveats[-1]
    assert not chat.asks
    await stage.bot.ask(LIGHTLY, look_first=False, within="10m")
    assert chat.asks


@pytest.mark.parametrize("how", ["deleted", "edited", "forgotten", "vanished"])
async def test_a_listed_thread_goes_from_the_card_with_its_post(stage, slack, how):
    await start(stage, slack)
    _, answer = await old_thread(stage, slack)
    await ask(stage, NEAR, "2")
    assert "marzipan" in card(slack).plain
    if how == "forgotten":
        await stage.desk.forget(Who("chat", "ann"))
    elif how == "vanished":  # it is noticed when the card is next drawn
        slack.vanished.add(answer.id)
        await press(stage, "sam", card(slack), "proceed")
    else:
        slack.events.append(answer.id if how == "deleted" else replace(answer, text="Oops"))
    await stage.wait("3m")
    assert "marzipan" not in card(slack).plain and NEAR in card(slack).plain
    assert "marzipan" not in await everything_stored(stage)


@pytest.mark.parametrize("how", ["forgotten", "expired"])
async def test_a_past_request_takes_its_vectors_and_listings_with_it(stage, slack, how):
    await start(stage, slack)
    reply = await past_request(stage, slack)
    await later(stage, "200d")
    await ask(stage, NEAR, "2")
    assert "marzipan" in card(slack).plain and "'reply/" in await everything_stored(stage)
    if how == "forgotten":
        await stage.desk.forget(Who("chat", reply.author))
    await later(stage, "1m" if how == "forgotten" else "170d")
    stored = await everything_stored(stage)
    assert "marzipan" not in stored and "'reply/" not in stored


async def test_a_past_request_is_not_embedded_again_after_a_restart(stage, slack, database_url):
    stage.database = database_url
    await start(stage, slack)
    await past_request(stage, slack)
    assert await stage.desk.search(NEAR)
    encoder = Thesaurus()
    await stage.start(requests(), search={"encoder": encoder})
    assert await stage.desk.search(NEAR)
    assert encoder.texts == [NEAR]
