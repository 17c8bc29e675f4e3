"""The operator's decisions from a terminal: review, pause and resume."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askbot.contracts.errors import InputError
from askbot.contracts.time import iso
from askbot.contracts.wording import excerpt

from .common import DEFAULT_CONFIG, AsJson, ConfigFile, inert, print_json, say

if TYPE_CHECKING:
    from askbot.bot import Bot
    from askbot.desk.deciding import Verdict
    from askbot.desk.review import Queue

commands = typer.Typer()
review = typer.Typer(rich_markup_mode=None)
commands.add_typer(review, name="review")

Items = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="ITEM...",
        help="As listed: ask-12@1f0c9a2b7d for the words shown, or ask-12 for any.",
    ),
]
Campaign = Annotated[str | None, typer.Option(help="Only this campaign's.")]
Name = Annotated[str, typer.Argument(help="A campaign or an account. Default: all sending.")]
# Given before or after the decision's name: `review -c FILE approve`, `review approve -c FILE`.
OwnConfig = Annotated[Path | None, typer.Option("--config", "-c", help="The configuration file.")]


@review.callback(invoke_without_command=True)
def list_held(
    context: typer.Context,
    campaign: Campaign = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """List what waits for your decision, or decide."""
    context.obj = config, campaign
    if context.invoked_subcommand is None:
        from askbot.bot import with_idle_bot

        queue = with_idle_bot(config, lambda bot: bot.desk.review_queue(campaign))
        print_json(queue) if as_json else _print_queue(queue)


def _print_queue(queue: "Queue") -> None:
    for ask in (*queue.asks, *queue.drafts):
        draft = ", a draft for you to send" if ask in queue.drafts else ""
        to = f"to {ask.name or 'everyone'}{draft}"
        say(f"{ask.item}@{ask.seen}  {ask.campaign} {ask.subject}: {to}", "bold")
        say(f"  Why: {excerpt(ask.reason, 400)}")
        if ask.post:
            say(f"  They posted: {excerpt(ask.post.text, 200)}")
        say(f"  Question: {excerpt(ask.question, 4000)}")
        _print_message("The whole message", ask.text)
        if ask.url:
            typer.echo(inert(f"  Send it at: {ask.url}"))  # unwrapped, so that it can be opened
        if ask.obstacle:
            say(f"  It would not go now: {ask.obstacle}", "yellow")
        say(f"  Goes stale at {iso(ask.expires_at)[:16]}Z\n", "dim")
    for held in queue.answers:
        about = f"{excerpt(held.question, 200)}{' (a correction)' * held.correction}"
        say(f"{held.item}@{held.seen}  {held.campaign} {held.subject}: {about}", "bold")
        _print_message("Summary", held.answer.summary)
        for delivery in held.deliveries:
            _print_message(f"To {delivery.place}", delivery.text)
        say()
    if queue.asks or queue.drafts or queue.answers:
        say("Decide with `askbot review approve|edit|reject|release|sent ITEM`.")
    else:
        say("Nothing is waiting for review.")


def _print_message(heading: str, text: str) -> None:
    say(f"  {heading}:")
    for line in text.splitlines():
        typer.echo(inert(f"    {line}"))


def _add_decision(name: str, verdict: "Verdict", lists: tuple[str, ...], about: str) -> None:
    """`--all` takes the items in those lists of the queue."""

    @review.command(name, help=about)
    def command(
        context: typer.Context,
        items: Items = None,
        everything: Annotated[
            bool, typer.Option("--all", help=f"All held {' and '.join(lists)}.")
        ] = False,
        campaign: Campaign = None,
        config: OwnConfig = None,
    ) -> None:
        from askbot.bot import with_idle_bot

        campaign = campaign or context.obj[1]
        if bool(items) == everything or (items and campaign):
            raise InputError("name the items, or give --all, perhaps with --campaign")

        async def work(bot: "Bot") -> None:
            named = items
            if not named:
                queue = await bot.desk.review_queue(campaign)
                named = [f"{h.item}@{h.seen}" for kind in lists for h in getattr(queue, kind)]
            await _decide(bot, verdict, named)

        with_idle_bot(config or context.obj[0], work)


_add_decision("approve", "approve", ("asks",), "Let asks go. Consent and limits still apply.")
_add_decision("release", "approve", ("answers",), "Let answers be delivered.")
_add_decision("reject", "reject", ("asks", "drafts"), "Drop asks or drafts, or withhold answers.")
_add_decision("sent", "sent", ("drafts",), "Record that you have sent drafts.")


@review.command()
def edit(context: typer.Context, item: str, text: str, config: OwnConfig = None) -> None:
    """Change an ask's question or an answer's summary. It stays held."""
    from askbot.bot import with_idle_bot

    with_idle_bot(config or context.obj[0], lambda bot: _decide(bot, "edit", [item], text))


async def _decide(
    bot: "Bot", verdict: "Verdict", items: list[str], text: str | None = None
) -> None:
    from askbot.desk.deciding import Decision

    named = (item.partition("@") for item in dict.fromkeys(items))
    decisions = [Decision(verdict, item, text, seen or None) for item, _, seen in named]
    outcomes = await bot.desk.decide(decisions)
    for line in [one.said for one in outcomes if one.done] if items else ["Nothing was waiting."]:
        say(line)
    if refusals := [f"{one.item}: {one.said}" for one in outcomes if not one.done]:
        raise InputError("\n  ".join(refusals))


@commands.command()
def pause(name: Name = "", config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Stop a campaign, an account or all sending. Replies are still heard."""
    from askbot.bot import with_idle_bot

    with_idle_bot(config, lambda bot: bot.desk.pause(name))
    done = f"{name} is paused" if name else "All sending is stopped"
    say(f"{done}. `{f'askbot resume {name}'.strip()}` undoes that.")


@commands.command()
def resume(name: Name = "", config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Undo a pause."""
    from askbot.bot import with_idle_bot

    if not with_idle_bot(config, lambda bot: bot.desk.resume(name)):
        return say(f"Nothing changed: {name or 'sending'} was not paused.")
    return say(
        f"Resumed {name}." if name else "Resumed sending. Whatever was paused by name stays paused."
    )
