"""Find the answer that already exists: search."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askbot.contracts.time import iso
from askbot.contracts.wording import excerpt

from .common import (
    AsJson,
    HistoryFile,
    Public,
    Renames,
    print_json,
    progress,
    read_history,
    say,
)

if TYPE_CHECKING:
    from askbot.history import History
    from askbot.history.search import Found

commands = typer.Typer()

_LINE = 200

EncoderName = Annotated[
    str,
    typer.Option(
        "--encoder", help="An encoder's name, a folder that holds MiniLM, or none for words alone."
    ),
]


@commands.command()
def search(
    history: HistoryFile,
    questions: Annotated[
        Path, typer.Option(help="JSON Lines or CSV: id, text, and perhaps created_at.")
    ],
    top: Annotated[int, typer.Option(min=1, max=100, help="Threads for each question.")] = 3,
    encoder: EncoderName = "minilm",
    renames: Renames = None,
    public: Public = None,
    as_json: AsJson = False,
) -> None:
    """Find the earlier threads that may answer each question."""
    from askbot.offline.searching import as_questions, open_encoder, prepare, search_before

    asked, chosen = as_questions(questions), open_encoder(encoder)
    posts = read_history(history, renames, public)
    with progress("Indexing") as done:
        prepare(posts, chosen, done)
    for question in asked:
        found = search_before(posts, question, top)
        if as_json:
            rows = [
                {"thread": f.thread, "posts": [post.id for post in f.answers], "sure": f.sure}
                for f in found
            ]
            print_json({"id": question.id, "found": rows})
            continue
        say(f"{question.id}: {excerpt(question.text, _LINE)}", "bold")
        for thread in found:
            _print_thread(posts, thread)
        if not found:
            say("No earlier thread is like it.")
        say()


def _print_thread(history: "History", found: "Found") -> None:
    asked = "" if found.opener in found.answers else f": {excerpt(found.opener.text, _LINE)}"
    if found.sure:
        say(f"Answered already, in {found.thread}{asked}", "green")
    else:
        say(f"Related, {found.thread}{asked}")
    for post in found.answers:
        name = history.everything().person(post.author).label
        say(f"  {name}, {iso(post.created_at)[:10]}: {excerpt(post.text, _LINE)}")
