"""A backup is older than what people have been asked."""

import shutil
import stat
import subprocess

import pytest

from askbot.contracts.messages import STOP_PHRASE
from askbot.contracts.records import Who
from askbot.ledger import accounts, inquiries, pauses, posts
from tests.fakes.server import Fault
from tests.faults.communities import Workspace
from tests.faults.site import Site, kill
from tests.postgres import new_database

NO_LISTING = """
from askbot.adapters.discourse import DiscourseAdapter
del DiscourseAdapter.sent_since
"""


def lose_the_ledger(site):
    for file in site.folder.glob("askbot.db*"):
        file.unlink()


def asked(community):
    return sorted((ask.person, ask.subject) for ask in community.asks())


async def test_nobody_is_asked_again_after_a_restore(community, tmp_path):
    ana, ben, cy, dee = map(community.join, ("ana", "ben", "cy", "dee"))
    async with Site(tmp_path, community) as site:
        site.limits["asks_per_person_per_week"] = 9
        bot = await site.start_listening()
        site.write(pauses.put, pauses.EVERYTHING, 0.0)
        await community.chat(ana, "Just landed in Oslo")
        await site.until(site.asks)
        await site.command("backup", "saved.db")  # Oslo is open, and Ana's ask is queued
        await site.command("resume")
        await community.chat(ben, "Just landed in Oslo")
        await community.chat(cy, "Just landed in Lima")  # an inquiry that the backup never saw
        await site.until(lambda: len(community.asks()) == 3)
        before, by_person = asked(community), {ask.person: ask for ask in community.asks()}
        await community.answer(by_person[ana], STOP_PHRASE)
        await community.answer(by_person[ben], "It took me 20 minutes")
        await kill(bot)
        lose_the_ledger(site)

        await site.command("restore", "saved.db")
        assert "restored from a backup" in (await site.command("status")).stdout
        site.write(pauses.clear, pauses.EVERYTHING)
        community.fail(community.READ, Fault.HTML_503)
        await site.start_listening()
        await community.chat(dee, "Just landed in Lima")
        await site.until(lambda: (dee, "Lima") in asked(community))
        await site.until(lambda: site.stopped(ana) and site.values("Oslo") == [1200])
        await site.caught_up()
        assert asked(community) == sorted([*before, (dee, "Lima")])
    assert stat.S_IMODE((tmp_path / "saved.db").stat().st_mode) == 0o600


@pytest.mark.parametrize("journal_too", [False, True])
async def test_choices_made_in_slack_outlive_a_copied_ledger(tmp_path, journal_too):
    async with Workspace() as slack, Site(tmp_path, slack) as site:
        slack.patience = 30
        ana, ben, cy, dee, eve = everyone = [*map(slack.join, ("ana", "ben", "cy", "dee", "eve"))]
        bot = await site.start_listening()
        await site.until(lambda: slack.sockets)
        await slack.chat(cy, "My zeppelin is late")
        site.copy_ledger()
        await slack.press(ana, await slack.open_home(ana), "Stop")
        await slack.command(ben, slack.general, "stop")
        await slack.press(cy, await slack.open_home(cy), "Forget")
        await slack.command(dee, slack.general, "snooze 2w")
        await site.until(lambda: len(slack.texts_sent("notice")) == 4)
        await kill(bot)
        site.roll_back(journal_too)

        await site.start_listening()
        for person in everyone:
            await slack.chat(person, "Just landed in Oslo")
        await site.until(slack.asks)
        assert [ask.who.person for ask in site.asks()] == [eve]
        assert site.read(posts.written_by, Who("main", cy)) == []
        assert len(slack.texts_sent("notice")) == 4


async def test_someone_whom_the_operator_forgot_is_not_in_a_restored_backup(site, forum):
    bot = await site.start_listening()
    await forum.chat("ana", "Just landed in Oslo")
    (ask,) = await site.until(forum.asks)
    await forum.answer(ask, "It took me 20 minutes")
    await site.until(lambda: site.values("Oslo"))
    await kill(bot)
    await site.command("backup", "saved.db")
    await site.command("forget", "ana")
    lose_the_ledger(site)
    await site.command("restore", "saved.db")
    assert b"20 minutes" not in (site.folder / "askbot.db").read_bytes()
    assert site.stopped("ana")


@pytest.mark.parametrize("lists_messages", [True, False])
async def test_a_backup_that_is_copied_into_place_knows_what_it_is(site, forum, lists_messages):
    site.settings["accounts"]["main"]["ask_in"] = "topic"
    bot = await site.start_listening()
    await site.command("backup", "saved.db")
    await forum.chat("ana", "Just landed in Oslo")
    await site.until(forum.sent)
    await kill(bot)
    lose_the_ledger(site)
    shutil.copy(site.folder / "saved.db", site.folder / "askbot.db")

    await site.start_listening(first="" if lists_messages else NO_LISTING)
    (inquiry,) = await site.until(lambda: site.read(inquiries.latest, 1))
    assert (inquiry.id in [ask.inquiry for ask in site.asks()]) == lists_messages
    await site.caught_up()
    assert bool(site.read(accounts.get, "main").paused) != lists_messages
    assert len(forum.sent()) == 1


async def test_a_ledger_moves_to_postgres_and_comes_back_from_its_dump(site, forum, postgres_url):
    bot = await site.start_listening()
    await forum.chat("ana", "Just landed in Oslo")
    await site.until(forum.asks)
    await kill(bot)
    await site.command("backup", "saved.db")
    site.settings["database"] = postgres_url
    await site.command("restore", "saved.db")
    assert "not empty" in (await site.command("restore", "saved.db", expect=2)).stderr

    bot = await site.start_listening()
    dump = subprocess.run(["pg_dump", postgres_url], capture_output=True, check=True).stdout
    await forum.chat("ben", "Just landed in Lima")
    await site.until(lambda: len(forum.asks()) == 2)
    await kill(bot)
    await site.command("backup", "from-postgres.db")
    assert site.read(inquiries.latest, 1)[0].id > 100_000

    with new_database() as site.settings["database"]:
        subprocess.run(["psql", "-q", site.settings["database"]], input=dump, check=True)
        bot = await site.start_listening()
        await forum.chat("cy", "Just landed in Lima")
        await site.until(lambda: ("cy", "Lima") in asked(forum))
        await kill(bot)
    assert asked(forum) == [("ana", "Oslo"), ("ben", "Lima"), ("cy", "Lima")]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["restore"], "--in-place"),
        (["restore", "--in-place"], "there is no ledger"),
        (["restore", "nowhere.db"], "nowhere.db: No such file"),
        (["restore", "askbot.toml"], "askbot.toml: damaged, or not a backup"),
        (["backup", "askbot.toml"], "exists already"),
        (["backup", "saved.db"], "there is no ledger"),
    ],
)
async def test_mistakes_are_named_and_change_nothing(site, arguments, complaint):
    assert complaint in (await site.command(*arguments, expect=2)).stderr
    assert [file.name for file in site.folder.iterdir()] == ["askbot.toml"]
