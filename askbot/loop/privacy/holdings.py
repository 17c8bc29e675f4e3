"""All that the bot holds on one person, to show to that person."""

from msgspec.structs import replace

from askbot.contracts.records import Who
from askbot.contracts.views import UNDER_WAY, Holdings, OpenQuestion
from askbot.ledger import Connection, inquiries, outbox, people, posts, replies
from askbot.ledger.views import inquiry_views, shared_replies
from askbot.loop.ask.gate import Gate
from askbot.loop.context import Loop

from .consent import HIGHEST_LIMIT
from .own_topics import topics_of

_LATEST_REQUESTS = 5


def holdings(db: Connection, loop: Loop, who: Who) -> Holdings:
    settings, now, identities = loop.settings, loop.clock(), people.identities(db, who)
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
    requests = inquiry_views(db, inquiries.requested_by(db, [who], _LATEST_REQUESTS))
    topics, unwanted_topics = topics_of(db, who)
    return Holdings(
        identities=tuple(identities),
        stopped=standing.stopped_at is not None,
        snoozed_until=standing.snoozed_until if standing.snoozed_until > now else None,
        own_limit=standing.own_limit,
        operator_limit=settings.limits.asks_per_person_per_week,
        limit_ceiling=settings.limits.weekly_limit(HIGHEST_LIMIT),
        topics=topics,
        unwanted_topics=unwanted_topics,
        posts=sum(len(posts.written_by(db, one)) for one in identities),
        replies=sum(not reply.earlier for one in identities for reply in replies.by(db, one)),
        asks=len(asks),
        asks_this_week=standing.load(now, with_pending=False),
        posts_kept_for=loop.keep_for(who.account),
        open_asks=tuple(waiting),
        requests=tuple(replace(view, replies=shared_replies(view)) for view in requests),
    )
