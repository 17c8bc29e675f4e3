"""Volunteers, stewards, bursts, and what a requester is offered when nobody fits."""

from collections import Counter

import pytest

from askbot.contracts.adapter import Batch
from askbot.contracts.desk import Revision
from askbot.contracts.errors import NotAllowed
from askbot.contracts.messages import Link
from askbot.contracts.records import Post, Who
from askbot.contracts.time import DAY, HOUR
from askbot.loop.recommend.topics import is_about
from tests.loop.scenes import at_the_airport, card, chatting, later, press, request, waits
from tests.plugins.strategies.test_who_fits import DAYS, DENTIST, posts

HOW = "Run the rotate-certs playbook on each broker, then restart them one at a time."
TIP = "To rotate the Kafka certificates, you can run renew.sh on the bastion."


async def start(stage, limits=None, **requests):
    await stage.start(requests={"want": 1} | requests, limits=limits or {})
    await stage.wait()


async def ask(stage, *arguments, **place):
    inquiry = await stage.desk.request(request(*arguments, **place))
    await stage.wait("1s")
    return inquiry


async def tell(stage, platform, person, text):
    platform.tell(person, text)
    await stage.wait("2m")
    return [message for message in platform.sent if message.to == person][-1].plain


def offers(platform):
    return [action.label for action in card(platform).actions]


@pytest.fixture
async def engineers(stage, slack):
    """A community that talks of Kafka and payroll, and never of dentists."""
    await start(stage)
    shift = stage.clock.now - DAYS * DAY
    for post in posts():
        slack.post(post.author, post.text, **_moved(post, shift))
    await stage.wait("2m")
    return slack


def _moved(post: Post, shift):
    return {"id": post.id, "thread": post.thread, "created_at": post.created_at + shift}


async def test_a_requester_is_told_when_nobody_fits_and_can_name_someone(stage, engineers):
    inquiry = await ask(stage, "rae", DENTIST)
    assert "Nobody fits this question" in card(engineers).plain
    assert offers(engineers) == ["Name someone", "Wait for someone", "Post an open call", "Cancel"]
    naming = Revision(add=[Who("chat", "sam")])
    await stage.desk.for_member(Who("chat", "rae")).revise(inquiry, naming)
    await stage.wait("1s")
    await press(stage, "rae", card(engineers), "proceed")
    await later(stage, "5h")
    assert engineers.asked == ["sam"]
    assert (await stage.inquiry()).nobody_fits == "topic"


async def test_an_open_call_goes_once_where_the_card_said_and_brings_an_answer(stage, engineers):
    await ask(stage, "rae", DENTIST, direct=True, channel="dm-rae", thread=None)
    offer = card(engineers)
    assert "with your name as an open call in #general" in offer.plain
    with pytest.raises(NotAllowed):
        await press(stage, "sam", offer, "call")
    await press(stage, "rae", offer, "call")
    await press(stage, "rae", offer, "call")
    (call,) = engineers.sent_as("call")
    assert (call.channel, call.direct) == ("general", False)
    assert DENTIST in call.plain and "Rae asks" in call.plain
    assert "I have posted an open call" in card(engineers).plain
    engineers.reply(call, "Try Dr Okafor on Mill Street, she is lovely with kids.", author="pat")
    await stage.wait("5m")
    assert "Dr Okafor" in card(engineers).plain
    assert engineers.asks == []


async def test_waiting_outlasts_the_deadline_and_then_keeps_the_usual_one(stage, slack):
    await start(stage)
    slack.post("ann", TIP)
    await stage.desk.snooze(Who("chat", "ann"), 2 * DAY)
    await stage.wait("2m")
    await ask(stage)
    assert "Nobody who fits this question is free" in card(slack).plain
    await press(stage, "rae", card(slack), "wait")
    assert "Wait for someone" not in offers(slack)
    await later(stage, "47h")
    assert slack.asked == []
    await stage.wait("2h")
    view = await stage.inquiry()
    assert (slack.asked, view.nobody_fits) == (["ann"], None)
    assert view.deadline == pytest.approx(view.asked[0].asked_at + 4 * HOUR, abs=60)


async def test_the_offers_can_be_typed(stage, chat):
    await start(stage, call_in="#help")
    chat.join("rae")
    await ask(stage)
    assert "3. Post an open call" in card(chat).plain
    chat.reply(card(chat), "3")
    await stage.wait("2m")
    assert [call.channel for call in chat.sent_as("call")] == ["#help"]


async def test_someone_can_be_named_where_there_is_no_shortlist(stage, slack):
    await start(stage, confirm=False)
    await stage.desk.ingest("chat", Batch(people=[slack.people["sam"]]))
    await ask(stage)
    slack.post("rae", "add @sam", thread="t1", to_bot=True)
    await stage.wait("2m")
    assert slack.asked == ["sam"]


