"""The conversation as people really hold it, on a platform with buttons and on one without."""

import pytest
from msgspec.structs import replace

from askbot.admin.exporting import export
from askbot.contracts.messages import Quote
from askbot.contracts.records import Attachment, Who
from tests.loop.scenes import campaign, card, chatting, later, request, requests

HOW = "Run the rotate-certs playbook on each broker, then restart them one at a time."
KAFKA = "How do we rotate the Kafka certificates?"
LEAVE = "Can I take medical leave without telling my manager?"
RUNBOOK = """TL;DR: No, it cannot be done live.
1. Drain the broker
2. Run this:
```
./rotate.sh --broker 3
```
3. Restart it, see https://example.com/runbook"""


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'askbot.db'}"


class Team:
    """Rae asks, and the others are asked. `choose` presses a button, or types its label."""

    def __init__(self, stage, buttons):
        self.stage, self.buttons = stage, buttons
        self.chat = stage.platform("chat", buttons=buttons, editable=buttons, files=buttons)

    async def start(self, *people, ask=True, **settings):
        await self.stage.start(requests(**{"confirm": False} | settings))
        self.chat.join("rae")
        self.chat.join("sam")
        chatting(self.chat, *people)
        await self.stage.wait()
        if ask:
            await self.stage.desk.request(request())
            await self.stage.wait("1s")
        return self.chat.asks[0] if self.chat.asks else None

    async def tell(self, person, text, **fields):
        post = self.chat.tell(person, text, **fields)
        await self.stage.wait("3m")
        return post

    async def reply(self, message, text):
        self.chat.reply(message, text)
        await self.stage.wait("3m")

    async def in_thread(self, text, person="rae", thread="t1", **fields):
        post = self.chat.post(person, text, thread=thread, to_bot=True, **fields)
        await self.stage.wait("3m")
        return post

    async def choose(self, message, label):
        (action,) = [action for action in message.actions if label in action.label]
        if self.buttons:
            await self.stage.desk.press(Who("chat", message.to), action.name, action.value)
            await self.stage.wait("3m")
        else:
            assert action.label in message.plain  # the message says what can be typed
            await self.reply(message, action.label)

    def to(self, person, *purposes):
        """New messages, not edits."""
        sent = [m for m in self.chat.sent if m.to == person and m.replaces is None]
        return [m for m in sent if m.purpose in purposes or not purposes]

    def seen_by(self, person):
        return "\n".join(m.plain for m in self.chat.sent if m.to == person)

    async def stopped(self, person):
        return (await self.stage.desk.holdings(Who("chat", person))).stopped

    async def state(self):
        return (await self.stage.inquiries())[0].state


@pytest.fixture(params=[True, False], ids=["buttons", "typed"])
def team(request, stage):
    return Team(stage, request.param)


# Sharing


@pytest.mark.parametrize("days_later", [0, 10])
async def test_a_private_question_is_never_taken_for_an_answer(team, days_later):
    await team.start("ann")
    team.stage.skip(f"{days_later * 24 * 60 + 1}m")
    await team.tell("ann", LEAVE)
    await later(team.stage, "5h")
    assert "medical" not in team.seen_by("rae")
    assert await team.state() == "unanswered"
    view = await team.stage.desk.for_member(Who("chat", "rae")).inquiry(1)
    assert view.replies == ()


async def test_a_question_that_may_be_their_own_becomes_a_request_on_their_word(team):
    ask = await team.start("ann")
    await team.reply(ask, LEAVE)
    (question,) = team.to("ann", "notice")
    assert "medical" not in team.seen_by("rae")
    await team.choose(question, "Find me an answer")
    assert [view.question for view in await team.stage.inquiries()] == [KAFKA, LEAVE]
    assert (await team.stage.inquiries())[0].replies == ()


