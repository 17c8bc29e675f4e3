"""Open an ad hoc inquiry, for a requester who may, and pick up questions left unanswered."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from askbot.contracts.desk import Request
from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.messages import START_PHRASE
from askbot.contracts.records import PUBLIC, Post, Who
from askbot.contracts.time import DAY
from askbot.contracts.views import InquiryState
from askbot.history import History
from askbot.history.questions import is_real_question
from askbot.ledger import Connection, inquiries, people
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Brief, Inquiry
from askbot.loop.ask.gate import Gate
from askbot.loop.ask.notes import profile, under
from askbot.loop.context import Loop, digest, log
from askbot.loop.monitor.watch import in_channels
from askbot.loop.synthesize import report

from . import lifecycle, validation
from .campaigns import most_asks

ASKS_PER_REPLY = 4
TIME_TO_DECIDE = DAY  # for a requester who is shown earlier answers or a shortlist
OPERATORS_OWN = "operator"  # the audience of the operator's own requests


def open_request(db: Connection, loop: Loop, request: Request, after: float = 0.0) -> int:
    """With `after`, it waits that long for someone to answer without the bot."""
    now, requester = loop.clock(), request.requester
    home = requester.account if requester else ""
    if existing := inquiries.with_key(db, key := f"request/{home}/{request.key}"):
        edited = existing.brief.question != request.question.strip()
        if existing.state != "waiting" or (after and not edited):
            return existing.id
        inquiries.remove(db, existing.id)
    if requester and not after:
        check_requester(db, loop, requester)
    brief = _brief(loop, request, home)
    ready: InquiryState = "shortlisted" if brief.confirm else "open"
    inquiry = Inquiry(
        key=key,
        topic=topic_of(brief.question),
        account=home,
        requester=requester,
        audience=_audience(request),
        brief=brief,
        state="waiting" if after else "new" if request.look_first else ready,
        opened_at=now,
        deadline=now + after + (TIME_TO_DECIDE if brief.confirm else brief.within),
        due_at=now + after,
    )
    validation.check(loop, inquiry)
    inquiry = lifecycle.add(db, inquiry)
    if not after:
        log.info("inquiry %d opened: a request", inquiry.id)
        report.to_requester(db, loop, Case(inquiry, [], []))
    return inquiry.id


def topic_of(question: str) -> str:
    return digest(*re.findall(r"\w+", question.casefold()))


def check_requester(db: Connection, loop: Loop, requester: Who) -> None:
    allowed, now = loop.settings.requests, loop.clock()
    person = profile(db, requester)
    standing = Gate(db, loop.settings, requester.account, [person.id], now).standing(person.id)
    if standing.stopped_at is not None:
        raise NotAllowed(
            "You asked me to stop writing to you, so I could not bring you the answer. "
            f'To undo that, tell me "{START_PHRASE}".'
        )
    if person.is_bot or (person.guest and not allowed.allow_guests):
        raise NotAllowed("Sorry, only full members of this community can have me ask people.")
    made = inquiries.count_requests(db, people.identities(db, requester), now - DAY)
    if made >= allowed.per_person_per_day:
        raise NotAllowed(
            f"Sorry, I take {allowed.per_person_per_day} requests a day from each person. "
            "Please try again tomorrow."
        )


def _brief(loop: Loop, request: Request, home: str) -> Brief:
    defaults = loop.settings.requests
    answer, strategy = request.answer or defaults.answer, request.strategy or defaults.strategy
    want = defaults.want if request.want is None else request.want
    within = defaults.within if request.within is None else request.within
    buttons = bool(home and request.place and loop.accounts[home].adapter.rules.buttons)
    return Brief(
        question=request.question.strip(),
        accounts=_accounts(loop, request, home),
        answer=loop.plugins.store("answers", answer, "answer"),
        strategy=loop.plugins.store("strategies", strategy, "strategy"),
        want=want,
        within=within,
        max_asks=most_asks(defaults, strategy, want, ASKS_PER_REPLY)
        if request.max_asks is None
        else request.max_asks,
        choices=tuple(request.choices or defaults.choices),
        fresh=defaults.active_within,
        thank=defaults.thank,
        confirm=defaults.confirm and buttons,
        place=request.place,
        channel=request.place.channel if request.place else request.channel,
        origin=request.origin,
        author=request.author or (request.requester.person if request.requester else None),
        hidden=tuple(request.hidden or filter(None, [request.origin])),
    )


def _accounts(loop: Loop, request: Request, home: str) -> tuple[str, ...]:
    """Where people are looked for. A question from the open internet stays where it was put."""
    allowed = loop.settings.requests.accounts or ((home,) if home else tuple(loop.accounts))
    if home and (rules := loop.accounts[home].adapter.rules).open_to_all:
        if home not in allowed and rules.unprompted:
            raise NotAllowed("Sorry, I don't take questions here.")
        allowed = (home,)
    for account in request.accounts or ():
        if account not in (choices := allowed if home else loop.accounts):
            raise InputError(no_such("account", account, choices))
    if not allowed:
        raise InputError("there is no account to ask on; add one under [accounts]")
    return tuple(request.accounts or allowed)


def _audience(request: Request) -> str:
    if request.requester is None:
        return OPERATORS_OWN
    if request.place is None or request.place.direct:
        return f"direct/{request.requester.person}"
    return request.place.audience


def request_in(account: str, post: Post, question: str) -> Request:
    """The request that a post makes, to be answered under it."""
    place = replace(under(post), thread=post.thread or post.id, audience=post.audience)
    requester = Who(account, post.author)
    return Request(key=post.id, question=question, requester=requester, place=place, origin=post.id)


def notice_questions(db: Connection, loop: Loop, account: str, new: Sequence[Post]) -> None:
    """Channel mode (Soulier et al., section 5.2): start the clock on each real question."""
    pick_up = loop.settings.requests.pick_up
    if not pick_up.channels or not loop.accounts[account].adapter.rules.unprompted:
        return
    channels = frozenset(channel.removeprefix("#").casefold() for channel in pick_up.channels)
    for post in new:
        wait = post.created_at + pick_up.after - loop.clock()
        opens = post.thread in (None, post.id) and not (
            post.to_bot or post.mentions or post.reply_to
        )
        watched = post.audience == PUBLIC and in_channels(post, channels)
        if wait > 0 and opens and watched and is_real_question(post.text):
            try:
                open_request(db, loop, request_in(account, post, post.text), after=wait)
            except (InputError, NotAllowed) as refusal:
                log.info("%s: a question was not picked up: %s", account, refusal)


def was_taken_up(history: History, inquiry: Inquiry, now: float) -> bool:
    """Has a waiting question been answered, deleted or edited away in the meantime?"""
    view, author = history.as_of(now), inquiry.brief.author
    question = view.post(inquiry.brief.origin or "")
    if question is None or question.text.strip() != inquiry.brief.question:
        return True
    mentions = view.gather(
        history.by_mention, history.authors.of([question.author]), since=question.created_at
    )
    to_author = [post for post in view.posts(mentions.rows) if post.channel == question.channel]
    return any(post.author != author for post in (*view.thread(question.id), *to_author))
