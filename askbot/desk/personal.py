"""What anyone may do about themselves: pass, refer, stop, snooze, and see or erase their data."""

from collections.abc import Sequence

from askbot.contracts.messages import Part, Quote, Text
from askbot.contracts.records import Who
from askbot.contracts.views import Holdings
from askbot.loop.collect import buttons, commands
from askbot.loop.collect.matching import is_question
from askbot.loop.privacy import consent, own_topics
from askbot.loop.privacy.holdings import holdings
from askbot.reading import classify

from .base import DeskBase


class Personal(DeskBase):
    async def stop(self, who: Who) -> None:
        await self._act_for(who, lambda db: consent.stop(db, self._loop, who))

    async def start(self, who: Who) -> None:
        await self._act_for(who, lambda db: consent.start(db, self._loop, who))

    async def snooze(self, who: Who, seconds: float) -> None:
        await self._act_for(who, lambda db: consent.snooze(db, self._loop, who, seconds))

    async def set_limit(self, who: Who, asks_per_week: int | None) -> None:
        await self._act_for(who, lambda db: consent.set_limit(db, self._loop, who, asks_per_week))

    async def set_topics(self, who: Who, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
        await self._act_for(who, lambda db: own_topics.set_topics(db, who, wanted, unwanted))

    async def forget(self, who: Who) -> None:
        await self._act_for(who, lambda db: consent.forget(db, self._loop, who))
        await self._loop.ledger.scrub()

    async def press(self, by: Who, name: str, value: str) -> str:
        return await self._act_for(by, lambda db: buttons.press(db, self._loop, by, name, value))

    async def command(self, by: Who, text: str) -> tuple[Part, ...] | None:
        loop, words = self._loop, commands.bare(text)
        typed = await loop.ledger.read(commands.parse, by, text if words else "help")
        if typed is None and not is_question(text):
            intent = await loop.compute(lambda: classify(text, reader=loop.reader))
            if intent == "stop":
                typed = await loop.ledger.read(commands.parse, by, "stop")
            elif intent == "maybe-stop" or " " not in words:
                return (
                    Text("I don't know “"),
                    Quote(text),
                    Text("”. Ask a whole question, or try “help” or “stop”."),
                )
        if typed is None:
            return None
        said = await self._act_for(by, lambda db: commands.run(db, loop, by, typed))
        if typed.command.erases:
            await loop.ledger.scrub()
        return (Quote(said),) if isinstance(said, str) else said or (Text("Done."),)

    async def refer(self, by: Who, ask: str, person: str) -> None:
        await self.press(by, "refer", f"{ask}:{person}")

    async def holdings(self, who: Who) -> Holdings:
        self._check_self(who)
        return await self._loop.ledger.read(holdings, self._loop, who)
