import re
import statistics
from collections import Counter
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from askbot.adapters.mock import MockAdapter, MockOptions, words
from askbot.contracts.adapter import Interest
from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused, RetryLater
from askbot.contracts.messages import Action, Message, Text
from askbot.contracts.time import DAY, HOUR, WEEK, SimulatedClock
from askbot.testing.host import RecordingHost
from tests.support import python

START = 1_800_000_000.0


def platform(answer="duration", **options):
    subjects = {"JFK": ("jfk",), "SFO": ("sfo",)}
    interest = Interest(
        campaign="wait", terms=("security",), subjects=subjects, answer=answer, choices=("A", "B")
    )
    host = RecordingHost(interests=[interest], clock=SimulatedClock(START))
    return MockAdapter(MockOptions(**options), host)


async def advance(mock, seconds):
    """The posts of the coming seconds."""
    cursor, posts, more = repr(mock.host.now()), [], True
    mock.host.clock.now += seconds
    while more:
        batch = await mock.poll(cursor)
        cursor, more = batch.cursor, batch.more
        posts += batch.posts
    return posts


def question(person, campaign="wait", text="How long?"):
    return Message(
        f"k-{person}", "ask", (Text(text),), START, person, True, campaign=campaign, subject="JFK"
    )


async def ask(mock, people, **about):
    """What these people send back privately."""
    for person in people:
        with suppress(Refused):
            mock.host.receipts.append(await mock.send(question(person, **about)))
    return [post for post in await advance(mock, 2 * DAY) if post.direct]


def authors(posts, word):
    return sorted({post.author for post in posts if word in post.text})


async def test_base_rates_match_the_paper():
    mock = platform(people=50_000, posts_per_day=100_000, flags_to_suspend=999)
    posts = await advance(mock, 12 * HOUR)
    on_topic = authors(posts, "JFK")
    off_topic = sorted({p.author for p in posts} - set(authors(posts, "security")))[:2000]
    replied = {post.author for post in await ask(mock, on_topic + off_topic)}
    assert 0.26 <= len(replied & set(on_topic)) / len(on_topic) <= 0.42
    assert 0.01 < len(replied & set(off_topic)) / len(off_topic) < 0.05


async def test_posts_depend_on_neither_polling_nor_asking():
    quiet, busy = platform(), platform()
    expected = await advance(quiet, 2 * DAY)
    seen = []
    for person in authors(expected, "JFK")[:48]:
        with suppress(Refused):
            await busy.send(question(person))
        seen += await advance(busy, HOUR)
    assert [post for post in seen if not post.to_bot] == expected != seen
    page = await quiet.backfill(START, None)
    assert page.more and page.posts == expected[: len(page.posts)]
    assert {person.id for person in page.people} == {post.author for post in page.posts}


def test_a_seed_gives_the_same_run_in_any_process():
    code = (
        "import asyncio; from tests.adapters.test_mock import *; mock = platform(people=200);"
        "print(asyncio.run(ask(mock, authors(asyncio.run(advance(mock, DAY)), 'JFK'))))"
    )
    one, other = (python(code, PYTHONHASHSEED=n) for n in "12")
    assert one == other and "Post(" in one


async def test_replies_survive_a_restart():
    mock, restarted = platform(), platform()
    people = authors(await advance(mock, DAY), "JFK")
    restarted.host.clock.now, restarted.host.receipts = mock.host.now(), mock.host.receipts
    replies = await ask(mock, people)
    assert replies and await ask(restarted, []) == replies


async def test_next_event_is_when_there_is_news():
    mock = platform()
    await mock.poll(None)
    assert len(await advance(mock, mock.next_event() - START)) == 1


async def test_people_sleep_in_their_own_time_zone():
    mock = platform()
    posts = await advance(mock, DAY)
    zones = {p.id: ZoneInfo(p.timezone) for p in await mock.people(authors(posts, ""))}
    hours = Counter(datetime.fromtimestamp(p.created_at, zones[p.author]).hour for p in posts)
    assert hours[11] > 5 * hours[3]


