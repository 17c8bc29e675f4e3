"""Open an ad hoc inquiry, for a requester who may, and pick up questions left unanswered."""

from collections.abc import Sequence

from msgspec.structs import replace

from askbot.contracts.desk import Request
from askbot.contracts.errors import InputError, NotAllowed, no_such
from askbot.contracts.records import PUBLIC, Post, Who
from askbot.contracts.time import DAY
from askbot.contracts.views import InquiryState
from askbot.contracts.wording import clip, without_leading_mentions
from askbot.history import History
from askbot.ledger import Connection, inquiries, people, posts, replies
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import REMOVED, Brief, Inquiry
from askbot.loop.ask.notes import profile, requesters_place, under
from askbot.loop.context import Loop, digest, log
from askbot.loop.monitor.watch import in_channels
from askbot.loop.synthesize import report
from askbot.reading.requests import is_request, may_be_request

from . import lifecycle, programs, validation
from .campaigns import most_asks
from .revision import LONGEST_CONTEXT, topic_of

ASKS_PER_REPLY = 4
_MOST_TRIED = 2  # times its ceiling on asks, after which a request offers nobody else
TIME_TO_DECIDE = DAY  # for a requester who is shown earlier answers or a shortlist
OPERATORS_OWN = "operator"  # the audience of the operator's own requests


def open_request(db: Connection, loop: Loop, request: Request, after: float = 0.0) -> int:
    """With `after`, it waits that long for someone to answer without the bot."""
    now, requester = loop.clock(), request.requester
    home = requester.account if requester else ""
    source = programs.audience_of(request.program) if request.program else home
    key = f"request/{source}/{request.key}"
    if existing := inquiries.with_key(db, key):
        edited = existing.brief.question != request.question.strip()
        if request.program and edited and existing.audience != REMOVED:
            raise InputError("Idempotency-Key: it has been used for another question")
        if existing.state != "waiting" or (after and not edited):
            return existing.id
        inquiries.remove(db, existing.id)
    if requester and not after:
        check_requester(db, loop, requester)
    brief = _brief(db, loop, request, home)
    if request.program:
        brief = programs.with_key_rules(db, loop, request, brief)
    ready: InquiryState = "shortlisted" if brief.confirm else "open"
    inquiry = Inquiry(
        key=key,
        topic=topic_of(brief),
        account=home,
        requester=requester,
        audience=_audience(request),
        brief=brief,
        state="waiting" if after else "new" if request.look_first else ready,
        opened_at=now,
        deadline=now + after + (TIME_TO_DECIDE if brief.confirm else brief.within),
        due_at=now + after,
    )
    inquiry = lifecycle.add(db, validation.checked(loop, inquiry))
    if not after:
        log.info("inquiry %d opened: a request", inquiry.id)
        if inquiry.state != "shortlisted":  # that card waits for its list
            report.to_requester(db, loop, Case(inquiry, [], []))
    return inquiry.id


def unopened(db: Connection, loop: Loop, request: Request) -> Case:
    """The request as it would be opened, to see whom it would go to."""
    brief, now = _brief(db, loop, request, ""), loop.clock()
    return Case(
        Inquiry(
            key="",
            topic="",
            account="",
            brief=brief,
            state="new",
            opened_at=now,
            deadline=now,
            due_at=None,
        ),
        [],
        [],
    )


def offer_others(db: Connection, loop: Loop, case: Case) -> None:
    """Open the same request again, as a shortlist of people who have not been asked it."""
    before, now, place = case.inquiry, loop.clock(), requesters_place(case)
    home = loop.accounts.get(before.account)
    if not (home and home.adapter.rules.recruits and place and before.audience != REMOVED):
        return
    if inquiries.with_key(db, key := f"{before.key}/others"):
        return
    tried = {*before.brief.not_asked, *(ask.who for ask in case.asks if ask.who)}
    tried |= {reply.who for reply in case.replies}
    if len(tried) > _MOST_TRIED * before.brief.max_asks:
        return
    brief = replace(
        before.brief,
        confirm=True,
        place=replace(place, audience=before.brief.place.audience if before.brief.place else ""),
        people=(),
        follows=None,
        not_asked=tuple(sorted(tried)),
        summary=None,
        recheck=False,
        thanked=False,
    )
    inquiry = Inquiry(
        key=key,
        topic=before.topic,
        account=before.account,
        requester=before.requester,
        audience=before.audience,
        brief=brief,
        state="shortlisted",
        opened_at=now,
        deadline=now + TIME_TO_DECIDE,
        due_at=now,
    )
    lifecycle.add(db, inquiry)


def check_requester(db: Connection, loop: Loop, requester: Who) -> None:
    allowed, now = loop.settings.requests, loop.clock()
    person = profile(db, requester)
    if person.is_bot or (person.guest and not allowed.allow_guests):
        raise NotAllowed("Sorry, only full members of this community can have me ask people.")
    made = inquiries.count_requests(db, people.identities(db, requester), now - DAY)
    if made >= allowed.per_person_per_day:
        raise NotAllowed(
            f"Sorry, I take {allowed.per_person_per_day} requests a day from each person. "
            "Please try again tomorrow."
        )


