import pytest

from askbot.contracts.desk import Revision
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.messages import Text
from askbot.contracts.records import Who
from tests.loop.scenes import card, chatting, press, request, requests

RAE = Who("chat", "rae")
HOW = "Run the rotate-certs playbook on each broker, then restart them one at a time."


async def sent_out(stage, slack, *people, **settings):
    await stage.start(requests(confirm=False, **settings))
    chatting(slack, *people)
    await stage.wait()
    inquiry = await stage.desk.request(request())
    await stage.wait("1s")
    return inquiry


async def test_a_request_from_shortlist_to_credited_answer(stage, slack):
    await stage.start(requests())
    chatting(slack, "ann", "bob", "rae")
    await stage.wait()
    assert await stage.desk.request(request()) == await stage.desk.request(request())
    await stage.wait("1s")
    shortlist = card(slack)
    assert "Ann: has been active here lately" in shortlist.plain
    assert "%" not in shortlist.plain  # nobody's chance of replying is shown to colleagues
    assert slack.asks == []

    with pytest.raises(NotAllowed):
        await press(stage, "ann", shortlist, "proceed")
    await press(stage, "rae", shortlist, "proceed")
    await press(stage, "rae", shortlist, "proceed")
    assert sorted(slack.asked) == ["ann", "bob"]
    assert "Ann" not in card(slack).plain  # who stays silent is nobody's business

    slack.reply(slack.asks[0], HOW)
    await stage.wait()
    assert card(slack).plain.count("rotate-certs") == 1
    assert slack.asks[0].to.title() in card(slack).plain
    assert [message.replaces for message in slack.sent_as("progress")].count(None) == 1
    await press(stage, "rae", card(slack), "helpful")
    assert (await stage.inquiry()).helpful


async def test_the_requester_can_change_the_shortlist(stage, slack):
    await stage.start(requests())
    chatting(slack, "ann", "bob")
    slack.join("cy")
    await stage.wait()
    inquiry = await stage.desk.request(request())
    await stage.wait("1s")
    changes = Revision(
        question="Who owns Kafka?", drop=[Who("chat", "ann")], add=[Who("chat", "cy")]
    )
    await stage.desk.for_member(RAE).revise(inquiry, changes)
    await stage.wait("1s")
    await press(stage, "rae", card(slack), "proceed")
    await stage.wait("3h")
    assert sorted(slack.asked) == ["bob", "cy"]
    assert all("Who owns Kafka?" in ask.plain for ask in slack.asks)


async def test_adding_someone_who_opted_out_does_not_say_so(stage, slack):
    await stage.start(requests())
    slack.join("ann")
    await stage.desk.stop(Who("chat", "ann"))
    inquiry = await stage.desk.request(request())
    await stage.wait("1s")
    with pytest.raises(NotAllowed, match=r"^Ann can't be asked right now\.$"):
        await stage.desk.for_member(RAE).revise(inquiry, Revision(add=[Who("chat", "ann")]))


async def test_a_question_back_is_relayed_and_so_is_the_response(stage, slack):
    await sent_out(stage, slack, "ann")
    slack.reply(slack.asks[0], "Which cluster?")
    await stage.wait()
    (relay,) = slack.sent_as("relay")
    assert (relay.to, relay.thread) == ("rae", "t1")
    slack.post("rae", "The staging one", thread="t1")
    await stage.wait()
    response = slack.sent_as("relay")[-1]
    assert (response.to, response.direct) == ("ann", True)
    assert "The staging one" in response.plain


async def test_a_reply_that_fits_two_asks_is_not_guessed_at(stage, slack):
    await sent_out(stage, slack, "ann")
    await stage.desk.request(request("sam", "Where is the VPN guide?", key="2"))
    await stage.wait("1s")
    slack.tell("ann", "It is on the wiki, under Networking.")
    await stage.wait()
    assert [view.replies for view in await stage.inquiries()] == [(), ()]
    (which,) = slack.sent_as("notice")
    (vpn,) = [action for action in which.actions if "VPN" in action.label]
    await stage.desk.press(Who("chat", "ann"), vpn.name, vpn.value)
    await stage.wait("1s")
    assert [view.state for view in await stage.inquiries()] == ["open", "answered"]


async def test_at_the_deadline_the_requester_hears_and_a_late_reply_still_comes(stage, slack):
    await sent_out(stage, slack, "ann", "bob")
    await press(stage, slack.asks[0].to, slack.asks[0], "pass")
    await stage.wait("4h")
    assert "I asked 2 people, and 1 didn't know" in card(slack).plain
    slack.reply(slack.asks[1], HOW)
    await stage.wait()
    assert "rotate-certs" in card(slack).plain
    assert f"late reply from {slack.asks[1].to.title()}" in slack.sent_as("notice")[-1].plain


@pytest.mark.parametrize(("audience", "reused"), [("", True), ("secret-room", False)])
async def test_an_earlier_inquiry_is_reused_only_where_it_could_be_seen(
    stage, slack, audience, reused
):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request(audience=audience))
    await stage.wait("1s")
    slack.reply(slack.asks[0], HOW)
    await stage.wait()
    await stage.desk.request(request("sam", key="2"))
    await stage.wait("1s")
    assert ("rotate-certs" in card(slack).plain) == reused
    assert ((await stage.inquiry()).state == "offered") == reused


