"""Reading replies from a file: synthesize."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .common import AsJson, Renames, parse_renames, print_json, print_table, say

if TYPE_CHECKING:
    from askbot.offline.synthesis import Synthesis

commands = typer.Typer()
_KINDS = "duration, number, yes-no, choice, rating, opinion, text, or a plugin's."
_MOST_SHOWN = 20


@commands.command()
def synthesize(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="JSON Lines: id, question, replies, [choices].")
    ],
    kind: Annotated[str, typer.Option("--kind", metavar="KIND", help=_KINDS)],
    reader: Annotated[
        str, typer.Option("--reader", metavar="NAME", help="A plugin's reader.")
    ] = "built-in",
    renames: Renames = None,
    as_json: AsJson = False,
) -> None:
    """Read replies and combine them into answers."""
    from askbot.config.plugins import load_answer_kind
    from askbot.offline import synthesis

    answers = load_answer_kind(kind, "--kind")
    for result in synthesis.synthesize(file, answers, parse_renames(renames), reader):
        if as_json:
            print_json(_as_json(result))
        else:
            _show(result, answers.in_words)


def _as_json(result: "Synthesis") -> dict[str, object]:
    from msgspec.structs import asdict

    replies = [
        {
            "id": reply.id,
            "value": reply.reading.value if reply.reading else None,
            "unit": reply.reading.unit if reply.reading else "",
            "intent": reply.intent,
        }
        for reply in result.replies
    ]
    return {"id": result.question.id, **asdict(result.answer), "replies": replies}


def _show(result: "Synthesis", in_words: bool) -> None:
    say(f"{result.question.id}: {result.question.text}", "bold")
    if not (in_words and result.answer.statements):  # which would only repeat the summary
        say(result.answer.summary)
    for caveat in result.answer.caveats:
        say(caveat, "yellow")
    for statement in result.answer.statements:
        more = ", …" * (len(statement.cites) > _MOST_SHOWN)
        say(f"- {statement.text} [{', '.join(statement.cites[:_MOST_SHOWN])}{more}]")
    if result.replies:
        say()
        rows = [(reply.id, reply.author, reply.intent, reply.text) for reply in result.replies]
        print_table(("Reply", "From", "Read as", "Text"), rows)
    say()