async def test_grounds_link_to_the_post_behind_them(stage, slack):
    await start(stage)
    slack.post("ann", TIP, url="https://chat.example/1")
    await stage.wait("2m")
    await ask(stage)
    assert Link("https://chat.example/1", "wrote 1 related post") in card(slack).parts


@pytest.mark.parametrize("confirm", [True, False])
async def test_a_burst_is_spread_over_those_who_know_and_spares_the_askers(stage, slack, confirm):
    await start(stage, confirm=confirm)
    experts = [f"expert{n}" for n in range(5)]
    for number, expert in enumerate(experts):
        slack.post(expert, f"For Kafka trouble you can use runbook {number} on the bastion.")
    chatting(slack, *(f"asker{n}" for n in range(20)))
    await stage.wait("2m")
    for n in range(20):
        slack.post(f"asker{n}", f"@askbot Kafka trouble with error {n}?", to_bot=True)
    await stage.wait("30m")
    views = await stage.inquiries()
    named = Counter(ask.who.person for view in views for ask in view.asks)
    assert len(views) == 20
    assert named == dict.fromkeys(experts, 2)
    assert all(view.asks or view.nobody_fits == "busy" for view in views)


async def test_a_volunteer_who_never_posted_is_asked_first(stage, slack):
    await start(stage)
    chatting(slack, "ann", "bob")
    said = await tell(stage, slack, "sam", "topics Kafka, terraform, not billing")
    assert "asked about: Kafka, terraform. I never ask you about: billing." in said
    await ask(stage)
    assert "Sam: volunteered for Kafka" in card(slack).plain
    await press(stage, "rae", card(slack), "proceed")
    assert slack.asked[0] == "sam"
    assert "one of your topics" in slack.asks[0].plain


async def test_an_unwanted_topic_holds_for_shortlists_that_wait_and_for_campaigns(stage, slack):
    await stage.start(waits(), requests={"want": 1})
    slack.post("ann", TIP)
    await stage.wait("2m")
    await ask(stage)
    await tell(stage, slack, "ann", "topics not kafka or waits")
    await press(stage, "rae", card(slack), "proceed")
    at_the_airport(slack, "ann", "bob")
    await stage.wait("5m")
    assert "bob" in slack.asked and "ann" not in slack.asked


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        (["Topics: C++, C#, .NET"], ["C++", "C#", ".NET"], []),
        (["topics kafka", "topics ci/cd and helm -hr"], ["ci/cd", "helm"], ["hr"]),
        (
            ["topics kafka but not billing, hr", "topics no vpn"],
            ["kafka"],
            ["billing", "hr", "vpn"],
        ),
        (["topics not kafka", "topics Kafka."], ["Kafka"], []),
        (["topics kafka, not hr", "topics none"], [], []),
        (["topics kafka, not hr", "forget me"], [], []),
        (["topics kafka", "topics", "topics " + "x" * 41], ["kafka"], []),
        (
            [
                "Topics are compacted",
                "Topics expire after seven days",
                "topics lag behind, who knows why?",
            ],
            [],
            [],
        ),
    ],
)
async def test_typed_topics(stage, slack, typed, wanted, unwanted):
    await start(stage)
    for text in typed:
        await tell(stage, slack, "sam", text)
    held = await stage.desk.holdings(Who("chat", "sam"))
    assert (list(held.topics), list(held.unwanted_topics)) == (wanted, unwanted)


@pytest.mark.parametrize(
    ("question", "topic", "expected"),
    [
        ("Who approves a report of expenses?", "expense reports", True),
        ("Where is the report?", "expense reports", False),
        ("Is this C++ legal?", "c++", True),
        ("Is this C legal?", "c++", False),
        ("Is this C++ legal?", "c", False),
        ("Who is on call?", "on-call", True),
        ("Whom do I call?", "on-call", False),
        ("Can IT reset it?", "it", True),
        ("Can you reset it?", "IT", False),
    ],
)
def test_what_counts_as_a_topic(question, topic, expected):
    assert is_about(question, topic) is expected


@pytest.mark.parametrize(("limits", "most"), [({}, 5), ({"own_limit_ceiling": 3}, 3)])
async def test_a_person_may_raise_their_limit_up_to_the_ceiling(stage, slack, limits, most):
    await start(stage, limits, confirm=False, per_person_per_day=9)
    slack.post("ann", TIP)
    assert f"at most {most} questions a week" in await tell(stage, slack, "ann", "limit 5")
    for n in range(7):
        await ask(stage, "rae", f"How do we rotate Kafka certificate {n}?", str(n))
    assert slack.asked == ["ann"] * most


async def test_a_steward_serves_a_community_with_no_history(stage, slack):
    slack.join("U7", handle="dana", name="Dana")
    await start(stage, stewards={"kafka": "U7", "payroll": ["sam"]})
    await ask(stage)
    assert "Dana: looks after kafka" in card(slack).plain
    assert "Sam" not in card(slack).plain
