"""A choice is confirmed once, and holds whatever happens to the ledger."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.config.loading import load_settings
from askbot.contracts.errors import InputError
from askbot.contracts.messages import START_PHRASE, STOP_PHRASE
from askbot.contracts.records import Who
from askbot.contracts.time import WEEK
from askbot.ledger import Ledger, people
from askbot.ledger.rows import CONFIRMED, ConsentChange
from askbot.loop.privacy import changes, consent
from tests.loop.scenes import at_the_airport, card, chatting, request, requests, waits

ANN = Who("chat", "ann")
CHOICES = {
    "stop": lambda desk: desk.stop(ANN),
    "snooze": lambda desk: desk.snooze(ANN, 2 * WEEK),
    "limit": lambda desk: desk.set_limit(ANN, 0),
    "forget": lambda desk: desk.forget(ANN),
}


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'askbot.db'}"


class Snapshot:
    """A copy of the ledger's file, which askbot knows nothing of."""

    def __init__(self, stage):
        self.stage, self.file = stage, Path(stage.database.removeprefix("sqlite:///"))
        self.copy = self.file.with_name("copy.db")
        with closing(sqlite3.connect(self.file)) as db, closing(sqlite3.connect(self.copy)) as copy:
            db.backup(copy)

    async def put_back(self, keep_journal=False):
        await self.stage.stop()
        self.copy.replace(self.file)
        if not keep_journal:
            self.file.with_name("consent-journal.jsonl").unlink(missing_ok=True)


def confirmations(platform):
    return [m for m in platform.sent if m.key.split("-")[1] in CONFIRMED]


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("survivor", ["journal", "confirmation"])
async def test_a_choice_outlives_a_ledger_that_is_put_back(stage, chat, choice, survivor):
    await stage.start(waits())
    chat.post("ann", "My zeppelin is late")
    await stage.wait()
    snapshot = Snapshot(stage)
    chat.post("ann", "So is my dirigible")
    await stage.wait()
    await CHOICES[choice](stage.desk)
    if survivor == "confirmation":
        await stage.wait()
    await snapshot.put_back(keep_journal=survivor == "journal")

    at_the_airport(chat, "ann", "bob")
    await stage.start(waits())
    await stage.wait("10m")
    assert chat.asked == ["bob"]
    assert (await stage.desk.holdings(ANN)).posts == (0 if choice == "forget" else 3)
    assert len(confirmations(chat)) == (survivor == "confirmation")


async def test_opting_back_in_outlives_it_too_and_brings_nothing_forgotten_back(stage, chat):
    await stage.start(waits())
    snapshot = Snapshot(stage)
    chat.post("ann", "My zeppelin is late")
    for choose in (stage.desk.forget, stage.desk.start):
        await stage.wait()
        await choose(ANN)
    await stage.wait()
    await snapshot.put_back()
    at_the_airport(chat, "ann")
    await stage.start(waits())
    await stage.wait()
    assert chat.asked == ["ann"]
    assert (await stage.desk.holdings(ANN)).posts == 1


@pytest.mark.parametrize("choice", CHOICES)
async def test_a_double_click_is_confirmed_once_with_the_way_to_undo_it(stage, chat, choice):
    await stage.start()
    for _ in range(2):
        await CHOICES[choice](stage.desk)
    await stage.wait("5s")
    await CHOICES[choice](stage.desk)
    await stage.wait()
    (confirmation,) = chat.sent
    assert (confirmation.to, confirmation.direct) == ("ann", True)
    assert len(confirmation.key) <= 50
    assert ("limit 2" if choice == "limit" else START_PHRASE) in confirmation.plain


async def test_a_typed_stop_is_confirmed_once_even_if_it_is_read_again(stage, chat):
    await stage.start()
    snapshot = Snapshot(stage)
    for _ in range(2):
        chat.tell("ann", STOP_PHRASE)
        await stage.wait()
    await snapshot.put_back()
    await stage.start()
    await stage.wait()
    assert chat.sent == confirmations(chat)
    assert len(chat.sent) == 1


async def test_someone_who_has_stopped_can_still_ask(stage, slack):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request())
    await stage.wait("1s")
    await stage.desk.stop(Who("chat", "rae"))
    slack.reply(slack.asks[0], "Use the marzipan playbook, and restart each broker in turn.")
    await stage.wait("10m")
    assert "marzipan" in card(slack).plain
    slack.tell("rae", "help")
    before = len(slack.sent)
    await stage.wait()
    assert [message.to for message in slack.sent[before:]] == ["rae"]


async def test_after_a_possible_stop_they_are_not_asked_until_they_say(stage, chat):
    await stage.start(waits())
    loop = stage.bot.loop
    await loop.ledger.write(consent.suspect_stop, loop, ANN)
    at_the_airport(chat, "ann")
    await stage.wait("10m")
    assert chat.sent == []
    await loop.ledger.write(consent.clear_suspicion, loop, ANN)
    await stage.wait("10m")
    assert chat.asked == ["ann"]


