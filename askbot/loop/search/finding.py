"""Search earlier threads and past requests for one audience, remembering what worked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from askbot.contracts.adapter import Batch
from askbot.contracts.errors import PlatformError
from askbot.contracts.records import PUBLIC, Post
from askbot.history import HistoryView
from askbot.history.search import BEHIND_THE_BEST, Found, search
from askbot.ledger import Connection, inquiries, vectors
from askbot.loop.chat.judging import answers_it
from askbot.loop.context import Loop, log
from askbot.loop.monitor.store import ingest
from askbot.loop.privacy import visibility

from . import indexing, past_requests
from .verdicts import Said, reusable

_SPARE = 3  # more threads than are wanted, since some turn out to be unusable
_MOST_REPLIES = visibility.MOST  # of one request; an answer may come in several messages
_NEARLY_AS_CLOSE = 0.7  # of the best closeness; "helpful" lifts no thread that is further off


@dataclass(frozen=True)
class Viewer:
    """Those who will see the results."""

    account: str  # empty for the operator
    audience: str = PUBLIC  # they see its posts and requests too
    hidden: Collection[str] = ()  # posts on their account to leave out, such as the question


@dataclass(frozen=True)
class Hit:
    """An earlier thread, or a past request."""

    account: str
    question: Post  # the thread's first post, or one that stands for the request
    answers: tuple[Said, ...]
    closeness: float
    score: float
    sure: bool
    request: int | None = None
    helpful: bool = False


async def find(
    loop: Loop, question: str, viewer: Viewer, accounts: Sequence[str], limit: int = 3
) -> list[Hit]:
    """Best first. Each post was confirmed with its platform just now."""
    names = [name for name in dict.fromkeys(accounts) if loop.may_read(viewer.account, name)]
    for name in names:
        await _ask_platform(loop, name, question, viewer)
    await indexing.catch_up(loop, [*names, vectors.REQUESTS])
    hits = []
    for name in (vectors.REQUESTS, *names):
        found = await _search(loop, name, question, viewer, limit + _SPARE)
        read = _from_requests if name == vectors.REQUESTS else _from_threads
        hits += await loop.ledger.read(read, name, found)
    hits = await _confirmed(loop, _ranked(hits)[: limit + _SPARE], limit)
    return await judge(loop, question, hits)


async def judge(loop: Loop, question: str, hits: list[Hit]) -> list[Hit]:
    """The sure hits first. A chat model, if there is one, has the last word on the closest."""
    if hits and hits[0].request is None and loop.chat_may_read([hits[0].account]):
        best, said = hits[0], [one.text for one in hits[0].answers]
        if all(
            post.audience == PUBLIC for post in (best.question, *(s.post for s in best.answers))
        ):
            sure = await answers_it(loop, question, best.question.text, said)
            hits = [best if sure is None else replace(best, sure=sure), *hits[1:]]
    return sorted(hits, key=lambda hit: not hit.sure)


async def _ask_platform(loop: Loop, name: str, question: str, viewer: Viewer) -> None:
    """Its own search reaches further back. A private question is not typed into another's."""
    if viewer.audience == PUBLIC or viewer.account in (name, ""):
        try:
            if posts := await loop.call(loop.accounts[name].adapter.search(question)):
                await loop.ledger.write(ingest, loop, name, Batch(posts=posts), False)
        except PlatformError as error:
            log.info("%s: search failed: %s", name, loop.describe(error))


async def _search(loop: Loop, name: str, question: str, viewer: Viewer, limit: int) -> list[Found]:
    async with indexing.history_of(loop, name) as history:

        def view() -> HistoryView:
            now = loop.clock()
            if name == vectors.REQUESTS:
                return history.as_of(now, _readable_requests(loop, viewer))
            if viewer.account in (name, ""):
                return history.as_of(now, [viewer.audience], without=viewer.hidden)
            return history.as_of(now)

        if history.encoder:
            try:
                return await loop.compute(lambda: search(view(), question, limit), "encoder")
            except Exception as error:
                indexing.give_up(loop, error)
                history.use_encoder(None)
        return await loop.compute(lambda: search(view(), question, limit))


def _readable_requests(loop: Loop, viewer: Viewer) -> list[str]:
    """Those who replied were told that the request's audience would see it, and no more."""
    public = [(name, PUBLIC) for name in loop.accounts if loop.may_read(viewer.account, name)]
    places = [*public, (viewer.account, viewer.audience)]
    return [past_requests.audience_of(*place) for place in places]


def _from_requests(db: Connection, _: str, found: Sequence[Found]) -> list[Hit]:
    hits = []
    for one in found:
        if case := inquiries.load(db, past_requests.number_of(one.thread)):
            said = [Said(r.account, r.post, r.text) for r in past_requests.reusable_replies(case)]
            hit = _hit(case.inquiry.account, one, reusable(db, said)[:_MOST_REPLIES])
            hits.append(replace(hit, request=case.inquiry.id, helpful=bool(case.inquiry.helpful)))
    return [hit for hit in hits if hit.answers]


def _from_threads(db: Connection, account: str, found: Sequence[Found]) -> list[Hit]:
    hits = []
    for one in found:
        answers = reusable(db, [Said(account, post, post.text) for post in one.answers])
        answered = any(said.post.author != one.opener.author for said in answers)
        hits.append(replace(_hit(account, one, answers), sure=one.sure and answered))
    return [hit for hit in hits if hit.answers]


def _hit(account: str, found: Found, answers: tuple[Said, ...]) -> Hit:
    return Hit(account, found.opener, answers, found.closeness, found.score, found.sure)


def _ranked(hits: list[Hit]) -> list[Hit]:
    """Sure ones first, the latest answered ahead; in each group, helpful ones first.

    No answer is listed twice.
    """
    best = max((hit.closeness for hit in hits), default=0.0)

    def order(hit: Hit) -> tuple[bool, bool, float, float]:
        proven = hit.helpful and (hit.sure or hit.closeness >= _NEARLY_AS_CLOSE * best)
        latest = max(said.post.created_at for said in hit.answers) if hit.sure else 0
        return not hit.sure, not proven, -latest, -hit.score

    ranked, seen = [], set[tuple[str, str]]()
    for hit in sorted(hits, key=order):
        posts = {(said.account, said.post.id) for said in hit.answers}
        if (hit.sure or hit.closeness >= BEHIND_THE_BEST * best) and not posts & seen:
            ranked.append(hit)
            seen |= posts
    return ranked


async def _confirmed(loop: Loop, hits: list[Hit], limit: int) -> list[Hit]:
    """The first `limit` that their platforms still show as they were found."""
    kept: list[Hit] = []
    for hit in hits:
        if len(kept) == limit:
            break
        wanted = [(said.account, said.post) for said in hit.answers]
        wanted += [(hit.account, hit.question)] * (hit.request is None)
        shown = set()
        for account in dict.fromkeys(account for account, _ in wanted):
            posts = [post for its, post in wanted if its == account]
            now = await visibility.still_visible(loop, account, posts)
            shown |= {(account, post.id, post.text) for post in now}
        answers = tuple(s for s in hit.answers if (s.account, s.post.id, s.post.text) in shown)
        if answers and (hit.request or (hit.account, hit.question.id, hit.question.text) in shown):
            kept.append(replace(hit, answers=answers))
    return kept
