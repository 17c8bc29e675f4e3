"""What the operator's decisions may and may not do."""

import html
import re

import pytest

from askbot.contracts.errors import NotAllowed
from askbot.contracts.messages import READ_PHRASE
from askbot.contracts.records import Who
from askbot.desk import overview, review, workbench
from askbot.desk.deciding import Decision
from askbot.ledger import outbox, tallies
from askbot.web.console.trends import trend
from tests.console.browsing import MANUAL, answered, ask_to, delivering, submit, text_of
from tests.loop.scenes import at_the_airport, chatting, waits


async def held(stage):
    return await stage.bot.loop.ledger.read(review.queue, stage.bot.loop)


def bench(link, post):
    return link.with_path("/workbench").with_query(campaign="wait", subject="JFK", post=post.id)


@pytest.mark.parametrize("why", ["deadline", "deleted", "stop"])
async def test_a_stale_item_is_not_sent(stage, chat, console, client, why):
    await text_of(client, link := await console(waits(review=MANUAL)))
    (post,) = at_the_airport(chat, "ann")
    await stage.wait("2m")
    (ask,) = (await held(stage)).asks
    if why == "deadline":
        stage.skip("1h")  # the loop has not noticed yet
    else:
        chat.events.append(post.id) if why == "deleted" else chat.tell("ann", "stop")
        await stage.wait("2m")
    assert (await held(stage)).asks == []
    status, _ = await submit(client, link.with_path("/review"), do=f"approve:{ask.item}")
    await stage.wait("5m")
    assert (status, chat.asks) == (409, [])


@pytest.mark.parametrize(
    ("limits", "profile", "cause"),
    [
        ({"never_ask": ["ann"]}, {}, "never-ask list"),
        ({"asks_per_person_per_week": 0}, {}, "asked enough"),
        ({"asks_per_day": 0}, {}, "daily limit"),
        ({}, {"timezone": "Pacific/Auckland"}, "quiet time"),
        ({}, {"bio": "#nobot"}, "#nobot"),
    ],
)
async def test_a_manual_ask_passes_the_gate(stage, chat, console, client, limits, profile, cause):
    await text_of(client, link := await console(waits(limits, review=MANUAL)))
    chat.join("ann", **profile)
    (post,) = at_the_airport(chat, "ann")
    await stage.wait("2m")
    assert cause in await text_of(client, bench(link, post))
    status, _ = await submit(client, bench(link, post), do="send", inquiry=1)
    await stage.wait("5m")
    assert (status, chat.asks) == (409, [])


async def test_an_inquirys_ceiling_binds_the_operator(stage, chat):
    await stage.start(waits(review=MANUAL, k=1))
    at_the_airport(chat, "ann", "bob")
    await stage.wait("2m")
    (proposed,) = (await stage.inquiry()).asks
    await stage.desk.ask(1, Who("chat", other := ({"ann", "bob"} - {proposed.who.person}).pop()))
    for attempt in (stage.desk.approve(proposed.id), stage.desk.ask(1, proposed.who)):
        with pytest.raises(NotAllowed, match="limit of 1 ask"):
            await attempt
    await stage.wait()
    assert chat.asked == [other]


async def test_an_inquiry_can_be_opened_between_slots(stage, chat, console, client):
    await text_of(client, link := await console(waits(review=MANUAL, repeat="0 9 * * *")))
    (post,) = at_the_airport(chat, "ann")
    await stage.wait("2m")
    assert (await submit(client, bench(link, post), do="open"))[0] == 200
    assert (await submit(client, bench(link, post), do="open"))[0] == 409
    too_long = {"do": "send", "inquiry": 1, "question": "Why? " * 795}
    status, text = await submit(client, bench(link, post), **too_long)
    assert (status, "too long for this platform" in text) == (400, True)
    for _ in range(2):
        await submit(client, bench(link, post), do="send", inquiry=1)
        await stage.wait()
    assert chat.asked == ["ann"]


async def test_drafts_and_no_profiling_where_the_platform_says_so(stage, console, client):
    x = stage.platform("chat", unprompted=False, profiling=False, ask_directly=False)
    await text_of(client, link := await console(waits()))
    chatting(x, "ann")
    (post,) = at_the_airport(x, "ann")
    await stage.wait("2m")
    assert "Lunch was good" not in await text_of(client, bench(link, post))
    x.post("ann", READ_PHRASE, to_bot=True)
    await stage.wait()
    assert "Lunch was good" in await text_of(client, bench(link, post))

    queue = link.with_path("/review")
    assert 'href="https://example.com/compose/' in await text_of(client, queue)
    await stage.desk.pause()
    assert "example.com" not in await text_of(client, queue)
    await stage.desk.resume()
    (draft,) = (await held(stage)).drafts
    await submit(client, queue, do=f"sent:{draft.item}")
    assert [ask.state for ask in (await stage.inquiry()).asks] == ["sent"]
    assert x.sent == []


