"""An earlier post is shown only if its audience can still see it."""

import pytest
from msgspec.structs import replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import RetryLater
from askbot.ledger import accounts, posts
from askbot.loop.privacy.visibility import MOST, still_visible
from tests.loop.scenes import at_the_airport, card, chatting, press, request, requests, waits

QUESTION = "How do we rotate the Kafka certificates?"
HOW = "To rotate the Kafka certificates, run rotate-certs and restart each broker in turn."


async def answered_before(stage, platform, text=HOW):
    """An old thread that answers the question. Gives the answer."""
    question = platform.post("bob", QUESTION, channel="kafka")
    stage.skip("1m")
    answer = platform.post("ann", text, channel="kafka", thread=question.id)
    chatting(platform, *"cdefgh")
    await stage.wait()
    return answer


async def stored(stage, *wanted):
    found = await stage.bot.loop.ledger.read(posts.known, "chat", [post.id for post in wanted])
    return [post for post in wanted if found.get(post.id)]


async def test_only_confirmed_posts_are_given_and_the_gone_are_erased(stage, chat):
    await stage.start()
    kept, gone = chat.post("ann", "Still here"), chat.post("bob", "Not for long")
    await stage.wait()
    chat.vanished.add(gone.id)
    assert await still_visible(stage.bot.loop, "chat", [gone, kept]) == [kept]
    assert await stored(stage, gone, kept) == [kept]


async def test_posts_that_cannot_be_confirmed_are_left_out_but_kept(stage, chat):
    await stage.start()
    many = [chat.post("ann", f"Post {number}") for number in range(MOST + 3)]
    await stage.wait()
    chat.audit_faults.append(RetryLater("down"))
    assert await still_visible(stage.bot.loop, "chat", many) == []
    assert await still_visible(stage.bot.loop, "chat", many) == many[:MOST]
    assert await stored(stage, *many) == many


@pytest.mark.parametrize("place", ["channel", "thread"])
async def test_a_place_that_closes_takes_its_posts_and_the_answers_that_cite_them(
    stage, slack, place
):
    await stage.start(requests())
    answer = await answered_before(stage, slack)
    elsewhere = slack.post("ann", 'I said "kafka"', channel_name="kafka")
    private = slack.post("ann", "Now that we are alone", channel="kafka", audience="kafka")
    await stage.desk.request(request())
    await stage.wait()
    assert "rotate-certs" in card(slack).plain

    closed = {"channel": ["kafka"], "thread": [answer.thread]}[place]
    slack.events.append(Batch(**{f"closed_{place}s": closed}))
    await stage.wait("2m")
    assert "rotate-certs" not in card(slack).plain
    assert "rotate-certs" not in repr(await stage.inquiry())
    assert await stored(stage, answer, elsewhere, private) == [elsewhere, private]


def hide(platform, post, how):
    if how == "deleted":
        platform.vanished.add(post.id)
    else:
        platform.audit_faults += [RetryLater("down")] * 99


HOW_IT_GOES = pytest.mark.parametrize("how", ["deleted", "unreachable"])


@HOW_IT_GOES
@pytest.mark.parametrize("rules", [{}, {"editable": True, "buttons": True}])
async def test_an_earlier_answer_that_went_in_silence_is_never_shown(stage, how, rules):
    chat = stage.platform("chat", **rules)
    chat.join("rae")
    await stage.start(requests(confirm=False, within="10m"))
    hide(chat, await answered_before(stage, chat), how)
    await stage.desk.request(request())
    await stage.wait("15m")
    assert chat.asks
    assert not [message for message in chat.sent if "rotate-certs" in message.plain]


