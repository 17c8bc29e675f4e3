"""A folder with a configuration, and the real `askbot` processes that run from it."""

import asyncio
import json
import shutil
import sqlite3
import sys
import time
from contextlib import asynccontextmanager, closing

from askbot.bot import Bot
from askbot.ledger import Ledger, accounts, inquiries, outbox, people
from tests.faults.communities import QUESTION
from tests.support import askbot

SUBJECTS = ("Oslo", "Lima", "Doha", "Riga", "Baku", "Apia")


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(item)}' for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


class Site:
    """Change `settings`, `campaign` or `limits` freely: they are written at each start."""

    def __init__(self, folder, community, database=None):
        self.folder, self.community, self.processes = folder, community, []
        self.config, self.log_file = folder / "askbot.toml", folder / "log.txt"
        self.journal = folder / "consent-journal.jsonl"
        self.limits = {"quiet_hours": "none", "pause_at": 100}
        self.campaign = {
            "account": "main",
            "question": QUESTION + " {{ subject }}?",
            "answer": "duration",
            "want": 4,
            "thank": False,
            "strategy": {"name": "top-k", "k": 4},
            "watch": {"subjects": {subject: [subject] for subject in SUBJECTS}},
        }
        self.settings = {
            "database": database or f"sqlite:///{folder / 'askbot.db'}",
            "operator": "the travel desk",
            "console": {"listen": "none"},
            "search": {"encoder": "none"},
            "accounts": {
                "main": community.account_keys() | {"poll_every": "0.5s", "backfill": "0s"}
            },
            "limits": self.limits,
            "campaigns": {"wait": self.campaign},
        }

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for process in self.processes:
            await kill(process)

    def write_config(self):
        draft = self.folder / "draft.toml"  # a process that is starting must never see half of it
        draft.write_text("".join(f"{k} = {toml(v)}\n" for k, v in self.settings.items()))
        draft.replace(self.config)

    async def start(self, *arguments, first=""):
        """`first` is Python to run in the process before the command."""
        self.write_config()
        program = f"{first}\nfrom askbot.cli import main\nmain()"
        with self.log_file.open("a") as log:
            command = sys.executable, "-c", program, *(arguments or ["run"])
            process = await asyncio.create_subprocess_exec(
                *command, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    async def start_listening(self, *arguments, **options):
        """Returns once the new process has caught up with the platform."""
        starts = self.log.count(" running ")
        process = await self.start(*arguments, **options)
        await self.until(lambda: self.log.count(" running ") > starts)
        await self.caught_up()
        return process

    @asynccontextmanager
    async def embedded(self):
        """The same bot inside the test's own process, where its parts can be reached."""
        self.write_config()
        async with Bot.from_config(self.config, campaigns=True, listen=True) as bot:
            await self.caught_up()
            yield bot

    async def caught_up(self):
        now = time.time()
        await self.until(
            lambda: any((a.caught_up_at or 0) > now for a in self.read(accounts.everyone))
        )

    async def command(self, *arguments, **options):
        self.write_config()
        return await asyncio.to_thread(askbot, *arguments, cwd=self.folder, **options)

    async def until(self, probe, patience=60):
        assert await happens(probe, patience), f"it never happened. The bot said:\n{self.log}"
        return probe()

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def read(self, work, *arguments, writes=False):
        with closing(Ledger(self.settings["database"], inline=True)) as ledger:
            return ledger.transact(writes, work, *arguments)

    def write(self, work, *arguments):
        return self.read(work, *arguments, writes=True)

    def copy_ledger(self):
        """As a disk snapshot would, at any moment and without a word to askbot."""
        with (
            closing(sqlite3.connect(self.folder / "askbot.db")) as ledger,
            closing(sqlite3.connect(self.folder / "snapshot.db")) as copy,
        ):
            ledger.backup(copy)
        self._journal_then = self.journal.read_bytes() if self.journal.exists() else b""

    def roll_back(self, journal_too):
        """Put that copy back. No process may be running."""
        for file in self.folder.glob("askbot.db*"):
            file.unlink()
        shutil.copy(self.folder / "snapshot.db", self.folder / "askbot.db")
        if journal_too:
            self.journal.write_bytes(self._journal_then)

    def asks(self):
        return self.read(outbox.where, "purpose", "ask")

    def inquiry(self, subject):
        found = self.read(inquiries.latest, None)
        return next((inquiry for inquiry in found if inquiry.subject == subject), None)

    def values(self, subject):
        case = self.read(inquiries.load, self.inquiry(subject).id)
        return [reply.reading.value for reply in case.replies if reply.reading]

    def stopped(self, person):
        consents = self.read(people.consent, [("main", person)])
        return any(consent.stopped_at for consent in consents.values())


async def happens(probe, patience):
    deadline = time.monotonic() + patience
    while not probe():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.2)
    return True


async def kill(process):
    if process.returncode is None:
        process.kill()
    await process.wait()
