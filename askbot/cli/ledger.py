"""What the ledger holds: status, export and forget."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askbot.contracts.errors import InputError, no_such
from askbot.contracts.time import iso
from askbot.contracts.wording import count, excerpt

from .common import DEFAULT_CONFIG, AsJson, ConfigFile, inert, print_json, print_table, say

if TYPE_CHECKING:
    from askbot.desk.status import Status

commands = typer.Typer()


class Table(StrEnum):
    answers = "answers"
    replies = "replies"
    asks = "asks"


class Format(StrEnum):
    csv = "csv"
    json = "json"


@commands.command()
def status(
    latest: Annotated[
        int | None, typer.Option(min=1, help="How many inquiries. Default: 20, or all as JSON.")
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Show inquiries, their answers, and the health of each account."""
    from askbot.admin import status
    from askbot.config.loading import load_settings

    found = status.status(load_settings(config), latest or (None if as_json else 20))
    if as_json:
        print_json(found)
    else:
        _print_status(found)


def _print_status(found: "Status") -> None:
    if found.sending_stopped:
        say("All sending is stopped. `askbot resume` starts it again.\n", "bold red")
    if found.inquiries:
        print_table(
            ("#", "About", "State", "Asks", "Replies", "Answer"),
            [
                (
                    line.id,
                    f"{line.campaign} {line.subject}"
                    if line.campaign
                    else excerpt(line.question, 60),
                    line.state,
                    f"{line.asks} (+{line.held} held)" if line.held else line.asks,
                    line.replies,
                    excerpt(line.summary or line.shortfall or "", 160),
                )
                for line in found.inquiries
            ],
        )
    else:
        say("No inquiries yet.")
    if found.withheld:
        waiting = count(found.withheld, "reply is", "replies are")
        say(f"{waiting} withheld until their authors say what they are for.", "yellow")
        say("`askbot export replies` lists them.", "dim")
    say()
    for account in found.accounts:
        read = (
            f"read up to {iso(account.caught_up_at)[:19]}Z"
            if account.caught_up_at
            else "catching up"
        )
        spend = f"; spent ${account.spent_today:.2f} today, ${account.spent:.2f} in all"
        say(f"{account.account}: {account.problem or read}{spend if account.spent else ''}")
        if account.paused:
            say(f"  Paused: {account.paused}. `askbot resume {account.account}` goes on.", "red")
        if account.gap:
            say(f"  Gap: {account.gap}", "yellow")
        for warning in account.warnings:
            say(f"  Warning: {warning}", "yellow")
        if account.indexing:
            say(f"  Search: {account.indexing}.", "yellow" if account.indexing.problem else "")
    for name in found.paused_campaigns:
        say(f"{name} is paused. `askbot resume {name}` goes on.")
    for lift in found.lift:
        arms = [f"{arm.replies} of {arm.asks}" for arm in (lift.chosen, lift.random)]
        rates = f"{lift.campaign}: {arms[0]} chosen people replied, and {arms[1]} asked at random"
        if lift.ratio and lift.interval:
            low, high = lift.interval
            say(f"{rates}: a lift of {lift.ratio:.1f} (90% interval {low:.1f} to {high:.1f}).")
        else:
            say(f"{rates}; too few to tell the lift.")


@commands.command()
def export(
    table: Annotated[Table, typer.Argument(help="One row for each of these.")] = Table.answers,
    out: Annotated[Path | None, typer.Option(help="Default: standard output.")] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="Default: by --out, or CSV.")
    ] = None,
    campaign: str | None = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Write answers, replies or asks as CSV or JSON."""
    from contextlib import nullcontext

    from msgspec.json import encode

    from askbot.admin import exporting
    from askbot.config.loading import load_settings

    settings = load_settings(config)
    rows = list(exporting.export(settings, table.value, campaign))
    if campaign and not rows and campaign not in settings.campaigns:
        raise InputError(f"--campaign: {no_such('campaign', campaign, settings.campaigns)}")
    as_json = as_json or form == Format.json or bool(not form and out and out.suffix == ".json")
    if as_json and not out:
        return print_json({table.value: rows})
    if not out:  # it may be a terminal
        rows = [{k: inert(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows]
    encoding = "utf-8" if as_json else "utf-8-sig"  # the mark tells Excel that it is UTF-8
    try:
        with (
            out.open("w", encoding=encoding, newline="") if out else nullcontext(sys.stdout) as file
        ):
            if as_json:
                print(encode({table.value: rows}).decode(), file=file)
            else:
                exporting.write_csv(rows, table.value, file)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{out or 'standard output'}: {error.strerror}") from None


@commands.command()
def forget(
    person: Annotated[str, typer.Argument(help="An id or a handle, or ACCOUNT:ID.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Erase a person, and never ask them again."""
    from askbot.admin import forgetting
    from askbot.config.loading import load_settings

    identities = ", ".join(map(str, forgetting.forget(load_settings(config), person)))
    say(f"Forgot {identities}. Only the id is kept, so that they are never asked again.")
