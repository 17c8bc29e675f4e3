"""Looking after an installation: worker, backup and restore."""

from pathlib import Path
from typing import Annotated

import typer

from askbot.contracts.errors import InputError
from askbot.contracts.time import iso

from .bot import Verbose
from .common import DEFAULT_CONFIG, ConfigFile, say

commands = typer.Typer()


@commands.command()
def worker(
    console: Annotated[bool, typer.Option("--console", help="Also serve the console.")] = False,
    config: ConfigFile = DEFAULT_CONFIG,
    verbose: Verbose = False,
) -> None:
    """Run one of several processes that share a PostgreSQL ledger."""
    from importlib.util import find_spec

    from askbot.config.loading import load_settings

    if not load_settings(config).database.get_secret_value().startswith("postgres"):
        raise InputError(
            f"{config}: database: workers share a ledger such as postgresql://host/askbot; "
            "on one machine, use `askbot run`"
        )
    if not find_spec("dbos"):
        raise InputError("install askbot's `postgres` extra to run workers")
    from askbot.runners.worker import WorkerRunner

    from .serving import run_bot, until_stopped

    until_stopped(run_bot(config, False, verbose, console, runner=WorkerRunner))


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file.")], config: ConfigFile = DEFAULT_CONFIG
) -> None:
    """Copy the ledger to one file. The bot may keep running."""
    from askbot.admin import backups
    from askbot.config.loading import load_settings

    backups.backup(load_settings(config), file)
    say(f"Wrote {file}. It holds people's posts and replies, so only its owner can read it.")


@commands.command()
def restore(
    file: Annotated[Path | None, typer.Argument(help="From `askbot backup`.")] = None,
    in_place: Annotated[
        bool,
        typer.Option(
            "--in-place",
            help="For a copied ledger, on a platform that cannot list what the bot sent.",
        ),
    ] = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Load a backup into an empty ledger. All sending is held until it is reconciled."""
    from askbot.admin import backups
    from askbot.config.loading import load_settings

    if bool(file) == in_place:
        raise InputError("give a backup file, or --in-place if another tool has put one back")
    since = iso(backups.restore(load_settings(config), file))[:19]
    say(f"The ledger is restored. When the bot starts, it reads what it sent since {since}Z")
    say("before it sends anything.")
