"""Running the bot."""

import typer

commands = typer.Typer()