async def test_the_journal_holds_no_words_and_survives_a_torn_line(stage, chat, tmp_path):
    await stage.start()
    snapshot, journal = Snapshot(stage), tmp_path / "consent-journal.jsonl"
    journal.write_bytes(b'\n{"who":["chat","b\xc3')
    chat.tell("ann", f"{STOP_PHRASE}, I keep axolotls")
    await stage.wait()
    assert b"axolotls" not in journal.read_bytes()
    chat.events.clear()
    chat.sent.clear()
    await snapshot.put_back(keep_journal=True)
    await stage.start()
    assert (await stage.desk.holdings(ANN)).stopped


async def test_a_lost_journal_is_written_anew(stage, chat, tmp_path):
    await stage.start()
    await stage.desk.stop(ANN)
    before = (journal := tmp_path / "consent-journal.jsonl").read_bytes()
    journal.unlink()
    await stage.start()
    assert journal.read_bytes() == before


async def test_a_journal_that_cannot_be_written_is_an_error(stage, chat, tmp_path):
    with pytest.raises(InputError, match="consent_journal"):
        await stage.start(consent_journal=tmp_path / "nowhere" / "journal.jsonl")


async def test_a_simulation_leaves_the_journal_alone(stage, chat, tmp_path):
    stage.database = "sqlite://"
    await stage.start(consent_journal=tmp_path / "journal.jsonl")
    await stage.desk.stop(ANN)
    assert list(tmp_path.iterdir()) == []


async def test_postgresql_is_given_the_journal_of_any_machine(stage, chat, postgres_url, tmp_path):
    config = tmp_path / "askbot.toml"
    config.write_text(f'operator = "us"\ndatabase = "{postgres_url}"')
    await stage.start()
    await stage.desk.stop(ANN)
    stage.database = postgres_url  # it has never heard of the stop
    await stage.start(consent_journal=load_settings(config).journal_file)
    await stage.start(consent_journal=(other := tmp_path / "other.jsonl"))
    assert (await stage.desk.holdings(ANN)).stopped
    assert other.read_bytes() == (tmp_path / "consent-journal.jsonl").read_bytes()


@given(st.lists(st.sampled_from(CONFIRMED), max_size=6), st.randoms())
def test_the_order_in_which_choices_arrive_does_not_matter(kinds, dice):
    made = [ConsentChange(ANN, kind, float(at), at) for at, kind in enumerate(kinds, 1)]

    def outcome(arrivals):
        with closing(Ledger(inline=True)) as ledger:
            for change in arrivals:
                ledger.transact(True, changes.apply, change, 100.0)
            return ledger.transact(False, people.consent, [ANN])

    assert outcome(dice.sample(made * 2, 2 * len(made))) == outcome(made)


async def test_asks_rejoin_an_inquiry_that_was_lost_with_the_ledger(stage, chat):
    await stage.start(waits())
    snapshot = Snapshot(stage)
    at_the_airport(chat, "ann", "bob")
    await stage.wait()
    chat.reply(chat.asks[0], "10 minutes")
    await stage.wait()
    await snapshot.put_back()
    chat.reply(chat.asks[1], "10 minutes")
    await stage.start(waits())
    await stage.wait("10m")
    assert sorted(chat.asked) == ["ann", "bob"]
    inquiry = await stage.inquiry()
    assert (inquiry.state, inquiry.answer.voices) == ("answered", 2)
    assert inquiry.id > 1, "a button on a message of the lost inquiry must not reach this one"


async def test_a_request_whose_card_the_ledger_lacks_is_still_answered_there(stage, slack):
    await stage.start(requests(confirm=False))
    chatting(slack, "ann")
    await stage.wait()
    await stage.desk.request(request())
    snapshot = Snapshot(stage)
    await stage.wait()
    await snapshot.put_back()
    slack.reply(slack.asks[0], "Use the marzipan playbook, and restart each broker in turn.")
    await stage.start(requests(confirm=False))
    await stage.wait("10m")
    assert slack.asked == ["ann"]
    assert "marzipan" in card(slack).plain
    assert sum(not message.replaces for message in slack.sent_as("progress")) == 1


async def test_an_ordinary_restart_is_not_taken_for_a_restore(stage, chat, caplog):
    await stage.start(waits())
    at_the_airport(chat, "ann")
    await stage.wait()
    await stage.start(waits())
    at_the_airport(chat, "bob", subject="SFO")
    await stage.wait()
    assert [inquiry.id for inquiry in await stage.inquiries()] == [1, 2]
    assert "lacks" not in caplog.text
