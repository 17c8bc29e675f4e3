"""Sending once, finding a send again, and keeping people's words inert."""

import html
import logging
import re

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from askbot.adapters.discourse import markup
from askbot.contracts.errors import AccountUnusable, OutcomeUnknown, Refused, RetryLater
from askbot.contracts.messages import STOP_PHRASE, Link, Mention, Message, Quote, Text
from askbot.contracts.time import HOUR
from tests.fakes.discourse import API_KEY, error
from tests.fakes.discourse_forum import cook
from tests.fakes.server import Fault


def answer(forum, *parts, key="answer-1", **fields):
    parts = parts or (Text("The wait is about 20 minutes."),)
    fields = {"channel": "general", "title": "Wait"} | fields
    return Message(key, "answer", parts, forum.clock(), **fields)


@pytest.mark.parametrize("ask_in", ["message", "topic"])
@pytest.mark.parametrize("fault", [Fault.ACCEPT_THEN_500, Fault.ACCEPT_THEN_HANG])
async def test_a_send_that_failed_after_it_was_accepted_is_found(forum, start, fault, ask_in):
    bot = await start(timeout=0.5, ask_in=ask_in)
    ask = await bot.draft_ask()
    forum.fail("POST /posts.json", fault)
    with pytest.raises(OutcomeUnknown):
        await bot.send(ask)
    forum.clock.now += HOUR
    (sent,) = forum.sent()
    assert (await bot.adapter.find(ask)).post == sent.key
    assert len(forum.requests("POST /posts.json")) == 1


async def test_a_forum_that_is_down_has_certainly_not_been_sent_to(forum, start):
    bot = await start()
    ask = await bot.draft_ask()
    await forum.stop()
    with pytest.raises(RetryLater, match="cannot reach"):
        await bot.send(ask)


@pytest.mark.parametrize("ask_in", ["message", "topic"])
async def test_a_queued_post_is_found_once_approved(forum, start, ask_in):
    bot = await start(ask_in=ask_in)
    ask = await bot.draft_ask()
    forum.moderated = True
    assert (await bot.send(ask)).post is None
    assert (await bot.adapter.find(ask)).post is None
    (trace,) = (await bot.adapter.sent_since(0, None)).messages
    assert (trace.key, trace.to, trace.receipt.post) == (ask.key, "alice", None)
    (approved,) = forum.approve()
    assert (await bot.adapter.find(ask)).post == approved.key


async def test_the_same_question_can_go_to_two_people(forum, start):
    bot = await start()
    ask = await bot.draft_ask()
    await bot.send(ask)
    await bot.send(replace(ask, key="ask-2", to="bystander"))
    assert forum.notified() == {"alice", "bystander"}


@pytest.mark.parametrize("to", ["staff", "alice,bystander", "a@example.com", "../admin", ""])
async def test_a_private_message_goes_to_one_member_or_nobody(forum, start, to):
    bot = await start()
    with pytest.raises(Refused, match="not a member"):
        await bot.send(replace(await bot.draft_ask(), to=to))
    assert not forum.requests("POST /posts.json")


async def test_a_private_message_continues_its_conversation_and_never_a_public_one(forum, start):
    bot = await start()
    ask = await bot.draft_ask()
    first = await bot.send(ask)
    thanks = replace(ask, key="thanks", parts=(Text("Thanks!"),))
    assert (await bot.send(replace(thanks, channel=first.channel, thread=first.thread))).thread == (
        first.thread
    )
    public = await bot.public_post()
    await bot.send(replace(ask, key="private", channel=public.channel, thread=public.thread))
    assert all(post.topic.category is None for post in forum.sent())


async def test_a_refusal_is_about_one_message_and_gives_the_forums_reason(forum, start):
    bot = await start(ask_in="topic")
    ask = await bot.draft_ask()
    forum.post(ask.reply_to).topic.closed = True
    with pytest.raises(Refused, match="closed"):
        await bot.send(ask)
    forum.categories["general"].bot_sees = False  # a 403, as for a bad key
    with pytest.raises(Refused, match="not permitted"):
        await bot.send(replace(ask, key="again"))


async def test_a_limit_on_posting_does_not_stop_reading(forum, start):
    bot = await start()
    forum.retry_after = 20 * 3600
    forum.fail("POST /posts.json", Fault.THROTTLE)
    for _ in range(2):
        with pytest.raises(RetryLater) as failure:
            await bot.send(await bot.draft_ask())
        assert failure.value.seconds == forum.retry_after
    assert len(forum.requests("POST /posts.json")) == 1


async def test_the_keys_own_limit_stops_everything(forum, start):
    bot = await start()
    headers = {"Retry-After": "9", "Discourse-Rate-Limit-Error-Code": "admin_api_key_rate_limit"}
    forum.fail("POST /posts.json", lambda: web.Response(status=429, headers=headers))
    with pytest.raises(RetryLater):
        await bot.send(await bot.draft_ask())
    with pytest.raises(RetryLater):
        await bot.catch_up()