@HOW_IT_GOES
async def test_an_answer_that_comes_later_leaves_out_what_has_gone_meanwhile(stage, chat, how):
    chat.join("rae")
    await stage.start(requests(confirm=False))
    answer = await answered_before(stage, chat)
    await stage.desk.request(request())
    await stage.wait()
    assert any(reply.earlier for reply in (await stage.inquiry()).replies)
    hide(chat, answer, how)
    sent = len(chat.sent)
    chat.reply(chat.asks[0], "Use the marzipan playbook, and restart each broker in turn.")
    await stage.wait("2m")
    assert "marzipan" in card(chat).plain
    assert len(chat.sent_as("thanks")) == 1
    assert not [message for message in chat.sent[sent:] if "rotate-certs" in message.plain]


@HOW_IT_GOES
async def test_a_long_answer_that_has_gone_is_not_continued_under_the_card(stage, how):
    chat = stage.platform("chat", max_length=900)
    chat.join("rae")
    await stage.start(requests(confirm=False))
    answer = await answered_before(stage, chat, HOW + " Then check the Kafka zeppelin." * 40)
    await stage.desk.request(request())
    await stage.wait()
    assert any(reply.earlier for reply in (await stage.inquiry()).replies)
    hide(chat, answer, how)
    sent = len(chat.sent)  # the receipt listed it while it still stood
    chat.reply(chat.asks[0], "Restart each broker in turn. " * 50 + "Then run marzipan.")
    await stage.wait("3m")
    everything = " ".join(message.plain for message in chat.sent[sent:])
    assert ("marzipan" in everything, "zeppelin" in everything) == (True, False)


async def test_an_earlier_answer_that_was_edited_in_silence_is_shown_as_it_now_reads(stage, chat):
    chat.join("rae")
    await stage.start(requests(confirm=False, within="10m"))
    answer = await answered_before(stage, chat)
    await stage.desk.request(request())
    await stage.wait()
    chat.edited[answer.id] = replace(answer, text=HOW.replace("rotate-certs", "renew-all"))
    await stage.wait("15m")
    assert "renew-all" in card(chat).plain
    assert "rotate-certs" not in card(chat).plain


@HOW_IT_GOES
async def test_a_reply_to_an_earlier_request_is_reused_only_if_it_stands(stage, slack, how):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")
    reply = slack.reply(slack.asks[0], HOW)
    await stage.wait("5m")
    hide(slack, reply, how)
    sent = len(slack.sent)
    await stage.desk.request(request("sam", key="2"))
    await stage.wait()
    assert not [message for message in slack.sent[sent:] if "rotate-certs" in message.plain]
    assert (await stage.inquiry()).state != "offered"


@pytest.mark.parametrize("how", ["deleted", "unreachable", "standing"])
async def test_an_ask_that_waited_links_only_to_a_post_that_stands(stage, slack, how):
    await stage.start(requests(strategy="coverage"))
    text = "I look after the Kafka brokers and their certificates"
    post = slack.post("ann", text, url="https://chat.example/p/1")
    chatting(slack, *"cdefgh")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait()
    if how != "standing":
        hide(slack, post, how)
    await press(stage, "rae", card(slack), "proceed")
    (ask,) = [ask for ask in slack.asks if ask.to == "ann"]
    assert QUESTION in ask.plain
    assert (post.url in ask.plain) == ("written about" in ask.plain) == (how == "standing")


@pytest.mark.parametrize(("how", "asked"), [("deleted", []), ("unreachable", ["ann"])])
async def test_a_campaign_asks_about_a_post_only_once_it_is_confirmed(stage, chat, how, asked):
    await stage.start(waits())
    hide(chat, *at_the_airport(chat, "ann"), how)
    await stage.wait("5m")
    assert chat.asked == []
    chat.audit_faults.clear()
    await stage.wait("2m")
    assert chat.asked == asked


async def test_warnings_stand_until_the_adapter_replaces_them(stage, chat):
    await stage.start()
    for event, shown in ((["#ops is unreadable"], 1), (None, 1), ([], 0)):
        chat.events.append(Batch(warnings=event))
        await stage.wait("2m")
        row = await stage.bot.loop.ledger.read(accounts.get, "chat")
        assert row.warnings == ("#ops is unreadable",) * shown
