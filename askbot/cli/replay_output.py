"""A replay in the terminal. The first two parts are printed while the rest is still running."""

from collections.abc import Mapping

from askbot.contracts.time import say_span
from askbot.contracts.wording import count, excerpt
from askbot.history import History
from askbot.offline.trials.replay_report import Reality, day, inquiries, outcomes
from askbot.offline.trials.replaying import ReplayedTrial

from .common import print_table, say

_EXAMPLES = 2


def describe_archive(archive: History) -> str:
    times = archive.column("time")
    people = count(len(set(archive.column("author").tolist())), "person", "people")
    return f"{count(len(archive), 'post')} by {people}, {day(times.min())} to {day(times.max())}."


def describe_reality(reality: Reality, *, latest: bool) -> str:
    if not latest:
        return reality.headline()
    since = day(reality.threads[0].question.created_at)
    return f"Taking the latest questions, from {since}; --last takes more.\n{reality.headline()}"


def print_replay(reality: Reality, trials: Mapping[str, ReplayedTrial]) -> None:
    total, found = len(reality.threads), outcomes(trials)
    say(f"\n{count(total, 'real question')}, put through askbot's loop.\n", "bold")
    rows = [
        (
            outcome.name,
            f"{outcome.replied} ({outcome.replied / total:.0%})",
            f"{outcome.answered} ({outcome.answered / total:.0%})",
            f"{outcome.asks:,}",
            "-" if outcome.wait is None else say_span(outcome.wait),
            f"{outcome.busiest_share:.0%}",
        )
        for outcome in found
    ]
    print_table(("Strategy", "Replied", "Answered", "Asks", "Median wait", "To top five"), rows)
    ours = found[0]
    if ours.busiest:
        load = ", ".join(f"{name} ({asks})" for name, asks, _ in ours.busiest)
        say(f"\nMost asked by {ours.name}: {load}")

    done = [(row["question"], row["strategies"][ours.name]) for row in inquiries(reality, trials)]
    replied = sorted((p for p in done if p[1]["replies"]), key=lambda pair: pair[1]["answered"])
    missed = [pair for pair in done if pair[1]["asks"] and not pair[1]["replies"]]
    for question, exchange in (*replied[-_EXAMPLES:], *missed[-1:]):
        say(f"\n{excerpt(question, 240)}", "bold")
        for ask in exchange["asks"]:
            say(f"  asked {ask['name']}: {ask['reason']}", "dim")
        for reply in exchange["replies"]:
            delay = say_span(reply["after_s"])
            say(f"  {reply['name']}, {delay} later: {excerpt(reply['text'], 300)}")
        if not exchange["replies"]:
            say("  None of them had joined that conversation in time.")
    say(
        "\nThis undercounts. A person replies here only if they really did, unasked; "
        "people who would have answered if asked stay silent.",
        "dim",
    )