def _brief(db: Connection, loop: Loop, request: Request, home: str) -> Brief:
    defaults = loop.settings.requests
    answer, strategy = request.answer or defaults.answer, request.strategy or defaults.strategy
    want = defaults.want if request.want is None else request.want
    within = defaults.within if request.within is None else request.within
    shortlist = bool(home and request.place and loop.accounts[home].adapter.rules.shows_shortlist)
    heard = replies.of_posts(db, home, [request.origin]) if request.origin else []
    origin = heard[0].post if heard else posts.get(db, home, request.origin)
    parent = posts.get(db, home, request.context_post)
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
        confirm=defaults.confirm and shortlist,
        place=request.place,
        channel=request.place.channel if request.place else request.channel,
        origin=request.origin,
        author=request.author or (request.requester.person if request.requester else None),
        hidden=tuple(request.hidden or filter(None, [request.origin])),
        origin_digest=digest(origin.text) if origin else None,
        context=request.context.strip(),
        context_post=request.context_post,
        people=tuple(request.people),
        not_asked=(Who(home, parent.author),) if parent else (),
        follows=request.follows,
        attachments=tuple(request.attachments),
    )


def _accounts(loop: Loop, request: Request, home: str) -> tuple[str, ...]:
    """Where people are looked for. A question from the open internet stays where it was put."""
    allowed = loop.settings.requests.accounts or ((home,) if home else tuple(loop.accounts))
    if home and (rules := loop.accounts[home].adapter.rules).open_to_all:
        if home not in allowed and rules.recruits:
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
        return programs.audience_of(request.program) if request.program else OPERATORS_OWN
    if request.place is None or request.place.direct:
        return f"direct/{request.requester.person}"
    return request.place.audience


def request_in(db: Connection, account: str, post: Post, earlier: Case | None = None) -> Request:
    """The request that a post makes, to be answered under it.

    In the thread of an `earlier` request it is a follow-up, and goes first to those who answered.
    """
    place = replace(under(post), thread=post.thread or post.id, audience=post.audience)
    request = Request(
        key=post.id,
        question=without_leading_mentions(post.text) if post.to_bot else post.text,
        requester=Who(account, post.author),
        place=place,
        origin=post.id,
        attachments=post.attachments,
    )
    if earlier and earlier.inquiry.audience != REMOVED:
        answered = dict.fromkeys(r.who for r in earlier.replies if r.reading and not r.excluded)
        brief = earlier.inquiry.brief
        request = replace(request, context=brief.question, context_post=brief.origin)
        request = replace(request, follows=earlier.inquiry.id)
        return (
            replace(request, people=[*answered], want=1, look_first=False) if answered else request
        )
    if parent := parent_of(db, account, post):
        return replace(
            request,
            context=clip(without_leading_mentions(parent.text), LONGEST_CONTEXT),
            context_post=parent.id,
            hidden=(post.id, parent.id),
            attachments=(*post.attachments, *parent.attachments),
        )
    return request


def parent_of(db: Connection, account: str, post: Post) -> Post | None:
    """The message that a post was written under, if it is public or its author's own."""
    for parent_id in (post.reply_to, post.thread):
        parent = posts.get(db, account, parent_id) if parent_id != post.id else None
        if (
            parent
            and not parent.to_bot
            and (parent.audience == PUBLIC or parent.author == post.author)
        ):
            return parent
    return None


def notice_questions(db: Connection, loop: Loop, account: str, new: Sequence[Post]) -> None:
    """Channel mode (Soulier et al., section 5.2): start the clock on each likely request.

    This holds the ledger's lock, so the reader has its say later, in `still_needs_help`.
    """
    pick_up = loop.settings.requests.pick_up
    if not pick_up.channels or not loop.accounts[account].adapter.rules.volunteers:
        return
    channels = frozenset(channel.removeprefix("#").casefold() for channel in pick_up.channels)
    for post in new:
        wait = post.created_at + pick_up.after - loop.clock()
        watched = post.audience == PUBLIC and in_channels(post, channels)
        if wait > 0 and watched and may_be_request(post):
            try:
                open_request(db, loop, request_in(db, account, post), after=wait)
            except (InputError, NotAllowed) as refusal:
                log.info("%s: a question was not picked up: %s", account, refusal)


def still_needs_help(history: History, inquiry: Inquiry, now: float) -> bool:
    """Is a waiting post a real request, which nobody has taken up? It runs the reader."""
    post = history.get(inquiry.brief.origin or "")
    return bool(post and not _was_taken_up(history, inquiry, now) and is_request(post, history))


def _was_taken_up(history: History, inquiry: Inquiry, now: float) -> bool:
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