@pytest.mark.parametrize(("asked_in", "shown"), [("secret-room", True), ("", False)])
async def test_a_private_channels_posts_stay_there(stage, slack, asked_in, shown):
    await stage.start(requests())
    private = {"channel": "secret-room", "audience": "secret-room"}
    question = slack.post("bob", "How do we rotate the Kafka certificates?", **private)
    stage.skip("1m")
    slack.post("ann", HOW, thread=question.id, **private)
    chatting(slack, *"cdefgh")
    await stage.wait()
    await stage.desk.request(request(audience=asked_in))
    await stage.wait("1s")
    assert ("Ann" in card(slack).plain) == ("rotate-certs" in card(slack).plain) == shown


async def test_a_mention_is_a_request_on_any_platform(stage, chat):
    await stage.start(requests())
    chatting(chat, "ann")
    post = chat.post("rae", "@askbot How do we rotate the Kafka certificates? @here", to_bot=True)
    await stage.wait()
    chat.reply(chat.asks[0], HOW + " <!channel>")
    await stage.wait("3m")
    receipt, answer = chat.sent_as("progress")
    assert receipt.thread == answer.thread == post.id
    assert "rotate-certs" in answer.plain
    own_words = [part.text for m in chat.sent for part in m.parts if isinstance(part, Text)]
    assert not any("@here" in text or "<!channel>" in text for text in own_words)


async def test_a_question_from_the_open_internet_reaches_no_other_account(stage, chat):
    forum = stage.platform("forum", open_to_all=True)
    await stage.start(requests(accounts=["chat", "forum"]))
    chatting(chat, "ann")
    chatting(forum, "fay")
    forum.post("rae", "@askbot What is next year's roadmap?", to_bot=True)
    await stage.wait()
    assert (chat.asked, forum.asked) == ([], ["fay"])


async def test_where_nobody_may_be_approached_a_question_gets_one_reply(stage):
    x = stage.platform("chat", unprompted=False, open_to_all=True, max_length=280, thanks=False)
    await stage.start(requests())
    chatting(x, "ann")
    post = x.post("rae", "@askbot How do we rotate the Kafka certificates?", to_bot=True)
    await stage.wait("5h")
    (reply,) = x.sent
    assert (reply.reply_to, reply.plain) == (post.id, "I found no posts that answer this.")


async def test_guests_and_frequent_requesters_are_turned_down(stage, slack):
    await stage.start(requests(per_person_per_day=1))
    slack.join("gus", guest=True)
    slack.join("rae")
    with pytest.raises(NotAllowed, match="full members"):
        await stage.desk.request(request("gus"))
    await stage.desk.request(request())
    with pytest.raises(NotAllowed, match="a day"):
        await stage.desk.request(request(key="2"))
    with pytest.raises(InputError, match="4,000"):
        await stage.desk.request(request("sam", "why " * 2000, key="3"))


async def test_channel_mode_picks_up_only_what_stays_unanswered(stage, slack):
    await stage.start(requests(pick_up={"channels": ["#general"], "after": "1h"}))
    ignored = slack.post("rae", "Does anyone know how to rotate the Kafka certificates?")
    answered = slack.post("sam", "Does anyone know where the VPN guide is?")
    slack.post("cy", "Does anyone know a good lunch place?", channel="random")
    await stage.wait("10m")
    slack.post("ann", "On the wiki.", thread=answered.id)
    await stage.wait("45m")
    assert slack.sent == []
    await stage.wait("10m")
    assert {message.thread for message in slack.sent} == {ignored.id}
    assert [view.state for view in await stage.inquiries()] == ["shortlisted"]


async def test_channel_mode_leaves_conversation_alone(stage, slack):
    await stage.start(requests(pick_up={"channels": ["#general"], "after": "1h"}))
    slack.post("rae", "what did you see?")
    slack.post("sam", "Anyone going to the meetup tonight?")
    slack.post("cy", "I have just pushed the fix.")
    await stage.wait("2m")
    slack.post("cy", "Is the build green now?")
    await stage.wait("2h")
    assert (slack.sent, await stage.inquiries()) == ([], [])


async def test_buttons_outlive_a_restart_and_cancel_ends_it(stage, slack):
    await sent_out(stage, slack, "ann")
    await stage.start(requests())
    await press(stage, "rae", card(slack), "cancel")
    chatting(slack, "bob")
    await stage.wait("2h")
    assert slack.asked == ["ann"]
    assert "Cancelled" in card(slack).plain


async def test_a_new_question_in_the_requesters_own_thread_is_a_new_request(stage, slack):
    await sent_out(stage, slack, "ann")
    slack.post("rae", "Thanks all", thread="t1")
    slack.post("rae", "@askbot And where is the VPN guide?", thread="t1", to_bot=True)
    await stage.wait()
    assert [view.question for view in await stage.inquiries()][1:] == [
        "And where is the VPN guide?"
    ]
