"""Trying askbot out: demo, simulate and replay."""

import typer

commands = typer.Typer()