async def test_words_long_after_the_close_are_shared_only_on_their_authors_word(team):
    await team.start("ann")
    await later(team.stage, "5h")
    team.stage.skip("10d")
    await team.tell("ann", HOW)
    assert "rotate-certs" not in team.seen_by("rae")
    await team.choose(team.to("ann", "notice")[0], "Kafka")
    assert "rotate-certs" in team.seen_by("rae")


async def test_words_given_in_confidence_are_withheld_and_listed(team):
    ask = await team.start("ann")
    await team.reply(ask, f"Off the record: {HOW}")
    await later(team.stage, "5h")
    assert "rotate-certs" not in team.seen_by("rae")
    assert "1 person has replied" in card(team.chat).plain
    (row,) = export(team.stage.bot.settings, "replies")
    assert (row["withheld"], HOW in row["text"]) == ("unsure", True)


async def test_an_answer_gets_one_acknowledgement_and_can_be_taken_back(team):
    ask = await team.start("ann", want=2)
    await team.reply(ask, HOW)
    await team.reply(ask, "Then check the listeners with kcat, one broker at a time.")
    (thanks,) = team.to("ann", "thanks", "notice")
    assert "to Rae with your name, in the public thread" in thanks.plain
    await team.choose(thanks, "Take it back")
    await later(team.stage, "5h")
    assert "rotate-certs" not in card(team.chat).plain
    assert await team.state() == "unanswered"


async def test_thanks_are_passed_on_by_an_edit_and_never_by_a_new_message(team):
    await team.reply(await team.start("ann"), HOW)
    await team.in_thread("thanks so much, that did it!")
    assert len(team.to("ann", "thanks", "notice")) == 1
    assert ("Rae says thank you" in team.seen_by("ann")) == team.buttons
    assert len(await team.stage.inquiries()) == 1


@pytest.mark.parametrize(
    "words",
    [
        "Sure, let me check",
        "on PTO this week",
        "I am out of the office until 16 March. For urgent matters call 555-0134.",
        "no idea, sorry",
    ],
)
async def test_a_non_answer_closes_nothing_and_is_shown_to_nobody(team, words):
    await team.reply(await team.start("ann"), words)
    assert await team.state() == "open"
    await later(team.stage, "5h")
    assert words not in team.seen_by("rae")
    assert "answer is in" not in team.seen_by("rae")
    assert team.to("ann", "notice", "thanks") == []


async def test_someone_who_will_check_holds_their_place_and_someone_away_does_not(team):
    one_at_a_time = {"strategy": {"name": "quota", "confidence": 0.1}, "max_asks": 4}
    ask = await team.start("ann", "bob", "cy", "dee", **one_at_a_time)
    asked = len(team.chat.asks)
    await team.reply(ask, "let me check and get back to you")
    await team.stage.wait("50m")
    assert len(team.chat.asks) == asked
    await team.reply(ask, "Sorry, I'm on holiday until Monday")
    assert len(team.chat.asks) > asked


async def test_a_referral_to_a_person_is_followed_at_once(team):
    team.chat.join("dana")
    ask = await team.start("ann", max_asks=2)
    team.chat.tell("ann", "ask @dana, she set it up", mentions=("dana",), reply_to="bot1")
    await team.stage.wait("2m")
    assert team.chat.asked == [ask.to, "dana"]


@pytest.mark.parametrize("words", ["ask @dana, she set it up", "That's one for the platform team"])
async def test_a_referral_that_cannot_be_followed_reaches_the_requester(team, words):
    team.chat.join("dana")
    await team.reply(await team.start("ann", max_asks=1), words)
    await later(team.stage, "5h")
    assert team.chat.asked == ["ann"]
    assert words in card(team.chat).plain


async def test_a_reply_that_repeats_one_questions_words_goes_to_it(team):
    await team.start("ann")
    await team.stage.desk.request(request("sam", "Where is the VPN guide?", key="2"))
    await team.stage.wait("1s")
    await team.tell("ann", "To rotate the Kafka certificates, run the playbook on each broker.")
    assert [view.state for view in await team.stage.inquiries()] == ["answered", "open"]


