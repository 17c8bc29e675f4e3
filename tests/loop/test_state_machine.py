"""Whatever happens, in whatever order, the promises hold."""

import asyncio
import tempfile
from collections import Counter
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import NotAllowed, OutcomeUnknown, Refused, RetryLater
from askbot.contracts.messages import STOP_PHRASE
from askbot.contracts.records import Who
from askbot.testing.stage import Stage
from tests.loop.scenes import at_the_airport, campaign

PEOPLE = st.sampled_from(["ann", "bob", "cy", "dee"])
SUBJECTS = ["JFK", "SFO", "LAX"]
PER_PERSON, PER_DAY = 2, 6
SETTINGS = {
    "campaigns": {
        "wait": campaign(watch={"subjects": {s: [s] for s in SUBJECTS}}, repeat="*/20 * * * *")
    },
    "limits": {"asks_per_person_per_week": PER_PERSON, "asks_per_day": PER_DAY, "pause_at": 99},
}


class Crash(BaseException):
    pass


FAULTS = [
    OutcomeUnknown("arrived"),
    OutcomeUnknown("lost"),
    RetryLater("429"),
    Refused("no"),
    Crash(),
]


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.events = tempfile.TemporaryDirectory(), asyncio.Runner()
        self.stage = Stage(f"sqlite:///{self.folder.name}/askbot.db")
        self.chat = self.stage.platform("chat")
        self.replies, self.sent_before_stop = set(), {}
        at_the_airport(self.chat, "ann", "bob")
        self.stage.skip("19m")
        self.restart("0s")
        self.wait("1m")

    def live(self, work):
        try:
            self.events.run(work)
        except Crash:
            self.restart("10s")

    @rule(downtime=st.sampled_from(["0s", "5m", "40m"]))
    def restart(self, downtime):
        self.stage.skip(downtime)
        self.live(self.stage.start(SETTINGS))

    @rule(span=st.sampled_from(["1s", "1m", "8m"]))
    def wait(self, span):
        self.live(self.stage.wait(span))

    @rule(person=PEOPLE, subject=st.sampled_from(SUBJECTS))
    def post(self, person, subject):
        at_the_airport(self.chat, person, subject=subject)

    @rule(fault=st.sampled_from(FAULTS))
    def break_a_send(self, fault):
        self.chat.send_faults.append(fault)

    @rule(fault=st.sampled_from([RetryLater("503"), Crash()]))
    def break_a_poll(self, fault):
        self.chat.poll_faults.append(fault)

    @precondition(lambda self: self.chat.asks)
    @rule(which=st.integers(0, 9))
    def reply(self, which):
        text = f"{len(self.replies) + 5} minutes"
        self.chat.reply(self.chat.asks[which % len(self.chat.asks)], text)
        self.replies.add(text)

    @rule(which=st.integers(0, 99))
    def repeat_an_event(self, which):
        self.chat.events.append(self.chat.events[which % len(self.chat.events)])

    @rule(person=PEOPLE)
    def stop(self, person):
        batch = Batch(posts=[self.chat.tell(person, STOP_PHRASE)])
        self.events.run(self.stage.desk.ingest("chat", batch))
        self.sent_before_stop.setdefault(person, len(self.chat.sent))

    @rule(person=PEOPLE, which=st.integers(1, 6))
    def ask_by_hand(self, person, which):
        with suppress(NotAllowed):
            self.events.run(self.stage.desk.ask(which, Who("chat", person)))

    @invariant()
    def nobody_is_asked_twice_or_too_often(self):
        asks = self.chat.asks
        assert len({(ask.to, ask.subject) for ask in asks}) == len(asks) <= PER_DAY
        assert max(Counter(self.chat.asked).values(), default=0) <= PER_PERSON
        assert len({message.key for message in self.chat.sent}) == len(self.chat.sent)

    @invariant()
    def a_stop_is_confirmed_once_and_no_ask_follows(self):
        for person, sent in self.sent_before_stop.items():
            theirs = [message for message in self.chat.sent[sent:] if message.to == person]
            assert {message.purpose for message in theirs} <= {"notice", "thanks"}
            assert sum(message.purpose == "notice" for message in theirs) <= 1

    def teardown(self):
        self.chat.poll_faults.clear()
        self.chat.send_faults.clear()
        self.restart("0s")
        views = self.events.run(self.stage.inquiries())
        self.events.run(self.stage.stop())
        self.events.close()
        self.folder.cleanup()
        kept = [reply.text for view in views for reply in view.replies if reply.reading]
        assert sorted(kept) == sorted(self.replies)


TestPromises = Promises.TestCase
TestPromises.settings = settings(max_examples=30, stateful_step_count=30)
