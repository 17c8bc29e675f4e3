"""Say beforehand whether there are enough people, and enough asks, for each campaign's schedule."""

import math
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from askbot.config.schedule import Schedule, shortest_gap
from askbot.config.settings import Settings
from askbot.contracts.adapter import Finding
from askbot.contracts.errors import PlatformError
from askbot.contracts.time import DAY, HOUR, WEEK, say_span
from askbot.ledger import accounts
from askbot.loop.context import Loop
from askbot.loop.recommend import sharing
from askbot.loop.recommend.members import members

_LOOK_BACK = 30 * DAY
_LOOK_AHEAD = 13 * WEEK  # a monthly slot moves through the days of the week
_QUARTER_HOUR = 900


async def check_schedules(loop: Loop) -> AsyncIterator[Finding]:
    """A campaign that watches is judged by the stored history, if there is one."""
    pools: dict[str, set[str]] = {}
    for name, campaign in loop.settings.campaigns.items():
        if campaign.audience:
            try:
                pools[name] = {person.id for person in await members(loop, name)}
            except PlatformError as error:
                yield Finding(False, f"campaigns.{name}.audience: {loop.describe(error)}")
                continue
            yield Finding(True, f"campaigns.{name}.audience: members to ask: {len(pools[name])}")
        elif campaign.repeat and (authors := await _authors(loop, name)):
            pools[name] = authors
    for name, campaign in loop.settings.campaigns.items():
        cooldown = loop.settings.cooldown_of(campaign)
        if campaign.repeat and _is_always_quiet(loop.settings, name):
            yield Finding(
                False,
                f"campaigns.{name}: it opens and closes within quiet time in "
                f"{loop.settings.timezone}; move `repeat`, raise `within`, or change "
                "limits.quiet_hours or limits.quiet_days",
            )
        if name in pools:
            for problem in _problems(loop.settings, name, pools):
                yield Finding(False, f"campaigns.{name}: {problem}")
        elif campaign.watch and campaign.repeat and cooldown > shortest_gap(campaign.repeat):
            needs = f"it needs new people each time for {say_span(cooldown)}, its `cooldown`"
            yield Finding(True, f"campaigns.{name}: {needs}; no stored post shows how many exist")


def _is_always_quiet(settings: Settings, name: str) -> bool:
    """True if nobody in the operator's time zone could be asked in any of its next slots."""
    campaign, zone = settings.campaigns[name], ZoneInfo(settings.timezone)
    schedule, slot = Schedule(campaign.repeat or "", settings.timezone), time.time()
    first = schedule.after(slot)
    while (slot := schedule.after(slot)) < first + _LOOK_AHEAD:
        for after in range(0, math.ceil(min(campaign.within, WEEK)), _QUARTER_HOUR):
            if not settings.limits.is_quiet(datetime.fromtimestamp(slot + after, zone)):
                return False
    return True


async def _authors(loop: Loop, name: str) -> set[str]:
    account, now = loop.accounts[loop.settings.campaigns[name].account], loop.clock()
    if not await loop.ledger.read(accounts.exists, account.name):
        return set()
    async with account.cache.history(now) as history:
        view = history.everything()
        recent = view.posts(view.recent(now - _LOOK_BACK))
    return {post.author for post in recent if name in dict(account.watcher.match(post))}


def _problems(settings: Settings, name: str, pools: Mapping[str, set[str]]) -> Iterator[str]:
    campaign, size = settings.campaigns[name], len(pools[name])
    asks = _asks_a_slot(settings, name, size)
    if size < campaign.least_replies:
        yield f"it wants {campaign.least_replies} replies from {size} people"
        return
    daily, days = sharing.daily_allowance(settings), math.ceil(campaign.within / DAY)
    if campaign.audience and asks > daily * days:
        yield (
            f"{asks} asks do not fit in {say_span(campaign.within)} at {daily} a day; "
            "set a `sample`, or raise `within` or limits.asks_per_day"
        )
    if not campaign.repeat:
        return
    cooldown = settings.cooldown_of(campaign)
    if (needed := asks * _slots(settings, name, cooldown)) > size:
        yield (
            f"its cooldown of {say_span(cooldown)} takes up to {needed} people, and there are "
            f"{size}; shorten `cooldown`, or repeat less often"
        )
        return
    each = sharing.weekly_allowance(
        settings, campaign.account, settings.limits.asks_per_person_per_week
    )
    others = {
        other: _asks_a_week(settings, other, len(pool)) * len(pool & pools[name]) / len(pool)
        for other, pool in pools.items()
        if other != name and pool & pools[name]
        if settings.campaigns[other].account == campaign.account
    }
    part = sharing.fair_part(size * each, others.values())
    if (weekly := _asks_a_week(settings, name, size)) > math.ceil(part):
        beside = f", beside {', '.join(others)}" if others else ""
        yield (
            f"it needs up to {weekly:.0f} asks a week, and the weekly limit leaves it "
            f"{part:.0f}{beside}; ask fewer, or raise limits.asks_per_person_per_week"
        )


def _slots(settings: Settings, name: str, span: float) -> int:
    """In that long from its next one, give or take a change of the clocks."""
    schedule = Schedule(settings.campaigns[name].repeat or "", settings.timezone)
    slots = [schedule.after(time.time())]
    while (slot := schedule.after(slots[-1])) < slots[0] + span - HOUR:
        slots.append(slot)
    return len(slots)


def _asks_a_slot(settings: Settings, name: str, size: int) -> int:
    """The fewest that could do."""
    campaign = settings.campaigns[name]
    return min(size, campaign.most_asks or size) if campaign.audience else campaign.least_replies


def _asks_a_week(settings: Settings, name: str, size: int) -> float:
    campaign = settings.campaigns[name]
    slots = _slots(settings, name, WEEK) if campaign.repeat else 0
    return _asks_a_slot(settings, name, size) * len(campaign.subjects) * slots