async def test_a_reply_that_fits_two_asks_is_listed_and_its_author_asked_once(team):
    await team.start("ann")
    await team.stage.desk.request(request("sam", "Where is the VPN guide?", key="2"))
    await team.stage.wait("1s")
    await team.tell("ann", "It is on the wiki, under Networking.")
    assert "wiki" not in team.seen_by("rae") + team.seen_by("sam")
    assert [row["withheld"] for row in export(team.stage.bot.settings, "replies")] == ["two asks"]
    (question,) = team.to("ann", "notice")
    await team.tell("ann", "2")
    assert "VPN" in question.actions[1].label
    assert [view.state for view in await team.stage.inquiries()] == ["open", "answered"]
    assert "wiki" not in team.seen_by("rae")


@pytest.mark.parametrize(
    "words",
    [
        "Thank you for your message. Ticket {} has been created and will be routed.",
        "Hello! How can I help you today? Your reference is {}.",
        "Vielen Dank für Ihre Nachricht, wir melden uns so bald wie möglich. Vorgang {}",
    ],
)
async def test_an_auto_responder_gets_one_round(team, words):
    await team.start("ann")
    await team.stage.desk.request(request("sam", "Where is the VPN guide?", key="2"))
    await team.stage.wait("1s")
    for number in range(6):
        await team.tell("ann", words.format(1000 + number))
    assert len(team.to("ann", "notice", "thanks", "relay", "progress")) <= 1


async def test_a_reply_in_another_language_counts_once_its_author_says_so(team):
    german = "Du musst das Playbook auf jedem Broker ausführen und sie dann einzeln neu starten."
    await team.reply(await team.start("ann"), german)
    assert "Playbook" not in team.seen_by("rae")
    await team.choose(team.to("ann", "notice")[0], "Pass it on")
    assert (await team.state(), german in card(team.chat).plain) == ("answered", True)
    assert not await team.stopped("ann")


# Stopping


@pytest.mark.parametrize("words", ["please stop 🙏", "*stop*", "Please don't message me again."])
async def test_a_sure_stop_is_confirmed_once_and_never_published(team, words):
    await team.reply(await team.start("ann"), words)
    await later(team.stage, "5h")
    (confirmation,) = team.to("ann", "notice", "thanks")
    assert await team.stopped("ann")
    assert "start" in confirmation.plain or "ask me again" in confirmation.plain
    assert words not in team.seen_by("rae")


async def test_words_that_only_look_like_a_stop_opt_nobody_out(team):
    await team.reply(await team.start("ann", "bob"), "Just back off and retry with jitter")
    await team.tell("sam", "How do I get removed from the on-call rotation?")
    assert not any([await team.stopped(person) for person in ("ann", "bob", "sam")])
    assert (await team.stage.inquiry()).requester == Who("chat", "sam")


@pytest.mark.parametrize(("label", "stops"), [("Stop asking me", True), ("Keep asking me", False)])
async def test_a_possible_stop_gets_one_question_and_holds_everything(team, label, stops):
    ask = await team.start("ann")
    await team.reply(ask, "ugh, why do I keep getting these")
    await team.reply(ask, HOW)
    await team.stage.desk.request(request("sam", "Where is the VPN guide?", key="2"))
    await team.stage.wait("10m")
    (question,) = team.to("ann", "notice", "thanks")
    assert (team.chat.asked, "rotate-certs" in team.seen_by("rae")) == (["ann"], False)
    await team.choose(question, label)
    assert await team.stopped("ann") == stops
    assert ("rotate-certs" in team.seen_by("rae")) == (not stops)
    assert "getting these" not in team.seen_by("rae")


