"""For programs and agents: token and mcp."""

import os
from typing import Annotated

import typer

from askbot.contracts.errors import InputError
from askbot.contracts.time import iso
from askbot.contracts.wording import count

from .common import DEFAULT_CONFIG, AsJson, ConfigFile, print_json, print_table, say

commands = typer.Typer()
token = typer.Typer(help="Keys for programs.", no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(token, name="token")


@token.command()
def create(
    name: Annotated[str, typer.Argument(help="The program, as people are told of it.")],
    owner: Annotated[
        str | None, typer.Option("--for", help="Who is responsible for it. Default: the operator.")
    ] = None,
    per_day: Annotated[int, typer.Option(min=0, max=10_000, help="Inquiries a day.")] = 10,
    approve: Annotated[
        bool, typer.Option("--needs-approval", help="Hold its asks for `askbot review`.")
    ] = False,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Make a key. It is shown only now."""
    from askbot.admin import keys
    from askbot.config.loading import load_settings

    made = keys.create(load_settings(config), name, owner, per_day, approve)
    if as_json:
        return print_json({"token": made})
    typer.echo("This key is shown only once. Keep it secret.", err=True)
    return typer.echo(made)


@token.command("list")
def list_keys(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """List the keys, without their tokens."""
    from askbot.admin import keys
    from askbot.config.loading import load_settings

    fields = "name", "for", "per_day", "needs_approval", "created_at"
    rows = [
        (key.name, key.owner, key.per_day, key.needs_approval, iso(key.created_at))
        for key in keys.listed(load_settings(config))
    ]
    if as_json:
        print_json({"keys": [dict(zip(fields, row, strict=True)) for row in rows]})
    elif rows:
        shown = [(*row[:3], "yes" if row[3] else "no", row[4][:10]) for row in rows]
        print_table(("Program", "For", "A day", "Needs approval", "Made"), shown)
    else:
        say("No keys yet. `askbot token create NAME` makes one.")


@token.command()
def revoke(name: str, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """End a key at once, and cancel its open inquiries."""
    from askbot.admin import keys
    from askbot.config.loading import load_settings

    cancelled = keys.revoke(load_settings(config), name)
    also = f", and cancelled {count(cancelled, 'open inquiry', 'open inquiries')}"
    say(f"Revoked {name}{also * bool(cancelled)}.")


@commands.command()
def mcp(
    url: Annotated[str, typer.Option(help="The running bot's console.")] = "http://127.0.0.1:8700",
) -> None:
    """Serve MCP on stdio, for an agent. Its key is ASKBOT_MCP_TOKEN."""
    if not (key := os.environ.get("ASKBOT_MCP_TOKEN", "").strip()):
        raise InputError("set ASKBOT_MCP_TOKEN to a key from `askbot token create NAME`")
    if not url.startswith(("http://", "https://")):
        raise InputError(f"--url {url}: write it like http://127.0.0.1:8700")
    from askbot.web.mcp import server

    server(url, key).run("stdio")
