"""The whole desk."""

from contextlib import suppress

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import NotAllowed
from askbot.contracts.records import Who
from askbot.loop.monitor.store import ingest

from .operating import Operating
from .personal import Personal
from .requesting import Requesting


class DeskService(Requesting, Personal, Operating):
    """`askbot.contracts.desk.Desk`, with the operator's actions besides."""

    async def ingest(self, account: str, batch: Batch) -> None:
        await self._act(lambda db: ingest(db, self.loop, account, batch))

    async def press(self, by: Who, name: str, value: str) -> str:
        number, _, rest = value.partition(":")
        row = int(number) if number.isdecimal() and len(number) < 10 else 0
        match name:
            case "proceed":
                await self.proceed(row, by, rest or None)
            case "cancel":
                await self.cancel(row, by)
            case "helpful" | "unhelpful":
                await self.rate(row, name == "helpful", by)
            case "pass":
                await self.decline(by, value)
                return "No problem. Thank you for telling me."
            case "stop":
                await self.stop(by)
                with suppress(NotAllowed):  # so that the inquiry no longer waits for them
                    await self._act(lambda db: self._signal(db, by, value, "stop", "Stop.", ()))
                return "Done. I won't write to you again unless you opt back in."
            case "attach":
                await self.attach(by, row, rest)
                return "Got it, thank you."
            case _:
                raise NotAllowed("That button does nothing any more.")
        return ""
