"""What anyone may do about themselves: pass, refer, stop, snooze, and see or erase their data."""

from askbot.contracts.records import Who
from askbot.contracts.views import UNDER_WAY, Holdings, OpenQuestion
from askbot.ledger import Connection, inquiries, outbox, people, posts, replies
from askbot.ledger.views import inquiry_views
from askbot.loop.ask.gate import Gate
from askbot.loop.collect import buttons
from askbot.loop.privacy import consent

from .base import DeskBase

_LATEST_REQUESTS = 5


class Personal(DeskBase):
    async def stop(self, who: Who) -> None:
        await self._act_for(who, lambda db: consent.stop(db, self._loop, who))

    async def start(self, who: Who) -> None:
        await self._act_for(who, lambda db: consent.start(db, self._loop, who))

    async def snooze(self, who: Who, seconds: float) -> None:
        await self._act_for(who, lambda db: consent.snooze(db, self._loop, who, seconds))

    async def set_limit(self, who: Who, asks_per_week: int | None) -> None:
        await self._act_for(who, lambda db: consent.set_limit(db, self._loop, who, asks_per_week))

    async def forget(self, who: Who) -> None:
        await self._act_for(who, lambda db: consent.forget(db, self._loop, who))
        await self._loop.ledger.scrub()

    async def press(self, by: Who, name: str, value: str) -> str:
        return await self._act_for(by, lambda db: buttons.press(db, self._loop, by, name, value))

    async def refer(self, by: Who, ask: str, person: str) -> None:
        await self.press(by, "refer", f"{ask}:{person}")

    async def holdings(self, who: Who) -> Holdings:
        self._check_self(who)
        return await self._loop.ledger.read(self._holdings, who)

    def _holdings(self, db: Connection, who: Who) -> Holdings:
        settings, now, identities = (
            self.settings,
            self.now(),
            people.identities(db, who),
        )
        standing = Gate(db, settings, who.account, [who.person], now).standing(who.person)
        messages = [message for one in identities for message in outbox.where(db, "who", one)]
        asks = [message for message in messages if message.purpose == "ask" and message.claimed_at]
        waiting = [
            OpenQuestion(
                ask.key,
                ask.question,
                ask.claimed_at or now,
                ask.receipt.url if ask.receipt else None,
            )
            for ask in asks
            if ask.state == "sent" and ask.replied_at is None and ask.expires_at > now
            if (row := inquiries.get(db, ask.inquiry or 0)) and row.state in UNDER_WAY
        ]
        return Holdings(
            identities=tuple(identities),
            stopped=standing.stopped_at is not None,
            snoozed_until=standing.snoozed_until if standing.snoozed_until > now else None,
            own_limit=standing.own_limit,
            operator_limit=settings.limits.asks_per_person_per_week,
            posts=sum(len(posts.written_by(db, one)) for one in identities),
            replies=sum(not reply.earlier for one in identities for reply in replies.by(db, one)),
            asks=len(asks),
            asks_this_week=standing.load(now, with_pending=False),
            posts_kept_for=self._loop.keep_for(who.account),
            open_asks=tuple(waiting),
            requests=tuple(inquiry_views(db, inquiries.requested_by(db, [who], _LATEST_REQUESTS))),
        )
