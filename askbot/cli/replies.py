"""Reading replies from a file: synthesize."""

import typer

commands = typer.Typer()
