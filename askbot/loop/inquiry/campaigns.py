"""Open a campaign's inquiries: on its schedule, or at the first matching post on a subject."""

from collections.abc import Sequence
from typing import Any

from askbot.config.plugins import load_strategy
from askbot.config.schedule import Schedule
from askbot.config.settings import Goal
from askbot.contracts.messages import plain
from askbot.ledger import Connection, inquiries, pauses, posts, timers
from askbot.ledger.posts import Match
from askbot.ledger.rows import Brief, Inquiry
from askbot.loop.ask import compose
from askbot.loop.ask.gate import campaign_topic
from askbot.loop.context import Loop, log
from askbot.loop.synthesize import deliver
from askbot.writing.asks import campaign_question

from . import lifecycle, validation

EVERYONE = 1_000_000  # the ceiling on asks, where a whole audience is polled
ASKS_PER_REPLY = 6  # an inquiry's ceiling, unless `max_asks` sets one


def most_asks(goal: Goal, strategy: Any, want: int, per_reply: int = ASKS_PER_REPLY) -> int:
    """A strategy that names its own size, `k`, gets it."""
    return goal.max_asks or getattr(load_strategy(strategy), "k", None) or per_reply * want


def schedule(db: Connection, loop: Loop) -> None:
    """At a start: keep a slot that came due while the bot was down, and follow edited lines."""
    now, due = loop.clock(), timers.of(db, "campaign")
    for name in due:
        timers.clear(db, "campaign", name)
    for name, campaign in loop.settings.campaigns.items():
        if campaign.repeat:
            next_slot = Schedule(campaign.repeat, loop.settings.timezone).after(now)
            missed = due.get(name, next_slot) <= now
            timers.put(db, "campaign", name, now if missed else next_slot)
        else:
            timers.put(db, "campaign", name, now)


def on_schedule(db: Connection, loop: Loop, name: str) -> None:
    """Of the slots that were missed, only the last opens, and only if its time is not up."""
    campaign, now = loop.settings.campaigns.get(name), loop.clock()
    if campaign is None or campaign.repeat is None:
        timers.clear(db, "campaign", name)
        if campaign and campaign.audience:
            _open_once(db, loop, [(name, "")])
        elif campaign:  # posts may have matched while no process was running campaigns
            subjects, since = campaign.subjects, now - campaign.fresh_for
            _open_once(db, loop, [(name, s) for s in subjects if posts.matched(db, name, s, since)])
        return
    slots = Schedule(campaign.repeat, loop.settings.timezone)
    timers.put(db, "campaign", name, slots.after(now))
    slot = slots.latest(now)
    if now < slot + campaign.within and name not in pauses.names(db):
        for subject in campaign.subjects:
            if not inquiries.with_key(db, key := f"{name}/{subject}/{slot:.0f}"):
                _open(db, loop, key, name, subject, slot + campaign.within)


def on_matches(db: Connection, loop: Loop, found: Sequence[Match]) -> None:
    topics = dict.fromkeys((match.campaign, match.subject) for match in found)
    inquiries.wake_for_candidates(db, topics, loop.clock())
    once = [topic for topic in topics if not loop.settings.campaigns[topic[0]].repeat]
    if loop.run_campaigns:
        _open_once(db, loop, once)
    else:  # leave it to a process that does run them
        for name in {name for name, _ in once}:
            timers.put(db, "campaign", name, loop.clock())


def _open_once(db: Connection, loop: Loop, topics: Sequence[tuple[str, str]]) -> None:
    keys = {once_key(*topic): topic for topic in topics}
    used = inquiries.used_keys(db, keys) if keys else set()
    for key, (name, subject) in keys.items():
        if key not in used and name not in pauses.names(db):
            _open(db, loop, key, name, subject, loop.clock() + loop.settings.campaigns[name].within)


def by_hand(db: Connection, loop: Loop, name: str, subject: str) -> None:
    now, within = loop.clock(), loop.settings.campaigns[name].within
    if not inquiries.with_key(db, key := f"{name}/{subject}/{now:.0f}"):
        _open(db, loop, key, name, subject, now + within)


def once_key(campaign: str, subject: str) -> str:
    return f"{campaign}/{subject}/once"


def check(loop: Loop, name: str) -> None:
    subject = max(loop.settings.campaigns[name].subjects, key=len)
    validation.checked(loop, _inquiry(loop, "", name, subject, 0.0))


def _open(db: Connection, loop: Loop, key: str, name: str, subject: str, deadline: float) -> None:
    inquiry = lifecycle.add(
        db, validation.checked(loop, _inquiry(loop, key, name, subject, deadline))
    )
    log.info("inquiry %d opened: %s %s", inquiry.id, name, subject)
    if (campaign := loop.settings.campaigns[name]).call:
        compose.call(db, loop, inquiry, campaign.call_in)


def _inquiry(loop: Loop, key: str, name: str, subject: str, deadline: float) -> Inquiry:
    settings, campaign, now = loop.settings, loop.settings.campaigns[name], loop.clock()
    wording = campaign_question(campaign.question, settings.operator, subject, campaign.choices)
    places = (
        deliver.IN_PUBLIC
        if loop.accounts[target.account].adapter.rules.open_to_all
        else deliver.place_of(target, campaign.account)
        for target in campaign.deliver
        if target.account
    )
    brief = Brief(
        question=plain(wording),
        template=campaign.question,
        accounts=(campaign.account,),
        answer=loop.plugins.store("answers", campaign.answer),
        strategy=loop.plugins.store("strategies", campaign.strategy),
        want=campaign.least_replies,
        within=campaign.within,
        max_asks=(campaign.most_asks or EVERYONE)
        if campaign.audience
        else most_asks(campaign, campaign.strategy, campaign.least_replies),
        audience=campaign.audience.label if campaign.audience else "",
        anonymous=campaign.anonymous,
        choices=campaign.choices,
        fresh=campaign.fresh_for,
        review=campaign.review,
        thank=campaign.thank,
        delivered_to=tuple(dict.fromkeys(places)),
    )
    return Inquiry(
        key=key,
        campaign=name,
        subject=subject,
        topic=campaign_topic(name, subject),
        account=campaign.account,
        brief=brief,
        state="open",
        opened_at=now,
        deadline=deadline,
        due_at=now,
    )