async def test_a_withheld_answer_reaches_nobody(stage, chat):
    await stage.start(delivering(review=["answer"]))
    await answered(stage, chat, "10 minutes", "30 minutes")  # each is told their own figure
    assert "20 minutes" in (await stage.inquiry()).answer.summary
    (outcome,) = await stage.desk.decide([Decision("reject", "answer-1")])
    assert outcome.said == "Withheld the answer to “How long was the wait at JFK?”."
    await stage.wait("5m")
    assert len(chat.sent_as("thanks")) == 2
    assert not [message for message in chat.sent if "20 minutes" in message.plain]


async def test_an_answer_that_changed_unseen_is_not_released(stage, chat):
    await stage.start(delivering(review=["answer"]))
    await answered(stage, chat, "20 minutes", "20 minutes")
    (seen,) = (await held(stage)).answers
    chat.reply(ask_to(chat, "cy"), "50 minutes")
    await stage.wait("2m")
    (outcome,) = await stage.desk.decide([Decision("approve", seen.item, None, seen.seen)])
    await stage.wait()
    assert "has changed" in outcome.said
    assert chat.sent_as("answer") == []


async def test_a_correction_drops_the_operators_summary(stage, chat):
    await stage.start(waits(review=["answer"]))
    await answered(stage, chat, "20 minutes", "20 minutes")
    await stage.desk.summarize(1, "Twenty.")
    for reply in (await stage.inquiry()).replies:
        await stage.desk.correct(reply.id, "5 minutes")
    await stage.wait()
    view = await stage.inquiry()
    assert (view.state, view.answer.summary[:15]) == ("review", "About 5 minutes")


async def test_the_lift_counts_timely_replies_in_each_arm(stage, chat):
    await stage.start(waits(k=6, want=6))
    at_the_airport(chat, *"abcdef")
    await stage.wait("2m")
    loop, asks = stage.bot.loop, (await stage.inquiry()).asks
    for index, ask in enumerate(asks):
        replied = {0: ask.asked_at, 2: ask.asked_at, 3: ask.asked_at, 4: ask.expires_at + 1}
        marks = {"at_random": index < 2, "replied_at": replied.get(index)}
        await loop.ledger.write(outbox.change, ask.id, **marks)
    assert await loop.ledger.read(tallies.by_arm, loop.clock()) == {}  # their time is not up
    stage.skip("2h")
    arms = await loop.ledger.read(tallies.by_arm, loop.clock())
    assert arms == {("wait", True): (2, 1), ("wait", False): (4, 2)}


async def test_the_stream_drops_a_deleted_post(stage, chat):
    await stage.start(waits(review=MANUAL))
    gone, kept = at_the_airport(chat, "ann", "bob")
    await stage.wait("2m")
    chat.events.append(gone.id)
    await stage.wait("2m")
    assert [one.post for one in await workbench.stream(stage.bot.loop, None)] == [kept]


async def test_paging_shows_every_unmatched_reply_once(stage, chat, console, client):
    await text_of(client, link := await console(waits()))
    for number in range(overview.PAGE + 5):
        chat.post(f"u{number}", f"note number {number}.", to_bot=True)
    await stage.wait("2m")
    first = await text_of(client, link.with_path("/unmatched"))
    older = html.unescape(re.search(r'href="([^"]+)">Older', first)[1])
    both = first + await text_of(client, f"{link.origin()}{older}")
    assert sorted(map(int, re.findall(r"note number (\d+)", both))) == [*range(overview.PAGE + 5)]


async def test_a_share_is_charted_with_the_interval_in_its_evidence(stage, chat):
    await stage.start(waits(answer="yes-no", want=3, question="Is it busy at {{ subject }}?"))
    await answered(stage, chat, "yes", "yes", "no")
    loop = stage.bot.loop
    (campaign,) = await loop.ledger.read(overview.campaign_reports, loop)
    (inquiry,) = campaign.subjects[0].answered
    mark = trend([inquiry, inquiry]).marks[0]
    said = "{:.0%} (90% interval: {:.0%} to {:.0%})".format(mark.value, *mark.interval)
    assert said in inquiry.answer.statements[0].text
    assert mark.top < mark.y < mark.bottom
