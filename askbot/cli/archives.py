"""Work on archives: scan, import and fetch."""

import typer

commands = typer.Typer()
