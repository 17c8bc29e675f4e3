"""Response models: train, predict and evaluate."""

import typer

commands = typer.Typer()
