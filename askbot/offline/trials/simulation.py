"""Run a campaign on the mock platform, once for each strategy and seed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from askbot.admin.schedules import check_schedules
from askbot.admin.starters import starter_settings
from askbot.config.loading import load_settings
from askbot.config.schedule import Schedule
from askbot.config.settings import Account, Campaign, Settings
from askbot.contracts.answers import Value
from askbot.contracts.confidence import wilson
from askbot.contracts.desk import spec_name
from askbot.contracts.errors import InputError, no_such
from askbot.contracts.model import ResponseModel
from askbot.contracts.strategy import StrategySpec
from askbot.contracts.time import DAY, HOUR, WEEK
from askbot.contracts.views import UNDER_WAY, InquiryView
from askbot.offline.model_option import with_model
from askbot.runners.simulated import run_now

from .common import Trial, all_inquiries, labelled, rehearsal

START = datetime(2026, 3, 2, 14, tzinfo=UTC).timestamp()  # a Monday
HISTORY = 2 * WEEK  # what the bot knows of the community when a run begins


@dataclass
class SimulatedTrial(Trial):
    truths: list[Value] = field(default_factory=list)  # for each inquiry, as it closed
    runs: list[int] = field(default_factory=list)  # which run each inquiry was in
    problems: list[str] = field(default_factory=list)  # with its schedule, in the last run

    def intervals(self) -> dict[str, tuple[float, float]]:
        """90% intervals, by resampling whole runs; within a single run, its inquiries."""
        if not self.inquiries:
            return {}
        groups = np.unique(self.runs, return_inverse=True)[1]
        groups = groups if groups.max() >= 2 else np.arange(len(groups))
        draws = np.random.default_rng(0).integers(groups.max() + 1, size=(2000, groups.max() + 1))
        sizes = np.bincount(groups)[draws].sum(axis=1)
        asks = [len(view.asked) for view in self.inquiries]
        found = {}
        for name, values in (("answered_share", self.answered), ("asks_per_inquiry", asks)):
            means = np.bincount(groups, np.array(values, float))[draws].sum(axis=1) / sizes
            low, high = np.quantile(means, [0.05, 0.95])
            found[name] = (float(low), float(high))
        # Resampling a few inquiries that all went the same way would claim certainty.
        bounds = (*found["answered_share"], *wilson(sum(self.answered), len(self.answered)))
        return found | {"answered_share": (min(bounds), max(bounds))}

    def totals(self) -> dict[str, Any]:
        return super().totals() | {"intervals": self.intervals()}


def simulate(
    campaign: str,
    strategies: Sequence[StrategySpec] = (),
    *,
    config: str | Path | Settings = "askbot.toml",
    runs: int = 3,
    days: float = 4,
    seed: int = 0,
    model: str | Path | ResponseModel | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> dict[str, SimulatedTrial]:
    """With no strategies: the campaign's own, beside asking at random.

    Whatever its account, the campaign runs on the mock platform, and delivers nothing.
    """
    settings = config if isinstance(config, Settings) else load_settings(config)
    source = "" if isinstance(config, Settings) else str(config)
    if campaign not in settings.campaigns:
        raise InputError(
            f"{source or 'settings'}: {no_such('campaign', campaign, settings.campaigns)}"
        )
    own = settings.campaigns[campaign].strategy
    if settings.campaigns[campaign].audience:  # no strategy chooses, so there is one trial
        strategies = ["random"]
    # Naming the campaign's own strategy keeps the options that it has there.
    named = [own if spec == _name(own) else spec for spec in strategies or (own, "random")]
    chosen = labelled(named)
    trials = {name: SimulatedTrial() for name in chosen}

    def report(runs_done: int, share: float) -> None:
        progress((runs_done + share) / (len(chosen) * runs))

    for number, (name, spec) in enumerate(chosen.items()):
        strategy, response = with_model(
            spec, model or settings.accounts[settings.campaigns[campaign].account].model
        )
        for run in range(runs):
            reached = partial(report, number * runs + run)
            mocked = _on_the_mock(settings, campaign, strategy, seed + run)
            run_now(_run(trials[name], mocked, days, seed + run, response, source, reached))
    return trials


def _name(spec: Any) -> str | None:
    return spec_name(spec) if isinstance(spec, str | dict) else None


def _on_the_mock(settings: Settings, name: str, strategy: object, seed: int) -> Settings:
    campaign = settings.campaigns[name]
    real = settings.accounts[campaign.account]
    stand_in = real if real.adapter == "mock" else next(iter(starter_settings().accounts.values()))
    options = dict(stand_in.model_extra or {})
    options["seed"] = int(options.get("seed", 0)) + seed
    account = Account(
        adapter="mock",
        poll_every=real.poll_every,
        backfill=min(real.backfill, HISTORY),
        timezone=real.timezone,
        **options,
    )
    alone = campaign.model_copy(update={"strategy": strategy, "deliver": (), "review": ()})
    return settings.model_copy(
        update={
            "accounts": {campaign.account: account},
            "campaigns": {name: alone},
            "requests": settings.requests.model_copy(update={"accounts": ()}),
        }
    )


async def _run(
    trial: SimulatedTrial,
    settings: Settings,
    days: float,
    seed: int,
    model: ResponseModel,
    source: str,
    progress: Callable[[float], None],
) -> None:
    ((name, campaign),) = settings.campaigns.items()
    start = _start(campaign, settings.timezone)
    end = start + days * DAY
    async with rehearsal(settings, start, seed, model, source) as bot:
        assert bot.simulation
        for moment in np.linspace(start, end, math.ceil(days * DAY / HOUR) + 1):
            await bot.simulation.run_until(float(moment))
            progress((moment - start) / (end - start))
            if not campaign.repeat and _all_asked(campaign, await all_inquiries(bot)):
                break
        last = [view for view in await all_inquiries(bot) if view.opened_at < end]
        await bot.simulation.run_until(max((view.deadline for view in last), default=start))
        trial.problems = [found.text async for found in check_schedules(bot.loop) if not found.ok]
        mock: Any = bot.loop.accounts[campaign.account].adapter
        for view in (await all_inquiries(bot))[: len(last)]:
            if view.asks or view.replies or campaign.repeat:
                in_time = {r.who for r in view.replies if r.reading and r.at <= view.deadline}
                trial.inquiries.append(view)
                voices = view.answer.voices if view.answer else 0
                trial.answered.append((voices if view.anonymous else len(in_time)) >= view.want)
                trial.truths.append(mock.truth(name, view.subject, view.closed_at or view.deadline))
                trial.runs.append(seed)


def _start(campaign: Campaign, zone: str) -> float:
    """Just before the campaign's first slot, so that a weekly one is simulated too."""
    return Schedule(campaign.repeat, zone).after(START - 1) - 1 if campaign.repeat else START


def _all_asked(campaign: Campaign, views: Sequence[InquiryView]) -> bool:
    finished = {view.subject for view in views if view.asked and view.state not in UNDER_WAY}
    return len(finished) == len(campaign.subjects)
