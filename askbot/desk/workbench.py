"""The three panels of Mahmud et al., Figure 3: matching posts, one person, and the question."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from askbot.contracts.errors import InputError
from askbot.contracts.records import Person, Post, Who
from askbot.contracts.strategy import Pick
from askbot.contracts.time import WEEK
from askbot.contracts.views import AskView
from askbot.ledger import Connection, inquiries, listings
from askbot.ledger.posts import Match
from askbot.ledger.rows import Inquiry
from askbot.ledger.views import ask_view
from askbot.loop.ask import compose
from askbot.loop.ask.gate import About, Gate
from askbot.loop.context import Loop
from askbot.loop.inquiry.validation import check_question
from askbot.loop.recommend.eligibility import barred
from askbot.loop.recommend.pool import without_profiling

from .deciding import no_room
from .review import ask_digest, hold_up

STREAM = 30
RECENT_POSTS = 5


class Selection(NamedTuple):
    """A post in the stream."""

    campaign: str
    subject: str
    post: str


class Candidate(Struct, frozen=True):
    campaign: str
    subject: str
    post: Post
    person: Person
    chance: float  # of a reply within the campaign's time
    stopped: bool


class Portrait(Struct, frozen=True, kw_only=True):
    candidate: Candidate
    account: str
    within: float
    reasons: list[str]
    profiled: bool  # if not, the platform allows only the matching post to be used
    recent: list[Post]
    rhythm: list[int]  # their posts in each hour of their own day
    local_time: datetime
    asks_this_week: int
    weekly_limit: int
    topics: list[str]  # that they would like to be asked about


class Composer(Struct, frozen=True, kw_only=True):
    inquiry: Inquiry
    earlier: AskView | None  # this inquiry's ask of them: proposed, sent or dropped
    seen: str  # the digest of the message before any edit
    question: str
    text: str  # the whole message; empty if the question will not do
    length: int  # as the platform counts
    max_length: int
    as_draft: bool
    problem: str | None  # with the question
    obstacle: str | None  # why they cannot be asked now


async def stream(loop: Loop, campaign: str | None) -> list[Candidate]:
    """The latest matching posts of one campaign, or of all. None is by someone who opted out."""
    campaigns, now = loop.settings.campaigns, loop.clock()
    names = [name for name in campaigns if campaign in (None, name)]
    topics = [(name, s) for name in names for s in campaigns[name].subjects]
    matches = await loop.ledger.read(listings.latest_matches, topics, now - WEEK, STREAM)
    found: list[Candidate] = []
    for name in names:
        if theirs := [match for match in matches if match.campaign == name]:
            found += [portrait.candidate for portrait in await _assess(loop, name, theirs)]
    found = [candidate for candidate in found if not candidate.stopped]
    return sorted(found, key=lambda candidate: -candidate.post.created_at)


async def portrait(loop: Loop, chosen: Selection) -> Portrait | None:
    """None if the post is gone, or does not match."""
    if chosen.campaign not in loop.settings.campaigns:
        return None
    match = Match(chosen.campaign, chosen.subject, 0.0, chosen.post)
    return next(iter(await _assess(loop, chosen.campaign, [match], in_full=True)), None)


async def _assess(
    loop: Loop, name: str, matches: Sequence[Match], in_full: bool = False
) -> list[Portrait]:
    """Seen as a strategy would see them: the same model, and no more of their history."""
    campaign, now = loop.settings.campaigns[name], loop.clock()
    account = loop.accounts[campaign.account]
    async with account.cache.history(now) as history:
        found = [
            (match.subject, post)
            for match in matches
            if (post := history.get(match.post))
            and (name, match.subject) in account.watcher.match(post)
        ]
        if not found:
            return []
        ids = [post.author for _, post in found]
        gate = await loop.ledger.read(Gate, loop.settings, account.name, set(ids), now)

        def assess() -> list[Portrait]:
            seen = view = history.as_of(now, history.audiences.names)
            if not (profiling := account.adapter.rules.profiling):
                seen = without_profiling(view, {post.author: post for _, post in found[::-1]}, gate)
            forecast = account.cache.model.forecast(seen, ids, now, [p.channel for _, p in found])
            chances, portraits = forecast.within(campaign.within).tolist(), []
            for index, (subject, post) in enumerate(found):
                person, standing = view.person(post.author), gate.standing(post.author)
                stopped = standing.stopped_at is not None
                theirs = seen.posts_by(person.id) if in_full else []
                portraits.append(
                    Portrait(
                        candidate=Candidate(name, subject, post, person, chances[index], stopped),
                        account=account.name,
                        within=campaign.within,
                        reasons=forecast.reasons(index) if in_full else [],
                        profiled=profiling or standing.opted_in,
                        recent=[p for p in theirs[::-1] if p.id != post.id][:RECENT_POSTS],
                        rhythm=_rhythm(theirs, gate.local_time(person)),
                        local_time=gate.local_time(person),
                        asks_this_week=standing.load(now, with_pending=False),
                        weekly_limit=gate.weekly_limit(person.id),
                        topics=[t for consent in standing.consents for t in consent.topics],
                    )
                )
            return portraits

        return await loop.compute(assess)


def _rhythm(posts: Sequence[Post], local: datetime) -> list[int]:
    hours = Counter(datetime.fromtimestamp(post.created_at, local.tzinfo).hour for post in posts)
    return [hours[hour] for hour in range(24)]


def composer(
    db: Connection, loop: Loop, candidate: Candidate, question: str | None = None
) -> Composer | None:
    """What asking them would send. None if no inquiry on the subject is open."""
    now, person, post = loop.clock(), candidate.person, candidate.post
    latest = listings.series(db, candidate.campaign, candidate.subject, 1)
    case = inquiries.load(db, latest[0].id) if latest else None
    if case is None or case.inquiry.state != "open" or now >= case.inquiry.deadline:
        return None
    inquiry = case.inquiry
    account = loop.accounts[loop.settings.campaigns[candidate.campaign].account]
    who = Who(account.name, person.id)
    gate = Gate(db, loop.settings, account.name, [person.id], now)
    earlier = next((row for row in case.asks if row.who == who), None)
    recipient = compose.Recipient(
        account=account.name, person=person, pick=Pick(person.id, ""), why="posted", post=post
    )
    proposed = earlier if earlier and earlier.state == "proposed" else None
    if proposed:  # it must not count against itself
        barrier = gate.bars_asking(
            person,
            About(inquiry.id, inquiry.topic, post.id, question=inquiry.brief.question),
            False,
        )
        obstacle = barrier.reason if barrier else None
    else:
        obstacle = barred(loop, gate, inquiry, person, post)
    worded, message, problem, seen = inquiry.brief.question, None, None, ""
    try:
        worded, message = (
            (proposed.question, proposed.message)
            if proposed
            else compose.compose(db, loop, inquiry, recipient)
        )
        seen = ask_digest(message)
        if question is not None and proposed:
            _, message = compose.reworded(db, loop, inquiry, proposed, check_question(question))
        elif question is not None:
            recipient.question = check_question(question)
            _, message = compose.compose(db, loop, inquiry, recipient)
    except InputError as error:
        message, problem = None, str(error)
    rules = account.adapter.rules
    return Composer(
        inquiry=inquiry,
        earlier=ask_view(earlier, {who: person}) if earlier else None,
        seen=seen,
        question=worded,
        text=message.plain if message else "",
        length=account.adapter.measure(message) if message else 0,
        max_length=rules.max_length,
        as_draft=not (rules.unprompted or post.to_bot),
        problem=problem,
        obstacle=obstacle or no_room(case) or hold_up(db, loop, account.name, candidate.campaign),
    )
