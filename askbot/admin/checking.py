"""Test a configuration without sending: credentials, scopes, and goals against limits."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from pydantic import SecretStr

from askbot.bot import Bot
from askbot.config.loading import load_settings
from askbot.config.plugins import load_strategy
from askbot.config.schedule import Schedule
from askbot.config.settings import Campaign, Goal, Settings
from askbot.contracts.adapter import Finding
from askbot.contracts.errors import PlatformError
from askbot.contracts.time import DAY, WEEK, say_span
from askbot.contracts.wording import count
from askbot.ledger.database import is_missing
from askbot.loop.chat.judging import can_read
from askbot.loop.context import Loop
from askbot.loop.privacy import journal
from askbot.loop.search import indexing

from .named_people import check_names
from .schedules import check_schedules
from .status import status

USUAL_REPLY_RATE = 0.35  # Mahmud et al. saw 26-42% among people who had written on the topic


async def check(path: str | Path) -> list[Finding]:
    settings = load_settings(path)
    if settings.consent_journal:
        journal.check_writable(settings.consent_journal)
    if is_missing(settings.database.get_secret_value()):
        settings = settings.model_copy(update={"database": SecretStr("sqlite://")})
    warnings = {health.account: health.warnings for health in status(settings, 0).accounts}
    bot = Bot(settings, source=str(path))
    findings = [
        Finding(True, f"{path} is valid, with {count(len(settings.campaigns), 'campaign')}")
    ]
    try:
        for name, account in bot.loop.accounts.items():
            try:
                found = await bot.loop.call(account.adapter.check())
            except PlatformError as error:
                found = [Finding(False, bot.loop.describe(error))]
            found = [*found, *(Finding(True, f"warning: {w}") for w in warnings.get(name, ()))]
            findings += [
                Finding(f.ok, f"accounts.{name}: {bot.loop.redact(f.text)}") for f in found
            ]
        findings += [finding async for finding in check_names(bot.loop)]
        findings += [finding async for finding in check_schedules(bot.loop)]
        findings.append(await _search(bot.loop))
        findings += await _chat_model(bot.loop)
    finally:
        await bot.aclose()
    return [*findings, *_goals(settings)]


async def _chat_model(loop: Loop) -> list[Finding]:
    """It is tried on known replies, never on anyone's words."""
    if loop.chat.model is None:
        return []
    sent = (
        f"chat_model: {loop.chat.model.destination()} would get questions, replies to asks that "
        "say so, and the closest public thread to a question; never a profile or anything from X"
    )
    able = await can_read(loop)
    works = able or bool(loop.chat.results)
    tried = "it read four known replies right" if able else loop.chat.problem
    return [Finding(True, sent), Finding(works, f"chat_model: {tried}")]


async def _search(loop: Loop) -> Finding:
    """It fetches the model, if need be. The bot works without one, unless the owner named it."""
    await indexing.load_encoder(loop)
    if loop.search.model:
        return Finding(True, f"search: by meaning and by words, with {loop.search.model}")
    named = loop.search.encoder and loop.settings.search.model_extra
    warning = "warning: " if loop.search.encoder and not named else ""
    return Finding(not named, f"search: {warning}by words alone: {loop.search.problem}")


def _goals(settings: Settings) -> Iterator[Finding]:
    limits = settings.limits
    if not (limits.asks_per_person_per_week and limits.asks_per_day):
        yield Finding(False, "limits: a limit of 0 lets nobody be asked")
    if limits.quiet_hours and len(set(limits.quiet_days)) == 7:
        yield Finding(False, "limits.quiet_days: every day is quiet, so nobody can be asked")
    yield from _reachable("requests", settings.requests, settings)
    needed = dict.fromkeys(settings.accounts, 0)
    for name, campaign in settings.campaigns.items():
        yield from _reachable(f"campaigns.{name}", campaign, settings)
        every = settings.accounts[campaign.account].poll_every
        if campaign.within <= every:
            yield Finding(
                False,
                f"campaigns.{name}.within: replies are collected only every {say_span(every)}; "
                "allow longer, or lower poll_every",
            )
        if campaign.repeat:
            subjects = len(campaign.subjects)
            needed[campaign.account] += _busiest_day(campaign, settings) * subjects * campaign.want
    for account, replies in needed.items():
        wants = f"the campaigns on {account} want up to {count(replies, 'reply', 'replies')} a day"
        if replies > limits.asks_per_day:
            yield Finding(
                False,
                f"limits.asks_per_day: {wants}, from {limits.asks_per_day} asks; "
                "raise it, or repeat less often",
            )
        elif replies > limits.asks_per_day * USUAL_REPLY_RATE:
            usual = round(replies / USUAL_REPLY_RATE)
            text = f"{wants}, which may take {usual} asks; the limit is {limits.asks_per_day}"
            yield Finding(True, f"limits.asks_per_day is tight: {text}")


def _reachable(key: str, goal: Goal, settings: Settings) -> Iterator[Finding]:
    ceilings = {
        f"{key}.max_asks": goal.max_asks,
        f"{key}.strategy.k": getattr(load_strategy(goal.strategy), "k", None),
        "limits.asks_per_day": settings.limits.asks_per_day,
    }
    for name, most in ceilings.items():
        if most and most < goal.want and not getattr(goal, "call", False):  # or volunteers
            yield Finding(
                False, f"{key}.want: {goal.want} replies cannot come from {most} asks ({name})"
            )


def _busiest_day(campaign: Campaign, settings: Settings) -> int:
    """The most slots in any 24 hours of the week from its next one."""
    schedule = Schedule(campaign.repeat or "", settings.timezone)
    slots = [schedule.after(time.time())]
    while slots[-1] < slots[0] + WEEK + DAY:
        slots.append(schedule.after(slots[-1]))
    return max(bisect_left(slots, slot + DAY) - index for index, slot in enumerate(slots))