@pytest.mark.parametrize(
    "kind", ["duration", "number", "rating", "yes-no", "opinion", "choice", "text"]
)
async def test_every_kind_of_answer_is_worded_variously_and_drifts(kind):
    mock = platform(kind, on_topic_rate=0.9)
    replies = await ask(mock, authors(await advance(mock, DAY), "JFK"))
    assert len({reply.text for reply in replies}) >= 10
    assert len({mock.truth("wait", "JFK", START + week * WEEK) for week in range(40)}) > 1


async def test_replies_scatter_around_the_truth():
    mock = platform("number", on_topic_rate=0.9)
    people = authors(await advance(mock, DAY), "JFK")
    truth = mock.truth("wait", "JFK", mock.host.now())
    said = [int(n) for reply in await ask(mock, people) for n in re.findall(r"\d+", reply.text)]
    assert statistics.median(said) == pytest.approx(truth, rel=0.1)


async def test_an_ad_hoc_question_reaches_those_who_know():
    mock = platform(people=6000, posts_per_day=9000)
    people = authors(await advance(mock, 3 * DAY), "Kafka")
    replies = await ask(mock, people, campaign="", text="How do we rotate Kafka certificates?")
    assert (
        sum(mock.truth("kafka", "", START + 3 * DAY) in r.text for r in replies) > len(replies) / 2
    )


async def test_volunteers_answer_a_call_in_public():
    mock = platform(volunteer_rate=0.2)
    receipt = await mock.send(Message("k", "call", (), START, channel="travel", campaign="wait"))
    replies = [post for post in await advance(mock, DAY) if post.to_bot]
    assert {(r.reply_to, r.channel, r.direct) for r in replies} == {(receipt.post, "travel", False)}


async def test_pestering_strangers_brings_stops_and_a_suspension():
    mock = platform()
    replies = await ask(
        mock, authors(await advance(mock, DAY), "Coffee")[:400] + mock.world.people.ids[:400]
    )
    assert any("stop" in reply.text.lower() for reply in replies)
    assert (await mock.poll(repr(START + DAY))).flags >= 5
    with pytest.raises(AccountUnusable):
        await mock.send(question("ash0"))


async def test_injected_faults():
    with pytest.raises(RetryLater):
        await platform(rate_limit_rate=1).poll(None)
    mock = platform(failure_rate=1, unreachable_share=0)
    messages = [question(person) for person in mock.world.people.ids[:20]]
    for message in messages:
        with pytest.raises(OutcomeUnknown):
            await mock.send(message)
    assert 0 < len(mock.sent) < 20
    assert [message for message in messages if await mock.find(message)] == list(mock.sent)


@pytest.mark.parametrize(
    ("kind", "labels", "said"),
    [
        ("choice", ("Tuesday", "Friday"), "tuesday|friday"),
        ("yes-no", ("Yes", "No"), "ye|no|nah|sure is|absolutely"),
        ("rating", (), "[1-5]"),
    ],
)
async def test_it_answers_the_kind_of_question_that_was_put(kind, labels, said):
    mock = platform(people=2000, on_topic_rate=1, joke_share=0, non_answer_share=0, opt_out_rate=0)
    votes = tuple(Action("vote", label, label) for label in labels)
    for person in authors(await advance(mock, DAY), "VPN"):
        with suppress(Refused):
            ad_hoc = question(person, "", "About the VPN?")
            await mock.send(replace(ad_hoc, answer=kind, actions=votes))
    replies = [post.text for post in await advance(mock, 2 * DAY) if post.direct]
    answers = [text for text in replies if text not in words.PASSES]
    assert len(answers) > 10 and all(re.search(said, text.lower()) for text in answers)


async def test_some_replies_are_not_answers():
    mock = platform(people=3000, on_topic_rate=1)
    replies = await ask(mock, authors(await advance(mock, DAY), "JFK"))
    assert 0 < sum(post.text in words.NON_ANSWERS for post in replies) < len(replies) / 5
