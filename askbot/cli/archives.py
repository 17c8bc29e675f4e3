"""Work on archives: scan, import and fetch."""

from pathlib import Path
from typing import Annotated

import typer

from askbot.contracts.errors import InputError
from askbot.contracts.time import say_span
from askbot.contracts.wording import count, excerpt

from .common import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigFile,
    HistoryFile,
    Public,
    Renames,
    parse_renames,
    print_json,
    progress,
    say,
)

commands = typer.Typer()
Account = Annotated[str, typer.Option(metavar="NAME", help="An account in the configuration.")]


@commands.command()
def scan(
    history: HistoryFile,
    renames: Renames = None,
    public: Public = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Show which posts each campaign's watch rules match."""
    from askbot.offline import scanning

    with progress("Scanning"):
        found = scanning.scan(history, config, renames=parse_renames(renames), public=public or ())
    if as_json:
        print_json({"posts": found.posts, "matches": found.matches})
        return
    say(f"{count(found.posts, 'post')} scanned.")
    for name, matches in found.matches.items():
        subjects = ", ".join(f"{subject} {n:,}" for subject, n in found.subjects[name].items())
        say(
            f"\n{name}: {count(matches, 'match', 'matches')}{subjects and f' ({subjects})'}", "bold"
        )
        for post in found.examples[name]:
            say(f"  {post.author}: {excerpt(post.text, 140)}")


@commands.command("import")
def import_(
    history: HistoryFile,
    account: Account,
    private: Annotated[
        list[str] | None, typer.Option(metavar="CHANNEL", help="Also read this private channel.")
    ] = None,
    renames: Renames = None,
    public: Public = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Seed an account's history from an archive."""
    from askbot.admin import transfer
    from askbot.bot import with_idle_bot
    from askbot.history.archive.load import Load

    load = Load(parse_renames(renames), private or (), public or ())
    with progress("Importing"):
        done = with_idle_bot(
            config,
            lambda bot: transfer.import_history(bot, account, history, load),
        )
    if as_json:
        print_json(done)
        return
    say(f"Imported {count(done.posts, 'post')} and {count(done.people, 'profile')} into {account}.")
    say(
        f"Posts expire after {say_span(done.keep_for)} (keep_posts): {done.too_old:,} were older "
        f"and are left out, and {done.expiring_soon:,} will expire within 30 days."
    )


@commands.command()
def fetch(
    account: Account,
    since: Annotated[str, typer.Option(metavar="DATE", help="Such as 2026-01-31, in UTC.")],
    out: Annotated[Path, typer.Option(metavar="HISTORY", help="A folder, or a .jsonl file.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Save a live account's public history, to replay or train on."""
    from datetime import UTC, datetime

    from askbot.admin import transfer
    from askbot.bot import with_idle_bot

    try:
        start = datetime.fromisoformat(since)
    except ValueError:
        raise InputError(f"--since {since}: write the date like 2026-01-31") from None
    moment = start.replace(tzinfo=start.tzinfo or UTC).timestamp()
    with progress("Fetching"):
        posts = with_idle_bot(config, lambda bot: transfer.fetch(bot, account, moment, out))
    say(f"Saved {count(posts, 'post')} to {out}.")