async def test_a_vote_that_looks_like_a_stop_is_a_vote(team):
    poll = campaign(question="Which default?", answer="choice", choices=["opt-out", "stop"])
    await team.stage.start({"campaigns": {"poll": poll}})
    for person in ("ann", "bob"):
        team.chat.post(person, "At the airport, JFK again")
    await team.stage.wait("2m")
    for ask, vote in zip(team.chat.asks, ("opt-out", "stop"), strict=True):
        await team.reply(ask, vote)
    assert (await team.stage.inquiry()).answer.shares == {"opt-out": 0.5, "stop": 0.5}
    assert not (await team.stopped("ann") or await team.stopped("bob"))


async def test_someone_who_has_stopped_can_still_ask_and_get_help(team):
    await team.start("bob", ask=False)
    await team.tell("rae", "stop")
    await team.tell("rae", "help")
    assert "snooze 2w" in team.to("rae")[-1].plain
    await team.tell("rae", KAFKA)
    await team.reply(team.chat.asks[0], HOW)
    assert HOW in card(team.chat).plain


# The answer


async def test_replies_are_whole_in_order_and_under_their_authors_names(team):
    await team.start("ann", "bob", want=2)
    first, second = team.chat.asks
    await team.reply(first, RUNBOOK)
    await team.reply(second, "Never restart them. Reload the keystore with kafka-configs instead.")
    answer = card(team.chat)
    assert Quote(RUNBOOK, block=True) in answer.parts
    assert answer.plain.index(first.to.title()) < answer.plain.index("TL;DR")
    assert answer.plain.index("runbook") < answer.plain.index(second.to.title())
    assert [answer.plain.count(name) for name in ("Ann", "Bob")] == [1, 1]


async def test_an_answer_in_five_messages_is_one_reply_and_one_ping(team):
    ask = await team.start("ann")
    steps = [
        "first generate the new keystore with keytool",
        "then copy it to /etc/kafka/ssl on each broker",
        "restart the brokers one at a time",
        "check the listeners with kcat afterwards",
    ]
    before = len(team.to("rae"))
    for words in ("oh yeah I did that last month", *steps):
        team.chat.reply(ask, words)
        await team.stage.wait("15s")
    await team.stage.wait("10m")
    assert len(team.to("rae")) == before + 1
    assert "\n".join(steps) in card(team.chat).plain.replace("\n\n", "\n")
    assert len(team.to("ann", "notice", "thanks")) == 1


async def test_a_reply_too_long_for_the_card_follows_it_in_full(team):
    lines = [
        f"{n}. Restart broker {n} and wait until its partitions are in sync." for n in range(150)
    ]
    await team.reply(await team.start("ann"), "\n".join(lines))
    assert "it follows in full" in card(team.chat).plain
    assert all(line in team.seen_by("rae") for line in lines)
    assert all(len(message.plain) <= 4000 for message in team.chat.sent)


async def test_files_travel_both_ways_or_their_author_is_told(team):
    await team.start("ann", ask=False)
    error, fix = Attachment("F1", "error.png"), Attachment("F2", "fix.png")
    await team.tell("rae", KAFKA, attachments=(error,))
    (ask,) = team.chat.asks
    await team.tell("ann", "", reply_to=team.chat.receipts[ask.key].post, attachments=(fix,))
    assert await team.state() == "answered"
    carried = [file for message in team.chat.sent for file in message.attachments]
    assert carried == ([error, fix] if team.buttons else [])
    assert ("can't pass on error.png" in team.seen_by("rae")) == (not team.buttons)
    assert ("couldn't pass on fix.png" in team.seen_by("ann")) == (not team.buttons)


async def test_a_vote_is_one_tap_can_be_changed_and_gets_no_message(stage):
    team = Team(stage, buttons=True)
    await team.start("ann", "bob", ask=False, want=2)
    await stage.desk.request(replace(request(), answer="choice", choices=["Tuesday", "Friday"]))
    await stage.wait("1s")
    first, second = team.chat.asks
    for ask, label in ((first, "Friday"), (first, "Tuesday"), (second, "Tuesday")):
        await team.choose(ask, label)
    answer = (await stage.inquiry()).answer
    assert (answer.value, answer.voices) == ("Tuesday", 2)
    assert [m.purpose for m in team.chat.sent if m.to != "rae"] == ["ask", "ask"]