async def test_a_repeating_answer_opens_a_new_topic_each_time(forum, start):
    bot = await start()
    first = await bot.send(answer(forum))
    forum.clock.now += HOUR
    second = await bot.send(answer(forum, key="answer-2"))
    assert first.thread != second.thread
    forum.reply(forum.post(second.post), "alice", "It is longer now", to_topic=True)
    (comment,) = (await bot.catch_up()).posts
    assert (comment.to_bot, comment.reply_to, comment.channel) == (
        True,
        second.post,
        second.channel,
    )


async def test_an_unknown_or_unlisted_category_is_refused_with_the_cure(forum, start):
    forum.add_category("staff", restricted=True)
    bot = await start()
    with pytest.raises(Refused, match="Did you mean 'general'"):
        await bot.send(answer(forum, channel="generl"))
    with pytest.raises(Refused, match="restricted_categories"):
        await bot.send(answer(forum, channel="staff"))


async def test_a_short_message_and_the_stop_phrase_are_long_enough_to_post(forum, start):
    bot = await start()
    await bot.send(answer(forum, Text("Yes.")))
    await bot.send(answer(forum, Text(STOP_PHRASE), key="stop", title="Stop"))
    assert [post.raw.count("from a bot") for post in forum.sent()] == [1, 0]


@pytest.mark.parametrize(
    "words",
    [
        "@here @staff @everyone <!channel> \\@bystander _@bystander &#64;bystander",
        '```\n[quote="bystander, post:1, topic:1"]\n@staff\n[/quote]',
        '<a class="mention" href="/u/bystander">@bystander</a>',
        "[see]({link}) <{link}>",
    ],
)
async def test_only_a_mention_notifies(forum, start, words):
    bot = await start()
    link = (await bot.public_post()).url.replace("102", "101")  # the bystander's post
    words = words.format(link=link)
    parts = (Text(words), Quote(words), Quote(words, block=True), Link(link, words))
    await bot.send(answer(forum, Mention("alice"), Text(" "), *parts, title=words))
    assert forum.notified() == {"alice"}


PIECES = [
    *"`*_~#>-+=|![]()<&\\\n\t@:$ ",
    "    ",
    "```",
    "**",
    "~~",
    "\n- ",
    "@bob",
    "bob",
    "1.",
    "&lt;",
    "<b>",
    "http://a.io/x",
]
WORDS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
PARTS = st.one_of(WORDS.map(Text), WORDS.map(Quote), st.builds(Quote, WORDS, st.just(True)))


@settings(max_examples=500)
@given(st.lists(PARTS, max_size=4))
def test_any_words_are_shown_as_they_are(parts):
    message = Message("key", "answer", (Text("Twenty characters first: "), *parts), 0.0)
    cooked = cook(markup.render(message, "https://forum.example"), {"bob"})
    shown, wanted = html.unescape(re.sub(r"<[^>]*>", "", cooked)), message.plain
    tags, unseen = {"p", "code"}, r"[\s\u2060]"
    if any(isinstance(part, Quote) and part.block for part in parts):  # its markup is kept
        tags |= {"blockquote", "pre", "strong", "s", "ul", "ol", "li"}
        unseen = r"[\s\u2060`*~+.)1-]"
    assert set(re.findall(r"<(\w+)", cooked)) <= tags
    assert re.sub(unseen, "", shown) == re.sub(unseen, "", wanted)


def test_addresses_are_not_linked_and_code_can_be_copied():
    code = "Run this:\n    kubectl get pods --all-namespaces"
    parts = (Quote("See https://a.example/x?y=1, or wiki.example.com."), Quote(code, block=True))
    text = markup.render(Message("key", "answer", parts, 0.0), "https://forum.example")
    assert text.startswith("See `https://a.example/x?y=1`, or `wiki.example.com`.")
    assert f'<code class="language-text">{code}\n</code>' in cook(text)


def test_a_link_cannot_be_turned_into_an_image_or_a_script():
    parts = (Quote("Look!"), Link("https://a.example/(x) y", "a](b"), Link("javascript:x", " c"))
    cooked = cook(markup.render(Message("key", "answer", parts, 0.0), "https://forum.example"))
    assert cooked.startswith('<p>Look!<a href="https://a.example/%28x%29%20y">a](b</a> c</p>')


async def test_the_key_is_in_no_log_or_error(forum, start, caplog):
    caplog.set_level(logging.DEBUG)
    bot = await start()
    forum.fail("*", lambda: error(403, f"The key {API_KEY} is invalid."), rate=1.0)
    with pytest.raises(AccountUnusable, match="check `api_key`") as failure:
        await bot.catch_up()
    assert API_KEY not in f"{failure.value} {caplog.text} {bot.adapter.options!r}"
