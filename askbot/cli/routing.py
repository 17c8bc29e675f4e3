"""Whom to ask: route."""

import typer

commands = typer.Typer()