# The thread


async def test_a_question_under_another_message_carries_it(team):
    await team.start("ann", ask=False)
    report = team.chat.post("bob", "Broker 3 fails with SSLHandshakeException since noon")
    await team.in_thread("@askbot who knows about this?", thread=report.id)
    assert team.chat.asked == ["ann"]
    assert report.text in team.chat.asks[0].plain
    assert report.text in team.to("rae")[0].plain


async def test_a_follow_up_goes_first_to_whoever_answered(team):
    await team.start("ann", "bob", "cy")
    ask = team.chat.asks[0]
    await team.reply(ask, HOW)
    before = len(team.chat.asks)
    await team.in_thread("@askbot Does that also work for the staging cluster?")
    (follow_up,) = team.chat.asks[before:]
    assert follow_up.to == ask.to
    assert all(words in follow_up.plain for words in ("staging", KAFKA, HOW))


@pytest.mark.parametrize("words", ["cancel", "nvm, cancel please", "@askbot Cancel it, thanks 🙏"])
async def test_cancel_from_a_requester_cancels_the_request(team, words):
    await team.start("ann")
    await team.in_thread(words)
    assert (await team.state(), await team.stopped("rae")) == ("cancelled", False)


async def test_not_helpful_offers_the_next_people(team):
    await team.start("ann", "bob", "cy", "dee", max_asks=2)
    tried = team.chat.asked
    await team.reply(team.chat.asks[0], HOW)
    await team.choose(card(team.chat), "Not helpful")
    offer = team.to("rae", "progress")[-1]
    assert (team.chat.asked, "I would ask" in offer.plain) == (tried, True)
    await team.choose(offer, "Send")
    assert sorted(team.chat.asked) == ["ann", "bob", "cy", "dee"]


async def test_typed_commands_do_what_they_say(team):
    await team.start("ann")
    await team.in_thread("@askbot status")
    status = team.to("rae")[-1]
    assert (status.direct, KAFKA in status.plain) == (True, True)
    await team.tell("sam", "snooze 3 months")
    await team.tell("sam", "Limit 1 please")
    holdings = await team.stage.desk.holdings(Who("chat", "sam"))
    assert (round((holdings.snoozed_until - team.stage.clock.now) / 86400), holdings.own_limit) == (
        90,
        1,
    )
    await team.tell("sam", "snooze until whenever")
    assert "snooze 2w" in team.to("sam")[-1].plain


async def test_a_shortlist_can_be_changed_and_sent_in_words(stage):
    chat = stage.platform("chat", reactions=True, editable=True)
    await stage.start(requests())
    chatting(chat, "ann", "bob")
    chat.post("cy", "hello", created_at=stage.clock.now - 200 * 86400)
    await stage.wait()
    thread = chat.post("rae", f"@askbot {KAFKA}", to_bot=True).id
    await stage.wait("2m")
    assert "1. Send" in card(chat).plain
    for words in ("drop @ann", "add @cy", "question: Who owns Kafka?", "1"):
        chat.post("rae", words, thread=thread)
        await stage.wait("2m")
    assert sorted(chat.asked) == ["bob", "cy"]
    assert all("Who owns Kafka?" in ask.plain for ask in chat.asks)


@pytest.mark.parametrize("sent_first", [False, True])
async def test_an_edit_to_the_question_holds_everywhere(stage, sent_first):
    team = Team(stage, buttons=True)
    await team.start("ann", ask=False, confirm=True)
    post = await team.tell("rae", "Why does Kafka reject my password hunter2?")
    if sent_first:
        await team.choose(card(team.chat), "Send")
    team.chat.events.append(replace(post, text="Why does Kafka reject my password?"))
    await stage.wait("2m")
    if not sent_first:
        await team.choose(card(team.chat), "Send")
    latest = {team.chat.receipts[m.key].post: m.plain for m in team.chat.sent}
    assert (len(latest), team.chat.asked) == (2, ["ann"])
    assert all("reject my password?" in text for text in latest.values())


