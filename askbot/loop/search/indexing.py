"""Give threads their vectors, newest first, while the bot works.

Every process holds the vectors in memory. It embeds only those that the ledger lacks.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from askbot.contracts.encoder import Encoder
from askbot.contracts.time import HOUR
from askbot.history import History
from askbot.history.threads import Passage, embed_to_store, threads_of
from askbot.ledger import Connection, LedgerUnavailable, accounts, inquiries, posts, vectors
from askbot.ledger.rows import Indexing
from askbot.loop.context import Loop, log

from . import past_requests

TRY_AGAIN_AFTER = HOUR  # an encoder that failed
_IDLE = 5.0  # seconds between looks for new posts
_WAIT_FOR_ENCODER = 5.0  # after which a search goes by words
_BEFORE_A_SEARCH = 0.5  # seconds of indexing, so that the latest posts are found by meaning
_TO_FINISH = 3.0  # for the step in hand, when the bot stops
_FEWEST, _MOST = 8, 1024  # threads in a step
_TEXTS = 100  # embedded in a step


async def keep_indexing(loop: Loop) -> None:
    """Runs until it is cancelled."""
    while True:
        step = asyncio.ensure_future(_step_each(loop))
        try:
            busy = await asyncio.shield(step)
        except asyncio.CancelledError:  # a model that is running when Python exits aborts it
            await asyncio.wait([step], timeout=_TO_FINISH)
            step.cancel()
            raise
        if not busy:
            await asyncio.sleep(_IDLE)


async def _step_each(loop: Loop) -> bool:
    try:
        await load_encoder(loop)
        return any([await _step(loop, name) for name in (*loop.accounts, vectors.REQUESTS)])
    except Exception as error:  # if this task ended, nothing more would be indexed
        if not isinstance(error, LedgerUnavailable):
            log.error("indexing failed, and will be tried again: %s", loop.describe(error))
        return False


async def catch_up(loop: Loop, names: Sequence[str]) -> None:
    """Before a search of those accounts. On a simulated clock this is all the indexing there is."""
    await load_encoder(loop, None if loop.inline else _WAIT_FOR_ENCODER)
    for name in names:
        until = time.monotonic() + _BEFORE_A_SEARCH
        while await _step(loop, name) and (loop.inline or time.monotonic() < until):
            pass


async def load_encoder(loop: Loop, patience: float | None = None) -> None:
    search = loop.search
    if not search.encoder or search.model or loop.clock() < search.failed_at + TRY_AGAIN_AFTER:
        return
    if search.loading is None or search.loading.done():
        search.loading = asyncio.create_task(_load(loop, search.encoder))
    await asyncio.wait([search.loading], timeout=patience)


async def _load(loop: Loop, encoder: Encoder) -> None:
    try:
        loop.search.model = await loop.compute(encoder.load, "encoder")
        loop.search.problem = None
    except Exception as error:
        give_up(loop, error)


def give_up(loop: Loop, error: Exception) -> None:
    """The encoder failed. Search goes by words until it is tried again."""
    search, problem = loop.search, loop.describe(error)
    if problem != search.problem:
        log.warning("searching by words alone: %s", problem)
    search.model, search.problem, search.failed_at = None, problem, loop.clock()


def history_of(loop: Loop, name: str) -> AbstractAsyncContextManager[History]:
    source = loop.search.requests if name == vectors.REQUESTS else loop.accounts[name].cache
    return source.history(loop.clock())


async def _step(loop: Loop, name: str) -> bool:
    """Index some of the newest threads that wait. False if there were none."""
    search = loop.search
    encoder, model = search.encoder if search.model else None, search.model or ""
    if encoder is None:
        if search.encoder:
            async with history_of(loop, name) as history:
                history.use_encoder(None)
        await _report(loop, name, Indexing(problem=search.problem))
        return False

    def waiting(history: History) -> tuple[list[int], list[Passage], Indexing]:
        if history.encoder is not encoder:
            history.use_encoder(encoder)
        threads = threads_of(history)
        chosen = threads.waiting(search.batch.get(name, _FEWEST))
        return chosen, [p for t in chosen for p in threads.passages(t)], Indexing(*threads.progress)

    async with history_of(loop, name) as history:
        chosen, passages, progress = await loop.compute(lambda: waiting(history))
        indexed = threads_of(history)
    await _report(loop, name, progress)
    if not chosen:
        return False
    found = await loop.ledger.read(vectors.known, model, {p.digest for p in passages})
    if new := [passage for passage in passages if passage.digest not in found][:_TEXTS]:
        try:
            found |= await loop.compute(lambda: embed_to_store(encoder, new), "encoder")
        except Exception as error:
            give_up(loop, error)
            return True
        await loop.ledger.write(_store, name, model, new, found)
    # After a restart the ledger has them all, so steps grow.
    search.batch[name] = _FEWEST if new else min(4 * search.batch.get(name, _FEWEST), _MOST)
    async with history_of(loop, name) as history:

        def fill() -> None:
            if threads_of(history) is indexed:  # else the threads have been numbered anew
                indexed.fill(chosen, found)

        await loop.compute(fill)
    return True


def _store(
    db: Connection, name: str, model: str, new: Sequence[Passage], found: dict[str, bytes]
) -> None:
    """All but those whose words were edited or erased while they were being embedded."""
    sources = {post.id: post for p in new for post in (p.post, p.opener) if post}
    if name == vectors.REQUESTS:
        numbers = {past_requests.number_of(post.thread or "") for post in sources.values()}
        threads = (past_requests.as_thread(inquiries.load(db, number)) for number in numbers)
        standing = {
            post.id for thread in threads for post in thread if sources.get(post.id) == post
        }
    else:
        standing = {key for key, p in posts.known(db, name, sources).items() if sources[key] == p}
    rows = []
    for passage in new:
        post, first = passage.post, passage.opener or passage.post
        opener = post.thread if name == vectors.REQUESTS else first.id if passage.opener else None
        if {post.id, first.id} <= standing:
            row = name, post.id, model, passage.digest, opener, first.created_at
            rows.append(vectors.Vector(*row, found[passage.digest]))
    vectors.store(db, rows)


async def _report(loop: Loop, name: str, progress: Indexing) -> None:
    """For `status`. Past requests are few, and belong to no account."""
    if name != vectors.REQUESTS and loop.search.reported.get(name) != progress:
        await loop.ledger.write(accounts.report_indexing, name, progress)
        loop.search.reported[name] = progress
