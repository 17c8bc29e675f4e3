"""What anyone may do about themselves: pass, refer, stop, snooze, and see or erase their data."""

from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Post, Who
from askbot.contracts.views import UNDER_WAY, Holdings, OpenQuestion
from askbot.ledger import Connection, inquiries, outbox, people, posts, replies
from askbot.ledger.rows import Outgoing
from askbot.ledger.views import inquiry_views
from askbot.loop.ask.gate import Gate
from askbot.loop.privacy import consent, erasure

from .base import DeskBase

_LATEST_REQUESTS = 5


class Personal(DeskBase):
    async def stop(self, who: Who) -> None:
        await self._act(lambda db: consent.stop(db, self.loop, who, self.loop.clock()))

    async def start(self, who: Who) -> None:
        await self._act(lambda db: consent.start(db, who, self.loop.clock(), certain=True))

    async def snooze(self, who: Who, seconds: float) -> None:
        until = self.loop.clock() + seconds
        await self._act(lambda db: people.change_consent(db, who, snoozed_until=until))

    async def set_limit(self, who: Who, asks_per_week: int | None) -> None:
        if asks_per_week is not None and not 0 <= asks_per_week <= 1000:
            raise InputError("a limit is a number of asks a week, from 0 to 1,000")
        await self._act(lambda db: people.change_consent(db, who, weekly_limit=asks_per_week))

    async def forget(self, who: Who) -> None:
        await self._act(lambda db: erasure.forget(db, who, self.loop.clock()))
        await self.loop.ledger.scrub()

    async def decline(self, by: Who, ask: str) -> None:
        await self._act(lambda db: self._signal(db, by, ask, "pass", "I don't know.", ()))

    async def refer(self, by: Who, ask: str, person: str) -> None:
        text = "Ask the person whom I suggested."  # a name here would outlive `forget`
        await self._act(lambda db: self._signal(db, by, ask, "referral", text, (person,)))

    def _signal(
        self, db: Connection, by: Who, key: str, intent: str, text: str, referrals: tuple[str, ...]
    ) -> None:
        """A press of a button, kept as the reply that it stands for."""
        ask, now = _their_ask(db, by, key), self.loop.clock()
        post_id = replies.PRESSED + "/".join((key, intent, *referrals))
        if replies.of_posts(db, by.account, [post_id]):
            return
        post = Post(post_id, by.person, now, text, audience=post_id, to_bot=True, direct=True)
        read = {"text": text, "intent": intent, "referrals": referrals}
        replies.add(db, by.account, post, inquiry=ask.inquiry, ask=ask.id, **read)
        useful = ask.useful or (False if intent == "pass" else None)
        outbox.change(db, ask.id, replied_at=ask.replied_at or now, useful=useful)
        inquiries.wake(db, ask.inquiry, now)

    async def attach(self, by: Who, reply_id: int, ask_key: str) -> None:
        """Say which of two asks a reply was for."""

        def attach(db: Connection) -> None:
            ask, reply = _their_ask(db, by, ask_key), replies.get(db, reply_id)
            if reply is None or reply.who != by:
                raise NotAllowed("That reply is not yours, or has been deleted.")
            if reply.inquiry is None:
                replies.change(db, reply.id, inquiry=ask.inquiry, due_at=self.loop.clock())
            elif reply.inquiry != ask.inquiry:
                raise NotAllowed("That reply has already gone to your other question.")

        await self._act(attach)

    async def holdings(self, who: Who) -> Holdings:
        return await self.loop.ledger.read(self._holdings, who)

    def _holdings(self, db: Connection, who: Who) -> Holdings:
        settings, now, identities = (
            self.loop.settings,
            self.loop.clock(),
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
            posts_kept_for=self.loop.keep_for(who.account),
            open_asks=tuple(waiting),
            requests=tuple(inquiry_views(db, inquiries.requested_by(db, [who], _LATEST_REQUESTS))),
        )


def _their_ask(db: Connection, by: Who, key: str) -> Outgoing:
    ask = outbox.with_key(db, key)
    if ask is None or ask.who != by or ask.purpose != "ask" or ask.claimed_at is None:
        raise NotAllowed("That question was put to someone else.")
    return ask