async def test_a_reply_that_could_not_be_read_is_read_again_later(team, monkeypatch):
    ask = await team.start("ann")
    team.stage.bot.loop.on_fault = lambda error: None
    with monkeypatch.context() as broken:
        broken.setattr("askbot.plugins.answers.text.Text.read", lambda *_: 1 / 0)
        await team.reply(ask, HOW)
        assert await team.state() == "open"
    await team.stage.wait("10m")
    assert await team.state() == "answered"


async def test_a_deleted_question_leaves_every_copy_and_no_later_reply_is_shown(stage):
    team = Team(stage, buttons=True)
    await team.start("ann", ask=False)
    post = await team.in_thread(f"@askbot {KAFKA}", thread=None)
    team.chat.events.append(post.id)
    await stage.wait("2m")
    await team.reply(team.chat.asks[0], HOW)
    latest = {team.chat.receipts[m.key].post: m.plain for m in team.chat.sent}
    assert not any("Kafka" in text or "playbook" in text for text in latest.values())
    assert "passed nothing on" in team.to("ann")[-1].plain


async def test_a_correction_to_a_response_is_relayed_too(team):
    await team.reply(await team.start("ann"), "Which cluster?")
    for words in ("eu-2", "sorry eu-3"):
        team.chat.post("rae", words, thread="t1")
    await team.stage.wait("3m")
    assert [relay.plain.split()[-1] for relay in team.to("ann", "relay")] == ["eu-2", "eu-3"]


async def test_a_bystanders_command_is_refused_and_is_no_answer(team):
    await team.start("ann")
    await team.in_thread("@askbot helpful", person="sam")
    assert await team.state() == "open"
    assert "Only the person who asked" in team.seen_by("sam")


async def test_an_answer_can_be_taken_back_in_ordinary_words(team):
    ask = await team.start("ann", want=2)
    await team.reply(ask, HOW)
    await team.reply(ask, "oh wait dont share that")
    await later(team.stage, "5h")
    assert (await team.state(), await team.stopped("ann")) == ("unanswered", False)


@pytest.mark.parametrize("words", ["np", "Answered in the thread", "hope that helps!"])
async def test_a_sign_off_is_no_part_of_the_answer(team, words):
    ask = await team.start("ann", want=2)
    await team.reply(ask, HOW)
    await team.reply(ask, words)
    replies = (await team.stage.inquiry()).replies
    assert [reply.text for reply in replies if reply.reading or reply.withheld] == [HOW]


@pytest.mark.parametrize("words", ["will rae see my name", "are you a bot?"])
async def test_questions_about_the_bot_and_its_progress_get_a_response(team, words):
    await team.reply(await team.start("ann"), words)
    assert "shown, with your name" in team.to("ann")[-1].plain
    await team.in_thread("any update?")
    assert "1 asked, 0 replied" in team.to("rae")[-1].plain
    assert len(await team.stage.inquiries()) == 1


@pytest.mark.parametrize("words", ["Pass", "☝️ 🤷", "n/a"])
async def test_a_bare_pass_or_emoji_is_never_published(team, words):
    await team.reply(await team.start("ann"), words)
    assert (await team.state(), team.to("ann", "thanks")) == ("open", [])


async def test_two_asks_can_be_told_apart_in_words(team):
    await team.start("ann")
    await team.stage.desk.request(request("sam", "Where is the VPN guide?", key="2"))
    await team.stage.wait("1s")
    await team.tell("ann", "It is on the wiki, under Networking.")
    assert "It is on the wiki" in team.to("ann")[-1].plain
    await team.tell("ann", "the vpn one")
    assert [view.state for view in await team.stage.inquiries()] == ["open", "answered"]
