"""Running the bot: init, check, run and ask."""

from typing import Annotated

import typer

from askbot.contracts.errors import InputError
from askbot.contracts.time import given_span

from .common import DEFAULT_CONFIG, AsJson, ConfigFile, ModelFile, print_json, say

commands = typer.Typer()
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Log at debug level.")]


@commands.command()
def init(
    platform: Annotated[
        str, typer.Option(help="mock, slack, matrix, discourse or twitter.")
    ] = "mock",
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write a starter configuration."""
    from askbot.admin.starters import write_starter

    write_starter(config, platform)
    flag = "" if config == DEFAULT_CONFIG else f" -c {config}"
    say(f"Wrote {config}, with three campaigns to change or delete. Next:")
    say(
        f"  askbot check{flag}\n  askbot simulate security-wait{flag}\n  askbot run --dry-run{flag}"
    )


@commands.command()
def check(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """Test the configuration, credentials and goals; send nothing."""
    import asyncio

    from askbot.admin import checking

    findings = asyncio.run(checking.check(config))
    if as_json:
        print_json({"findings": findings})
    for finding in findings:
        if finding.ok and not as_json:
            say(f"ok  {finding.text}")
    if failures := [finding.text for finding in findings if not finding.ok]:
        raise InputError("\n  ".join([f"{config} is not ready:", *failures]))


@commands.command()
def run(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print messages; send none.")] = False,
    config: ConfigFile = DEFAULT_CONFIG,
    verbose: Verbose = False,
) -> None:
    """Run the bot: every campaign, the Slack app and the console."""
    from .serving import run_bot, until_stopped

    until_stopped(run_bot(config, dry_run, verbose))


@commands.command()
def ask(
    question: str,
    context: Annotated[str, typer.Option(help="Shown under the question.")] = "",
    people: Annotated[
        list[str] | None, typer.Option("--people", "--person", help="Handles or ids, asked first.")
    ] = None,
    accounts: Annotated[
        list[str] | None, typer.Option("--accounts", "--account", help="Where to look for people.")
    ] = None,
    answer: Annotated[str | None, typer.Option(help="The kind of answer.")] = None,
    choices: Annotated[list[str] | None, typer.Option("--choices", "--choice")] = None,
    want: Annotated[int | None, typer.Option(min=1, help="Replies.")] = None,
    within: Annotated[str | None, typer.Option(help="The deadline, such as 4h.")] = None,
    max_asks: Annotated[int | None, typer.Option(min=1)] = None,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Ask people even if it has been answered already.")
    ] = False,
    strategy: str | None = None,
    model: ModelFile = None,
    seed: Annotated[int | None, typer.Option(min=0)] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Ask one question, and wait for the answer. Type your response to any question back."""
    from .serving import ask_once, until_stopped

    options = {
        "context": context,
        "people": [name for given in people or () for name in given.split(",")],
        "accounts": [name for given in accounts or () for name in given.split(",")] or None,
        "answer": answer,
        "choices": choices or (),
        "want": want,
        "within": None if within is None else given_span(within, "--within"),
        "max_asks": max_asks,
        "look_first": not anyway,
    }
    until_stopped(ask_once(config, question, strategy, model, seed, as_json, options))
