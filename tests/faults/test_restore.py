"""A backup is older than what people have been asked."""

import shutil
import stat
import subprocess

import pytest

from askbot.contracts.messages import STOP_PHRASE
from askbot.ledger import accounts, inquiries, pauses
from tests.fakes.server import Fault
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
    (inquiry,) = await site.until(
        lambda: [i for i in site.read(inquiries.latest, 1) if i.shortfall]
    )
    assert ("after the backup" if lists_messages else "cannot list") in inquiry.shortfall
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
        await site.command("restore", "--in-place")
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
