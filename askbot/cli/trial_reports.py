"""The results of a demo or a simulation, for people to read."""

from collections.abc import Mapping
from statistics import median, mode
from typing import Any

from askbot.config.plugins import kind_named
from askbot.config.settings import Campaign
from askbot.contracts.answers import Value
from askbot.contracts.time import say_span
from askbot.contracts.views import InquiryView
from askbot.contracts.wording import count
from askbot.offline.trials.common import Trial
from askbot.offline.trials.simulation import SimulatedTrial

from .common import print_table, say
from .inquiries import print_answer, print_exchange

_WIDTH, _HEIGHT = 48, 10


def totals(trials: Mapping[str, Trial]) -> dict[str, Any]:
    return {"strategies": {name: trial.totals() for name, trial in trials.items()}}


def print_demo(campaign: Campaign, trials: Mapping[str, SimulatedTrial]) -> None:
    trial = next(iter(trials.values()))
    shown = trial.answered.index(True) if any(trial.answered) else 0
    view = trial.inquiries[shown]
    say("askbot on a mock platform. The people, and every figure below, are simulated.\n", "dim")
    say(view.question, "bold")
    wanted = count(campaign.want, "reply", "replies")
    say(f"The campaign wants {wanted} within {say_span(campaign.within)}.\n")
    if view.asked:
        say("The message", "bold")
        say(view.asked[0].text + "\n", "italic")
    print_exchange(view)
    print_answer(view)
    say(f"The hidden truth was {_say_value(trial.truths[shown], view)}.\n")
    say("The whole campaign, and the same one asked at random", "bold")
    _print_rates(trials)


def print_comparison(trials: Mapping[str, SimulatedTrial]) -> None:
    say("Simulated on the mock platform. In brackets: 90% intervals.\n", "dim")
    _print_rates(trials)
    for name, trial in trials.items():
        if short := [view.shortfall for view in trial.inquiries if view.shortfall]:
            say(f"{name} fell short in {len(short)}, most often with: {mode(short)}", "dim")
    for problem in dict.fromkeys(text for trial in trials.values() for text in trial.problems):
        say(f"This schedule cannot be kept up here. {problem}")
    points = {
        name: (trial.asks / len(trial.inquiries), sum(trial.answered) / len(trial.inquiries))
        for name, trial in trials.items()
        if trial.inquiries
    }
    if not points:
        say("\nNo post matched the campaign's watch rules in this time.")
        return
    say("\nInquiries answered, against asks for each. Up and to the left is better.\n", "bold")
    widest = max(1, round(1.15 * max(asks for asks, _ in points.values()) + 0.5))
    grid = [[" "] * (_WIDTH + 1) for _ in range(_HEIGHT + 1)]
    for number, (asks, share) in enumerate(points.values(), 1):
        row, column = round(share * _HEIGHT), round(asks / widest * _WIDTH)
        grid[row][column] = str(number % 10) if grid[row][column] == " " else "*"
    for row in range(_HEIGHT, -1, -1):
        label = f"{row / _HEIGHT:4.0%}" if row % 5 == 0 else "    "
        say(f"{label} │{''.join(grid[row])}".rstrip())
    say(f"     └{'─' * _WIDTH}\n      0{f'{widest} asks':>{_WIDTH - 1}}")
    say(
        "      " + ", ".join(f"{n} {name}" for n, name in enumerate(points, 1)) + ", * several",
        "dim",
    )


def _print_rates(trials: Mapping[str, SimulatedTrial]) -> None:
    rows = []
    for name, trial in trials.items():
        total, spans = max(len(trial.inquiries), 1), trial.intervals()
        low, high = spans.get("answered_share", (0, 0))
        fewest, most = spans.get("asks_per_inquiry", (0, 0))
        rows.append(
            (
                name,
                f"{sum(trial.answered)} of {len(trial.inquiries)} ({low:.0%}-{high:.0%})",
                trial.asks,
                f"{trial.asks / total:.1f} ({fewest:.1f}-{most:.1f})",
                f"{trial.replies / max(trial.asks, 1):.0%}",
                _accuracy(trial),
            )
        )
    print_table(("Strategy", "Answered", "Asks", "Each", "Replied", "Accuracy"), rows)


def _accuracy(trial: SimulatedTrial) -> str:
    pairs = [
        (view.answer.value, truth)
        for view, truth in zip(trial.inquiries, trial.truths, strict=True)
        if view.answer and view.answer.value is not None and not kind_named(view.kind).in_words
    ]
    errors = [
        abs(value - truth) / truth
        for value, truth in pairs
        if not isinstance(value, str) and not isinstance(truth, str) and truth
    ]
    if errors:
        return f"{median(errors):.0%} off"
    return (
        f"{sum(value == truth for value, truth in pairs) / len(pairs):.0%} right" if pairs else "-"
    )


def _say_value(value: Value, view: InquiryView) -> str:
    return kind_named(view.kind).say(value, view.answer.unit if view.answer else "")
