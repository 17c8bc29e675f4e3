"""The real `askbot run`, in a process of its own, facing a fake server."""

import asyncio
import json
import os
from contextlib import asynccontextmanager

from tests.support import askbot, in_background

SETTINGS = """
operator = "the Acme travel desk"
[limits]
quiet_hours = "none"
[console]
listen = "none"
[accounts.main]
poll_every = "0.3s"
"""


class Install:
    """A folder with a configuration and a ledger. The account's keys go by the environment."""

    def __init__(self, folder, account, settings):
        self.folder = folder
        self.log = folder / "log.txt"
        keys = {f"ASKBOT_ACCOUNTS__MAIN__{key.upper()}": value for key, value in account.items()}
        self.options = {"cwd": folder, "env": os.environ | keys}
        (folder / "askbot.toml").write_text(SETTINGS + settings)

    @asynccontextmanager
    async def running(self, *flags):
        with self.log.open("a") as log:
            async with in_background("run", *flags, stdout=log, stderr=log, **self.options) as bot:
                self.process = bot
                yield
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    async def until(self, condition, patience=60):
        for _ in range(patience * 20):
            if result := condition():
                return result
            assert self.process.returncode is None, self.log.read_text()
            await asyncio.sleep(0.05)
        raise AssertionError(f"it never happened. The bot said:\n{self.log.read_text()}")

    async def command(self, *arguments, **options):
        return await asyncio.to_thread(askbot, *arguments, **self.options, **options)

    async def inquiries(self):
        return json.loads((await self.command("status", "--json")).stdout)["inquiries"]
