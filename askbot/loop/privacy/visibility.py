"""Confirm an earlier post with its platform before it is quoted, linked or given as grounds.

A poll cannot see everything: an old post may be deleted, or its channel made private, in silence.
"""

import asyncio
from collections.abc import Sequence

from askbot.contracts.adapter import Adapter
from askbot.contracts.errors import PlatformError
from askbot.contracts.records import PRESSED, PUBLIC, Post
from askbot.ledger import posts
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import ingest

MOST = 12  # posts confirmed in one call; an adapter makes at most two requests for each
_PATIENCE = 30.0  # seconds; the message that waits may also hold fresh replies


async def still_visible(loop: Loop, account: str, earlier: Sequence[Post]) -> list[Post]:
    """Those of the posts that their audience can still see, as they now read, in order.

    Pass the best first, since any beyond `MOST` are left out. So are all, if the platform cannot
    be reached. What is found deleted or edited is stored. An adapter with no `audit` is trusted.
    """
    if account not in loop.accounts:
        return []
    if not (earlier and can_confirm(loop, account)):
        return list(earlier)
    asked = list({post.id: post for post in earlier}.values())[:MOST]
    written = [post for post in asked if not post.id.startswith(PRESSED)]
    try:
        async with asyncio.timeout(_PATIENCE):
            news = await loop.call(loop.accounts[account].adapter.audit(written))
    except (PlatformError, TimeoutError) as error:
        log.info("%s: earlier posts are left out, unconfirmed: %s", account, loop.describe(error))
        return []
    if news.posts or news.deleted or news.closed_channels or news.closed_threads:
        await loop.ledger.write(ingest, loop, account, news, False)
    stored = await loop.ledger.read(posts.known, account, [post.id for post in asked])
    edited = {post.id: post for post in news.posts}
    return [
        now
        for post in asked
        if stored.get(post.id, post) is not None  # else the ledger has it as deleted
        and (now := edited.get(post.id, post)).audience in (PUBLIC, post.audience)
        and not news.closes(now)
        and post.id not in news.unconfirmed
    ]


def can_confirm(loop: Loop, account: str) -> bool:
    return type(loop.accounts[account].adapter).audit is not Adapter.audit
