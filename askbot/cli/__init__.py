"""The `askbot` command. Each command imports its work when it runs, so `--help` is instant."""

import os
import sys
from typing import Annotated

import typer

from askbot.contracts.errors import AskbotError, InputError

from . import (
    archives,
    bot,
    ledger,
    models,
    programs,
    replies,
    review,
    routing,
    search,
    trials,
    workers,
)
from .common import inert, prepare_output

app = typer.Typer(
    help="Get answers that are in people's heads: find who knows, ask few, cite the evidence.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which may hold secrets
)
for module in (
    trials,
    bot,
    review,
    ledger,
    programs,
    workers,
    archives,
    models,
    routing,
    search,
    replies,
):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"askbot {version('askbot-crowd')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    prepare_output()
    try:
        app(prog_name="askbot")
    except AskbotError as error:
        typer.echo(inert(f"askbot: {error}"), err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
