"""Trying askbot out: demo, simulate and replay."""

from pathlib import Path
from typing import Annotated

import typer

from askbot.contracts.time import given_span

from .common import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigFile,
    HistoryFile,
    ModelFile,
    Public,
    Renames,
    Seed,
    check_writable,
    parse_renames,
    print_json,
    progress,
)

commands = typer.Typer()
Strategies = Annotated[
    list[str] | None, typer.Option("--strategy", metavar="NAME", help="May be given several times.")
]


@commands.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Show it in the console.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --serve.")] = 8700,
    speed: Annotated[float, typer.Option(min=1, max=3600, help="Of time, with --serve.")] = 30,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run a campaign on a mock platform, beside asking at random."""
    if serve:
        from .serving import serve_demo, until_stopped

        until_stopped(serve_demo(f"127.0.0.1:{port}", speed, seed))
        return

    from askbot.admin.starters import starter_settings
    from askbot.offline.trials.simulation import simulate

    from . import trial_reports

    settings, name = starter_settings(), "security-wait"
    with progress("Simulating") as done:
        trials = simulate(name, config=settings, runs=1, days=2, seed=seed, progress=done)
    if as_json:
        print_json(trial_reports.totals(trials))
    else:
        trial_reports.print_demo(settings.campaigns[name], trials)


@commands.command()
def simulate(
    campaign: Annotated[str, typer.Argument(help="A campaign in the configuration.")],
    strategies: Strategies = None,
    runs: Annotated[int, typer.Option(min=1, help="Each has a new community.")] = 3,
    days: Annotated[float, typer.Option(min=0.01, max=3650, help="Simulated, a run.")] = 4,
    seed: Seed = 0,
    model: ModelFile = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Compare strategies for a campaign on the mock platform."""
    from askbot.offline.trials import simulation

    from . import trial_reports

    with progress("Simulating") as done:
        trials = simulation.simulate(
            campaign,
            strategies or (),
            config=config,
            runs=runs,
            days=days,
            seed=seed,
            model=model,
            progress=done,
        )
    if as_json:
        print_json(trial_reports.totals(trials))
    else:
        trial_reports.print_comparison(trials)


@commands.command()
def replay(
    history: HistoryFile,
    questions: Annotated[Path | None, typer.Option(help="Default: those in the history.")] = None,
    strategies: Strategies = None,
    last: Annotated[
        int, typer.Option(min=1, help="How many of the history's latest questions to take.")
    ] = 300,
    out: Annotated[
        Path | None, typer.Option(help="Write a report to share: one HTML page.")
    ] = None,
    asks: Annotated[int, typer.Option(min=1, help="The most for one question.")] = 3,
    within: Annotated[str, typer.Option(help="The time to reply.")] = "7d",
    seed: Seed = 0,
    model: ModelFile = None,
    renames: Renames = None,
    public: Public = None,
    as_json: AsJson = False,
) -> None:
    """See what askbot would have done with an archive's questions."""
    from askbot.history.archive.files import build_history
    from askbot.history.archive.load import Load
    from askbot.offline.trials import real_threads, replay_report, replaying
    from askbot.reading.requests import find_questions

    from . import replay_output

    deadline = given_span(within, "--within")
    if out:
        check_writable(out, history, questions, model)
    load = Load(parse_renames(renames), public=public or ())
    with progress("Reading"):
        archive = build_history(history, load)
    typer.echo(replay_output.describe_archive(archive), err=as_json)
    with progress("Finding questions") as done:
        dated = replaying.dated_questions(archive, questions or find_questions(archive, last, done))
    threads = real_threads.real_threads(archive, dated, deadline)
    reality = replay_report.Reality(archive, threads, deadline)
    only_latest = questions is None and len(dated) == last
    typer.echo(replay_output.describe_reality(reality, latest=only_latest), err=as_json)

    with progress("Replaying") as done:
        trials = replaying.replay(
            archive,
            dated,
            strategies or replaying.COMPARED,
            asks=asks,
            within=deadline,
            model=model,
            seed=seed,
            progress=done,
        )
    if as_json:
        from .trial_reports import totals

        print_json(totals(trials) | {"inquiries": replay_report.inquiries(reality, trials)})
    else:
        replay_output.print_replay(reality, trials)
    if out:
        with progress("Looking for repeats") as done:
            earlier = real_threads.earlier_threads(archive, threads, done)
        replay_report.write_report(out, history.name, reality, trials, earlier, load.left_out)
        typer.echo(f"\nWrote {out}.", err=as_json)
    elif not as_json:
        typer.echo("\nFor every inquiry, and a page to share, add --out report.html.")
